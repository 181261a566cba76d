/* How values are laid out and counted.
 *
 * Containers are written once for all types, and are told their type by a constant descriptor. The functions that
 * matter for speed are inlined, and the compiler then folds the descriptor away.
 *
 * A value whose kind is known when it is compiled is bare. Any other is a Value: a tag, and a word that is the bare
 * value or, for a record, points to a copy on the heap. A kind with only one value, such as None, is its own tag.
 */
#pragma once
#include "machine.h"

enum Form { NOTHING, BLOCK, BOOL, INT, FLOAT, STR, TAGGED, RECORD, LIST, DICT, SET, OBJECT };
enum Tag {
    TAG_UNSET,
    TAG_NONE,
    TAG_BOOL,
    TAG_INT,
    TAG_FLOAT,
    FIRST_BLOCK_TAG,
    FIRST_OTHER_TAG = 16,
    TAG_STR = 1 << 20,
    TAG_PYTHON
};

enum { MOST_STRESSED = 1000 }; /* See cycles.h. */

enum Trait {
    IS_SHARED = 1,  /* A value is, or holds, a counted reference. */
    IS_PLAIN = 2,   /* Equal values have equal bits. */
    IS_TRACKED = 4, /* It may be part of a cycle, so the collector knows of each one. */
    IS_FROZEN = 8,  /* A tuple or a frozenset. */
    IS_COMPLEX = 16,
    IS_STRICT = 32,     /* Its `equal` is false for every other class. */
    IS_FLAT = 64,       /* A tuple that is compared word by word. See cgen/keys.py. */
    IS_UNIQUE = 128,    /* A copy of it is itself, as for a function. */
    IS_GENERATOR = 256, /* The frame of a true generator, and not of what stands for a built-in iterator. */
    HAS_SERIAL = 512,   /* A record whose last word tells it from an equal one. See typed/identity.py. */
    HOLDS_INTS = 1024,  /* A flat tuple whose items are all ints. */
    IS_BOXED = 4096,    /* It is compared and hashed as its first field is. */
    IS_PYTHON = 8192,
    HOLDS_PYTHON = 16384, /* It is a Python object, or a key with one in it. Such keys are hashed as Python does. */
};

typedef struct {
    uint32_t references, inside; /* The second is the collector's, and 0 between collections. */
    const struct Type *type;     /* NULL in a pool's free cell. */
} Header;

typedef Int Hook(Machine *m, const Word *value, const Word *other);

typedef struct Type {
    enum Form form;
    int tag, traits, words;
    int size; /* In words, of all the fields of a record or an object. */
    int count;
    const struct Type *const *parts; /* Those fields, what a container holds, or a tagged value's containers. */
    const char *name;                /* Of a class, followed by its fields'. */
    const char *symbol;              /* The descriptor's name in C, if it has special methods. */
    void (*destroy)(Machine *m, Header *object);
    Hook *equal, *less, *hash, *repr, *snapshot, *python, *call;
    Int (*resume)(Machine *m, Header *generator, void *item);
    const char *title;             /* Of a generator: what comes before " at" in its text. */
    uint32_t ints, texts, objects; /* A bit for each word of the fields that is one. See cgen/keys.py. */
    Word (*hash_key)(Machine *m, const Word *key); /* Of a dict or a set whose keys are flat. */
} Type;

UNUSED static const Type type_nothing = {NOTHING, .traits = IS_PLAIN, .words = 1};
UNUSED static const Type type_block = {BLOCK, FIRST_BLOCK_TAG, IS_PLAIN, .words = 1};
UNUSED static const Type type_bool = {BOOL, TAG_BOOL, IS_PLAIN, .words = 1};
UNUSED static const Type type_int = {INT, TAG_INT, IS_PLAIN, .words = 1};
UNUSED static const Type type_float = {FLOAT, TAG_FLOAT, .words = 1};
UNUSED static const Type type_str = {STR, TAG_STR, IS_SHARED, .words = 1};
UNUSED static const Type type_tagged = {TAGGED, .traits = IS_SHARED, .words = 2};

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
    uint32_t *index; /* Open addressing; holds an entry's number plus one, and its `slot_mark`. */
    Int index_size;
    int32_t shift, first; /* All entries before the second are deleted, as they are in a dict that serves as a queue. */
} Dict;

