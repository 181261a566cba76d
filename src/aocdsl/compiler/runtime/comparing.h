/* Equality and order between any two values, whose types need not be the same. */
#pragma once
#include "errors.h"
#include "numbers.h"

enum Outcome { SHOWN, LESS = 1, EQUAL = 2, GREATER = 4 };
enum { DEEPEST_NESTING = 200000 }; /* About as deep as the VM goes. */

#define NESTED(work) \
    do { \
        if (++m->nesting > DEEPEST_NESTING && !m->is_comparing) over_limit(m, "stack"); \
        check_stack(m); \
        work; \
        m->nesting--; \
    } while (0)

ROUTINE int dicts_equal(Machine *m, const Type *type, const Dict *a, const Type *other, const Dict *b);
ROUTINE int is_subset(Machine *m, const Type *type, const Set *part, const Type *other, const Set *whole);

INLINE int is_number(Seen value) { return value.type->form >= BOOL && value.type->form <= FLOAT; }
INLINE Int sequence_length(Seen value) {
    return value.type->form == LIST ? ((List *)POINTER(*value.at))->length : value.type->count;
}
INLINE int outcome_of(Int a, Int b) { return a < b ? LESS : a > b ? GREATER : EQUAL; }
INLINE int int_outcome(Machine *m, Int a, Int b) { return outcome_of(a, comparable(m, a, b)); }

/* The value that an instance of a subclass of int, float, str or tuple holds. Anything else stands for itself. */
INLINE Seen unboxed(Seen value) {
    return value.type->traits & IS_BOXED ? seen(value.type->parts[0], FIELDS(POINTER(*value.at))) : value;
}

/* UTF-8 sorts as its code points do. */
INLINE Int str_order(Str a, Str b) {
    if (a & b & 1)
        return a == b ? 0 : __builtin_bswap64(a >> 8) + (Byte)a < __builtin_bswap64(b >> 8) + (Byte)b ? -1 : 1;
    View x = view(&a), y = view(&b);
    Int difference = memcmp(x.bytes, y.bytes, x.size < y.size ? x.size : y.size);
    return difference ? difference : x.size - y.size;
}

/* Have compiled code compare two values, or show the first. See infer/escapes.py. */
ROUTINE Word meet(Machine *m, int how, Seen a, Seen b);

ROUTINE int is_same(Machine *m, Seen a, Seen b);

INLINE int same_float(const Word *a, const Word *b) { return *a == *b || float_in(a) == float_in(b); }

INLINE int same(Machine *m, const Type *type, const Word *a, const Type *other, const Word *b) {
    if (type == other && type->form == STR) return str_equal(m, *a, *b);
    if (type == other && type->traits & IS_COMPLEX) return same_float(a, b) && same_float(a + 1, b + 1);
    if (type != other || !(type->traits & IS_PLAIN)) return is_same(m, seen(type, a), seen(other, b));
    for (int i = 0; i < type->words; i++)
        if (a[i] != b[i]) return 0;
    return 1;
}

INLINE Int value_equal(Machine *m, const Type *type, const Word *a, const Type *other, const Word *b) {
    if (type->form == TAGGED && other->form == TAGGED && *a == TAG_FLOAT && *b == TAG_FLOAT)
        return float_in(a + 1) == float_in(b + 1);
    if ((type->form == FLOAT && isnan(float_in(a))) || (other->form == FLOAT && isnan(float_in(b)))) return 0;
    return same(m, type, a, other, b);
}

/* Whether comparing `a` with `b` gives one of the `outcomes`, such as LESS | EQUAL for `<=`. */
ROUTINE int is_ordered(Machine *m, Seen a, Seen b, int outcomes);

INLINE Int value_ordered(Machine *m, const Type *type, const Word *a, const Type *other, const Word *b, Int outcomes) {
    if (type == other && type->traits & HOLDS_INTS) {
        int i = 0;
        while (i < type->count - 1 && a[i] == b[i]) i++;
        return !!(int_outcome(m, a[i], b[i]) & outcomes);
    }
    int leads_with_int =
        type == other && type->form == RECORD && type->count && type->parts[0] == &type_int && !type->less;
    if (leads_with_int && type->traits & IS_FROZEN && *a != *b) return !!(int_outcome(m, *a, *b) & outcomes);
    return is_ordered(m, seen(type, a), seen(other, b), outcomes);
}

/* `a is b`. Equal numbers of one type are one object here, as are equal strings. See typed/identity.py. */
ROUTINE int is_identical(Machine *m, Seen a, Seen b);

INLINE Int value_identical(Machine *m, const Type *type, const Word *a, const Type *other, const Word *b) {
    return is_identical(m, seen(type, a), seen(other, b));
}

INLINE int is_empty_tuple(Seen value) {
    return value.type->traits & IS_FROZEN && value.type->form != SET && !value.type->name && !sequence_length(value);
}

INLINE Word serial_of(Seen record) { return record.at[record.type->size - 1]; }
