/* Dicts in the order of insertion. */
#pragma once
#include "hashing.h"

#define KEY (type->parts[0])
#define VALUE (type->parts[1])
#define ENTRY_WORDS (1 + KEY->words + VALUE->words)
#define ENTRY(dict, number) ((dict)->entries + (number)*ENTRY_WORDS)
#define VALUE_IN(entry) ((entry) + 1 + KEY->words)
#define EACH_ENTRY(dict, entry) \
    for (Int number = 0; number < (dict)->used; number++) \
        for (Word *entry = ENTRY(dict, number); entry && *entry; entry = NULL)

ROUTINE void dict_clear(Machine *m, const Type *type, Dict *dict);

/* The bits of a slot that an entry's number does not need are from its hash, which spares a look at most wrong ones. */
INLINE uint32_t slot_mark(const Dict *dict, uint64_t hash) { return hash >> 8 & -dict->index_size; }

/* The number of the entry that holds a key, or -1. */
INLINE Int find_hashed(Machine *m, const Type *type, const Dict *dict, uint64_t hash, const Type *given,
                       const Word *key) {
    if (!dict->length) return -1;
    for (uint64_t slot = hash >> dict->shift; dict->index[slot]; slot = (slot + 1) & (dict->index_size - 1)) {
        Int number = (Int)(dict->index[slot] ^ slot_mark(dict, hash)) - 1;
        if (UNLIKELY(number >= dict->index_size)) continue;
        const Word *entry = ENTRY(dict, number);
        if (LIKELY(*entry == hash) && LIKELY(same(m, KEY, entry + 1, given, key))) return number;
    }
    return -1;
}

/* The library reaches entries by their numbers too. */
INLINE Int dict_entry(Machine *m, const Type *type, Dict *dict, const Word *key) {
    return find_hashed(m, type, dict, hash_of(m, type, key), KEY, key);
}

INLINE void index_entry(Dict *dict, uint64_t hash, Int number) {
    uint64_t slot = hash >> dict->shift;
    while (dict->index[slot]) slot = (slot + 1) & (dict->index_size - 1);
    dict->index[slot] = slot_mark(dict, hash) | (number + 1);
}

INLINE void new_index(Machine *m, Dict *dict, Int size) {
    dict->index = memset(allocate(m, size * sizeof(uint32_t)), 0, size * sizeof(uint32_t));
    dict->index_size = size;
    dict->shift = 64 - __builtin_ctzll(size);
}

/* For a new dict. The size of its index must be a power of two, and more than its capacity. */
INLINE void dict_reserve(Machine *m, const Type *type, Dict *dict, Int capacity, Int index_size) {
    dict->entries = allocate(m, capacity * ENTRY_WORDS * sizeof(Word)), dict->capacity = capacity;
    new_index(m, dict, index_size);
}

/* Add an entry for a key that the dict lacks. The caller fills it in. */
OUTLINE Word *new_entry(Machine *m, const Type *type, Dict *dict, uint64_t hash);

/* Gives the value's address. */
INLINE Word *dict_add(Machine *m, const Type *type, Dict *dict, uint64_t hash, const Word *key, const Word *value) {
    Word *entry = new_entry(m, type, dict, hash);
    copy_value(KEY, entry + 1, key);
    copy_value(VALUE, VALUE_IN(entry), value);
    return VALUE_IN(entry);
}

INLINE Int dict_contains(Machine *m, const Type *type, Dict *dict, const Word *key) {
    return dict_entry(m, type, dict, key) >= 0;
}

INLINE Word *dict_at(Machine *m, const Type *type, Dict *dict, const Word *key) {
    Int number = dict_entry(m, type, dict, key);
    if (UNLIKELY(number < 0)) fail_missing(m, KEY, key);
    return VALUE_IN(ENTRY(dict, number));
}

INLINE Word *dict_set_default(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *value) {
    Word hash = hash_of(m, type, key);
    Int number = find_hashed(m, type, dict, hash, KEY, key);
    return number >= 0 ? VALUE_IN(ENTRY(dict, number)) : dict_add(m, type, dict, hash, key, value);
}

INLINE void dict_set_value(Machine *m, const Type *type, Dict *dict, Int number, const Word *value) {
    replace_value(m, VALUE, VALUE_IN(ENTRY(dict, number)), value);
}

INLINE void dict_set(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *value) {
    Word hash = hash_of(m, type, key);
    Int number = find_hashed(m, type, dict, hash, KEY, key);
    if (number >= 0) dict_set_value(m, type, dict, number, value);
    else dict_add(m, type, dict, hash, key, value);
}

/* For code that runs once, such as a table's literal, where being quick to compile matters more. */
OUTLINE void dict_set_apart(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *value);

INLINE Int dict_next(UNUSED Machine *m, const Type *type, Dict *dict, Int number) {
    while (number < dict->used && UNLIKELY(!*ENTRY(dict, number)))
        number = number < dict->first ? dict->first : number + 1;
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
ROUTINE void dict_delete(Machine *m, const Type *type, Dict *dict, Int number);

/* Copy the entries of a dict of the same type into an empty one, or else give 0. */
ROUTINE Int dict_clone(Machine *m, const Type *type, Dict *dict, const Type *given, Dict *from);
ROUTINE int dicts_equal(Machine *m, const Type *type, const Dict *a, const Type *other, const Dict *b);
