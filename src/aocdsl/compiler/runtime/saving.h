/* Saving a machine and putting it back, so that each result of a run that cannot start again sees the final state.
 *
 * Everything goes back to the address that it had, so a saved allocation is not freed until then. What Python objects
 * hold is saved by the host: see native/final_state.py.
 */
#pragma once
#include "callbacks.h"

typedef struct Saved {
    Int size, is_whole, bytes_in_bigs;
    Byte *allocations, *end;
    struct Callback *callbacks;
    Machine machine; /* The language's variables follow. */
} Saved;

/* `size` is the machine's with its variables. Unless it `is_whole`, only what a failure leaves half done is saved.
 * Gives 0 if there is no room. Both need the GIL, and the run must not be under way. */
ROUTINE int save_machine(Machine *m, Int size, int is_whole);
ROUTINE void put_back(Machine *m, int has_failed);
