#include "sorting.h"
#include "strings.h"

/* A rank is one word that sorts as the start of its key does. Keys are compared only where their ranks tie. */
typedef struct {
    uint64_t rank;
    Int position;
} Ranked;

enum { FEW_TO_SORT = 6 }; /* These are sorted by insertion. */

/* It lies beyond the small ints, and goes by the count of bits and then the leading ones. */
COLD Int big_rank(Machine *m, Int a) {
    Limbs x = LIMBS(a);
    Int bits = int_bit_length(m, a), leading = x.at[x.size - 1] << (-bits & 63) >> 39;
    return (SMALL_LIMIT + (bits << 25 | leading)) * (a < 0 ? -1 : 1);
}

ROUTINE uint64_t rank_of(Machine *m, const Type *type, const Word *key) {
    const uint64_t sign = (uint64_t)1 << 63;
    switch (type->form) {
    case INT: return (is_small(*key) ? (Int)*key : big_rank(m, *key)) ^ sign;
    case BOOL: return *key ^ sign;
    case FLOAT: return *key & sign ? -*key : *key | sign; /* 0.0 and -0.0 get the same rank. */
    case STR: {
        if (*key & 1) return __builtin_bswap64(*key >> 8);
        const Text *text = text_of(*key);
        uint64_t first_bytes = 0;
        memcpy(&first_bytes, text->bytes, text->size < 8 ? text->size : 8);
        return __builtin_bswap64(first_bytes);
    }
    case LIST: return ((List *)POINTER(*key))->length ? rank_of(m, type->parts[0], ((List *)POINTER(*key))->items) : 0;
    case RECORD: return type->count && type->traits & IS_FROZEN && !type->less ? rank_of(m, type->parts[0], key) : 0;
    default: return 0;
    }
}

/* Pack a flat tuple's leading ints into each rank, as far as their ranges allow. Gives how many there was room for. */
ROUTINE int pack_ranks(const Type *key, const List *keys, Ranked *ranked) {
    int column = 0;
    for (Int i = 0; i < keys->length; i++) ranked[i].rank = 0;
    for (int room = 64; column < key->words && key->ints >> column & 1; column++) {
        const Word *numbers = keys->items + column;
        Int least = *numbers, most = *numbers;
        for (Int i = 0; i < keys->length; i++) {
            Int number = numbers[i * key->words];
            least = number < least ? number : least, most = number > most ? number : most;
        }
        if (!is_small(least) || !is_small(most)) break;
        int bits = 64 - __builtin_clzll((most - least) | 1);
        if ((room -= bits) < 0) break;
        for (Int i = 0; i < keys->length; i++) ranked[i].rank |= (numbers[i * key->words] - least) << room;
    }
    return column;
}

/* Gives whether keys that differ may have the same rank. */
ROUTINE int give_ranks(Machine *m, const Type *key, const List *keys, Ranked *ranked) {
    int packed = key->ints & 1 ? pack_ranks(key, keys, ranked) : 0;
    if (packed) return packed < key->words;
    int may_tie = key->form > STR || key->form < BOOL || (key->form == INT && m->bigs.capacity);
    for (Int i = 0; i < keys->length; i++) {
        const Word *at = keys->items + i * key->words;
        ranked[i].rank = rank_of(m, key, at);
        may_tie |= key->form == STR && !(*at & 1 && *at >> 8 * str_size(*at)); /* It is long, or may end in NUL. */
    }
    return may_tie;
}

typedef struct {
    Machine *m;
    const Type *key; /* NULL if the ranks settle everything. */
    const Word *keys;
    int outcome;
} Ties;

OUTLINE int breaks_tie(const Ties *ties, Int later, Int earlier) {
    const Type *key = ties->key;
    const Word *a = ties->keys + later * key->words, *b = ties->keys + earlier * key->words;
    if (key->form == STR) return poll_stop(ties->m), outcome_of(str_order(*a, *b), 0) == ties->outcome;
    return ordered_by_value(ties->m, key, a, key, b, ties->outcome);
}

INLINE int goes_before(const Ties *ties, const Ranked *later, const Ranked *earlier) {
    if (ties->key && later->rank == earlier->rank) return breaks_tie(ties, later->position, earlier->position);
    return later->rank < earlier->rank;
}

ROUTINE void merge_sort(const Ties *ties, Ranked *from, Ranked *to, Int count, int ends_in_other) {
    if (count <= FEW_TO_SORT) {
        Ranked *sorted = ends_in_other ? to : from;
        for (Int i = 0, place; i < count; i++) {
            Ranked next = from[i];
            for (place = i; place && goes_before(ties, &next, sorted + place - 1); place--)
                sorted[place] = sorted[place - 1];
            sorted[place] = next;
        }
        return;
    }
    Int half = count / 2;
    poll_stop(ties->m);
    merge_sort(ties, from, to, half, !ends_in_other);
    merge_sort(ties, from + half, to + half, count - half, !ends_in_other);
    const Ranked *left = ends_in_other ? from : to, *right = left + half, *left_end = right - 1,
                 *right_end = left + count - 1;
    Ranked *first = ends_in_other ? to : from, *last = first + count - 1;
    if (!goes_before(ties, right, left_end)) return (void)memcpy(first, left, count * sizeof *left);
    /* From both ends at once: neither waits for the other, and no half can run out. */
    for (Int i = 0; i < half; i++) {
        Int takes_right = goes_before(ties, right, left), takes_left = goes_before(ties, right_end, left_end);
        *first++ = left[(right - left) & -takes_right], right += takes_right, left += 1 - takes_right;
        *last-- = right_end[(left_end - right_end) & -takes_left], left_end -= takes_left, right_end -= 1 - takes_left;
    }
    if (count % 2) *first = left <= left_end ? *left : *right;
}

