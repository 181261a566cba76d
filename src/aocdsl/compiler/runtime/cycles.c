#include "cycles.h"

enum { POOL_BYTES = 8 << 10, FEWEST_TO_COLLECT = 5000, BYTES_ALLOWED_EACH = 1024, LEAST_BYTES_TO_COLLECT = 4 << 20 };

#define REACHED UINT32_MAX

INLINE void reach(Machine *m, Header *object) {
    if (object->inside != REACHED) object->inside = REACHED, push_object(m, &m->doomed, object);
}

/* Visit the tracked objects that a value refers to: mark them if it `is_alive`, and otherwise count the references. */
ROUTINE void visit_parts(Machine *m, const Type *type, const Word *value, int is_alive);

INLINE void visit_value(Machine *m, const Type *type, const Word *value, int is_alive) {
    if (type->form >= LIST || (type->form == TAGGED && (Int)*value++ > TAG_STR)) {
        Header *held = POINTER(*value);
        if (!held || !(held->type->traits & IS_TRACKED)) return;
        if (is_alive) m->next_collection++, reach(m, held); /* The longer a collection takes, the later the next. */
        else held->inside++;
    } else if (type->form == RECORD) {
        visit_parts(m, type, value, is_alive);
    }
}

ROUTINE void visit_parts(Machine *m, const Type *type, const Word *value, int is_alive) {
    const Type *part;
    EACH_PART(type, part, offset) visit_value(m, part, value + offset, is_alive);
}

INLINE void visit_held(Machine *m, Header *object, int is_alive) {
    const Type *type = object->type;
    if (type->form == LIST) {
        for (Int i = 0; i < ((List *)object)->length; i++) visit_value(m, ITEM, AT((List *)object, i), is_alive);
    } else if (type->form == DICT) {
        EACH_ENTRY((Dict *)object, entry)
            visit_value(m, KEY, entry + 1, is_alive), visit_value(m, VALUE, VALUE_IN(entry), is_alive);
    } else if (type->form == SET) {
        EACH_MEMBER((Set *)object, entry) visit_value(m, KEY, entry + 1, is_alive);
    } else {
        visit_parts(m, type, FIELDS(object), is_alive);
    }
}

/* How many tracked objects may be made between two collections, at the least. */
ROUTINE Int allowance(Machine *m) {
    Int affordable = m->memory_limit / BYTES_ALLOWED_EACH;
    return affordable < FEWEST_TO_COLLECT ? affordable : FEWEST_TO_COLLECT;
}

OUTLINE void collect(Machine *m) {
    Int cells = m->next_collection = 0;
    EACH_CELL(object)
        if (cells++, object->type) visit_held(m, object, 0);
    EACH_CELL(object)
        if (object->type && object->references > object->inside) reach(m, object);
    while (m->doomed.size) visit_held(m, pop_object(&m->doomed), 1);
    EACH_CELL(object)
        if (object->type) {
            if (object->inside != REACHED) retain(object), push_object(m, &m->unreached, object);
            object->inside = 0;
        }
    for (Int at = 0; at < m->unreached.size; at += sizeof(Header *)) {
        Header *object = *(Header **)(m->unreached.bytes + at);
        empty_out(m, object);
    }
    while (m->unreached.size) {
        Header *object = pop_object(&m->unreached);
        heap_free(m, 1, object, own_size(object->type));
    }
    m->next_collection = m->next_collection / 2 + 2 * m->tracked + cells / 2 + allowance(m);
    m->collection_bytes = grown_capacity(m, 0, m->memory_used + LEAST_BYTES_TO_COLLECT, 1) - LEAST_BYTES_TO_COLLECT;
}

INLINE Byte *new_pool(Machine *m, Int cell_size, Int count) {
    Allocation *pool = (Allocation *)resize_large(m, NULL, 0, cell_size * count) - 1;
    pool->cell_size = cell_size;
    return (Byte *)(pool + 1);
}

OUTLINE void *new_cell(Machine *m, Int size) {
    if (m->tracked > m->next_collection) collect(m);
    if (!IS_SMALL(size)) return new_pool(m, size, 1);
    void **chain = &m->free_cells[grains_in(size)];
    Int cell_size = grains_in(size) * GRAIN, count = *chain ? 0 : POOL_BYTES / cell_size;
    for (Byte *cells = count ? new_pool(m, cell_size, count) : NULL; count--;) {
        Header *cell = (Header *)(cells + count * cell_size);
        cell->type = NULL, chain_up(chain, cell);
    }
    return unchain(chain);
}
