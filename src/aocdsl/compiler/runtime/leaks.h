/* The leak check of a checked build, which must not be optimised.
 *
 * Once a run's variables are released, what remains has to be held by something: by other garbage, as in a cycle, or
 * by a function that `halt` jumped out of. So every word that points into an allocation counts as a holder of it, and
 * an allocation with fewer holders than references has leaked. A stale word can hide a leak, but not invent one.
 */
#pragma once
#include "values.h"

#ifdef AOCDSL_CHECKED

/* Wipe what finished calls have left on the stack, before new frames are laid over it. */
OUTLINE __attribute__((no_sanitize_address)) void wipe_stack(void);

/* Save the C frames and the parser's stack that `halt` is about to jump out of, since they hold references. */
ROUTINE __attribute__((no_sanitize_address)) void abandon_stack(Machine *m);
ROUTINE Int count_leaks(Machine *m);
#endif
