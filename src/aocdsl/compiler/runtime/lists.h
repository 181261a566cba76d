/* Lists. A function that gives an item gives its address; only `list_pop` passes the reference to its caller. */
#pragma once
#include "comparing.h"

#define ITEM (type->parts[0])
#define AT(list, index) ((list)->items + (index)*ITEM->words)
#define ITEM_BYTES (ITEM->words * (Int)sizeof(Word))
#define FEWEST_ITEMS (ITEM->words > 1 ? 4 : 8) /* The smallest capacity of a list that has grown. */

INLINE List *list_new(Machine *m, const Type *type, Int capacity) {
    List *list = heap_new(m, type, sizeof(List));
    Int bytes = LIKELY(capacity <= FEWEST_ITEMS) ? capacity * ITEM_BYTES : bytes_for(m, capacity, ITEM_BYTES);
    if (capacity) list->items = allocate(m, bytes), list->capacity = capacity;
    return list;
}

/* Move the items back over the room that popping from the front has left. */
ROUTINE void rewind_items(const Type *type, List *list);
OUTLINE void list_reserve(Machine *m, const Type *type, List *list, Int length);
ROUTINE void list_clear(Machine *m, const Type *type, List *list);

INLINE Word *list_item(UNUSED Machine *m, const Type *type, List *list, Int index) { return AT(list, index); }

INLINE Word *list_at(Machine *m, const Type *type, List *list, Int index) {
    return AT(list, checked_index(m, index, list->length));
}

/* A store to a Word may alias anything. One to this struct cannot, so the run's variables can stay in registers. */
typedef struct {
    Int value;
} IntItem;

INLINE void list_set(Machine *m, const Type *type, List *list, Int index, const Word *item) {
    if (ITEM->form == INT) ((IntItem *)list_at(m, type, list, index))->value = *item;
    else replace_value(m, ITEM, list_at(m, type, list, index), item);
}

/* In a heap, the children of one of the two are wanted next. */
INLINE Int list_precedes(Machine *m, const Type *type, List *list, Int i, Int j) {
    UNROLLED for (int word = 0; word < 4 * ITEM->words + 7; word += 8)
        __builtin_prefetch((void *)((uintptr_t)AT(list, i) + (i + 1) * ITEM_BYTES + word * sizeof(Word)));
    return value_ordered(m, ITEM, AT(list, i), ITEM, AT(list, j), LESS);
}

/* The indices are not negative, but a comparison may have shortened the list. */
INLINE void list_swap(Machine *m, const Type *type, List *list, Int i, Int j) {
    if (UNLIKELY(i >= list->length) || UNLIKELY(j >= list->length)) fail(m, "index out of range");
    Word *one = AT(list, i), *other = AT(list, j);
    UNROLLED for (int word = 0; word < ITEM->words; word++) {
        Word kept = one[word];
        one[word] = other[word], other[word] = kept;
    }
}

INLINE void list_append(Machine *m, const Type *type, List *list, const Word *item) {
    if (UNLIKELY(list->length == list->capacity)) list_reserve(m, type, list, list->length + 1);
    copy_value(ITEM, AT(list, list->length++), item);
}

/* Append a value that may have a narrower type. */
INLINE void list_append_as(Machine *m, const Type *type, List *list, const Type *given, const Word *item) {
    if (UNLIKELY(list->length == list->capacity)) list_reserve(m, type, list, list->length + 1);
    widen_value(m, ITEM, AT(list, list->length), given, item);
    list->length++;
}

ROUTINE void append_slice(Machine *m, const Type *type, List *list, const Type *given, const List *from, Slice slice);

/* Append items of the list's own type. If they lie in it, it must have room already. */
ROUTINE void append_items(Machine *m, const Type *type, List *list, const Word *items, Int count);

INLINE void list_extend(Machine *m, const Type *type, List *list, const Type *given, List *more) {
    if (ITEM->form == given->parts[0]->form && more != list) append_items(m, type, list, more->items, more->length);
    else append_slice(m, type, list, given, more, (Slice){0, 1, more->length});
}

