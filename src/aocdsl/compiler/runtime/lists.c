#include "lists.h"
#include "errors.h"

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
    release_each(m, ITEM, old.items, old.length, ITEM->words);
    deallocate(m, old.items, old.capacity * ITEM_BYTES);
}

ROUTINE void append_items(Machine *m, const Type *type, List *list, const Word *items, Int count) {
    const Type *item = ITEM;
    Int words = count * item->words, length = list->length;
    if (!count) return;
    if (!list->items) {
        Int capacity = count > FEWEST_ITEMS || type->traits & IS_FROZEN ? count : FEWEST_ITEMS;
        list->items = allocate(m, capacity * ITEM_BYTES), list->capacity = capacity;
    } else if (length + count > list->capacity) {
        list_grow(m, type, list, length + count);
    }
    Word *to = AT(list, length);
    list->length = length + count;
    if (item->form == STR || item->form >= LIST) {
        for (Int i = 0; i < count; i++) str_retain(to[i] = items[i]);
    } else {
        memcpy(to, items, words * sizeof(Word));
        if (item->traits & IS_SHARED) retain_each(item, items, count, item->words);
    }
}

ROUTINE void append_slice(Machine *m, const Type *type, List *list, const Type *given, const List *from, Slice slice) {
    const Type *item = given->parts[0];
    list_reserve(m, type, list, list->length + slice.count);
    if (slice.count && slice.step == 1 && ITEM->form == item->form)
        return append_items(m, type, list, AT(from, slice.start), slice.count);
    for (Int i = 0; i < slice.count; i++, list->length++)
        widen_value(m, ITEM, AT(list, list->length), item, from->items + (slice.start + i * slice.step) * item->words);
}

ROUTINE void list_move_items(Machine *m, const Type *type, List *list, const Type *given, List *from) {
    if (list->length) fail_sorting(m);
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
    if (step != OMITTED || ITEM->form != given->parts[0]->form || list == whole || !whole->length)
        return append_slice(m, type, list, given, whole, slice_of(m, whole->length, start, stop, step));
    Slice slice = slice_of(m, whole->length, start, stop, 1);
    append_items(m, type, list, AT(whole, slice.start), slice.count);
}

ROUTINE void list_repeat(Machine *m, const Type *type, List *list, Int times) {
    if (times <= 0) return list_clear(m, type, list);
    Int length = bytes_for(m, list->length, times);
    list_reserve(m, type, list, length);
    if (list->length == 1 && ITEM->words == 1 && !(ITEM->traits & IS_SHARED)) { /* As in `[0] * width`. */
        Word *items = list->items, item = *items;
        list->length = length < 64 ? length : 64; /* Beyond that, doubling is quicker. */
        for (Int i = list->length - 1; i; i--) items[i] = item;
    }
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
    if (slice.step != 1 && slice.count != new->length)
        throw_error(m, "ValueError", "attempt to assign sequence of size %lld to extended slice of size %lld",
                    (long long)new->length, (long long)slice.count);
    List *items = list_new(m, type, new->length); /* `new` may be the list itself, or one of its items. */
    list_extend(m, type, items, given, new);
    list_reserve(m, type, list, list->length + items->length - slice.count);
    for (Int i = 0; i < slice.count; i++) release_value(m, ITEM, AT(list, slice.start + i * slice.step));
    if (slice.count != items->length) shift_tail(type, list, slice.start + slice.count, slice.start + items->length);
    for (Int i = 0; i < items->length; i++) copy_value(ITEM, AT(list, slice.start + i * slice.step), AT(items, i));
    release(m, items);
}

OUTLINE void make_room_to_rotate(Machine *m, const Type *type, List *list, Int steps) {
    if (steps > 0) reserve_front(m, type, list);
    else list_grow(m, type, list, list->length - steps);
}

ROUTINE void list_reverse(UNUSED Machine *m, const Type *type, List *list) {
    for (Int low = 0, high = list->length - 1; low < high; low++, high--)
        for (int word = 0; word < ITEM->words; word++) {
            Word kept = AT(list, low)[word];
            AT(list, low)[word] = AT(list, high)[word];
            AT(list, high)[word] = kept;
        }
}
