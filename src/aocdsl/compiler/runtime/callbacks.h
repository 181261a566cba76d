/* Compiled functions as Python calls them. `stdlib/builtins/python.py` has the other half. */
#pragma once
#include "python.h"

/* A Python function that calls the `call` hook of an object, which reads its arguments and gives its result. */
ROUTINE Header *callback_new(Machine *m, const Type *type, const Word *target);
ROUTINE Value callback_argument(Machine *m, Int number);
ROUTINE void callback_return(Machine *m, const Type *type, const Word *value);

/* A native exception passes through Python's frames as a carrier, and is itself again when that comes back. */
ROUTINE void callback_raise(Machine *m, Header *carrier, const Type *type, const Word *error);
ROUTINE int unload_carrier(Machine *m, PyObject *error);

/* A failure or a limit must not jump over Python's frames. It unwinds them as an exception, and goes on here. */
INLINE void require_no_stop(Machine *m) {
    enum Status status = m->python->stop;
    if (UNLIKELY(status)) m->python->stop = DONE, longjmp(*m->exit, status);
}

ROUTINE void forget_carrier(Machine *m);

/* Cut the newest callbacks off from the machine. Python may still hold them, and gets an error if it calls one. */
ROUTINE void detach_callbacks(Machine *m, struct Callback *first_kept);