/* Give a new tuple the first items of a list. This is inlined for itertools, which does little else. */
INLINE void list_fill(Machine *m, const Type *type, List *row, const Type *given, List *from, Int count) {
    if (ITEM->form != given->parts[0]->form || !count)
        return append_slice(m, type, row, given, from, (Slice){0, 1, count});
    Word *to = row->items = allocate(m, count * ITEM_BYTES), *items = from->items;
    row->length = row->capacity = count;
    for (Int i = 0; i < count * ITEM->words; i += ITEM->words) copy_value(ITEM, to + i, items + i);
}

/* Move all the items of `from` to an empty list. A sort does so before it calls its key function, and again after. */
ROUTINE void list_move_items(Machine *m, const Type *type, List *list, const Type *given, List *from);
ROUTINE void list_append_slice(Machine *m, const Type *type, List *list, const Type *given, List *whole, Int start,
                               Int stop, Int step);
ROUTINE void list_repeat(Machine *m, const Type *type, List *list, Int times);
ROUTINE void list_insert(Machine *m, const Type *type, List *list, Int index, const Word *item);

/* The item ends up just outside the list, at the nearer end, so a queue's `pop(0)` moves nothing. */
OUTLINE Word *pop_within(const Type *type, List *list, Int index);

INLINE Word *list_pop(Machine *m, const Type *type, List *list, Int index) {
    if (UNLIKELY(!list->length)) fail(m, "pop from an empty list");
    if (!index) return list->length--, list->capacity--, list->skipped++, (list->items += ITEM->words) - ITEM->words;
    if (index != -1) return pop_within(type, list, checked_index(m, index, list->length));
    return AT(list, --list->length);
}

ROUTINE void list_delete_slice(Machine *m, const Type *type, List *list, Int start, Int stop, Int step);
ROUTINE void list_set_slice(Machine *m, const Type *type, List *list, Int start, Int stop, Int step, const Type *given,
                            List *new);

INLINE Int list_find(Machine *m, const Type *type, List *list, const Type *given, const Word *item, Int start,
                     Int end) {
    if (ITEM == given && ITEM->words == 1 && (ITEM->traits & IS_PLAIN || (ITEM->form == STR && *item & 1))) {
        Word wanted = *item;
        if (end - start <= 24) { /* Looking at a few more items costs less than a mispredicted way out. */
            Int found = -1;
#pragma GCC unroll 8
            for (Int i = end - 1; i >= start; i--) found = list->items[i] == wanted ? i : found;
            return found;
        }
        for (Int i = start; i < end; i++)
            if (list->items[i] == wanted) return i;
        return -1;
    }
    int is_plain = ITEM == given && ITEM->traits & IS_PLAIN; /* Then the first word rules out most. */
    for (Int i = start; i < end && i < list->length; i++)
        if (!(is_plain && *AT(list, i) != *item) && same(m, ITEM, AT(list, i), given, item)) return i;
    return -1;
}

INLINE Int list_contains(Machine *m, const Type *type, List *list, const Type *given, const Word *item) {
    return list_find(m, type, list, given, item, 0, list->length) >= 0;
}

/* The position of an item within some bounds, or -1. */
INLINE Int list_index(Machine *m, const Type *type, List *list, const Type *given, const Word *item, Int start,
                      Int end) {
    Slice span = slice_of(m, list->length, start, end, 1);
    return list_find(m, type, list, given, item, span.start, span.start + span.count);
}

INLINE Int list_count(Machine *m, const Type *type, List *list, const Type *given, const Word *item) {
    Int count = 0;
    for (Int i = 0; i < list->length; i++) count += same(m, ITEM, AT(list, i), given, item);
    return count;
}

OUTLINE void make_room_to_rotate(Machine *m, const Type *type, List *list, Int steps);

/* As a deque does. The steps go the shorter way round. */
INLINE void list_rotate(Machine *m, const Type *type, List *list, Int steps) {
    if (UNLIKELY(list->skipped < steps || list->capacity < list->length - steps))
        make_room_to_rotate(m, type, list, steps);
    Int moved = steps * ITEM->words, all = list->length * ITEM->words;
    Word *items = list->items;
    list->items = items - moved, list->skipped -= steps, list->capacity += steps;
    for (Int i = -moved; i < 0; i++) items[i] = items[all + i];
    for (Int i = 0; i < -moved; i++) items[all + i] = items[i];
}

ROUTINE void list_reverse(UNUSED Machine *m, const Type *type, List *list);
