/* Calling the host, which is the Python that started the run: for output, and with questions. See native/handle.py. */
#pragma once
#include "conversion.h"
#include "formats.h"

/* A reply is built in `m->message`. */
ROUTINE void put(Machine *m, const void *bytes, Int size);
EXIT run_fail(Machine *m, Str words);

ROUTINE void call_host(Machine *m, const char *operation, const Byte *arguments, Int size);
ROUTINE void flush(Machine *m);

/* Tell the host which part of the output has begun. That waits for some output, as most results have none. */
INLINE void announce_part(Machine *m) {
    Str name = m->unannounced;
    if (UNLIKELY(name)) m->unannounced = 0, call_host(m, "enter", view(&name).bytes, view(&name).size);
}

/* Show the output in the middle of long arithmetic. That is declared pure, so it must leave the buffer as it is. */
COLD void write_early(Machine *m);

/* A question is a call of a Python function that the host finds by name. See native/questions.py and native/host.py. */
OUTLINE Word ask_host(Machine *m, const char *name, const Type *result, ...);

/* For an answer that is a small int, which is remembered. */
ROUTINE Word ask_about_character(Machine *m, const char *name, Int code);

/* The library's: a tuple of a name and arguments. The answer is appended to a list, or its items or parts if it has
 * them. */
OUTLINE void ask_for_list(Machine *m, const Type *type, List *answer, const Type *asked, const Word *question);

/* Set a variable to the value of the param with some number. */
ROUTINE void load_param(Machine *m, Int number, const Type *type, Word *to);
