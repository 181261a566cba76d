/* How an int of any size fits in one uncounted word.
 *
 * An int from -2**61 up to 2**61 is small, and stands for itself. Any other is a handle: the number of an entry that
 * holds its magnitude, above the low 32 bits of its value. There is one entry for each magnitude, so equal ints are
 * equal words. Entries are freed when a search of all the run's memory finds no word that could be their handle.
 *
 * In units of 2**61, positive handles start at 2 and negative ones at -3.5, and each range is a quarter wide. So a
 * handle compares rightly with any small int, it is out of range as an index, and no sum with one in it looks small.
 */
#pragma once
#include "limbs.h"

#define SMALL_LIMIT ((Int)1 << 61)
#define POSITIVE_HANDLES (2 * SMALL_LIMIT)
#define NEGATIVE_HANDLES (-7 * (SMALL_LIMIT / 2))
enum { MOST_BIGS = 1 << 27, LIMBS_HELD = 3 };

typedef struct Big {
    uint32_t hash, size : 29, is_found : 1, is_pinned : 1, is_saved : 1; /* The size is 0 if the entry is free. */
    union {
        Limb held[LIMBS_HELD], *limbs;
        Int next_free;
    };
} Big;

/* What the slow paths change is theirs alone, so the compiler may keep all else in registers across a call of one. */
#define SLOW_PATH COLD __attribute__((pure))

INLINE int is_small(Int a) { return !__builtin_mul_overflow(a, 4, &a); }
INLINE uint64_t magnitude(Int a) { return a < 0 ? -(uint64_t)a : (uint64_t)a; }
INLINE uint64_t entry_number(Int handle) { return (uint64_t)handle >> 32 & (MOST_BIGS - 1); }
INLINE Limb *limbs_of(Big *big) { return big->size > LIMBS_HELD ? big->limbs : big->held; }

/* The magnitude of any int, until the next is made. A small one's is put in `own`. */
INLINE Limbs limbs_in(Machine *m, Int a, Limb *own) {
    if (is_small(a)) return *own = magnitude(a), (Limbs){own, a != 0};
    Big *big = m->bigs.entries + entry_number(a);
    return (Limbs){limbs_of(big), big->size};
}

#define LIMBS(a) limbs_in(m, a, &(Limb){0})

/* Room to work out a result in. Each call may move it. */
OUTLINE Limb *workspace(Machine *m, Int size);

/* The int with some magnitude, which may have leading zeros and must not lie in an entry. */
OUTLINE Int int_from_limbs(Machine *m, const Limb *limbs, Int size, int is_negative);

/* A big literal: its count of limbs, negated if it is negative, and then those. */
OUTLINE __attribute__((pure)) Int int_literal(Machine *m, const Limb *literal);

/* Keep an int for the rest of the run. */
INLINE Int pinned(Machine *m, Int a) {
    if (!is_small(a)) m->bigs.entries[entry_number(a)].is_pinned = 1;
    return a;
}

/* Keep every int that there is now, for as long as a copy of the machine may hold it. See saving.h. */
ROUTINE void set_bigs_saved(Machine *m, int is_saved);

/* Their share of `memory_used`. */
ROUTINE Int bytes_in_bigs(const Bigs *bigs);

ROUTINE void close_bigs(Machine *m);
