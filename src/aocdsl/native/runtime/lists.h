/* Lists. A function that gives an item gives its address; only `list_pop` gives up the reference there. */
#pragma once
#include "numbers.h"

#define ITEM (type->parts[0])
#define AT(list, index) ((list)->items + (index) * ITEM->words)
#define ITEM_BYTES (ITEM->words * (Int)sizeof(Word))

INLINE List *list_new(Machine *m, const Type *type, Int capacity) {
    Word *items = capacity ? allocate(m, bytes_for(m, capacity, ITEM_BYTES)) : NULL;
    List *list = allocate(m, sizeof(List));
    *list = (List){.header = {1, 0}, .capacity = capacity, .items = items};
    IF_CHECKED(((Allocation *)list)[-1].is_counted = 1);
    return list;
}

/* Move the items back over the room that popping from the front has left. */
ROUTINE void rewind_items(const Type *type, List *list) {
    if (!list->skipped) return;
    list->items = memmove(AT(list, -list->skipped), list->items, list->length * ITEM_BYTES);
    list->capacity += list->skipped;
    list->skipped = 0;
}

OUTLINE void list_reserve(Machine *m, const Type *type, List *list, Int length) {
    if (length <= list->capacity) return;
    int is_half_unused = list->skipped >= length; /* With less, a queue would soon be moved again. */
    rewind_items(type, list);
    if (is_half_unused) return;
    Int capacity = length <= 8 ? 8 : roomier(m, length, list->capacity, ITEM_BYTES);
    list->items = reallocate(m, list->items, list->capacity * ITEM_BYTES, bytes_for(m, capacity, ITEM_BYTES));
    list->capacity = capacity;
}

ROUTINE void list_clear(Machine *m, const Type *type, List *list) {
    rewind_items(type, list);
    List old = *list;
    list->length = list->capacity = 0;
    list->items = NULL;
    if (ITEM->is_shared)
        for (Int i = 0; i < old.length; i++) release_value(m, ITEM, AT(&old, i));
    deallocate(m, old.items, old.capacity * ITEM_BYTES);
}

INLINE Int list_length(UNUSED Machine *m, UNUSED const Type *type, List *list) { return list->length; }
INLINE Word *list_at(Machine *m, const Type *type, List *list, Int index) {
    return AT(list, checked_index(m, index, list->length));
}

INLINE void list_set(Machine *m, const Type *type, List *list, Int index, const Word *item) {
    replace_value(m, ITEM, list_at(m, type, list, index), item);
}

INLINE void list_append(Machine *m, const Type *type, List *list, const Word *item) {
    if (UNLIKELY(list->length == list->capacity)) list_reserve(m, type, list, list->length + 1);
    copy_value(ITEM, AT(list, list->length++), item);
}

/* Append items that there is room for. */
ROUTINE void append_slice(const Type *type, List *list, const List *from, Slice slice) {
    if (slice.count && slice.step == 1 && !ITEM->is_shared)
        memcpy(AT(list, list->length), AT(from, slice.start), slice.count * ITEM_BYTES);
    else
        for (Int i = 0; i < slice.count; i++)
            copy_value(ITEM, AT(list, list->length + i), AT(from, slice.start + i * slice.step));
    list->length += slice.count;
}

ROUTINE void list_extend(Machine *m, const Type *type, List *list, List *more) {
    list_reserve(m, type, list, list->length + more->length);
    append_slice(type, list, more, (Slice){0, 1, more->length});
}

ROUTINE List *list_slice(Machine *m, const Type *type, List *list, Int start, Int stop, Int step) {
    Slice slice = slice_of(m, list->length, start, stop, step);
    List *result = list_new(m, type, slice.count);
    append_slice(type, result, list, slice);
    return result;
}

INLINE List *list_copy(Machine *m, const Type *type, List *list) { return list_slice(m, type, list, 0, OMITTED, 1); }

ROUTINE List *list_concat(Machine *m, const Type *type, List *a, List *b) {
    List *result = list_new(m, type, a->length + b->length);
    list_extend(m, type, result, a);
    list_extend(m, type, result, b);
    return result;
}

ROUTINE List *list_repeat(Machine *m, const Type *type, List *list, Int times) {
    Int length = bytes_for(m, list->length, times < 0 ? 0 : times);
    List *result = list_new(m, type, length);
    if (length) list_extend(m, type, result, list);
    while (result->length < length) {
        Int missing = length - result->length;
        append_slice(type, result, result, (Slice){0, 1, missing < result->length ? missing : result->length});
    }
    return result;
}

