#include "sets.h"

INLINE Int table_bytes(const Type *type, Int size) {
    return (size * (1 + KEY->words) + (size > 64 ? size / 64 : 0)) * sizeof(Word);
}

INLINE Int room_for(const Set *set) { return set->length * (set->length > 50000 ? 2 : 4); }

INLINE Int size_for(Int needed) {
    return needed < SMALLEST_SET ? SMALLEST_SET : (Int)2 << (63 - __builtin_clzll(needed));
}

OUTLINE Int far_unused(const Set *set, const Word *occupied, Word hash) {
    EACH_PROBE(set, hash, number)
        if (!(occupied[number >> 6] >> (number & 63) & 1)) return number;
}

/* Put the bits of another set's entries in an empty table, where adding them would. No reference count changes. */
ROUTINE void refill(const Type *type, Set *set, const Set *from) {
    Word *entries = set->entries, *occupied = occupancy(type, set);
    const Word *old_entries = from->entries, *old_occupied = occupancy(type, from);
    uint64_t mask = set->mask, stride = 1 + KEY->words;
    for (Int group = 0, last = from->mask >> 6; group <= last; group++)
        for (Word left = old_occupied[group]; left; left &= left - 1) {
            const Word *entry = old_entries + (64 * group + __builtin_ctzll(left)) * stride;
            uint64_t first = ~*entry & mask, nearby = first + LINEAR_PROBES <= mask ? (2 << LINEAR_PROBES) - 1 : 1;
            Word unused = ~occupied[first >> 6] >> (first & 63) & nearby;
            Int number = LIKELY(unused) ? (Int)first + __builtin_ctzll(unused) : far_unused(set, occupied, ~*entry);
            Word *place = entries + number * stride;
            occupied[number >> 6] |= (Word)1 << (number & 63);
            place[0] = entry[0], place[1] = entry[1];
            for (uint64_t i = 2; i < stride; i++) place[i] = entry[i];
        }
}

OUTLINE void set_resize(Machine *m, const Type *type, Set *set, Int needed) {
    Set old = *set;
    Int size = size_for(needed), bytes = bytes_for(m, table_bytes(type, size), 1);
    set->entries = memset(allocate(m, bytes), 0, bytes);
    set->mask = size - 1, set->fill = set->length, set->occupied = 0;
    if (old.entries) refill(type, set, &old), deallocate(m, old.entries, table_bytes(type, old.mask + 1));
}

/* CPython takes the last deleted entry on the way to an unused one. */
INLINE Int entry_for(const Type *type, const Set *set, Word hash) {
    Int vacated = -1;
    EACH_PROBE(set, hash, number) {
        if (!*MEMBER(set, number)) return vacated < 0 ? number : vacated;
        if (*MEMBER(set, number) == VACATED) vacated = number;
    }
}

/* Copy a key into an entry, given the address of its place there. */
INLINE void put_key(Machine *m, const Type *type, Set *set, Word *place, const Type *given, const Word *key) {
    if (KEY->form == STR && !is_counted(*key)) return (void)(*place = *key);
    widen_value(m, KEY, place, given, key);
    if (KEY->texts && !KEY->objects)
        EACH_WORD(KEY->texts, i) set->has_counted |= is_counted(key[i]);
    else set->has_counted = !!(KEY->traits & IS_SHARED);
}

OUTLINE void add_member(Machine *m, const Type *type, Set *set, Word hash, const Type *given, const Word *key) {
    if (UNLIKELY(!set->entries)) set_resize(m, type, set, 0);
    Int number = entry_for(type, set, hash), is_unused = !*MEMBER(set, number);
    put_key(m, type, set, MEMBER(set, number) + 1, given, key);
    *MEMBER(set, number) = ~hash, set->length++, set->filter |= filter_bit(hash);
    flip_occupancy(type, set, number);
    if (is_unused && ++set->fill * 5 >= set->mask * 3) set_resize(m, type, set, room_for(set));
}

/* Where a set has the member at an entry of another. */
INLINE Int find_entry(Machine *m, const Type *type, const Set *set, const Type *given, const Word *entry) {
    return set->filter & filter_bit(~*entry) ? find_member(m, type, set, ~*entry, given->parts[0], entry + 1) : -1;
}

OUTLINE void set_add_apart(Machine *m, const Type *type, Set *set, const Word *key) { set_add(m, type, set, key); }

ROUTINE Word *set_pop(Machine *m, const Type *type, Set *set) {
    Int number = set_next(m, type, set, set->finger & set->mask);
    if (number < 0) number = set_next(m, type, set, 0);
    set->finger = number + 1;
    return vacate(type, set, number);
}

ROUTINE void set_clear(Machine *m, const Type *type, Set *set) {
    Set old = *set;
    *set = (Set){old.header, .finger = old.finger};
    if (old.has_counted)
        EACH_MEMBER(&old, entry) release_value(m, KEY, entry + 1);
    if (old.entries) deallocate(m, old.entries, table_bytes(type, old.mask + 1));
}

