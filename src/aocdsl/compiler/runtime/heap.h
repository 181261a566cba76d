/* Freeing an object when its reference count reaches 0. Its type names a `destroy`: one of these, or a generated one.
 */
#pragma once
#include "lists.h"
#include "python.h"
#include "sets.h"

enum { DEEPEST_DESTRUCTION = 64 };

INLINE void push_object(Machine *m, Buffer *stack, Header *object) {
    *(Header **)extend(m, stack, sizeof object) = object;
}
INLINE Header *pop_object(Buffer *stack) { return *(Header **)(stack->bytes + (stack->size -= sizeof(Header *))); }

/* A long chain of objects would overflow the stack, so past some depth they are queued and destroyed in a loop. */
OUTLINE void destroy_queued(Machine *m, Header *object);

/* The body of a `destroy`. */
#define DESTROY(is_tracked, size, ...) \
    if (UNLIKELY((is_tracked) && m->destroying == DEEPEST_DESTRUCTION)) return destroy_queued(m, object); \
    m->destroying += (is_tracked); \
    __VA_ARGS__; \
    m->destroying -= (is_tracked); \
    heap_free(m, is_tracked, object, size)

INLINE Int own_size(const Type *type) {
    if (type->form == OBJECT || type->form == RECORD) return sizeof(Header) + type->size * sizeof(Word);
    return type->form == LIST ? sizeof(List) : type->form == DICT ? sizeof(Dict) : sizeof(Set);
}

/* Release every reference that an object holds. */
INLINE void empty_out(Machine *m, Header *object) {
    const Type *type = object->type;
    if (type->form == LIST) list_clear(m, type, (List *)object);
    else if (type->form == DICT) dict_clear(m, type, (Dict *)object);
    else if (type->form == SET) set_clear(m, type, (Set *)object);
    else if (type->traits & IS_PYTHON) hold_gil(m), PY.Py_DecRef(((Wrapper *)object)->object);
    else if (type->form == OBJECT || type->traits & IS_SHARED) release_parts(m, type, FIELDS(object));
}

ROUTINE void destroy_any(Machine *m, Header *object);

INLINE void free_items(Machine *m, List *list, Int words) {
    Int bytes = (list->skipped + list->capacity) * words * sizeof(Word);
    if (bytes) deallocate(m, list->items - list->skipped * words, bytes);
}
