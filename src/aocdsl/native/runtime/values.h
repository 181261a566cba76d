/* How values are laid out, counted, compared and hashed.
 *
 * Containers are written once for all types, and are told their type by a constant descriptor. The functions that
 * matter for speed are inlined, and the compiler then folds the descriptor away.
 */
#pragma once
#include "machine.h"

enum Kind { INT, BOOL, FLOAT, BLOCK, STR, TUPLE, LIST, DICT, SET, OBJECT };

typedef struct Type {
    enum Kind kind;
    int words;
    int is_shared; /* Whether a value is, or holds, a counted reference. */
    int is_plain;  /* Whether equal values have equal bits. */
    int count;
    const struct Type *const *parts; /* A tuple's items, an object's fields, or what a container holds. */
} Type;

UNUSED static const Type type_int = {INT, .words = 1, .is_plain = 1};
UNUSED static const Type type_bool = {BOOL, .words = 1, .is_plain = 1};
UNUSED static const Type type_block = {BLOCK, .words = 1, .is_plain = 1};
UNUSED static const Type type_float = {FLOAT, .words = 1};
UNUSED static const Type type_str = {STR, .words = 1, .is_shared = 1};
UNUSED static const Type type_none = {TUPLE, .is_plain = 1};

typedef struct {
    Int references;
    Int serial; /* Marks what a dump has already met. */
} Header;

typedef struct {
    Header header;
    Int length, capacity;
    Word *items;
    Int skipped; /* Items popped from the front, whose room lies before `items`. */
} List;

/* Entries stay in the order of insertion. Each is a hash, which is 0 once it is deleted, a key and a value. */
typedef struct {
    Header header;
    Int length, used, capacity, version;
    Word *entries;
    uint32_t *index; /* Open addressing; holds an entry's number plus one. */
    Int index_size, shift;
} Dict;

/* A Str with its low bit set holds up to seven ASCII characters itself, above a byte with their count. Any other
 * points to a Text, and has bit 1 set if that is a literal, which is never counted. Text that fits is never a Text,
 * so names compare and hash as integers. */
typedef struct {
    Int references, size, length, capacity;
    const Byte *bytes;                /* UTF-8: after this struct, or in the program's own text if `capacity` is 0. */
    Int *milestones, milestone_count; /* Where every so many characters start. Made when first needed. */
} Text;

typedef struct {
    const Byte *bytes;
    Int size, length;
} View;

#define EMPTY ((Str)1)
#define LITERAL(text) ((Str)(uintptr_t)&(text) + 2)

INLINE Text *text_of(Str s) { return (Text *)(uintptr_t)(s & ~(Str)3); }
INLINE int is_counted(Str s) { return !(s & 3) && s; }

INLINE View view(const Str *s) {
    if (*s & 1) return (View){(const Byte *)s + 1, (*s & 0xFF) >> 1, (*s & 0xFF) >> 1};
    return (View){text_of(*s)->bytes, text_of(*s)->size, text_of(*s)->length};
}

INLINE void str_retain(Str s) {
    if (UNLIKELY(is_counted(s))) text_of(s)->references++;
}

OUTLINE void text_release(Machine *m, Text *text) {
    if (--text->references) return;
    if (text->milestones) free_large(m, text->milestones, text->milestone_count * sizeof(Int));
    deallocate(m, text, sizeof(Text) + text->capacity);
}

INLINE void str_release(Machine *m, Str s) {
    if (UNLIKELY(is_counted(s))) text_release(m, text_of(s));
}

OUTLINE int text_equal(Machine *m, Str a, Str b) {
    View x = view(&a), y = view(&b);
    poll_stop(m);
    return x.size == y.size && !memcmp(x.bytes, y.bytes, x.size);
}

INLINE int str_equal(Machine *m, Str a, Str b) { return a == b || (UNLIKELY(!((a | b) & 1)) && text_equal(m, a, b)); }

ROUTINE void destroy(Machine *m, const Type *type, void *object);

INLINE void retain(void *object) { ((Header *)object)->references++; }

INLINE void release(Machine *m, const Type *type, void *object) {
    if (object && !--((Header *)object)->references) destroy(m, type, object);
}

