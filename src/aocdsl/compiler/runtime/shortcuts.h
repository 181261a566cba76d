/* The commonest operations on what Python gives, done with no call of an operator: an item of a list or a dict, and
 * arithmetic that mixes an int with a float or a bool. Each does nothing unless it is sure of Python's answer. Only
 * python.c uses them.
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
    if (operation == BY_IADD || operation == BY_ISUB) operation = operation == BY_IADD ? BY_ADD : BY_SUB;
    if (operation == BY_ADD && right.tag == TAG_BOOL && (left.tag == TAG_INT || left.tag == TAG_BOOL))
        return is_small(left.word) && is_small(left.word + 1) ? (Value){TAG_INT, left.word + right.word} : (Value){0};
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

/* Whether an object is a plain list or tuple that no other thread can change. */
INLINE int is_plain_row(Machine *m, PyObject *object) {
    PyObject *cls = python_class(m, object);
    return (cls == PY.list_type || cls == PY.tuple_type) && PY.type_offset == sizeof(Int);
}

/* A borrowed item of one, if the index is in range. */
INLINE PyObject *row_item(Machine *m, PyObject *row, Int index) {
    if ((uint64_t)index >= (uint64_t)size_word(row)) return NULL;
    return (python_class(m, row) == PY.list_type ? items_in(m, row) : tuple_items(m, row))[index];
}

INLINE int is_row_at_hand(Machine *m, PyObject *object) { return m->gil_steps && is_plain_row(m, object); }

/* A borrowed item of a plain dict, if the key, which is not counted, is there. */
INLINE PyObject *named_item(Machine *m, PyObject *object, Str key, int is_test) {
    if (m->python->found.dict == object && m->python->found.key == key) return m->python->found.item;
    if (hold_gil(m), python_class(m, object) != PY.dict_type) return NULL;
    PyObject *name = required(m, str_to_python(m, key)), *item = PY.PyDict_GetItemWithError(object, name);
    if (UNLIKELY(!item)) PY.PyErr_Clear();
    else if (is_test && PY.type_offset == sizeof(Int)) /* Which it is wherever there is a GIL. */
        m->python->found.dict = object, m->python->found.key = key, m->python->found.item = item;
    return let_go(m, name), item;
}
