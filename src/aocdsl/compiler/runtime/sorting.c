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
    case FLOAT:
        if (isnan(float_in(key))) hand_over(m, "a list with a NaN in it is sorted");
        return *key & sign ? -*key : *key | sign; /* 0.0 and -0.0 get the same rank. */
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
    return reverse ? is_ordered(m, first, second, LESS | MUST_BE_TOTAL)
                   : is_ordered(m, second, first, LESS | MUST_BE_TOTAL);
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
    for (int i = 0; i < type->count; i++)
        if (!is_totally_ordered(type->parts[i], depth - 1)) return 0;
    return 1;
}

ROUTINE void list_sort(Machine *m, const Type *type, List *list, const Type *keys_type, List *keys, Int reverse,
                       Int python_version) {
    const Type *key = keys_type->parts[0];
    Int count = list->length, size = 2 * count * sizeof(Ranked);
    if (keys->length != count) fail(m, "the list changed while it was being sorted");
    if (count < 2) return;
    Int *order = allocate(m, size);
    if (is_totally_ordered(key, 4)) merge_by_rank(m, key, keys, reverse, (Ranked *)order);
    else sort_as_python(m, key, keys, reverse, python_version, order);
    if (list->length != count) hand_over(m, "a list changes while it is sorted");
    rewind_items(type, list);
    Word *sorted = allocate(m, list->capacity * ITEM_BYTES);
    for (Int i = 0; i < count; i++) move_value(ITEM, sorted + i * ITEM->words, AT(list, order[i]));
    deallocate(m, list->items, list->capacity * ITEM_BYTES);
    deallocate(m, order, size);
    list->items = sorted;
}
