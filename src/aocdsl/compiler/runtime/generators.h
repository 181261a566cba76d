/* Generators. The first field of one says where it is to resume, as passes/generators.py numbers the states. */
#pragma once
#include "cycles.h"

enum { GENERATOR_FINISHED = 0, GENERATOR_UNSTARTED = 2 };

INLINE Int generator_state(UNUSED Machine *m, Header *generator) {
    Int state;
    return memcpy(&state, generator + 1, sizeof state), state;
}

/* What it holds is released when it is freed. */
INLINE void generator_finish(UNUSED Machine *m, Header *generator) { memset(generator + 1, 0, sizeof(Int)); }

INLINE Int generator_is_own(UNUSED Machine *m, Header *generator) { return !!(generator->type->traits & IS_GENERATOR); }

INLINE void generator_already_executing(Machine *m) { fail(m, "ValueError: generator already executing"); }

/* The `destroy` of a generator whose closing may show. If it is paused, it is queued for the library to close. */
ROUTINE void drop_generator(Machine *m, Header *generator) {
    if (generator_state(m, generator) <= GENERATOR_UNSTARTED) return destroy_any(m, generator);
    retain(generator), push_object(m, &m->dropped, generator);
}

INLINE Header *next_dropped(Machine *m) { return pop_object(&m->dropped); }

/* Free all garbage, without closing anything. */
ROUTINE void collect_all(Machine *m) {
    do {
        while (m->dropped.size) destroy_any(m, next_dropped(m));
        collect(m);
    } while (m->dropped.size);
}
