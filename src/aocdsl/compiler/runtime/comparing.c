#include "comparing.h"
#include "python.h"

INLINE int is_sequence(Seen value) {
    return value.type->form == LIST || (value.type->form == RECORD && value.type->traits & IS_FROZEN);
}
INLINE int are_alike_sequences(Seen a, Seen b) {
    return is_sequence(a) && is_sequence(b) && !((a.type->traits ^ b.type->traits) & IS_FROZEN);
}

/* LESS, EQUAL or GREATER, or 0 if either number is a NaN. */
ROUTINE int numbers_outcome(Machine *m, Seen a, Seen b) {
    int is_a_whole = a.type->form != FLOAT, is_b_whole = b.type->form != FLOAT;
    if (is_a_whole && is_b_whole) return int_outcome(m, *a.at, *b.at);
    double x = is_a_whole ? int_beside(m, *a.at, float_in(b.at)) : float_in(a.at);
    double y = is_b_whole ? int_beside(m, *b.at, x) : float_in(b.at);
    return x < y ? LESS : x > y ? GREATER : x == y ? EQUAL : 0;
}

/* Move `a` and `b` to their first items that differ, if they have any. */
ROUTINE int find_difference(Machine *m, Seen *a, Seen *b) {
    Seen x, y;
    for (Int i = 0, left = 0, right = 0; next_item(*a, i, &left, &x) && next_item(*b, i, &right, &y); i++)
        if (x.type->form == INT && y.type->form == INT ? *x.at != *y.at : !is_same(m, x, y)) return *a = x, *b = y, 1;
    return 0;
}

/* Specialised code has its own copy of each descriptor, so their addresses may differ. */
INLINE int is_one_type(const Type *a, const Type *b) {
    return a == b || (a->symbol && b->symbol && !strcmp(a->symbol, b->symbol));
}

ROUTINE Word meet(Machine *m, int how, Seen a, Seen b) {
    Value pair[2];
    Word outcome;
    const Type *type = m->meetings[how];
    if (!type) unforeseen(m);
    widen_value(m, &type_tagged, (Word *)pair, a.type, a.at);
    widen_value(m, &type_tagged, (Word *)(pair + 1), b.type, b.at);
    ON_ERROR(outcome = (how == SHOWN ? type->repr : type->equal)(m, (Word *)pair, NULL),
             release_parts(m, type, (Word *)pair));
    return release_parts(m, type, (Word *)pair), outcome;
}

ROUTINE int are_parts_identical(Machine *m, Seen a, Seen b) {
    Seen x, y;
    check_stack(m);
    for (Int i = 0, left = 0, right = 0; next_item(a, i, &left, &x) && next_item(b, i, &right, &y); i++)
        if (!is_identical(m, x, y)) return 0;
    return 1;
}

ROUTINE int is_identical(Machine *m, Seen a, Seen b) {
    if ((a.type->traits | b.type->traits) & IS_PYTHON) return python_identical(m, a, b);
    if (is_empty_tuple(a)) return is_empty_tuple(b);
    if (a.type->form != b.type->form) return 0;
    if (a.type->form != RECORD) return a.type->form == STR ? str_equal(m, *a.at, *b.at) : *a.at == *b.at;
    if (a.type->tag != b.type->tag) return 0;
    return a.type->traits & b.type->traits & HAS_SERIAL ? serial_of(a) == serial_of(b) : are_parts_identical(m, a, b);
}

ROUTINE int contents_equal(Machine *m, Seen a, Seen b) {
    const Type *type = a.type, *other = b.type;
    if (type->equal || other->equal) {
        if (is_one_type(type, other)) return type->equal(m, a.at, b.at);
        int is_strict = (!type->equal || type->traits & IS_STRICT) && (!other->equal || other->traits & IS_STRICT);
        if (type->tag == other->tag) unforeseen(m);
        return !is_strict && meet(m, EQUAL, a, b);
    }
    if (are_alike_sequences(a, b)) return sequence_length(a) == sequence_length(b) && !find_difference(m, &a, &b);
    if (type->form != other->form || type->form == OBJECT || type->form == LIST) return 0;
    if (type->form == DICT) return dicts_equal(m, type, POINTER(*a.at), other, POINTER(*b.at));
    if (type->form == RECORD && type->tag == other->tag) return are_parts_identical(m, a, b); /* Bound methods. */
    if (type->form != SET) return 0;
    const Set *x = POINTER(*a.at), *y = POINTER(*b.at);
    return x->length == y->length && is_subset(m, type, x, other, y);
}