#define POINTER(word) ((void *)(uintptr_t)(word))
#define FIELDS(object) ((Word *)((Header *)(object) + 1))
#define EACH_PART(type, part, offset) \
    for (int part##_number = 0, offset = 0; part##_number < (type)->count && (part = (type)->parts[part##_number]); \
         offset += part->words, part##_number++)

ROUTINE void retain_parts(const Type *type, const Word *value);
ROUTINE void release_parts(Machine *m, const Type *type, const Word *value);

INLINE void retain_value(const Type *type, const Word *value) {
    if (!type->is_shared) return;
    if (type->kind == STR) str_retain(*value);
    else if (type->kind == TUPLE) retain_parts(type, value);
    else retain(POINTER(*value));
}

INLINE void release_value(Machine *m, const Type *type, const Word *value) {
    if (!type->is_shared) return;
    if (type->kind == STR) str_release(m, *value);
    else if (type->kind == TUPLE) release_parts(m, type, value);
    else release(m, type, POINTER(*value));
}

ROUTINE void retain_parts(const Type *type, const Word *value) {
    const Type *part;
    EACH_PART(type, part, offset) retain_value(part, value + offset);
}

ROUTINE void release_parts(Machine *m, const Type *type, const Word *value) {
    const Type *part;
    EACH_PART(type, part, offset) release_value(m, part, value + offset);
}

INLINE void move_value(const Type *type, Word *to, const Word *from) {
    for (int i = 0; i < type->words; i++) to[i] = from[i];
}

INLINE void copy_value(const Type *type, Word *to, const Word *from) {
    move_value(type, to, from);
    retain_value(type, to);
}

INLINE void replace_value(Machine *m, const Type *type, Word *to, const Word *from) {
    retain_value(type, from);
    release_value(m, type, to);
    move_value(type, to, from);
}

INLINE Int object_bytes(const Type *type) {
    Int size = sizeof(Header);
    for (int i = 0; i < type->count; i++) size += type->parts[i]->words * sizeof(Word);
    return size;
}

INLINE void *object_new(Machine *m, Int size) {
    Header *object = memset(allocate(m, size), 0, size);
    object->references = 1;
    IF_CHECKED(((Allocation *)object)[-1].is_counted = 1);
    return object;
}

ROUTINE void list_clear(Machine *m, const Type *type, List *list);
ROUTINE void dict_clear(Machine *m, const Type *type, Dict *dict);

/* What takes the place of an object's header while it waits to be freed. */
typedef struct __attribute__((may_alias)) Doomed {
    struct Doomed *next;
    const Type *type;
} Doomed;

/* Objects can form chains of any length, so those that one sets free wait in line behind it. */
ROUTINE void destroy_object(Machine *m, const Type *type, Doomed *object) {
    if (m->doomed) {
        *object = (Doomed){m->doomed->next, type};
        m->doomed->next = object;
        return;
    }
    *object = (Doomed){NULL, type};
    for (m->doomed = object; (object = m->doomed);) {
        release_parts(m, object->type, FIELDS(object));
        m->doomed = object->next;
        deallocate(m, object, object_bytes(object->type));
    }
}

OUTLINE void destroy(Machine *m, const Type *type, void *object) {
    if (type->kind == LIST) {
        list_clear(m, type, object);
        deallocate(m, object, sizeof(List));
    } else if (type->kind == OBJECT) {
        destroy_object(m, type, object);
    } else {
        dict_clear(m, type, object);
        deallocate(m, object, sizeof(Dict));
    }
}

INLINE uint64_t eight_bytes(const Byte *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

INLINE double float_in(const Word *word) {
    double value;
    memcpy(&value, word, sizeof value);
    return value;
}

enum Order { LESS = -1, EQUAL, GREATER, UNORDERED };

ROUTINE int dicts_equal(Machine *m, const Type *type, const Dict *a, const Dict *b);

ROUTINE enum Order compare(Machine *m, const Type *type, const Word *a, const Word *b) {
    const Type *part;
    enum Order order;
    poll_stop(m);
    switch (type->kind) {
    case FLOAT: {
        double x = float_in(a), y = float_in(b);
        /* In a container, Python takes a NaN to equal itself if it is the very same object. */
        if (UNLIKELY(isnan(x) && isnan(y))) hand_over(m, "NaNs in containers are compared");
        return x < y ? LESS : x > y ? GREATER : x == y ? EQUAL : UNORDERED;
    }
    case STR: { /* UTF-8 sorts as its code points do. */
        Str s = *a, t = *b;
        View x = view(&s), y = view(&t);
        Int difference = memcmp(x.bytes, y.bytes, x.size < y.size ? x.size : y.size);
        if (!difference) difference = x.size - y.size;
        return (difference > 0) - (difference < 0);
    }
    case TUPLE:
        EACH_PART(type, part, offset)
            if ((order = compare(m, part, a + offset, b + offset))) return order;
        return EQUAL;
    case LIST: {
        const List *x = POINTER(*a), *y = POINTER(*b);
        part = type->parts[0];
        for (Int i = 0; i < x->length && i < y->length; i++)
            if ((order = compare(m, part, x->items + i * part->words, y->items + i * part->words))) return order;
        return (x->length > y->length) - (x->length < y->length);
    }
    case DICT:
    case SET: return dicts_equal(m, type, POINTER(*a), POINTER(*b)) ? EQUAL : UNORDERED;
    default: return ((Int)*a > (Int)*b) - ((Int)*a < (Int)*b);
    }
}

INLINE int same(Machine *m, const Type *type, const Word *a, const Word *b) {
    if (type->kind == STR) return str_equal(m, *a, *b);
    if (!type->is_plain) return compare(m, type, a, b) == EQUAL;
    for (int i = 0; i < type->words; i++)
        if (a[i] != b[i]) return 0;
    return 1;
}

#define COMPARISON(name, test) \
    INLINE Int name(Machine *m, const Type *type, const Word *a, const Word *b) { \
        enum Order order = compare(m, type, a, b); \
        return test; \
    }
COMPARISON(value_less, order == LESS)
COMPARISON(value_less_equal, order == LESS || order == EQUAL)
COMPARISON(value_greater, order == GREATER)
COMPARISON(value_greater_equal, order == GREATER || order == EQUAL)

INLINE Int value_equal(Machine *m, const Type *type, const Word *a, const Word *b) { return same(m, type, a, b); }
INLINE Int value_unequal(Machine *m, const Type *type, const Word *a, const Word *b) { return !same(m, type, a, b); }

INLINE Int value_truth(UNUSED Machine *m, const Type *type, const Word *value) {
    switch (type->kind) {
    case FLOAT: return float_in(value) != 0;
    case STR: return *value != EMPTY;
    case TUPLE: return 1;
    case LIST: return ((List *)POINTER(*value))->length != 0;
    case DICT:
    case SET: return ((Dict *)POINTER(*value))->length != 0;
    default: return *value != 0;
    }
}

/* Multiplying by 2**64 over the golden ratio spreads a word's differences into the high bits, which index a dict. */
INLINE uint64_t mix(uint64_t hash, uint64_t word) { return ((hash << 23 | hash >> 41) ^ word) * 0x9E3779B97F4A7C15u; }

ROUTINE uint64_t hash_slowly(Machine *m, const Type *type, const Word *value, uint64_t hash) {
    const Type *part;
    if (type->kind == TUPLE) {
        EACH_PART(type, part, offset) hash = hash_slowly(m, part, value + offset, hash);
    } else if (type->kind == STR && !(*value & 1)) {
        const Text *text = text_of(*value);
        Int i = 0;
        poll_stop(m);
        for (; i + 8 <= text->size; i += 8) hash = mix(hash, eight_bytes(text->bytes + i));
        for (; i < text->size; i++) hash = mix(hash, text->bytes[i]);
    } else {
        hash = mix(hash, type->kind == FLOAT && float_in(value) == 0 ? 0 : *value);
    }
    return hash;
}

INLINE uint64_t hash_of(Machine *m, const Type *type, const Word *value) {
    uint64_t hash = 0;
    if (!type->is_plain && !(type->kind == STR && LIKELY(*value & 1))) return hash_slowly(m, type, value, 0) | 1;
    for (int i = 0; i < type->words; i++) hash = mix(hash, value[i]);
    return hash | 1;
}

/* Indices and slices, as Python reads them. */
#define OMITTED INT64_MIN

INLINE Int given(Int bound) { return bound == OMITTED ? OMITTED + 1 : bound; }

INLINE Int checked_index(Machine *m, Int index, Int length) {
    index += (index >> 63) & length;
    if (UNLIKELY((uint64_t)index >= (uint64_t)length)) fail(m, "index out of range");
    return index;
}

INLINE Int clamped(Int bound, Int length, Int lowest, Int highest) {
    if (bound < 0) bound += length;
    return bound < lowest ? lowest : bound > highest ? highest : bound;
}

INLINE uint64_t range_length(Int start, Int stop, Int step) {
    if (step > 0) return start < stop ? ((uint64_t)stop - start - 1) / step + 1 : 0;
    return stop < start ? ((uint64_t)start - stop - 1) / -(uint64_t)step + 1 : 0;
}

typedef struct {
    Int start, step, count;
} Slice;

INLINE Slice slice_of(Machine *m, Int length, Int start, Int stop, Int step) {
    if (step == OMITTED) step = 1;
    if (!step) fail(m, "slice step cannot be zero");
    Int lowest = step < 0 ? -1 : 0, highest = length + lowest;
    start = start == OMITTED ? (step < 0 ? highest : lowest) : clamped(start, length, lowest, highest);
    stop = stop == OMITTED ? (step < 0 ? lowest : highest) : clamped(stop, length, lowest, highest);
    return (Slice){start, step, range_length(start, stop, step)};
}

/* Defined in wire.h: has Python do what needs its tables or its exact wording. Arguments are pairs of a type and an
 * address, ended by NULL. */
ROUTINE Word ask_host(Machine *m, const char *operation, const Type *result, ...);

ROUTINE Str value_repr(Machine *m, const Type *type, const Word *value);

EXIT fail_missing(Machine *m, const Type *type, const Word *key) {
    str_release(m, value_repr(m, type, key)); /* Python cannot be stopped while it writes the key, so try it here. */
    ask_host(m, "missing", &type_none, type, key, NULL);
    __builtin_unreachable();
}
