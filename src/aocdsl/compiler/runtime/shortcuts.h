/* The commonest operations on what Python gives, done with no call of an operator: a dict's item, and arithmetic that
 * mixes an int with a float. Each does nothing unless it is sure of Python's answer. Only python.c uses them.
 */
#pragma once
#include "conversion.h"

#define LARGEST_EXACT ((Int)1 << 53) /* Of the ints that are floats too. */

INLINE int is_float_exactly(Value value, double *number) {
    *number = value.tag == TAG_INT ? (double)(Int)value.word : as_float(value.word);
    return value.tag == TAG_FLOAT || (value.tag == TAG_INT && value.word + LARGEST_EXACT <= 2 * (Word)LARGEST_EXACT);
}

/* Gives a value with no tag if it cannot. */
INLINE Value mixed_arithmetic(enum Shortcut operation, Value left, Value right) {
    double x, y, result;
    if (left.tag == right.tag || !is_float_exactly(left, &x) || !is_float_exactly(right, &y)) return (Value){0};
    switch (operation) {
    case BY_LT: return (Value){TAG_BOOL, x < y};
    case BY_LE: return (Value){TAG_BOOL, x <= y};
    case BY_EQ: return (Value){TAG_BOOL, x == y};
    case BY_NE: return (Value){TAG_BOOL, x != y};
    case BY_GT: return (Value){TAG_BOOL, x > y};
    case BY_GE: return (Value){TAG_BOOL, x >= y};
    case BY_ADD: result = x + y; break;
    case BY_SUB: result = x - y; break;
    case BY_MUL: result = x * y; break;
    case BY_TRUEDIV: result = y ? x / y : NAN; break;
    default: result = NAN;
    }
    return result == result ? (Value){TAG_FLOAT, float_word(result)} : (Value){0};
}

/* A name that is used as a key again is interned, since a dict then mostly finds it by its address. Python 3.12 would
 * keep it for ever. The string is borrowed. */
INLINE PyObject *key_for(Machine *m, Str name) {
    KnownString *known = slot_for(m, name);
    if (UNLIKELY(known->text != name)) return (known = known_string(m, name)) ? known->string : NULL;
    if (UNLIKELY(!known->is_interned) && m->python_version != 312)
        known->is_interned = 1, PY.PyUnicode_InternInPlace(&known->string);
    return known->string;
}

/* A borrowed item of a plain dict, if the key is a name and is there. */
INLINE PyObject *named_item(Machine *m, Value dict, Value key, int is_test) {
    if (dict.tag != TAG_PYTHON || key.tag != TAG_STR || is_counted(key.word)) return NULL;
    PyObject *object = ((Wrapper *)POINTER(dict.word))->object;
    if (m->python->found.dict == object && m->python->found.key == key.word) return m->python->found.item;
    if (hold_gil(m), python_class(m, object) != PY.dict_type) return NULL;
    PyObject *name = shared(m, required(m, key_for(m, key.word))), *item = PY.PyDict_GetItemWithError(object, name);
    if (UNLIKELY(!item)) PY.PyErr_Clear();
    else if (is_test && PY.type_offset == sizeof(Int)) /* Which it is wherever there is a GIL. */
        m->python->found.dict = object, m->python->found.key = key.word, m->python->found.item = item;
    return let_go(m, name), item;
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
