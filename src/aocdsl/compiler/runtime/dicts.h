/* Dicts in the order of insertion. */
#pragma once
#include "hashing.h"

enum { SMALLEST_DICT = 4, SPARSE = 8 };

#define KEY (type->parts[0])
#define VALUE (type->parts[1])
#define ENTRY_WORDS (1 + KEY->words + VALUE->words)
#define ENTRY(dict, number) ((dict)->entries + (number)*ENTRY_WORDS)
#define VALUE_IN(entry) ((entry) + 1 + KEY->words)
#define EACH_ENTRY(dict, entry) \
    for (Int number = 0; number < (dict)->used; number++) \
        for (Word *entry = ENTRY(dict, number); entry && *entry; entry = NULL)

ROUTINE void dict_clear(Machine *m, const Type *type, Dict *dict) {
    Dict old = *dict;
    *dict = (Dict){old.header, .version = old.version + 1};
    if ((KEY->traits | VALUE->traits) & IS_SHARED)
        EACH_ENTRY(&old, entry) {
            release_value(m, KEY, entry + 1);
            release_value(m, VALUE, VALUE_IN(entry));
        }
    deallocate(m, old.entries, old.capacity * ENTRY_WORDS * sizeof(Word));
    deallocate(m, old.index, old.index_size * sizeof(uint32_t));
}

INLINE Word *find_hashed(Machine *m, const Type *type, const Dict *dict, uint64_t hash, const Type *given,
                         const Word *key) {
    if (!dict->length) return NULL;
    for (uint64_t slot = hash >> dict->shift; dict->index[slot]; slot = (slot + 1) & (dict->index_size - 1)) {
        Word *entry = ENTRY(dict, dict->index[slot] - (Int)1);
        if (LIKELY(*entry == hash && same(m, KEY, entry + 1, given, key))) return entry;
    }
    return NULL;
}

INLINE Word *dict_find(Machine *m, const Type *type, const Dict *dict, const Word *key) {
    return find_hashed(m, type, dict, hash_of(m, KEY, key), KEY, key);
}

INLINE void index_entry(Dict *dict, uint64_t hash, Int number) {
    uint64_t slot = hash >> dict->shift;
    while (dict->index[slot]) slot = (slot + 1) & (dict->index_size - 1);
    dict->index[slot] = number + 1;
}

INLINE void new_index(Machine *m, Dict *dict, Int size) {
    dict->index = memset(allocate(m, size * sizeof(uint32_t)), 0, size * sizeof(uint32_t));
    dict->index_size = size;
    dict->shift = 64 - __builtin_ctzll(size);
}

/* Drop the deleted entries and make room. A small dict's index is sparse, so that its few keys seldom collide. */
OUTLINE void dict_grow(Machine *m, const Type *type, Dict *dict) {
    Int capacity = SMALLEST_DICT, kept = 0, entry_bytes = ENTRY_WORDS * sizeof(Word);
    while (capacity < 2 * dict->length) capacity *= 2;
    if (capacity > INT32_MAX) over_limit(m, "memory");
    if (dict->length < dict->used)
        EACH_ENTRY(dict, entry) memmove(ENTRY(dict, kept++), entry, entry_bytes);
    dict->used = dict->length;
    dict->entries = reallocate(m, dict->entries, dict->capacity * entry_bytes, capacity * entry_bytes);
    dict->capacity = capacity;
    deallocate(m, dict->index, dict->index_size * sizeof(uint32_t));
    new_index(m, dict, capacity * (capacity <= 1024 ? SPARSE : 2));
    for (Int number = 0; number < dict->used; number++) index_entry(dict, *ENTRY(dict, number), number);
}