/* The type of the value that is compared with a Python object, if it cannot become one too. */
INLINE const Type *native_side(Seen a, Seen b) {
    const Type *type = a.type->traits & IS_PYTHON ? b.type : a.type;
    return type->python || type->traits & (IS_BOXED | IS_FROZEN) ? NULL : type;
}

/* As containers compare their items: the very same object is equal to itself, whatever it says. */
ROUTINE int is_same(Machine *m, Seen a, Seen b) {
    int is_equal;
    poll_stop(m);
    if ((a.type->traits | b.type->traits) & IS_PYTHON) {
        const Type *native = native_side(a, b);
        if (native && native->equal && !(native->traits & IS_STRICT)) return meet(m, EQUAL, a, b);
        return python_compare(m, a, b, PYTHON_EQ);
    }
    if ((a.type->traits | b.type->traits) & IS_BOXED) return is_same(m, unboxed(a), unboxed(b));
    if ((a.type->traits | b.type->traits) & IS_COMPLEX) {
        double x = a.type->traits & IS_COMPLEX ? float_in(a.at + 1) : 0,
               y = b.type->traits & IS_COMPLEX ? float_in(b.at + 1) : 0;
        if (x != y && float_word(x) != float_word(y)) return 0;
        a.type = a.type->traits & IS_COMPLEX ? &type_float : a.type,
        b.type = b.type->traits & IS_COMPLEX ? &type_float : b.type;
    }
    if (a.type->form == FLOAT && b.type->form == FLOAT) return same_float(a.at, b.at);
    if (is_number(a) && is_number(b)) return numbers_outcome(m, a, b) == EQUAL;
    if (a.type->form == b.type->form && a.type->form <= STR)
        return a.type->form == STR ? str_equal(m, *a.at, *b.at) : *a.at == *b.at;
    if (a.type->form == b.type->form && a.type->form >= LIST && *a.at == *b.at) return 1;
    NESTED(is_equal = contents_equal(m, a, b));
    return is_equal;
}

ROUTINE int is_ordered(Machine *m, Seen a, Seen b, int outcomes) {
    int outcome;
    while (are_alike_sequences(a, b) && !a.type->less && !b.type->less)
        if (!find_difference(m, &a, &b)) return !!(outcome_of(sequence_length(a), sequence_length(b)) & outcomes);
    if (is_number(a) && is_number(b)) {
        outcome = numbers_outcome(m, a, b);
    } else if (a.type->form == STR && b.type->form == STR) {
        poll_stop(m); /* A sort may compare long strings many times. */
        outcome = outcome_of(str_order(*a.at, *b.at), 0);
    } else if ((a.type->traits | b.type->traits) & IS_PYTHON) {
        if (native_side(a, b) && native_side(a, b)->less) return meet(m, outcomes, a, b);
        return python_compare(m, a, b, (outcomes & LESS ? PYTHON_LT : PYTHON_GT) + !!(outcomes & EQUAL));
    } else if (is_one_type(a.type, b.type) && a.type->less && !(outcomes & EQUAL)) {
        return outcomes & LESS ? a.type->less(m, a.at, b.at) : a.type->less(m, b.at, a.at);
    } else if (a.type->form == SET && b.type->form == SET) {
        const Set *x = POINTER(*a.at), *y = POINTER(*b.at);
        outcome = outcome_of(x->length, y->length) & outcomes;
        return outcome &&
               (outcome == GREATER ? is_subset(m, b.type, y, a.type, x) : is_subset(m, a.type, x, b.type, y));
    } else if ((a.type->traits | b.type->traits) & IS_BOXED && !a.type->less && !b.type->less) {
        return is_ordered(m, unboxed(a), unboxed(b), outcomes);
    } else {
        return meet(m, outcomes, a, b);
    }
    return !!(outcome & outcomes);
}
