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
ROUTINE void rewind_items(const Type *type, List *list) {
    if (!list->skipped) return;
    list->items = memmove(AT(list, -list->skipped), list->items, list->length * ITEM_BYTES);
    list->capacity += list->skipped;
    list->skipped = 0;
}

OUTLINE void list_grow(Machine *m, const Type *type, List *list, Int length) {
    int is_half_unused = list->skipped >= length; /* With less, a queue would soon be moved again. */
    rewind_items(type, list);
    if (is_half_unused) return;
    Int capacity = length <= FEWEST_ITEMS ? FEWEST_ITEMS : grown_capacity(m, length, list->capacity, ITEM_BYTES);
    list->items = reallocate(m, list->items, list->capacity * ITEM_BYTES, bytes_for(m, capacity, ITEM_BYTES));
    list->capacity = capacity;
}

OUTLINE void list_reserve(Machine *m, const Type *type, List *list, Int length) {
    if (length <= list->capacity) return;
    if (list->items || length > FEWEST_ITEMS) return list_grow(m, type, list, length);
    list->items = allocate(m, FEWEST_ITEMS * ITEM_BYTES), list->capacity = FEWEST_ITEMS;
}

ROUTINE void list_clear(Machine *m, const Type *type, List *list) {
    rewind_items(type, list);
    List old = *list;
    list->length = list->capacity = 0;
    list->items = NULL;
    if (ITEM->form == STR)
        for (Int i = 0; i < old.length; i++) str_release(m, old.items[i]);
    else if (ITEM->traits & IS_SHARED)
        for (Int i = 0; i < old.length; i++) release_value(m, ITEM, AT(&old, i));
    deallocate(m, old.items, old.capacity * ITEM_BYTES);
}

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

/* The type is looked at once, since it is no constant here. */
INLINE void retain_items(const Type *type, const Word *items, Int count) {
    if (type->form == STR)
        for (Int i = 0; i < count; i++) str_retain(items[i]);
    else if (type->traits & IS_SHARED)
        for (Int i = 0; i < count; i++) retain_value(type, items + i * type->words);
}

ROUTINE void append_slice(Machine *m, const Type *type, List *list, const Type *given, const List *from, Slice slice) {
    const Type *item = given->parts[0];
    list_reserve(m, type, list, list->length + slice.count);
    if (slice.count && slice.step == 1 && ITEM->form == item->form) {
        memcpy(AT(list, list->length), AT(from, slice.start), slice.count * ITEM_BYTES);
        retain_items(ITEM, AT(list, list->length), slice.count);
        list->length += slice.count;
    } else {
        for (Int i = 0; i < slice.count; i++, list->length++)
            widen_value(m, ITEM, AT(list, list->length), item,
                        from->items + (slice.start + i * slice.step) * item->words);
    }
}

INLINE void list_extend(Machine *m, const Type *type, List *list, const Type *given, List *more) {
    append_slice(m, type, list, given, more, (Slice){0, 1, more->length});
}

/* Move all the items of `from` to an empty list. A sort does so before it calls its key function, and again after. */
ROUTINE void list_move_items(Machine *m, const Type *type, List *list, const Type *given, List *from) {
    if (list->length) hand_over(m, "a list changes while it is sorted");
    if (ITEM->form != given->parts[0]->form) {
        list_extend(m, type, list, given, from);
        return list_clear(m, given, from);
    }
    if (list->items) list_clear(m, type, list);
    list->items = from->items, list->length = from->length;
    list->capacity = from->capacity, list->skipped = from->skipped;
    from->items = NULL, from->length = from->capacity = from->skipped = 0;
}

ROUTINE void list_append_slice(Machine *m, const Type *type, List *list, const Type *given, List *whole, Int start,
                               Int stop, Int step) {
    append_slice(m, type, list, given, whole, slice_of(m, whole->length, start, stop, step));
}

ROUTINE void list_repeat(Machine *m, const Type *type, List *list, Int times) {
    if (times <= 0) return list_clear(m, type, list);
    Int length = bytes_for(m, list->length, times);
    list_reserve(m, type, list, length);
    for (Int missing; (missing = length - list->length);)
        append_slice(m, type, list, type, list, (Slice){0, 1, missing < list->length ? missing : list->length});
}

