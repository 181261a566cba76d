#include "sorting.h"

/* A rank is one word that sorts as the start of its key does. Keys are compared only where their ranks tie. */
typedef struct {
    uint64_t rank;
    Int position;
} Ranked;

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
        Str s = *key;
        uint64_t first_bytes = 0;
        memcpy(&first_bytes, view(&s).bytes, view(&s).size < 8 ? view(&s).size : 8);
        return __builtin_bswap64(first_bytes);
    }
    case RECORD: return type->count && type->traits & IS_FROZEN && !type->less ? rank_of(m, type->parts[0], key) : 0;
    default: return 0;
    }
}

OUTLINE int breaks_tie(Machine *m, const Type *key, const Word *keys, Int left, Int right, Int reverse) {
    Seen first = seen(key, keys + left * key->words), second = seen(key, keys + right * key->words);
    return reverse ? is_ordered(m, first, second, LESS) : is_ordered(m, second, first, LESS);
}

/* This and `sort_as_python` take room for two Ranked for each key, and leave the sorted positions at its start. */
ROUTINE void merge_by_rank(Machine *m, const Type *key, List *keys, Int reverse, Ranked *space) {
    Int count = keys->length;
    int may_tie = key->form > FLOAT || key->form < BOOL || (key->form == INT && m->bigs.capacity);
    Ranked *from = space, *to = space + count;
    for (Int i = 0; i < count; i++)
        from[i] = (Ranked){rank_of(m, key, keys->items + i * key->words) ^ (reverse ? UINT64_MAX : 0), i};
    for (Int width = 1; width < count; width *= 2) {
        poll_stop(m);
        for (Int low = 0; low < count; low += 2 * width) {
            const Ranked *left = from + low, *middle = from + (low + width < count ? low + width : count);
            const Ranked *right = middle, *high = from + (low + 2 * width < count ? low + 2 * width : count);
            Ranked *next = to + low;
            while (left < middle && right < high) {
                int takes_right = right->rank < left->rank;
                if (may_tie && right->rank == left->rank)
                    takes_right = breaks_tie(m, key, keys->items, left->position, right->position, reverse);
                *next++ = *(takes_right ? right : left);
                right += takes_right, left += !takes_right;
            }
            while (left < middle) *next++ = *left++;
            while (right < high) *next++ = *right++;
        }
        Ranked *merged = to;
        to = from, from = merged;
    }
    for (Int i = 0; i < count; i++) ((Int *)space)[i] = from[i].position;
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
        merge_by_rank(m, key, keys, reverse, (Ranked *)order);
    else
        ON_ERROR(sort_as_python(m, key, keys, reverse, python_version, order),
                 abandon_sort(m, type, list, order, count, reverse));
    if (list->length != count) deallocate(m, order, size), fail_sorting(m);
    arrange(m, type, list, order, size);
}