static const Type type_ints = {LIST, 1, 1, 0, 1, (const Type *const[]){&type_int}};
static const Type type_strs = {LIST, 1, 1, 0, 1, (const Type *const[]){&type_str}};

ROUTINE List *list_range(Machine *m, Int start, Int stop, Int step) {
    check_step(m, step);
    uint64_t count = range_length(start, stop, step);
    List *list = list_new(m, &type_ints, count > INT64_MAX ? INT64_MAX : count);
    for (uint64_t i = 0; i < count; i++) list->items[i] = start + i * step;
    list->length = count;
    return list;
}

/* Close or open a gap: the items from `from` on move to `to`. Nothing is counted. */
ROUTINE void shift_tail(const Type *type, List *list, Int from, Int to) {
    if (from < list->length) memmove(AT(list, to), AT(list, from), (list->length - from) * ITEM_BYTES);
    list->length += to - from;
}

ROUTINE void list_insert(Machine *m, const Type *type, List *list, Int index, const Word *item) {
    index = clamped(index, list->length, 0, list->length);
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
    if (index != -1) return pop_within(type, list, checked_index(m, index, list->length));
    return AT(list, --list->length);
}

ROUTINE void list_delete_slice(Machine *m, const Type *type, List *list, Int start, Int stop, Int step) {
    Slice slice = slice_of(m, list->length, start, stop, step);
    if (!slice.count) return;
    Int first = slice.step < 0 ? slice.start + (slice.count - 1) * slice.step : slice.start, kept = first;
    for (Int i = first; i < list->length; i++) {
        if (slice.count && (i - first) % slice.step == 0) slice.count--, release_value(m, ITEM, AT(list, i));
        else move_value(ITEM, AT(list, kept++), AT(list, i));
    }
    list->length = kept;
}

ROUTINE void list_set_slice(Machine *m, const Type *type, List *list, List *items, Int start, Int stop, Int step) {
    Slice slice = slice_of(m, list->length, start, stop, step);
    if (slice.step != 1 && slice.count != items->length) fail(m, "a slice with a step takes as many items as it has");
    items = list_copy(m, type, items); /* It may be the list itself, or one of its items. */
    list_reserve(m, type, list, list->length + items->length - slice.count);
    for (Int i = 0; i < slice.count; i++) release_value(m, ITEM, AT(list, slice.start + i * slice.step));
    if (slice.count != items->length) shift_tail(type, list, slice.start + slice.count, slice.start + items->length);
    for (Int i = 0; i < items->length; i++) copy_value(ITEM, AT(list, slice.start + i * slice.step), AT(items, i));
    release(m, type, items);
}

INLINE void list_unpack(Machine *m, UNUSED const Type *type, List *list, Int count, Int or_more) {
    Int facts[] = {list->length, count, or_more};
    if (UNLIKELY(list->length < count || (list->length > count && !or_more)))
        ask_host(m, "unpack", &type_none, &type_int, facts, &type_int, facts + 1, &type_bool, facts + 2, NULL);
}

INLINE Int list_find(Machine *m, const Type *type, List *list, const Word *item, Int start, Int end) {
    if (ITEM->words == 1 && (ITEM->is_plain || (ITEM->kind == STR && *item & 1))) {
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
    for (Int i = start; i < end; i++)
        if (same(m, ITEM, AT(list, i), item)) return i;
    return -1;
}

INLINE Int list_contains(Machine *m, const Type *type, const Word *item, List *list) {
    return list_find(m, type, list, item, 0, list->length) >= 0;
}

INLINE Int list_index(Machine *m, const Type *type, List *list, const Word *item, Int start, Int end) {
    Slice span = slice_of(m, list->length, start, end, 1);
    Int index = list_find(m, type, list, item, span.start, span.start + span.count);
    if (UNLIKELY(index < 0)) fail_missing(m, ITEM, item);
    return index;
}

INLINE Int list_count(Machine *m, const Type *type, List *list, const Word *item) {
    Int count = 0;
    for (Int i = 0; i < list->length; i++) count += same(m, ITEM, AT(list, i), item);
    return count;
}

ROUTINE void list_remove(Machine *m, const Type *type, List *list, const Word *item) {
    release_value(m, ITEM, list_pop(m, type, list, list_index(m, type, list, item, 0, OMITTED)));
}

ROUTINE void list_reverse(UNUSED Machine *m, const Type *type, List *list) {
    for (Int low = 0, high = list->length - 1; low < high; low++, high--)
        for (int word = 0; word < ITEM->words; word++) {
            Word kept = AT(list, low)[word];
            AT(list, low)[word] = AT(list, high)[word];
            AT(list, high)[word] = kept;
        }
}