/* This and `sort_as_python` take room for two Ranked for each key, and leave the sorted positions at its start. */
ROUTINE void sort_by_rank(Machine *m, const Type *key, List *keys, Int reverse, Ranked *space) {
    Int count = keys->length;
    Ties ties = {m, give_ranks(m, key, keys, space) ? key : NULL, keys->items, reverse ? GREATER : LESS};
    for (Int i = 0; i < count; i++) space[i] = (Ranked){reverse ? ~space[i].rank : space[i].rank, i};
    merge_sort(&ties, space, space + count, count, 0);
    for (Int i = 0; i < count; i++) ((Int *)space)[i] = space[i].position;
}

ROUTINE void sort_as_python(Machine *m, const Type *key, List *keys, Int reverse, Int python_version, Int *space) {
    Int count = keys->length;
    for (Int i = 0; i < count; i++) space[i] = reverse ? count - 1 - i : i;
    timsort(&(Sorter){m, key, keys, count, WINS_TO_GALLOP, python_version, space + count}, space);
    if (reverse) reverse_positions(space, count);
}

/* Whether the keys have a total order, so that every stable sort gives the same result. */
ROUTINE int is_totally_ordered(const Type *type, int depth) {
    if (type->less || type->equal || !depth || (type->form > STR && type->form != RECORD && type->form != LIST))
        return 0;
    if (type->form < BOOL || (type->form == RECORD && !(type->traits & IS_FROZEN))) return 0;
    for (int i = 0; i < type->count; i++)
        if (!is_totally_ordered(type->parts[i], depth - 1)) return 0;
    return 1;
}

ROUTINE int has_floats(const Type *type) {
    for (int i = 0; i < type->count; i++)
        if (has_floats(type->parts[i])) return 1;
    return type->form == FLOAT;
}

ROUTINE int has_nan(Seen value) {
    Seen item;
    for (Int i = 0, cursor = 0; value.type->form > STR && next_item(value, i, &cursor, &item); i++)
        if (has_nan(item)) return 1;
    return value.type->form == FLOAT && isnan(float_in(value.at));
}

/* If tagged keys are all ints, all floats or all strings, sort them as bare ones. */
ROUTINE int sort_untagged(Machine *m, const Type *key, List *keys, Int reverse, Ranked *space) {
    if (key->form != TAGGED) return 0;
    const Value *values = (Value *)keys->items;
    Int count = keys->length, tag = values->tag;
    if (tag != TAG_INT && tag != TAG_FLOAT && tag != TAG_STR) return 0;
    for (Int i = 0; i < count; i++)
        if (values[i].tag != tag || (tag == TAG_FLOAT && isnan(as_float(values[i].word)))) return 0;
    List bare = {.length = count, .items = allocate(m, count * sizeof(Word))};
    for (Int i = 0; i < count; i++) bare.items[i] = values[i].word;
    sort_by_rank(m, seen(key, keys->items).type, &bare, reverse, space);
    return deallocate(m, bare.items, count * sizeof(Word)), 1;
}

/* Put the items in an order, and free that. */
ROUTINE void arrange(Machine *m, const Type *type, List *list, Int *order, Int size) {
    rewind_items(type, list);
    Word *sorted = allocate(m, list->capacity * ITEM_BYTES);
    for (Int i = 0; i < list->length; i++) move_value(ITEM, sorted + i * ITEM->words, AT(list, order[i]));
    deallocate(m, list->items, list->capacity * ITEM_BYTES);
    deallocate(m, order, size);
    list->items = sorted;
}

/* An exception leaves the list as far as the sort had got, as in CPython. In a merge, that is not a whole order. */
ROUTINE void abandon_sort(Machine *m, const Type *type, List *list, Int *order, Int count, Int reverse) {
    Int size = 2 * count * sizeof(Ranked), *is_there = memset(order + count, 0, count * sizeof(Int)), distinct = 0;
    for (Int i = 0; i < count; i++) distinct += !is_there[order[i]]++;
    if (distinct < count || list->length != count) return deallocate(m, order, size);
    if (reverse) reverse_positions(order, count);
    arrange(m, type, list, order, size);
}

ROUTINE void list_sort(Machine *m, const Type *type, List *list, const Type *keys_type, List *keys, Int reverse,
                       Int python_version) {
    const Type *key = keys_type->parts[0];
    Int count = list->length, size = 2 * count * sizeof(Ranked);
    if (keys->length != count) fail_sorting(m);
    if (count < 2) return;
    Int *order = allocate(m, size);
    if (is_totally_ordered(key, 4) && !(has_floats(key) && has_nan((Seen){keys_type, (Word *)&keys})))
        sort_by_rank(m, key, keys, reverse, (Ranked *)order);
    else if (!sort_untagged(m, key, keys, reverse, (Ranked *)order))
        ON_ERROR(sort_as_python(m, key, keys, reverse, python_version, order),
                 abandon_sort(m, type, list, order, count, reverse));
    if (list->length != count) deallocate(m, order, size), fail_sorting(m);
    arrange(m, type, list, order, size);
}
