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

INLINE Int set_next(UNUSED Machine *m, const Type *type, const Set *set, Int number) {
    for (; set->entries && number <= set->mask; number++)
        if (*MEMBER(set, number) && *MEMBER(set, number) != VACATED) return number;
    return -1;
}

INLINE Word *set_key(UNUSED Machine *m, const Type *type, Set *set, Int number) { return MEMBER(set, number) + 1; }

/* The entry that holds a key, or else the unused one at which the search ends. A NULL key matches no entry. */
INLINE Word *probe(Machine *m, const Type *type, const Set *set, Word hash, const Type *given, const Word *key,
                   Word **vacated) {
    for (uint64_t mask = set->mask, perturb = hash, i = hash & mask;;
         i = (i * 5 + 1 + (perturb >>= PERTURB_SHIFT)) & mask) {
        Word *entry = MEMBER(set, i);
        for (int probes = i + LINEAR_PROBES <= mask ? LINEAR_PROBES : 0; probes >= 0;
             probes--, entry += 1 + KEY->words) {
            if (!*entry || (key && *entry == ~hash && same(m, KEY, entry + 1, given, key))) return entry;
            if (vacated && *entry == VACATED) *vacated = entry;
        }
    }
}

OUTLINE void set_resize(Machine *m, const Type *type, Set *set, Int needed);

INLINE void add_hashed(Machine *m, const Type *type, Set *set, Word hash, const Type *given, const Word *key) {
    Word *vacated = NULL;
    if (UNLIKELY(!set->entries)) set_resize(m, type, set, 0);
    Word *entry = probe(m, type, set, hash, given, key, &vacated);
    if (*entry) return;
    widen_value(m, KEY, (vacated ? vacated : entry) + 1, given, key);
    *(vacated ? vacated : entry) = ~hash;
    set->length++;
    if (!vacated && ++set->fill * 5 >= set->mask * 3)
        set_resize(m, type, set, set->length * (set->length > 50000 ? 2 : 4));
}

INLINE void set_add(Machine *m, const Type *type, Set *set, const Word *key) {
    add_hashed(m, type, set, hash_as(m, "set element", KEY, key), KEY, key);
}

OUTLINE void set_add_apart(Machine *m, const Type *type, Set *set, const Word *key);

INLINE Int set_contains(Machine *m, const Type *type, Set *set, const Word *key) {
    Word hash = hash_as(m, "set element", KEY, key);
    return set->length && *probe(m, type, set, hash, KEY, key, NULL);
}

INLINE Int set_discard(Machine *m, const Type *type, Set *set, const Word *key) {
    Word hash = hash_as(m, "set element", KEY, key),
         *entry = set->length ? probe(m, type, set, hash, KEY, key, NULL) : NULL;
    if (!entry || !*entry) return 0;
    *entry = VACATED, set->length--;
    return release_value(m, KEY, entry + 1), 1;
}

/* Remove a member of a set that is not empty, and give its address. The caller takes over its reference. */
ROUTINE Word *set_pop(Machine *m, const Type *type, Set *set);
ROUTINE void set_clear(Machine *m, const Type *type, Set *set);
ROUTINE void set_expect(Machine *m, const Type *type, Set *set, Int count);

/* Rebuild the table if it has many deleted entries, as CPython does after `difference_update`. */
ROUTINE void set_tidy(Machine *m, const Type *type, Set *set);
ROUTINE void set_merge(Machine *m, const Type *type, Set *set, const Type *given, Set *more);
ROUTINE void set_take_over(Machine *m, const Type *type, Set *set, const Type *given, Set *other);
ROUTINE int is_subset(Machine *m, const Type *type, const Set *part, const Type *other, const Set *whole);
ROUTINE Int frozenset_hash(const Type *type, const Set *set);
