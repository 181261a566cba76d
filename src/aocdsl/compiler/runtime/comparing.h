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

/* A list, or a tuple of ints, as items of one type in a row. Any other tuple has no `item`. */
typedef struct {
    const Type *item;
    const Word *at;
    Int length;
} Row;

INLINE Row row_of(Seen sequence) {
    const Type *type = sequence.type;
    const List *list = type->form == LIST ? POINTER(*sequence.at) : NULL;
    if (list) return (Row){type->parts[0], list->items, list->length};
    return (Row){type->traits & HOLDS_INTS ? &type_int : NULL, sequence.at, type->count};
}

INLINE int outcome_of(Int a, Int b) { return a < b ? LESS : a > b ? GREATER : EQUAL; }
INLINE int int_outcome(Machine *m, Int a, Int b) { return outcome_of(a, comparable(m, a, b)); }

/* The value that an instance of a subclass of int, float, str or tuple holds. Anything else stands for itself. */
INLINE Seen unboxed(Seen value) {
    return value.type->traits & IS_BOXED ? seen(value.type->parts[0], FIELDS(POINTER(*value.at))) : value;
}

ROUTINE Int text_order(Str a, Str b);

/* UTF-8 sorts as its code points do. */
INLINE Int str_order(Str a, Str b) {
    if (!(a & b & 1)) return text_order(a, b);
    return a == b ? 0 : __builtin_bswap64(a >> 8) + (Byte)a < __builtin_bswap64(b >> 8) + (Byte)b ? -1 : 1;
}

/* Have compiled code compare two values, or show the first. See infer/escapes.py. */
ROUTINE Word meet(Machine *m, int how, Seen a, Seen b);

ROUTINE int is_same(Machine *m, Seen a, Seen b);

INLINE int same_float(const Word *a, const Word *b) { return *a == *b || float_in(a) == float_in(b); }

/* Each part of a language has its own copies of the descriptors. */
INLINE int are_alike(const Type *a, const Type *b) { return a == b || (a->form == b->form && a->form <= STR); }

/* The rest of `same`. Whatever is inlined costs each language's compiler time, even where it comes to nothing. */
ROUTINE int same_by_value(Machine *m, const Type *type, const Word *a, const Type *other, const Word *b);

INLINE int same(Machine *m, const Type *type, const Word *a, const Type *other, const Word *b) {
    if (are_alike(type, other) && (type->form != RECORD || type->traits & (IS_FLAT | IS_COMPLEX))) {
        Word differences = 0;
        UNROLLED for (int i = 0; i < type->words; i++) differences |= a[i] ^ b[i];
        if (!differences || type->traits & IS_PLAIN) return !differences;
        if (type->form == STR) return UNLIKELY(!((*a | *b) & 1)) && text_equal(m, *a, *b);
    }
    return same_by_value(m, type, a, other, b);
}

INLINE Int value_equal(Machine *m, const Type *type, const Word *a, const Type *other, const Word *b) {
    if (type->form == TAGGED && other->form == TAGGED && *a == TAG_FLOAT && *b == TAG_FLOAT)
        return float_in(a + 1) == float_in(b + 1);
    if ((type->form == FLOAT && isnan(float_in(a))) || (other->form == FLOAT && isnan(float_in(b)))) return 0;
    return same(m, type, a, other, b);
}

/* Whether comparing `a` with `b` gives one of the `outcomes`, such as LESS | EQUAL for `<=`. */
ROUTINE int is_ordered(Machine *m, Seen a, Seen b, int outcomes);

ROUTINE int ordered_by_value(Machine *m, const Type *type, const Word *a, const Type *other, const Word *b,
                             int outcomes);

/* Leading ints are compared without a branch for each, which would often be mispredicted. */
INLINE Int value_ordered(Machine *m, const Type *type, const Word *a, const Type *other, const Word *b, Int outcomes) {
    if (type != other || !(type->traits & IS_FLAT)) return ordered_by_value(m, type, a, other, b, outcomes);
    const Word *low = outcomes & LESS ? a : b, *high = outcomes & LESS ? b : a;
    int leading = __builtin_ctzll(~(uint64_t)type->ints);
    Word differences = leading == type->words;
    Int holds = !!(outcomes & EQUAL);
    UNROLLED for (int i = leading - 1; i >= 0; i--) {
        holds = (Int)low[i] < (Int)(high[i] + holds);
        differences |= low[i] ^ high[i];
    }
    return LIKELY(differences && !m->bigs.capacity) ? holds : ordered_by_value(m, type, a, type, b, outcomes);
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
