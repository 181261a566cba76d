#include "comparing.h"
#include "python.h"

INLINE int is_sequence(Seen value) {
    return value.type->form == LIST || (value.type->form == RECORD && value.type->traits & IS_FROZEN);
}
INLINE int are_alike_sequences(Seen a, Seen b) {
    return is_sequence(a) && is_sequence(b) && !((a.type->traits ^ b.type->traits) & IS_FROZEN);
}

ROUTINE Int text_order(Str a, Str b) {
    View x = view(&a), y = view(&b);
    Int common = x.size < y.size ? x.size : y.size;
    if (common >= 8 && eight_bytes(x.bytes) != eight_bytes(y.bytes))
        return __builtin_bswap64(eight_bytes(x.bytes)) < __builtin_bswap64(eight_bytes(y.bytes)) ? -1 : 1;
    Int difference = memcmp(x.bytes, y.bytes, common);
    return difference ? difference : x.size - y.size;
}

ROUTINE int ordered_by_value(Machine *m, const Type *type, const Word *a, const Type *other, const Word *b,
                             int outcomes) {
    if (type != other || !(type->traits & IS_FLAT)) return is_ordered(m, seen(type, a), seen(other, b), outcomes);
    for (int i = 0; i < type->words; i++) {
        if (a[i] == b[i]) continue;
        if (type->ints >> i & 1) return !!(int_outcome(m, a[i], b[i]) & outcomes);
        if (!(type->texts >> i & 1)) return is_ordered(m, (Seen){type, a}, (Seen){type, b}, outcomes);
        Int order = (poll_stop(m), str_order(a[i], b[i]));
        if (order) return !!(outcome_of(order, 0) & outcomes);
    }
    return !!(outcomes & EQUAL);
}

/* LESS, EQUAL or GREATER, or 0 if either number is a NaN. */
ROUTINE int numbers_outcome(Machine *m, Seen a, Seen b) {
    int is_a_whole = a.type->form != FLOAT, is_b_whole = b.type->form != FLOAT;
    if (is_a_whole && is_b_whole) return int_outcome(m, *a.at, *b.at);
    double x = is_a_whole ? int_beside(m, *a.at, float_in(b.at)) : float_in(a.at);
    double y = is_b_whole ? int_beside(m, *b.at, x) : float_in(b.at);
    return x < y ? LESS : x > y ? GREATER : x == y ? EQUAL : 0;
}

/* Whether values that have the same words are equal, as a container sees it. */
INLINE int are_known_by_words(const Type *a, const Type *b) {
    return a && b && are_alike(a, b) && (a->form != RECORD || a->traits & IS_FLAT);
}

/* Move `a` and `b` to their first items that differ, if they have any. What has the same words is skipped at once. */
ROUTINE int find_difference(Machine *m, Seen *a, Seen *b) {
    const Type *type = a->type;
    Int i = 0, left = 0;
    if (type == b->type && type->traits & IS_FLAT) {
        Int word = 0;
        while (word < type->words && a->at[word] == b->at[word]) word++;
        if (word == type->words) return 0;
        while (left + type->parts[i]->words <= word) left += type->parts[i++]->words;
    } else {
        Row x = row_of(*a), y = row_of(*b);
        if (are_known_by_words(x.item, y.item)) {
            Int words = x.item->words, end = words * (x.length < y.length ? x.length : y.length);
            while (left < end && x.at[left] == y.at[left]) left++;
            if (left == end) return 0;
            i = words == 1 ? left : left / words, left = i * words;
        }
    }
    Seen x, y;
    for (Int right = left; next_item(*a, i, &left, &x) && next_item(*b, i, &right, &y); i++)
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

/* Equal sets mostly have their members in the same places. */
INLINE int are_laid_alike(const Type *type, const Set *a, const Type *other, const Set *b) {
    if (a->mask != b->mask || a->mask >= 64 || a->occupied != b->occupied) return 0;
    if (!are_known_by_words(type->parts[0], other->parts[0])) return 0;
    return !memcmp(a->entries, b->entries, (a->mask + 1) * (1 + type->parts[0]->words) * sizeof(Word));
}

INLINE int contents_equal(Machine *m, Seen a, Seen b) {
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
    if (x->length != y->length || x->digest != y->digest) return 0;
    return (x->length && are_laid_alike(type, x, other, y)) || is_subset(m, type, x, other, y);
}

/* The type of the value that is compared with a Python object, if it cannot become one too. */
INLINE const Type *native_side(Seen a, Seen b) {
    const Type *type = a.type->traits & IS_PYTHON ? b.type : a.type;
    return type->python || type->traits & (IS_BOXED | IS_FROZEN) ? NULL : type;
}

OUTLINE int is_same_in_general(Machine *m, Seen a, Seen b) {
    int is_equal;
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
    if (a.type->form == b.type->form && a.type->form <= STR) return *a.at == *b.at;
    if (a.type->form == b.type->form && a.type->form >= LIST && *a.at == *b.at) return 1;
    NESTED(is_equal = contents_equal(m, a, b));
    return is_equal;
}

INLINE int is_plain_tuple(const Type *type) {
    return type->form == LIST ? type->traits & IS_FROZEN : type->traits & IS_FLAT;
}

/* As containers compare their items: the very same object is equal to itself, whatever it says. */
ROUTINE int is_same(Machine *m, Seen a, Seen b) {
    poll_stop(m);
    if (a.type->form == STR && b.type->form == STR) return str_equal(m, *a.at, *b.at);
    if (!is_plain_tuple(a.type) || !is_plain_tuple(b.type)) return is_same_in_general(m, a, b);
    Row x = row_of(a), y = row_of(b);
    if (!are_known_by_words(x.item, y.item)) return is_same_in_general(m, a, b);
    if (x.length != y.length) return 0;
    for (Int i = 0, words = x.length * x.item->words; i < words; i++)
        if (x.at[i] != y.at[i]) return !(x.item->traits & IS_PLAIN) && is_same_in_general(m, a, b);
    return 1;
}

ROUTINE int same_by_value(Machine *m, const Type *type, const Word *a, const Type *other, const Word *b) {
    if (is_wrapper(type, a) && is_wrapper(other, b))
        return poll_stop(m), objects_compare(m, object_at(type, a), object_at(other, b), PYTHON_EQ);
    if (type == other && type->traits & IS_COMPLEX) return same_float(a, b) && same_float(a + 1, b + 1);
    if (type == other && type->traits & IS_FLAT) {
        const Type *part;
        EACH_PART(type, part, offset)
            if (!same(m, part, a + offset, part, b + offset)) return 0;
        return 1;
    }
    return is_same(m, seen(type, a), seen(other, b));
}

ROUTINE int is_ordered(Machine *m, Seen a, Seen b, int outcomes) {
    int outcome;
    while (are_alike_sequences(a, b) && !a.type->less && !b.type->less)
        if (!find_difference(m, &a, &b)) return !!(outcome_of(sequence_length(a), sequence_length(b)) & outcomes);
    if (a.type->form == INT && b.type->form == INT) {
        outcome = int_outcome(m, *a.at, *b.at);
    } else if (is_number(a) && is_number(b)) {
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
