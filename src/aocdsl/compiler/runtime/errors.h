/* Exceptions from within the runtime: its own, Python's, and those of the special methods that a container calls.
 *
 * The runtime never looks for an exception. Where a handler may be waiting, the primitive is called under a guard,
 * which an exception jumps back to. Anywhere else it ends the run. See infer/escapes.py.
 */
#pragma once
#include "values.h"

typedef struct Guard {
    jmp_buf jump;
    struct Guard *outer;
    Int nesting, shown, written;
} Guard;

enum { PENDING_ERROR = -1 }; /* In `m->raised.tag`, until the library makes an exception of `error_class`. */

#ifdef _WIN32
#define SET_JUMP setjmp
#define JUMP longjmp
#else /* These leave the signal mask alone. */
#define SET_JUMP _setjmp
#define JUMP _longjmp
#endif

INLINE void begin_guard(Machine *m, Guard *guard) {
    guard->outer = m->guard, guard->nesting = m->nesting, guard->shown = m->shown.size,
    guard->written = m->message.size, m->guard = guard;
}

/* These go around a primitive, in a function of its own. */
#define GUARD(on_error) \
    Guard guard; \
    begin_guard(m, &guard); \
    if (SET_JUMP(guard.jump)) on_error
#define UNGUARD m->guard = guard.outer;

/* Go back to the guard, with `m->raised` set. */
EXIT escape(Machine *m);

/* Raise the error that `throw_error` has noted, or end the run with it. */
EXIT throw_pending(Machine *m);
EXIT fail_pending(Machine *m);

INLINE void fail_sorting(Machine *m) { throw_error(m, "ValueError", "list modified during sort"); }

/* The name of a value's class, for a message. */
COLD const char *class_name(const Type *type, int *size);

/* Do some work, with a cleanup that only an exception needs. */
#define ON_ERROR(work, cleanup) \
    do { \
        Guard guard; \
        if (!m->guard) { \
            work; \
            break; \
        } \
        begin_guard(m, &guard); \
        if (SET_JUMP(guard.jump)) { \
            cleanup; \
            escape(m); \
        } \
        work; \
        m->guard = guard.outer; \
    } while (0)