/* Add an entry for a key that the dict lacks. The caller fills it in. */
OUTLINE Word *new_entry(Machine *m, const Type *type, Dict *dict, uint64_t hash) {
    if (!dict->capacity) {
        dict->entries = allocate(m, SMALLEST_DICT * ENTRY_WORDS * sizeof(Word));
        dict->capacity = SMALLEST_DICT;
        new_index(m, dict, SMALLEST_DICT * SPARSE);
    } else if (UNLIKELY(dict->used == dict->capacity)) {
        dict_grow(m, type, dict);
    }
    Word *entry = ENTRY(dict, dict->used);
    index_entry(dict, *entry = hash, dict->used++);
    dict->length++, dict->version++;
    return entry;
}

/* Gives the value's address. */
INLINE Word *dict_add(Machine *m, const Type *type, Dict *dict, uint64_t hash, const Word *key, const Word *value) {
    Word *entry = new_entry(m, type, dict, hash);
    copy_value(KEY, entry + 1, key);
    copy_value(VALUE, VALUE_IN(entry), value);
    return VALUE_IN(entry);
}

INLINE Int dict_contains(Machine *m, const Type *type, Dict *dict, const Word *key) {
    return dict_find(m, type, dict, key) != NULL;
}

INLINE Word *dict_at(Machine *m, const Type *type, Dict *dict, const Word *key) {
    Word *entry = dict_find(m, type, dict, key);
    if (UNLIKELY(!entry)) fail_missing(m, KEY, key);
    return VALUE_IN(entry);
}

INLINE Word *dict_set_default(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *value) {
    Word hash = hash_of(m, KEY, key), *entry = find_hashed(m, type, dict, hash, KEY, key);
    return entry ? VALUE_IN(entry) : dict_add(m, type, dict, hash, key, value);
}

INLINE void dict_set(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *value) {
    Word hash = hash_of(m, KEY, key), *entry = find_hashed(m, type, dict, hash, KEY, key);
    if (entry) replace_value(m, VALUE, VALUE_IN(entry), value);
    else dict_add(m, type, dict, hash, key, value);
}

/* For code that runs once, such as a table's literal, where being quick to compile matters more. */
OUTLINE void dict_set_apart(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *value) {
    dict_set(m, type, dict, key, value);
}

/* The library reaches entries by their numbers, with -1 for none. */
INLINE Int dict_entry(Machine *m, const Type *type, Dict *dict, const Word *key) {
    Word *entry = dict_find(m, type, dict, key);
    return entry ? (entry - dict->entries) / ENTRY_WORDS : -1;
}

INLINE Int dict_next(UNUSED Machine *m, const Type *type, Dict *dict, Int number) {
    while (number < dict->used && !*ENTRY(dict, number)) number++;
    return number < dict->used ? number : -1;
}

INLINE Int dict_previous(UNUSED Machine *m, const Type *type, Dict *dict, Int number) {
    if (number >= dict->used) number = dict->used - 1;
    while (number >= 0 && !*ENTRY(dict, number)) number--;
    return number;
}

INLINE Word *dict_key(UNUSED Machine *m, const Type *type, Dict *dict, Int number) { return ENTRY(dict, number) + 1; }
INLINE Word *dict_value(UNUSED Machine *m, const Type *type, Dict *dict, Int number) {
    return VALUE_IN(ENTRY(dict, number));
}

/* A dict whose entries are mostly deleted is compacted, so that finding its first or last entry stays quick. */
ROUTINE void dict_delete(Machine *m, const Type *type, Dict *dict, Int number) {
    Word *entry = ENTRY(dict, number);
    *entry = 0;
    dict->length--, dict->version++;
    release_value(m, KEY, entry + 1);
    release_value(m, VALUE, VALUE_IN(entry));
    if (dict->used > 32 && dict->length < dict->used / 2) dict_grow(m, type, dict);
}

ROUTINE int dicts_equal(Machine *m, const Type *type, const Dict *a, const Type *other, const Dict *b) {
    if (a->length != b->length) return 0;
    EACH_ENTRY(a, entry) {
        Word *match = find_hashed(m, other, b, *entry, KEY, entry + 1);
        if (!match || !same(m, VALUE, VALUE_IN(entry), other->parts[1], match + 1 + other->parts[0]->words)) return 0;
    }
    return 1;
}
