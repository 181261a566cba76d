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

/* Where a hash goes in a table with no deleted entries. After a collision, one word of its bits mostly tells. */
INLINE Int first_unused(const Set *set, const Word *occupied, uint64_t mask, Word hash) {
    uint64_t first = hash & mask;
    if (LIKELY(!(occupied[first >> 6] >> (first & 63) & 1))) return first;
    Word nearby = first + LINEAR_PROBES <= mask ? (2 << LINEAR_PROBES) - 1 : 1;
    Word unused = ~occupied[first >> 6] >> (first & 63) & nearby;
    return LIKELY(unused) ? (Int)first + __builtin_ctzll(unused) : far_unused(set, occupied, hash);
}

/* Put the bits of another set's entries in an empty table, where adding them would. No reference count changes. */
ROUTINE void refill(const Type *type, Set *set, const Set *from) {
    Word *entries = set->entries, *occupied = occupancy(type, set);
    const Word *old_entries = from->entries, *old_occupied = occupancy(type, from);
    uint64_t mask = set->mask, stride = 1 + KEY->words;
    for (Int group = 0, last = from->mask >> 6; group <= last; group++)
        for (Word left = old_occupied[group]; left; left &= left - 1) {
            const Word *entry = old_entries + (64 * group + __builtin_ctzll(left)) * stride;
            Int number = first_unused(set, occupied, mask, ~*entry);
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
OUTLINE Int entry_for(const Type *type, const Set *set, Word hash) {
    Int vacated = -1;
    EACH_PROBE(set, hash, number) {
        if (!*MEMBER(set, number)) return vacated < 0 ? number : vacated;
        if (*MEMBER(set, number) == VACATED) vacated = number;
    }
}

/* Copy a key into an entry, given the address of its place there. */
OUTLINE void put_key(Machine *m, const Type *type, Set *set, Word *place, const Type *given, const Word *key) {
    widen_value(m, KEY, place, given, key);
    if (KEY->texts && !KEY->objects)
        EACH_WORD(KEY->texts, i) set->has_counted |= is_counted(key[i]);
    else set->has_counted = !!(KEY->traits & IS_SHARED);
}

OUTLINE void add_member(Machine *m, const Type *type, Set *set, Word hash, const Type *given, const Word *key) {
    if (UNLIKELY(!set->entries)) set_resize(m, type, set, 0);
    Word *occupied = occupancy(type, set);
    Int number = set->fill == set->length ? first_unused(set, occupied, set->mask, hash) : entry_for(type, set, hash);
    Word *entry = MEMBER(set, number);
    Int is_unused = !*entry;
    occupied[number >> 6] |= (Word)1 << (number & 63);
    *entry = ~hash, set->length++, set->fill += is_unused;
    set->filter |= filter_bit(hash), set->digest ^= shuffled(hash);
    if (KEY->traits & IS_PLAIN || (KEY->form == STR && !is_counted(*key))) move_value(KEY, entry + 1, key);
    else put_key(m, type, set, entry + 1, given, key);
    if (is_unused && set->fill * 5 >= set->mask * 3) set_resize(m, type, set, room_for(set));
}

/* The first entry of `items`, from a number on, whose member is in `set`, or else is not if it is not `wanted`.
 * `found` is where the set has it. Gives -1 at the end. */
ROUTINE Int next_common(Machine *m, const Type *type, const Set *set, const Type *given, const Set *items, Int number,
                        int is_wanted, Int *found) {
    const Type *key = KEY, *other = given->parts[0];
    Int stride = 1 + key->words, own_stride = 1 + other->words;
    int is_one_word = stride == 2 && are_alike(key, other) && key->form != RECORD;
    for (; number <= items->mask; number = (number | 63) + 1)
        for (Word left = occupancy(given, items)[number >> 6] & UINT64_MAX << (number & 63); left; left &= left - 1) {
            Int own = (number & ~63) + __builtin_ctzll(left);
            const Word *entry = items->entries + own * own_stride;
            Word mark = *entry;
            if (set->filter & filter_bit(~mark))
                EACH_PROBE(set, ~mark, place) {
                    const Word *held = set->entries + place * stride;
                    if (!*held) goto absent;
                    if (*held != mark) continue;
                    if (!(is_one_word && held[1] == entry[1]) && !same(m, key, held + 1, other, entry + 1)) continue;
                    if (is_wanted) return *found = place, own;
                    goto next;
                }
        absent:
            if (!is_wanted) return own;
        next:;
        }
    return -1;
}

#define EACH_COMMON(type, set, given, items, is_wanted) \
    for (Int number = 0, found; (number = next_common(m, type, set, given, items, number, is_wanted, &found)) >= 0; \
         number++)

/* Add a member of another set that this one lacks. */
INLINE void add_entry(Machine *m, const Type *type, Set *set, const Type *given, Set *from, Int number) {
    const Word *key = set_key(m, given, from, number);
    add_member(m, type, set, ~key[-1], given->parts[0], key);
}

ROUTINE Int has_set_or_key(Machine *m, const Type *type, Set *set, const Word *key) {
    Seen bare = seen(KEY, key);
    Word hash = bare.type->form == SET ? frozenset_hash(POINTER(*bare.at)) : any_hash_as(m, "set element", KEY, key);
    return find_member(m, type, set, hash, KEY, key) >= 0;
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
ROUTINE void share_members(Machine *m, const Type *type, Set *set, const Set *from) {
    set->length = from->length, set->filter = from->filter, set->digest = from->digest;
    set->has_counted = from->has_counted;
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
    set->length = from->length, set->fill = from->fill, set->filter = from->filter, set->digest = from->digest;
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
    EACH_COMMON(type, set, given, more, 0) add_entry(m, type, set, given, more, number);
}

ROUTINE void set_select(Machine *m, const Type *type, Set *set, const Type *given, Set *items, const Type *other,
                        Set *among, Int is_wanted) {
    EACH_COMMON(other, among, given, items, is_wanted) add_entry(m, type, set, given, items, number);
}

ROUTINE void set_take_away(Machine *m, const Type *type, Set *set, const Type *given, Set *unwanted) {
    EACH_COMMON(type, set, given, unwanted, 1) release_value(m, KEY, vacate(type, set, found));
}

ROUTINE Int set_overlaps(Machine *m, const Type *type, Set *set, const Type *given, Set *other) {
    return set->filter & other->filter && next_common(m, type, set, given, other, 0, 1, &(Int){0}) >= 0;
}

ROUTINE void set_take_over(Machine *m, const Type *type, Set *set, const Type *given, Set *other) {
    set_clear(m, type, set);
    if (other->entries) copy_table(m, type, set, given, other);
}

ROUTINE int is_subset(Machine *m, const Type *type, const Set *part, const Type *other, const Set *whole) {
    return next_common(m, other, whole, type, part, 0, 0, NULL) < 0;
}

ROUTINE Int frozenset_hash(const Set *set) {
    uint64_t hash = set->digest ^ (set->length + 1) * (uint64_t)1927868237;
    hash = (hash ^ (hash >> 11) ^ (hash >> 25)) * 69069 + 907133923;
    return hash == UINT64_MAX ? 590923713 : hash;
}
