/* Sorting with the very comparisons that CPython makes, in its order.
 *
 * A comparison that the user wrote may be no total order, or count its calls. The outcome then depends on the
 * algorithm.
 */
#pragma once
#include "lists.h"

enum { WINS_TO_GALLOP = 7, MOST_STRETCHES = 64 };

typedef struct {
    Machine *m;
    const Type *key;
    const List *keys;
    Int count, wins_to_gallop, python_version;
    Int *spare;
} Sorter;

ROUTINE void reverse_positions(Int *first, Int count);
ROUTINE void timsort(Sorter *s, Int *positions);
