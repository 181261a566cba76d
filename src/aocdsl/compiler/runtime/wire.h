/* Values to and from Python, in the format of its `marshal` module, which needs no import to be read. */
#pragma once
#include "cycles.h"
#include "formats.h"

enum { FACTORY_COUNT = 6 }; /* The classes in `FACTORIES` of job/fields.py have the tags from FIRST_OTHER_TAG on. */

ROUTINE void put(Machine *m, const void *bytes, Int size);
ROUTINE void put_tag(Machine *m, Byte tag, int32_t number);
ROUTINE void put_int(Machine *m, Int value);
ROUTINE void put_text(Machine *m, const void *bytes, Int size);
ROUTINE void begin_message(Machine *m);

typedef struct {
    const Header *object;
    Int number;
} Dumped;

ROUTINE Dumped *dumped_entry(Buffer table, const Header *object);

/* The number of an object that is already in the message. A new one is given the next number, and -1 is returned. */
ROUTINE Int known_as(Machine *m, const Header *object);

ROUTINE void dump(Machine *m, int keeps_sharing, const Type *type, const Word *value);
ROUTINE Int take(Machine *m, Int size);

ROUTINE void load(Machine *m, const Type *type, Word *to);
ROUTINE void load_answers(Machine *m, const Type *type, List *list); /* One value, or the items of a list or a tuple. */
ROUTINE void call_host(Machine *m, const char *operation, const Byte *arguments, Int size);
ROUTINE void flush(Machine *m);

/* Show the output in the middle of long arithmetic. That is declared pure, so it must leave the buffer as it is. */
COLD void write_early(Machine *m);
OUTLINE Word ask_host(Machine *m, const char *operation, const Type *result, ...);

/* The library's own questions: a tuple of a name and arguments. What Python gives is appended to a list. */
OUTLINE void ask_for_list(Machine *m, const Type *type, List *answer, const Type *asked, const Word *question);