/* Laid out as CPython's is; see sets.h. */
typedef struct {
    Header header;
    Int length, mask;
    Int fill : 56, has_counted : 8; /* Short strings are not counted, so a set of them is copied or freed at once. */
    Int finger;                     /* Where `pop` looks first. */
    Word digest;                    /* Each member's `shuffled` hash, combined as a frozenset's hash needs them. */
    Word *entries;
    Word filter;   /* The `filter_bit` of each member that it has had. Most others can be ruled out by it, while it is
                      small. */
    Word occupied; /* A bit for each entry that has a member. A large table has its bits after its entries. */
} Set;

/* A Str with its low bit set holds up to seven ASCII characters itself, above a byte with their count. Any other
 * points to a Text, and has bit 1 set if that is a literal, which is never counted. Text that fits is never a Text,
 * so names compare and hash as integers. */
typedef struct {
    uint32_t references, hash; /* The second is 0 until it is needed. */
    Int size, length, capacity;
    const Byte *bytes;                /* UTF-8: after this struct, or in the program's own text if `capacity` is 0. */
    Int *milestones, milestone_count; /* Where every so many characters start. Made when first needed. */
} Text;

typedef struct {
    const Byte *bytes;
    Int size, length;
} View;

#define EMPTY ((Str)1)
#define LITERAL(text) ((Str)(uintptr_t) & (text) + 2)

INLINE Text *text_of(Str s) { return (Text *)(uintptr_t)(s & ~(Str)3); }
INLINE int is_counted(Str s) { return !(s & 3) && s; }

INLINE View view(const Str *s) {
    if (*s & 1) return (View){(const Byte *)s + 1, (*s & 0xFF) >> 1, (*s & 0xFF) >> 1};
    return (View){text_of(*s)->bytes, text_of(*s)->size, text_of(*s)->length};
}

INLINE void str_retain(Str s) {
    if (UNLIKELY(is_counted(s))) text_of(s)->references++;
}

OUTLINE void text_release(Machine *m, Text *text);

INLINE void str_release(Machine *m, Str s) {
    if (UNLIKELY(is_counted(s))) text_release(m, text_of(s));
}

OUTLINE int text_equal(Machine *m, Str a, Str b);

INLINE int str_equal(Machine *m, Str a, Str b) { return a == b || (UNLIKELY(!((a | b) & 1)) && text_equal(m, a, b)); }

/* Ask a generator for its next item. The variable that takes it never has its address taken, so it can be a register.
 */
#define RESUME(generator, item) \
    ({ \
        __typeof__(item) next; \
        Int has_next = (generator)->type->resume(m, generator, &next); \
        item = next; \
        has_next; \
    })

/* For a loop over a value's words, whose count is a constant in a language's own code. */
#ifdef AOCDSL_LANGUAGE
#define UNROLLED _Pragma("GCC unroll 8")
#else
#define UNROLLED
#endif

