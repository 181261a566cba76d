/* Freeing what nothing holds, and collecting cycles.
 *
 * Only the types that can be part of a cycle are tracked. A collection takes from each tracked object's count the
 * references that other tracked objects hold. What then still has some is held from outside, and so is all it reaches.
 * With AOCDSL_STRESS defined, there is a collection whenever a tracked object is made, until there are so many that
 * this would take for ever.
 */
#pragma once
#include "lists.h"
#include "sets.h"

enum {
    DEEPEST_DESTRUCTION = 64,
    FEWEST_TO_COLLECT = 20000,
    MOST_STRESSED = 1000,
    BYTES_ALLOWED_EACH = 1024,
    LEAST_BYTES_TO_COLLECT = 4 << 20
};

#define TRACKED ((Header **)m->tracked.bytes)
#define TRACKED_COUNT (m->tracked.size / (Int)sizeof(Header *))

INLINE void push_object(Machine *m, Buffer *stack, Header *object) {
    *(Header **)extend(m, stack, sizeof object) = object;
}
INLINE Header *pop_object(Buffer *stack) { return *(Header **)(stack->bytes + (stack->size -= sizeof(Header *))); }

/* Let go of all that an object holds, and give its own size. */
INLINE Int empty_out(Machine *m, Header *object) {
    const Type *type = object->type;
    switch (type->form) {
    case LIST: return list_clear(m, type, (List *)object), sizeof(List);
    case DICT: return dict_clear(m, type, (Dict *)object), sizeof(Dict);
    case SET: return set_clear(m, type, (Set *)object), sizeof(Set);
    default: {
        const Type *part;
        EACH_PART(type, part, offset) release_value(m, part, FIELDS(object) + offset);
        return sizeof(Header) + type->size * sizeof(Word);
    }
    }
}

/* Objects can form chains of any length, so past some depth they wait in line. */
OUTLINE void destroy(Machine *m, Header *object) {
    if (object->type->traits & IS_TRACKED) {
        Header *last = pop_object(&m->tracked);
        TRACKED[last->place = object->place] = last;
    }
    if (m->destroying > DEEPEST_DESTRUCTION) return push_object(m, &m->doomed, object);
    m->destroying++;
    do deallocate(m, object, empty_out(m, object));
    while (m->destroying == 1 && m->doomed.size && (object = pop_object(&m->doomed)));
    m->destroying--;
}

typedef void Visit(Machine *m, Header *held);

ROUTINE void visit_value(Machine *m, const Type *type, const Word *value, Visit *visit) {
    const Type *part;
    if (type->form == RECORD) {
        EACH_PART(type, part, offset) visit_value(m, part, value + offset, visit);
    } else if (type->form >= LIST || (type->form == TAGGED && (Int)*value++ > TAG_STR)) {
        Header *held = POINTER(*value);
        if (held && held->type->traits & IS_TRACKED) visit(m, held);
    }
}

ROUTINE void visit_held(Machine *m, Header *object, Visit *visit) {
    const Type *type = object->type, *part;
    if (type->form == LIST) {
        for (Int i = 0; i < ((List *)object)->length; i++) visit_value(m, ITEM, AT((List *)object, i), visit);
    } else if (type->form == DICT) {
        EACH_ENTRY((Dict *)object, entry)
            visit_value(m, KEY, entry + 1, visit), visit_value(m, VALUE, VALUE_IN(entry), visit);
    } else if (type->form == SET) {
        EACH_MEMBER((Set *)object, entry) visit_value(m, KEY, entry + 1, visit);
    } else {
        EACH_PART(type, part, offset) visit_value(m, part, FIELDS(object) + offset, visit);
    }
}

#define OUTSIDE_COUNT(object) (((uint32_t *)m->counts.bytes)[(object)->place])

ROUTINE void discount(Machine *m, Header *held) { OUTSIDE_COUNT(held)--; }

ROUTINE void rescue(Machine *m, Header *held) {
    m->next_collection++; /* The longer a collection takes, the later the next one comes. */
    if (!OUTSIDE_COUNT(held)) OUTSIDE_COUNT(held) = 1, push_object(m, &m->doomed, held);
}

/* How many tracked objects may be made between two collections, at the least. */
ROUTINE Int allowance(Machine *m) {
    Int affordable = m->memory_limit / BYTES_ALLOWED_EACH;
    return affordable < FEWEST_TO_COLLECT ? affordable : FEWEST_TO_COLLECT;
}

OUTLINE void collect(Machine *m) {
    Int count = TRACKED_COUNT, garbage = 0;
    m->counts.size = m->next_collection = 0;
    extend(m, &m->counts, count * sizeof(Header *));
    for (Int i = 0; i < count; i++) OUTSIDE_COUNT(TRACKED[i]) = TRACKED[i]->references;
    for (Int i = 0; i < count; i++) visit_held(m, TRACKED[i], discount);
    for (Int i = 0; i < count; i++)
        if (OUTSIDE_COUNT(TRACKED[i])) push_object(m, &m->doomed, TRACKED[i]);
    while (m->doomed.size) visit_held(m, pop_object(&m->doomed), rescue);

    for (Int i = 0; i < count; i++)
        if (!OUTSIDE_COUNT(TRACKED[i])) retain(TRACKED[i]), push_object(m, &m->doomed, TRACKED[i]), garbage++;
    Header **unreached = garbage ? memcpy(m->counts.bytes, m->doomed.bytes, m->doomed.size) : NULL;
    m->doomed.size = 0;
    for (Int i = 0; i < garbage; i++) {
        Int size = empty_out(m, unreached[i]);
        memset(FIELDS(unreached[i]), 0, size - sizeof(Header));
    }
    for (Int i = 0; i < garbage; i++) release(m, unreached[i]);
    m->next_collection = m->next_collection / 2 + 2 * TRACKED_COUNT + allowance(m);
    m->collection_bytes = roomier(m, 0, m->memory_used + LEAST_BYTES_TO_COLLECT, 1) - LEAST_BYTES_TO_COLLECT;
}

ROUTINE void track(Machine *m, Header *object) {
#ifdef AOCDSL_STRESS
    if (TRACKED_COUNT < MOST_STRESSED) collect(m);
#endif
    if (UNLIKELY(TRACKED_COUNT > m->next_collection || m->memory_used > m->collection_bytes))
        collect(m);
    object->place = TRACKED_COUNT;
    push_object(m, &m->tracked, object);
}
