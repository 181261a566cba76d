/* Sets, which probe and grow exactly as CPython's do, so that a loop over one meets its members in the same order.
 *
 * An entry is the complement of its hash, and a key. Python has no hash -1, so 0 marks an entry that was never used.
 */
#pragma once
#include "dicts.h"

enum { SMALLEST_SET = 8, LINEAR_PROBES = 9, PERTURB_SHIFT = 5 };

#define VACATED ((Word)INT64_MAX)
#define MEMBER(set, number) ((set)->entries + (number) * (1 + KEY->words))
#define EACH_MEMBER(set, entry) \
    for (Int number = 0; (number = set_next(m, type, set, number)) >= 0; number++) \
        for (Word *entry = MEMBER(set, number); entry; entry = NULL)

/* Finding members by these bits takes no branch for each entry. */
INLINE Word *occupancy(const Type *type, const Set *set) {
    return set->mask < 64 ? (Word *)&set->occupied : MEMBER(set, set->mask + 1);
}

INLINE void flip_occupancy(const Type *type, Set *set, uint64_t number) {
    occupancy(type, set)[number / 64] ^= (Word)1 << number % 64;
}

INLINE Int set_next(UNUSED Machine *m, const Type *type, const Set *set, Int number) {
    for (; number <= set->mask; number = (number | 63) + 1) {
        Word bits = occupancy(type, set)[number >> 6] >> (number & 63);
        if (bits) return number + __builtin_ctzll(bits);
    }
    return -1;
}

INLINE Word *set_key(UNUSED Machine *m, const Type *type, Set *set, Int number) { return MEMBER(set, number) + 1; }

INLINE Word shuffled(Word hash) { return (hash ^ 89869747 ^ hash << 16) * 3644798167u; }
INLINE Word filter_bit(Word hash) { return (Word)1 << (hash * 0x9E3779B97F4A7C15u >> 58); }

/* The numbers of the entries at which a hash is looked for, in order. There is no end to them. */
#define EACH_PROBE(set, hash, number) \
    for (uint64_t mask = (set)->mask, perturb = (hash), first = perturb & mask;; \
         first = (first * 5 + 1 + (perturb >>= PERTURB_SHIFT)) & mask) \
        for (Int number = first, last = first + (first + LINEAR_PROBES <= mask ? LINEAR_PROBES : 0); number <= last; \
             number++)

/* The number of the entry that holds a key, or -1. */
INLINE Int find_member(Machine *m, const Type *type, const Set *set, Word hash, const Type *given, const Word *key) {
    if (!set->length) return -1;
    EACH_PROBE(set, hash, number) {
        const Word *entry = MEMBER(set, number);
        if (!*entry) return -1;
        if (*entry == ~hash && same(m, KEY, entry + 1, given, key)) return number;
    }
}

INLINE Word member_hash(Machine *m, const Type *type, const Word *key) {
    return type->hash_key ? type->hash_key(m, key) : (Word)hash_as(m, "set element", KEY, key);
}

/* Copy in a key that the set lacks. */
OUTLINE void add_member(Machine *m, const Type *type, Set *set, Word hash, const Type *given, const Word *key);

INLINE void set_add(Machine *m, const Type *type, Set *set, const Word *key) {
    Word hash = member_hash(m, type, key);
    if (find_member(m, type, set, hash, KEY, key) < 0) add_member(m, type, set, hash, KEY, key);
}

OUTLINE void set_add_apart(Machine *m, const Type *type, Set *set, const Word *key);

INLINE Int set_has(Machine *m, const Type *type, Set *set, const Word *key) {
    return find_member(m, type, set, member_hash(m, type, key), KEY, key) >= 0;
}

/* For `in`, a set stands for the equal frozenset. */
ROUTINE Int has_set_or_key(Machine *m, const Type *type, Set *set, const Word *key);

INLINE Int set_contains(Machine *m, const Type *type, Set *set, const Word *key) {
    return KEY->form == SET || KEY->form == TAGGED ? has_set_or_key(m, type, set, key) : set_has(m, type, set, key);
}

/* Gives the address of the key, whose reference the caller takes over. */
INLINE Word *vacate(const Type *type, Set *set, Int number) {
    set->digest ^= shuffled(~*MEMBER(set, number));
    *MEMBER(set, number) = VACATED, set->length--;
    return flip_occupancy(type, set, number), MEMBER(set, number) + 1;
}

INLINE Int set_discard(Machine *m, const Type *type, Set *set, const Word *key) {
    Int number = find_member(m, type, set, member_hash(m, type, key), KEY, key);
    if (number >= 0) release_value(m, KEY, vacate(type, set, number));
    return number >= 0;
}

/* Remove a member of a set that is not empty, and give its address. The caller takes over its reference. */
ROUTINE Word *set_pop(Machine *m, const Type *type, Set *set);
ROUTINE void set_clear(Machine *m, const Type *type, Set *set);
ROUTINE void set_expect(Machine *m, const Type *type, Set *set, Int count);

/* Rebuild the table if it has many deleted entries, as CPython does after `difference_update`. */
ROUTINE void set_tidy(Machine *m, const Type *type, Set *set);
ROUTINE void set_merge(Machine *m, const Type *type, Set *set, const Type *given, Set *more);

/* These go by the hashes that the sets have stored. The first adds those of `items` that are, or are not, `among`. */
ROUTINE void set_select(Machine *m, const Type *type, Set *set, const Type *given, Set *items, const Type *other,
                        Set *among, Int is_wanted);
ROUTINE void set_take_away(Machine *m, const Type *type, Set *set, const Type *given, Set *unwanted);
ROUTINE Int set_overlaps(Machine *m, const Type *type, Set *set, const Type *given, Set *other);
ROUTINE void set_take_over(Machine *m, const Type *type, Set *set, const Type *given, Set *other);
ROUTINE int is_subset(Machine *m, const Type *type, const Set *part, const Type *other, const Set *whole);
