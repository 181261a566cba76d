/* Sorting positions by their keys. The items are then gathered in that order. */
#pragma once
#include "timsort.h"

ROUTINE void list_sort(Machine *m, const Type *type, List *list, const Type *keys_type, List *keys, Int reverse,
                       Int python_version);
