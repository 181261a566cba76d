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
OUTLINE void dict_set_apart(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *value);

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
ROUTINE void dict_delete(Machine *m, const Type *type, Dict *dict, Int number);
ROUTINE int dicts_equal(Machine *m, const Type *type, const Dict *a, const Type *other, const Dict *b);
