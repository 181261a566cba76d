/* For `repeat`: a state written out in `m->message`, so that states with the same bytes behave the same. */
#pragma once
#include "cycles.h"

ROUTINE void begin_fingerprint(Machine *m);
ROUTINE void fingerprint(Machine *m, const Type *type, const Word *value);

/* A table of the objects that a walk has met. Copying uses it too. */
typedef struct {
    const Header *object;
    Int number;
} Dumped;

ROUTINE Dumped *dumped_entry(Buffer table, const Header *object);

/* The number of an object that has been met. A new one is given the next number, and -1 is returned. */
ROUTINE Int known_as(Machine *m, const Header *object);