INLINE int must_grow(const Set *set, Int count) {
    return (set->fill + count) * 5 >= (set->mask | (SMALLEST_SET - 1)) * 3;
}

ROUTINE void set_expect(Machine *m, const Type *type, Set *set, Int count) {
    if (must_grow(set, count)) set_resize(m, type, set, (set->length + count) * 2);
    else if (!set->entries) set_resize(m, type, set, 0);
}

ROUTINE void set_tidy(Machine *m, const Type *type, Set *set) {
    if (set->fill - set->length > set->mask / 4) set_resize(m, type, set, room_for(set));
}

/* After the bits of another set's entries have been copied into an empty one. */
INLINE void share_members(Machine *m, const Type *type, Set *set, const Set *from) {
    set->length = from->length, set->filter = from->filter, set->has_counted = from->has_counted;
    if (set->has_counted)
        EACH_MEMBER(set, entry) retain_value(KEY, entry + 1);
}

/* Copy a set into one that has no table, keeping each entry's position. */
ROUTINE void copy_table(Machine *m, const Type *type, Set *set, const Type *given, const Set *from) {
    if (KEY->form == given->parts[0]->form) {
        Int bytes = table_bytes(type, from->mask + 1);
        set->entries = memcpy(allocate(m, bytes), from->entries, bytes);
        set->mask = from->mask, set->occupied = from->occupied;
        share_members(m, type, set, from);
    } else {
        set_resize(m, type, set, from->mask);
        for (Int i = 0; i <= from->mask; i++) {
            const Word *entry = from->entries + i * (1 + given->parts[0]->words);
            if (*entry && *entry != VACATED)
                put_key(m, type, set, MEMBER(set, i) + 1, given->parts[0], entry + 1), flip_occupancy(type, set, i);
            *MEMBER(set, i) = *entry;
        }
    }
    set->length = from->length, set->fill = from->fill, set->filter = from->filter;
}

ROUTINE void set_merge(Machine *m, const Type *type, Set *set, const Type *given, Set *more) {
    if (set == more || !more->length) return;
    int grows = must_grow(set, more->length), starts_clean = !set->length && (!set->fill || grows);
    Int mask = grows ? size_for(2 * more->length) - 1 : set->mask | (SMALLEST_SET - 1);
    if (starts_clean && mask == more->mask && more->fill == more->length) {
        if (set->entries) set_clear(m, type, set);
        return copy_table(m, type, set, given, more);
    }
    set_expect(m, type, set, more->length);
    if (!set->fill && KEY->form == given->parts[0]->form) {
        refill(type, set, more), share_members(m, type, set, more);
        set->fill = set->length;
        return;
    }
    EACH_MEMBER_OF(given, more, entry)
        if (find_entry(m, type, set, given, entry) < 0)
            add_member(m, type, set, ~*entry, given->parts[0], entry + 1);
}

ROUTINE void set_select(Machine *m, const Type *type, Set *set, const Type *given, Set *items, const Type *other,
                        Set *among, Int is_wanted) {
    EACH_MEMBER_OF(given, items, entry)
        if ((find_entry(m, other, among, given, entry) >= 0) == is_wanted)
            add_member(m, type, set, ~*entry, given->parts[0], entry + 1);
}

ROUTINE void set_take_away(Machine *m, const Type *type, Set *set, const Type *given, Set *unwanted) {
    EACH_MEMBER_OF(given, unwanted, entry) {
        Int found = find_entry(m, type, set, given, entry);
        if (found >= 0) release_value(m, KEY, vacate(type, set, found));
    }
}

ROUTINE Int set_overlaps(Machine *m, const Type *type, Set *set, const Type *given, Set *other) {
    if (!(set->filter & other->filter)) return 0;
    if (other->length > set->length) return set_overlaps(m, given, other, type, set);
    EACH_MEMBER_OF(given, other, entry)
        if (find_entry(m, type, set, given, entry) >= 0) return 1;
    return 0;
}

ROUTINE void set_take_over(Machine *m, const Type *type, Set *set, const Type *given, Set *other) {
    set_clear(m, type, set);
    if (other->entries) copy_table(m, type, set, given, other);
}

ROUTINE int is_subset(Machine *m, const Type *type, const Set *part, const Type *other, const Set *whole) {
    EACH_MEMBER(part, entry)
        if (find_entry(m, other, whole, type, entry) < 0) return 0;
    return 1;
}

ROUTINE Int frozenset_hash(const Type *type, Set *set) {
    if (set->finger) return ~set->finger;
    Machine *m = NULL;
    uint64_t hash = (set->length + 1) * (uint64_t)1927868237;
    EACH_MEMBER(set, entry) hash ^= ((~*entry ^ 89869747) ^ (~*entry << 16)) * 3644798167u;
    hash = (hash ^ (hash >> 11) ^ (hash >> 25)) * 69069 + 907133923;
    set->finger = ~(hash == UINT64_MAX ? 590923713 : hash);
    return ~set->finger;
}
