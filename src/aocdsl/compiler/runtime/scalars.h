/* Numbers and strings as Python objects, and back. Everything here needs the GIL.
 *
 * A function that gives an object gives a new reference, or NULL. One that takes an object leaves the caller its own.
 */
#pragma once
#include "hashing.h"
#include "python.h"

enum { SHORTEST_REMEMBERED = 32, SHORTEST_SHARED = 200, SHORTEST_LONG = 1000 }; /* Sizes of strings. */
enum { ONE_REMEMBERED_IN = 8, USES_BEFORE_INTERNING = 4, KEPT_INTS = 2048 };

/* Strings */

ROUTINE PyObject *decoded(Machine *m, Str text);
ROUTINE Str string_from_python(Machine *m, PyObject *string);

/* A cache of the strings that have crossed lately. */
INLINE KnownString *slot_for(Machine *m, Str text) {
    return m->python->strings + (mix(0, text) >> (64 - KNOWN_STRING_BITS));
}

ROUTINE PyObject *string_not_at_hand(Machine *m, Str text);
ROUTINE PyObject *bytes_to_python(Machine *m, Str raw);
ROUTINE void forget_strings(Machine *m);

/* A name in steady use is interned, since a dict or a class then finds it by its address. Python 3.12 would keep it for
 * ever. */
INLINE PyObject *str_to_python(Machine *m, Str text) {
    KnownString *known = slot_for(m, text);
    if (UNLIKELY(known->text != text)) return string_not_at_hand(m, text);
    if (UNLIKELY(++known->uses == USES_BEFORE_INTERNING) && !is_counted(text) && m->python_version != 312)
        PY.PyUnicode_InternInPlace(&known->string);
    return shared(m, known->string);
}

/* What follows an object's class, where there is a GIL: the length of a list, a tuple or a string, or an int's size and
 * sign. */
INLINE Int size_word(PyObject *object) { return ((Int *)object)[2]; }

/* Whether a string has one byte for each character, all ASCII, at `ascii_offset`. See `probe_layouts`. */
INLINE int has_ascii_flags(PyObject *string) { return (((Byte *)string)[32] & 0x7C) == 0x64; }

INLINE int is_plain_ascii(Machine *m, PyObject *string) { return PY.ascii_offset && has_ascii_flags(string); }

INLINE Str from_ascii(Machine *m, PyObject *string) {
    return str_from(m, (Byte *)string + PY.ascii_offset, size_word(string), 1);
}

/* Ints */

COLD PyObject *big_to_python(Machine *m, Int value);
COLD Int big_from_python(Machine *m, PyObject *object, int sign);
COLD void probe_layouts(PythonApi *api);

INLINE uint32_t first_digit(PyObject *object) { return *(uint32_t *)((Int *)object + 3); }

/* One that may be an index or a count is made only once in a process. */
INLINE PyObject *int_to_python(Machine *m, Int value) {
    if ((uint64_t)value >= KEPT_INTS)
        return LIKELY(is_small(value)) ? PY.PyLong_FromLongLong(value) : big_to_python(m, value);
    if (UNLIKELY(!PY.ints[value]) && !(PY.ints[value] = PY.PyLong_FromLongLong(value))) return NULL;
    return shared(m, PY.ints[value]);
}

INLINE int is_one_digit(Machine *m, PyObject *number) {
    return size_word(number) == PY.one_digit[0] || size_word(number) == PY.one_digit[1];
}

INLINE Int int_from_python(Machine *m, PyObject *object) {
    if (LIKELY(is_one_digit(m, object))) return first_digit(object);
    if (size_word(object) == PY.one_digit[2]) return -(Int)first_digit(object);
    int sign;
    int64_t word = PY.PyLong_AsLongLongAndOverflow(object, &sign);
    return UNLIKELY(sign) ? big_from_python(m, object, sign) : int_from_signed(m, word);
}

INLINE Word float_word_of(Machine *m, PyObject *number) { return eight_bytes((Byte *)number + PY.type_offset + 8); }

/* A scalar or a Python object. This gives NULL for any other value, and for a very long string or int. */
INLINE PyObject *scalar_to_python(Machine *m, const Type *type, const Word *value) {
    if (type->form == RECORD) return NULL;
    Word word = value[type->form == TAGGED];
    switch (type->form == TAGGED ? (Int)*value : type->form == NOTHING ? (Int)word : type->tag) {
    case TAG_PYTHON: return shared(m, ((Wrapper *)POINTER(word))->object);
    case TAG_INT: return is_small(word) ? int_to_python(m, word) : NULL;
    case TAG_STR: return word & 3 || text_of(word)->size < SHORTEST_SHARED ? str_to_python(m, word) : NULL;
    case TAG_FLOAT: return PY.PyFloat_FromDouble(unnumbered(float_in(&word)));
    case TAG_BOOL: return shared(m, word ? PY.yes : PY.no);
    case TAG_NONE: return shared(m, PY.none);
    default: return NULL;
    }
}
