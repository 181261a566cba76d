/* An inline cache for the attributes of Python's instances, like the one in CPython's own interpreter. Once a name has
 * been used a few times with a class, the bridge is asked where it is kept. See native/fields.py. Only python.c uses
 * it.
 */
#pragma once
#include "scalars.h"

enum { USES_BEFORE_ASKING = 12, MOST_ASKINGS = 8, VERSION_OFFSET = 384 /* Of `tp_version_tag`. */ };
enum Place { IS_NOWHERE, IN_OBJECT, IN_TUPLE, IN_VALUES_BEFORE, IN_VALUES_AFTER };

/* It changes whenever the class or a base does, and is 0 until the class is next used. */
INLINE unsigned version_of(PyObject *cls) { return *(unsigned *)((Byte *)cls + VERSION_OFFSET); }

ROUTINE void forget_fields(Machine *m) {
    for (KnownField *each = m->python->fields; m->python->field_count; each++)
        if (each->cls) {
            PyObject *cls = each->cls;
            *each = (KnownField){0}, m->python->field_count--, PY.Py_DecRef(cls);
        }
}

/* Its own slot, or else the free one for it. */
INLINE KnownField *field_slot(Machine *m, PyObject *cls, Str name, enum Shortcut use) {
    KnownField *all = m->python->fields,
               *known = all + (mix(0, name + (uintptr_t)cls + use) >> (64 - KNOWN_FIELD_BITS));
    while (UNLIKELY(known->cls != cls || known->name != name || known->use != (int)use) && known->cls)
        known = all + (known - all + 1) % (1 << KNOWN_FIELD_BITS);
    return known;
}

/* Where an object has a value for the field, or NULL. */
INLINE PyObject **field_in(Machine *m, PyObject *owner, const KnownField *known) {
    Byte *start = (Byte *)owner;
    int has_hash = m->python_version >= 314; /* A tuple then has that before its items. */
    if (!known->place || known->version != version_of(known->cls)) return NULL;
    if (known->place == IN_VALUES_BEFORE && !(start = ((Byte **)owner)[-4])) {
        Byte **dict = ((Byte ***)owner)[-3]; /* One that `vars` has made takes the values over. */
        if (!dict || dict[4] != known->keys || !(start = dict[5])) return NULL;
    }
    if (known->place == IN_VALUES_AFTER && !start[19] /* Their `valid`. */) return NULL;
    if (known->place == IN_TUPLE && size_word(owner) < known->offset / 8 - 2 - has_hash) return NULL;
    return *(PyObject **)(start + known->offset) ? (PyObject **)(start + known->offset) : NULL;
}
