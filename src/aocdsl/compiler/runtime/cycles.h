/* Collecting cycles.
 *
 * Only the types that can lead to a cycle are tracked, and they live in pools, where the collector finds them. As in
 * CPython, it counts the references to each object that come from other tracked objects. An object whose reference
 * count is higher than that is alive, and so is all that it reaches. The rest is garbage.
 *
 * With AOCDSL_STRESS defined, every allocation of a tracked object collects, while there are at most MOST_STRESSED.
 */
#pragma once
#include "heap.h"

#define EACH_CELL(object) \
    for (Allocation *pool = m->large.next; pool != &m->large; pool = pool->next) \
        for (Int stride = pool->cell_size, left = stride ? pool->size : 0; left; left = 0) \
            for (Header *object = (Header *)(pool + 1); left; \
                 left -= stride, object = (void *)((Byte *)object + stride))

OUTLINE void collect(Machine *m);

/* What `allocate_tracked` does when a collection is due or no cell is free. A large object is a pool by itself. */
OUTLINE void *new_cell(Machine *m, Int size);
