#include "sets.h"

#define SET_BYTES(mask) (((mask) + 1) * (1 + KEY->words) * (Int)sizeof(Word))

OUTLINE void set_resize(Machine *m, const Type *type, Set *set, Int needed) {
    Set old = *set;
    Int size = SMALLEST_SET;
    while (size <= needed) size *= 2;
    set->entries = memset(allocate(m, bytes_for(m, size, SET_BYTES(0))), 0, SET_BYTES(size - 1));
    set->mask = size - 1, set->fill = set->length;
    EACH_MEMBER(&old, entry) memcpy(probe(m, type, set, ~*entry, NULL, NULL, NULL), entry, SET_BYTES(0));
    if (old.entries) deallocate(m, old.entries, SET_BYTES(old.mask));
}

OUTLINE void set_add_apart(Machine *m, const Type *type, Set *set, const Word *key) { set_add(m, type, set, key); }

ROUTINE Word *set_pop(Machine *m, const Type *type, Set *set) {
    Int number = set_next(m, type, set, set->finger & set->mask);
    if (number < 0) number = set_next(m, type, set, 0);
    *MEMBER(set, number) = VACATED, set->length--, set->finger = number + 1;
    return MEMBER(set, number) + 1;
}

ROUTINE void set_clear(Machine *m, const Type *type, Set *set) {
    Set old = *set;
    *set = (Set){old.header, .finger = old.finger};
    if (KEY->traits & IS_SHARED) EACH_MEMBER(&old, entry) release_value(m, KEY, entry + 1);
    if (old.entries) deallocate(m, old.entries, SET_BYTES(old.mask));
}

ROUTINE void set_expect(Machine *m, const Type *type, Set *set, Int count) {
    if (!set->entries) set_resize(m, type, set, 0);
    if ((set->fill + count) * 5 >= set->mask * 3) set_resize(m, type, set, (set->length + count) * 2);
}

ROUTINE void set_tidy(Machine *m, const Type *type, Set *set) {
    if (set->fill - set->length > set->mask / 4) set_resize(m, type, set, set->length * (set->length > 50000 ? 2 : 4));
}

/* Copy a set into an empty table of the same size, keeping each entry's position. */
ROUTINE void copy_entries(Machine *m, const Type *type, Set *set, const Type *given, const Set *from) {
    for (Int i = 0; i <= from->mask; i++) {
        const Word *entry = from->entries + i * (1 + given->parts[0]->words);
        if (*entry && *entry != VACATED) widen_value(m, KEY, MEMBER(set, i) + 1, given->parts[0], entry + 1);
        *MEMBER(set, i) = *entry;
    }
    set->length = from->length, set->fill = from->fill;
}

ROUTINE void set_merge(Machine *m, const Type *type, Set *set, const Type *given, Set *more) {
    if (set == more || !more->length) return;
    set_expect(m, type, set, more->length);
    if (!set->fill && set->mask == more->mask && more->fill == more->length)
        return copy_entries(m, type, set, given, more);
    for (Int i = 0; (i = set_next(m, given, more, i)) >= 0; i++) {
        const Word *key = set_key(m, given, more, i);
        add_hashed(m, type, set, ~key[-1], given->parts[0], key);
    }
}

ROUTINE void set_take_over(Machine *m, const Type *type, Set *set, const Type *given, Set *other) {
    set_clear(m, type, set);
    if (other->entries) set_resize(m, type, set, other->mask), copy_entries(m, type, set, given, other);
}

ROUTINE int is_subset(Machine *m, const Type *type, const Set *part, const Type *other, const Set *whole) {
    EACH_MEMBER(part, entry)
    if (!whole->length || !*probe(m, other, whole, ~*entry, KEY, entry + 1, NULL)) return 0;
    return 1;
}

ROUTINE Int frozenset_hash(const Type *type, const Set *set) {
    Machine *m = NULL;
    uint64_t hash = (set->length + 1) * (uint64_t)1927868237;
    EACH_MEMBER(set, entry) hash ^= ((~*entry ^ 89869747) ^ (~*entry << 16)) * 3644798167u;
    hash = (hash ^ (hash >> 11) ^ (hash >> 25)) * 69069 + 907133923;
    return hash == UINT64_MAX ? 590923713 : hash;
}
