/* `copy.copy` and `copy.deepcopy`. A copy has the type of its original, so the descriptors tell all there is to do. */
#pragma once
#include "fingerprints.h"
#include "host.h"

/* A shallow copy is made only of an instance: the library copies containers itself. */
ROUTINE void list_append_copy(Machine *m, const Type *type, List *list, const Word *value, Int is_deep);
ROUTINE Int value_address(Machine *m, const Type *type, const Word *value);