#define POINTER(word) ((void *)(uintptr_t)(word))
#define FIELDS(object) ((Word *)((Header *)(object) + 1))
#define EACH_PART(type, part, offset) \
    for (int part##_number = 0, offset = 0; part##_number < (type)->count && (part = (type)->parts[part##_number]); \
         offset += part->words, part##_number++)

/* Defined in cycles.h. */
ROUTINE void *new_cell(Machine *m, Int size);

INLINE void retain(void *object) { ((Header *)object)->references++; }

INLINE void release(Machine *m, void *object) {
    Header *header = object;
    if (header && !--header->references) header->type->destroy(m, header);
}

/* A Text begins with its count, as everything else on the heap does. */
INLINE void tagged_retain(Value value) {
    if (value.tag >= TAG_STR && !(value.word & 3)) ++*(uint32_t *)POINTER(value.word);
}

OUTLINE void tagged_destroy(Machine *m, Value value);

INLINE void tagged_release(Machine *m, Value value) {
    if (value.tag >= TAG_STR && is_counted(value.word) && !--*(uint32_t *)POINTER(value.word)) tagged_destroy(m, value);
}

/* For a tagged value that is never a string. */
INLINE void held_retain(Value value) {
    if (value.tag > TAG_STR) retain(POINTER(value.word));
}

INLINE void held_release(Machine *m, Value value) {
    if (value.tag > TAG_STR) release(m, POINTER(value.word));
}

/* For code that seldom runs. A call compiles faster than inlined code. */
OUTLINE void release_apart(Machine *m, void *object);
OUTLINE void str_release_apart(Machine *m, Str s);
OUTLINE void tagged_release_apart(Machine *m, Value value);
#define held_release_apart tagged_release_apart

ROUTINE void retain_parts(const Type *type, const Word *value);
ROUTINE void release_parts(Machine *m, const Type *type, const Word *value);

#define EACH_WORD(mask, i) for (uint32_t left = (mask), i; left && (i = __builtin_ctz(left), 1); left &= left - 1)

#define HAS_KNOWN_MASKS(type) (__builtin_constant_p(type->form) && type->form == RECORD && type->texts | type->objects)

/* A Text begins with its count, so it is retained as an object is. */
INLINE void retain_words(const Type *type, const Word *value) {
    EACH_WORD(type->texts | type->objects, i) str_retain(value[i]);
}

INLINE void release_words(Machine *m, const Type *type, const Word *value) {
    EACH_WORD(type->texts, i) str_release(m, value[i]);
    EACH_WORD(type->objects, i) release(m, POINTER(value[i]));
}

INLINE void retain_value(const Type *type, const Word *value) {
    if (!(type->traits & IS_SHARED)) return;
    if (type->form == STR) str_retain(*value);
    else if (HAS_KNOWN_MASKS(type)) retain_words(type, value);
    else if (type->form == TAGGED) tagged_retain((Value){value[0], value[1]});
    else if (type->form == RECORD) retain_parts(type, value);
    else if (*value) retain(POINTER(*value));
}

INLINE void release_value(Machine *m, const Type *type, const Word *value) {
    if (!(type->traits & IS_SHARED)) return;
    if (type->form == STR) str_release(m, *value);
    else if (HAS_KNOWN_MASKS(type)) release_words(m, type, value);
    else if (type->form == TAGGED) tagged_release(m, (Value){value[0], value[1]});
    else if (type->form == RECORD) release_parts(m, type, value);
    else release(m, POINTER(*value));
}

/* The same for many values, each `stride` words after the last. The type is looked at only once. */
ROUTINE void retain_each(const Type *type, const Word *values, Int count, Int stride);
ROUTINE void release_each(Machine *m, const Type *type, const Word *values, Int count, Int stride);

INLINE void move_value(const Type *type, Word *to, const Word *from) {
    int words = type->words;
    UNROLLED for (int i = 0; i < words; i++) to[i] = from[i];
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

INLINE void *allocate_tracked(Machine *m, Int size) {
#ifdef AOCDSL_STRESS
    m->next_collection *= m->tracked >= MOST_STRESSED;
#endif
    if (UNLIKELY(++m->tracked > m->next_collection || !IS_SMALL(size) || !m->free_cells[grains_in(size)]))
        return new_cell(m, size);
    return unchain(&m->free_cells[grains_in(size)]);
}

INLINE void *heap_new(Machine *m, const Type *type, Int size) {
    Header *object = memset(type->traits & IS_TRACKED ? allocate_tracked(m, size) : allocate(m, size), 0, size);
    object->references = 1, object->type = type;
    IF_CHECKED(((Allocation *)object)[-1].is_counted = 1);
    return object;
}

INLINE void heap_free(Machine *m, int is_tracked, Header *object, Int size) {
    m->tracked -= is_tracked;
    if (is_tracked && IS_SMALL(size)) object->type = NULL, chain_up(&m->free_cells[grains_in(size)], object);
    else deallocate(m, object, size);
}

INLINE Header *object_new(Machine *m, const Type *type) {
    return heap_new(m, type, sizeof(Header) + type->size * sizeof(Word));
}

/* Tag a bare value, whose references it takes over. */
INLINE Value tagged(Machine *m, const Type *type, const Word *value) {
    if (type->form != RECORD) return (Value){type->form == NOTHING ? (Int)*value : type->tag, *value};
    Header *box = object_new(m, type);
    for (int i = 0; i < type->size; i++) FIELDS(box)[i] = value[i];
    return (Value){type->tag, (uintptr_t)box};
}

/* Copy a value to a place whose type is the same or wider. */
INLINE void widen_value(Machine *m, const Type *wanted, Word *to, const Type *type, const Word *from) {
    if (wanted->form != TAGGED || type->form == TAGGED) return copy_value(type, to, from);
    retain_value(type, from);
    Value value = tagged(m, type, from);
    to[0] = value.tag, to[1] = value.word;
}

/* The type and the address of a value, with any tag or heap copy looked through. */
typedef struct {
    const Type *type;
    const Word *at;
} Seen;

INLINE Seen seen(const Type *type, const Word *value) {
    static const Type *const scalars[] = {&type_nothing, &type_nothing, &type_bool, &type_int, &type_float};
    if (type->form != TAGGED) return (Seen){type, value};
    Int tag = value[0];
    if (tag < FIRST_BLOCK_TAG) return (Seen){scalars[tag], value + 1};
    if (tag <= TAG_STR)
        return (Seen){tag == TAG_STR ? &type_str : tag < FIRST_OTHER_TAG ? &type_block : &type_nothing, value + 1};
    const Header *object = POINTER(value[1]);
    return (Seen){object->type, object->type->form == RECORD ? FIELDS(object) : value + 1};
}

/* For the text of an object. A function that holds nothing has no address, and is given one. */
INLINE Int shown_address(Machine *m, const Type *type, const Word *value) {
    Seen bare = seen(type, value);
    return bare.type->form == NOTHING ? (uintptr_t)m + GRAIN * *bare.at : *bare.at << 4 >> 4;
}

/* The next item of a list or a record, if there is one. `*cursor` starts as 0, and `number` counts up from 0. */
INLINE int next_item(Seen whole, Int number, Int *cursor, Seen *item) {
    const List *list = whole.type->form == LIST ? POINTER(*whole.at) : NULL;
    if (number >= (list ? list->length : whole.type->count)) return 0;
    const Type *part = whole.type->parts[list ? 0 : number];
    *item = seen(part, (list ? list->items : whole.at) + *cursor);
    *cursor += part->words;
    return 1;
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

INLINE Word float_word(double value) {
    Word word;
    memcpy(&word, &value, sizeof word);
    return word;
}

/* A container takes a NaN for equal to the very same object, so each that is read from text has a serial in its bits.
 */
#define NUMBERED_NAN ((Word)0x7FFD << 48)

INLINE double numbered_nan(Machine *m, double nan) {
    return copysign(float_in(&(Word){NUMBERED_NAN | ++m->serial}), nan);
}
INLINE double unnumbered(double x) { return float_word(fabs(x)) >> 48 == NUMBERED_NAN >> 48 ? copysign(NAN, x) : x; }

/* Defined in errors.c: raise a built-in exception, in CPython's words. */
EXIT throw_error(Machine *m, const char *cls, const char *format, ...);

/* Indices and slices, as Python reads them. */
#define OMITTED INT64_MIN

INLINE Int given(Int bound) { return bound == OMITTED ? OMITTED + 1 : bound; }

INLINE Int checked_index(Machine *m, Int index, Int length) {
#if defined(AOCDSL_HOT) || \
    defined(AOCDSL_LARGE) /* A branch that is seldom mispredicted is quicker to compile and run. */
    if (LIKELY((uint64_t)index < (uint64_t)length)) return index;
#endif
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
    if (!step) throw_error(m, "ValueError", "slice step cannot be zero");
    Int lowest = step < 0 ? -1 : 0, highest = length + lowest;
    start = start == OMITTED ? (step < 0 ? highest : lowest) : clamped(start, length, lowest, highest);
    stop = stop == OMITTED ? (step < 0 ? lowest : highest) : clamped(stop, length, lowest, highest);
    Int count = step == 1 ? stop - start : (Int)range_length(start, stop, step);
    return (Slice){start, step, count < 0 ? 0 : count};
}

/* Defined in host.h: has Python do what needs its tables or its exact wording. Arguments are pairs of a type and an
 * address, ended by NULL. */
ROUTINE Word ask_host(Machine *m, const char *operation, const Type *result, ...);

ROUTINE Str value_repr(Machine *m, const Type *type, const Word *value);
EXIT fail_missing(Machine *m, const Type *type, const Word *key);