/* Close or open a gap: the items from `from` on move to `to`. No reference count changes. */
ROUTINE void shift_tail(const Type *type, List *list, Int from, Int to) {
    if (from < list->length) memmove(AT(list, to), AT(list, from), (list->length - from) * ITEM_BYTES);
    list->length += to - from;
}

/* Make room before the items, for half as many again, so that a queue can grow at its front too. */
ROUTINE void reserve_front(Machine *m, const Type *type, List *list) {
    Int room = list->length / 2 + 4;
    list_reserve(m, type, list, list->length + room);
    list->items = memmove(AT(list, room), list->items, list->length * ITEM_BYTES);
    list->skipped += room, list->capacity -= room;
}

ROUTINE void list_insert(Machine *m, const Type *type, List *list, Int index, const Word *item) {
    index = clamped(index, list->length, 0, list->length);
    if (!index && list->length > 16) {
        if (!list->skipped) reserve_front(m, type, list);
        list->items -= ITEM->words, list->skipped--, list->capacity++, list->length++;
        return copy_value(ITEM, list->items, item);
    }
    list_reserve(m, type, list, list->length + 1);
    shift_tail(type, list, index, index + 1);
    copy_value(ITEM, AT(list, index), item);
}

/* The item ends up just outside the list, at the nearer end, so a queue's `pop(0)` moves nothing. */
OUTLINE Word *pop_within(const Type *type, List *list, Int index) {
    Word item[ITEM->words], *place = list->items;
    move_value(ITEM, item, AT(list, index));
    if (index < list->length / 2) {
        list->items = memmove(AT(list, 1), list->items, index * ITEM_BYTES);
        list->length--, list->capacity--, list->skipped++;
    } else {
        shift_tail(type, list, index + 1, index);
        place = AT(list, list->length);
    }
    move_value(ITEM, place, item);
    return place;
}

INLINE Word *list_pop(Machine *m, const Type *type, List *list, Int index) {
    if (UNLIKELY(!list->length)) fail(m, "pop from an empty list");
    if (!index) return list->length--, list->capacity--, list->skipped++, (list->items += ITEM->words) - ITEM->words;
    if (index != -1) return pop_within(type, list, checked_index(m, index, list->length));
    return AT(list, --list->length);
}

ROUTINE void list_delete_slice(Machine *m, const Type *type, List *list, Int start, Int stop, Int step) {
    Slice slice = slice_of(m, list->length, start, stop, step);
    if (!slice.count) return;
    if (slice.step == 1) {
        if (ITEM->traits & IS_SHARED)
            for (Int i = 0; i < slice.count; i++) release_value(m, ITEM, AT(list, slice.start + i));
        return shift_tail(type, list, slice.start + slice.count, slice.start);
    }
    Int first = slice.step < 0 ? slice.start + (slice.count - 1) * slice.step : slice.start, kept = first;
    for (Int i = first; i < list->length; i++) {
        if (slice.count && (i - first) % slice.step == 0) slice.count--, release_value(m, ITEM, AT(list, i));
        else move_value(ITEM, AT(list, kept++), AT(list, i));
    }
    list->length = kept;
}

ROUTINE void list_set_slice(Machine *m, const Type *type, List *list, Int start, Int stop, Int step, const Type *given,
                            List *new) {
    Slice slice = slice_of(m, list->length, start, stop, step);
    if (slice.step != 1 && slice.count != new->length) fail(m, "a slice with a step takes as many items as it has");
    List *items = list_new(m, type, new->length); /* `new` may be the list itself, or one of its items. */
    list_extend(m, type, items, given, new);
    list_reserve(m, type, list, list->length + items->length - slice.count);
    for (Int i = 0; i < slice.count; i++) release_value(m, ITEM, AT(list, slice.start + i * slice.step));
    if (slice.count != items->length) shift_tail(type, list, slice.start + slice.count, slice.start + items->length);
    for (Int i = 0; i < items->length; i++) copy_value(ITEM, AT(list, slice.start + i * slice.step), AT(items, i));
    release(m, items);
}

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
    for (Int i = start; i < end && i < list->length; i++)
        if (same(m, ITEM, AT(list, i), given, item)) return i;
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

ROUTINE void list_reverse(UNUSED Machine *m, const Type *type, List *list) {
    for (Int low = 0, high = list->length - 1; low < high; low++, high--)
        for (int word = 0; word < ITEM->words; word++) {
            Word kept = AT(list, low)[word];
            AT(list, low)[word] = AT(list, high)[word];
            AT(list, high)[word] = kept;
        }
}
