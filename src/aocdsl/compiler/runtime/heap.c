#include "heap.h"

OUTLINE void destroy_queued(Machine *m, Header *object) {
    if (m->is_draining) return push_object(m, &m->doomed, object);
    m->is_draining = 1, m->destroying = 0;
    do object->type->destroy(m, object);
    while (m->doomed.size && (object = pop_object(&m->doomed)));
    m->is_draining = 0, m->destroying = DEEPEST_DESTRUCTION;
}

ROUTINE void destroy_any(Machine *m, Header *object) {
    const Type *type = object->type;
    int is_tracked = !!(type->traits & IS_TRACKED);
    DESTROY(is_tracked, own_size(type), empty_out(m, object));
}
