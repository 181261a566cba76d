/* Saving a machine and putting it back, so that each result of a run that cannot be repeated sees the final state.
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

/* Unless it `is_whole`, only what a failure leaves half done is saved. Gives 0 if there is no room.
 * The run must not be under way. */
ROUTINE int save_machine(Machine *m, int is_whole);
ROUTINE void put_back(Machine *m, int has_failed);
