/* Numbers and strings as Python objects, and back. Everything here needs the GIL.
 *
 * A function that gives an object gives a new reference, or NULL. One that takes an object leaves the caller its own.
 */
#pragma once
#include "hashing.h"
#include "python.h"

enum { SHORTEST_REMEMBERED = 32, USES_BEFORE_INTERNING = 4 };

/* Strings */

ROUTINE PyObject *decoded(Machine *m, Str text);
ROUTINE Str string_from_python(Machine *m, PyObject *string);

/* A cache of the strings that have crossed lately. */
INLINE KnownString *slot_for(Machine *m, Str text) {
    return m->python->strings + (mix(0, text) >> (64 - KNOWN_STRING_BITS));
}

ROUTINE KnownString *known_string(Machine *m, Str text); /* NULL if Python has no memory for it. */
ROUTINE void forget_strings(Machine *m);

/* For a string that is not counted. One in steady use is interned, since a dict or a class then finds it by its
 * address. Python 3.12 would keep it for ever. */
INLINE PyObject *name_to_python(Machine *m, Str name) {
    KnownString *known = slot_for(m, name);
    if (UNLIKELY(known->text != name) && !(known = known_string(m, name))) return NULL;
    if (UNLIKELY(++known->uses == USES_BEFORE_INTERNING) && m->python_version != 312)
        PY.PyUnicode_InternInPlace(&known->string);
    return shared(m, known->string);
}

INLINE Str short_string(Machine *m, PyObject *string, Int length) {
    Int size = -1;
    const char *bytes = length <= 7 ? PY.PyUnicode_AsUTF8AndSize(string, &size) : "";
    if (!bytes) PY.PyErr_Clear();
    if (!bytes || size != length) return string_from_python(m, string);
    Str text = size << 1 | 1;
    for (Int i = 0; i < size; i++) text |= (Str)bytes[i] << 8 * (i + 1);
    return text;
}

/* Ints */

COLD PyObject *big_to_python(Machine *m, Int value);
COLD Int big_from_python(Machine *m, PyObject *object, int sign);
COLD void probe_ints(PythonApi *api);

/* What follows an object's class, where there is a GIL: the length of a list or a tuple, or an int's size and sign. */
INLINE Int size_word(PyObject *object) { return ((Int *)object)[2]; }
INLINE uint32_t first_digit(PyObject *object) { return *(uint32_t *)((Int *)object + 3); }

INLINE PyObject *int_to_python(Machine *m, Int value) {
    if ((uint64_t)value < SHARED_INTS) return shared(m, PY.ints[value]);
    return LIKELY(is_small(value)) ? PY.PyLong_FromLongLong(value) : big_to_python(m, value);
}

INLINE Int int_from_python(Machine *m, PyObject *object) {
    if (LIKELY(size_word(object) == PY.one_digit[0] || size_word(object) == PY.one_digit[1]))
        return first_digit(object);
    if (size_word(object) == PY.one_digit[2]) return -(Int)first_digit(object);
    int sign;
    int64_t word = PY.PyLong_AsLongLongAndOverflow(object, &sign);
    return UNLIKELY(sign) ? big_from_python(m, object, sign) : int_from_signed(m, word);
}

/* A scalar or a Python object. This gives NULL for any other value, and for a long string or int. */
INLINE PyObject *scalar_to_python(Machine *m, const Type *type, const Word *value) {
    if (type->form == RECORD) return NULL;
    Word word = value[type->form == TAGGED];
    switch (type->form == TAGGED ? (Int)*value : type->form == NOTHING ? (Int)word : type->tag) {
    case TAG_PYTHON: return shared(m, ((Wrapper *)POINTER(word))->object);
    case TAG_INT: return is_small(word) ? int_to_python(m, word) : NULL;
    case TAG_STR: return is_counted(word) ? NULL : name_to_python(m, word);
    case TAG_FLOAT: return PY.PyFloat_FromDouble(unnumbered(float_in(&word)));
    case TAG_BOOL: return shared(m, word ? PY.yes : PY.no);
    case TAG_NONE: return shared(m, PY.none);
    default: return NULL;
    }
}
