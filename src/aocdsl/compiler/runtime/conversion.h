/* Native values as Python objects.
 *
 * One walk makes every Python object. It keeps sharing and cycles, and it fills in later what lies deep, so a long
 * chain takes no stack. Everything here needs the GIL.
 */
#pragma once
#include "scalars.h"

/* Why a value goes to Python. */
enum Purpose {
    AS_OPERAND, /* Of a call that the run makes. The library's classes cross by their `python` hooks. */
    AS_STATE,   /* From here on, a rebuilder makes the instances. See native/values.py. */
    AS_RESULT,  /* Python objects are copied too. */
    AS_TEXT     /* For a question, which may show it. So a set must keep its order. */
};

/* A new reference, or NULL. This never leaves the run, so it can be called between requests. If the `rebuilder` is None
 * and the value needs one, no exception is set. */
ROUTINE PyObject *exported(Machine *m, Seen value, enum Purpose purpose, PyObject *rebuilder);

/* An operand. Inference has made sure that a container which is copied here is neither kept nor changed there. */
OUTLINE PyObject *to_python(Machine *m, Seen value);
ROUTINE PyObject *operand_to_python(Machine *m, Seen value); /* The same for a call, whose lists need not be new. */
ROUTINE PyObject *names_to_python(Machine *m, const Type *type, const Word *names); /* A call's keywords. */

/* Whether a list holds only scalars and Python objects, which need no walk. */
ROUTINE int is_flat(const Type *type, const List *list);

/* Whether a variable or a field has never been set. */
INLINE int is_unset(const Type *type, const Word *value) {
    return !*value && (type->form == NOTHING || (type->form >= STR && type->form != RECORD));
}

/* Lend a value to the host, which takes all that have been given as a dict. An unset variable is left out. */
ROUTINE void give(Machine *m, Str name, const Type *type, const Word *value);
ROUTINE PyObject *given_values(Machine *m, const Byte *given, Int size, enum Purpose purpose, PyObject *rebuilder,
                               Int stack_bytes);

ROUTINE void forget_conversions(Machine *m);
ROUTINE void forget_constants(Machine *m); /* A part of that: the classes and the functions. */
