/* Dicts in the order of insertion, and sets as dicts whose values take no words. */
#pragma once
#include "values.h"

#define KEY (type->parts[0])
#define VALUE (type->parts[1])
#define ENTRY_WORDS (1 + KEY->words + VALUE->words)
#define ENTRY(dict, number) ((dict)->entries + (number) * ENTRY_WORDS)
#define VALUE_IN(entry) ((entry) + 1 + KEY->words)
#define EACH_ENTRY(dict, entry) \
    for (Int number = 0; number < (dict)->used; number++) \
        for (Word *entry = ENTRY(dict, number); entry && *entry; entry = NULL)

INLINE Dict *dict_new(Machine *m) { return object_new(m, sizeof(Dict)); }
INLINE Int dict_length(UNUSED Machine *m, UNUSED const Type *type, Dict *dict) { return dict->length; }

ROUTINE void dict_clear(Machine *m, const Type *type, Dict *dict) {
    Dict old = *dict;
    *dict = (Dict){old.header, .version = old.version + 1};
    if (KEY->is_shared || VALUE->is_shared)
        EACH_ENTRY(&old, entry) {
            release_value(m, KEY, entry + 1);
            release_value(m, VALUE, VALUE_IN(entry));
        }
    deallocate(m, old.entries, old.capacity * ENTRY_WORDS * sizeof(Word));
    deallocate(m, old.index, old.index_size * sizeof(uint32_t));
}

INLINE Word *dict_find(Machine *m, const Type *type, const Dict *dict, const Word *key) {
    if (!dict->length) return NULL;
    uint64_t hash = hash_of(m, KEY, key);
    for (uint64_t slot = hash >> dict->shift; dict->index[slot]; slot = (slot + 1) & (dict->index_size - 1)) {
        Word *entry = ENTRY(dict, dict->index[slot] - (Int)1);
        if (LIKELY(*entry == hash && same(m, KEY, entry + 1, key))) return entry;
    }
    return NULL;
}

INLINE void index_entry(Dict *dict, uint64_t hash, Int number) {
    uint64_t slot = hash >> dict->shift;
    while (dict->index[slot]) slot = (slot + 1) & (dict->index_size - 1);
    dict->index[slot] = number + 1;
}

/* Drop the deleted entries and make room. A small dict's index is sparse, so that its few keys seldom collide. */
OUTLINE void dict_grow(Machine *m, const Type *type, Dict *dict) {
    Int capacity = 8, kept = 0, entry_bytes = ENTRY_WORDS * sizeof(Word);
    while (capacity < 2 * dict->length) capacity *= 2;
    if (capacity > INT32_MAX) over_limit(m, "memory");
    if (dict->length < dict->used)
        EACH_ENTRY(dict, entry) memmove(ENTRY(dict, kept++), entry, entry_bytes);
    dict->used = dict->length;
    dict->entries = reallocate(m, dict->entries, dict->capacity * entry_bytes, capacity * entry_bytes);
    dict->capacity = capacity;
    Int index_size = capacity * (capacity <= 1024 ? 8 : 2);
    uint32_t *index = memset(allocate(m, index_size * sizeof(uint32_t)), 0, index_size * sizeof(uint32_t));
    deallocate(m, dict->index, dict->index_size * sizeof(uint32_t));
    dict->index = index;
    dict->index_size = index_size;
    dict->shift = 64 - __builtin_ctzll(index_size);
    for (Int number = 0; number < dict->used; number++) index_entry(dict, *ENTRY(dict, number), number);
}

/* Add a key that is not there, and give its value's address. */
ROUTINE Word *dict_add(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *value) {
    if (dict->used == dict->capacity) dict_grow(m, type, dict);
    Word *entry = ENTRY(dict, dict->used);
    *entry = hash_of(m, KEY, key);
    copy_value(KEY, entry + 1, key);
    copy_value(VALUE, VALUE_IN(entry), value);
    index_entry(dict, *entry, dict->used++);
    dict->length++, dict->version++;
    return VALUE_IN(entry);
}

INLINE Int dict_contains(Machine *m, const Type *type, const Word *key, Dict *dict) {
    return dict_find(m, type, dict, key) != NULL;
}

INLINE const Word *dict_get(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *otherwise) {
    Word *entry = dict_find(m, type, dict, key);
    return entry ? VALUE_IN(entry) : otherwise;
}

INLINE Word *dict_at(Machine *m, const Type *type, Dict *dict, const Word *key) {
    Word *entry = dict_find(m, type, dict, key);
    if (UNLIKELY(!entry)) fail_missing(m, KEY, key);
    return VALUE_IN(entry);
}

INLINE Word *dict_set_default(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *value) {
    Word *entry = dict_find(m, type, dict, key);
    return entry ? VALUE_IN(entry) : dict_add(m, type, dict, key, value);
}

INLINE void dict_set(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *value) {
    Word *entry = dict_find(m, type, dict, key);
    if (entry) replace_value(m, VALUE, VALUE_IN(entry), value);
    else dict_add(m, type, dict, key, value);
}

/* Delete a key, and give up the reference to its value, or give NULL. */
ROUTINE Word *dict_take(Machine *m, const Type *type, Dict *dict, const Word *key) {
    Word *entry = dict_find(m, type, dict, key);
    if (!entry) return NULL;
    *entry = 0;
    release_value(m, KEY, entry + 1);
    dict->length--, dict->version++;
    return VALUE_IN(entry);
}

ROUTINE Word *dict_pop(Machine *m, const Type *type, Dict *dict, const Word *key) {
    Word *value = dict_take(m, type, dict, key);
    if (!value) fail_missing(m, KEY, key);
    return value;
}

ROUTINE const Word *dict_pop_or(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *otherwise) {
    Word *value = dict_take(m, type, dict, key);
    if (!value) retain_value(VALUE, otherwise);
    return value ? value : otherwise;
}

/* Add to `result` the entries of `from` whose keys are, or are not, in `other`. */
ROUTINE Dict *sift(Machine *m, const Type *type, Dict *result, Dict *from, Dict *other, int wanted) {
    EACH_ENTRY(from, entry) {
        poll_stop(m);
        if (!other || (dict_find(m, type, other, entry + 1) != NULL) == wanted)
            dict_add(m, type, result, entry + 1, VALUE_IN(entry));
    }
    return result;
}

ROUTINE Dict *dict_copy(Machine *m, const Type *type, Dict *dict) { return sift(m, type, dict_new(m), dict, NULL, 1); }

ROUTINE int includes(Machine *m, const Type *type, const Dict *whole, const Dict *part) {
    EACH_ENTRY(part, entry) {
        Word *match = dict_find(m, type, whole, entry + 1);
        if (!match || !same(m, VALUE, VALUE_IN(entry), VALUE_IN(match))) return 0;
    }
    return 1;
}

ROUTINE int dicts_equal(Machine *m, const Type *type, const Dict *a, const Dict *b) {
    return a->length == b->length && includes(m, type, a, b);
}

/* What Python does when keys were both added and deleted depends on its table's size. */
COLD void dict_changed(Machine *m, Dict *dict, Int length) {
    if (dict->length != length) fail(m, "a dict changed while it was being iterated");
    hand_over(m, "a dict's keys are replaced while it is being iterated");
}

INLINE void set_add(Machine *m, const Type *type, Dict *set, const Word *item) {
    dict_set_default(m, type, set, item, item);
}
INLINE void set_discard(Machine *m, const Type *type, Dict *set, const Word *item) { dict_take(m, type, set, item); }
INLINE void set_remove(Machine *m, const Type *type, Dict *set, const Word *item) { dict_pop(m, type, set, item); }

ROUTINE Dict *set_union(Machine *m, const Type *type, Dict *a, Dict *b) {
    return sift(m, type, dict_copy(m, type, a), b, a, 0);
}
ROUTINE Dict *set_difference(Machine *m, const Type *type, Dict *a, Dict *b) {
    return sift(m, type, dict_new(m), a, b, 0);
}
ROUTINE Dict *set_either(Machine *m, const Type *type, Dict *a, Dict *b) {
    return sift(m, type, set_difference(m, type, a, b), b, a, 0);
}

ROUTINE Dict *set_intersection(Machine *m, const Type *type, Dict *a, Dict *b) {
    return a->length < b->length ? sift(m, type, dict_new(m), a, b, 1) : sift(m, type, dict_new(m), b, a, 1);
}

ROUTINE Int set_subset(Machine *m, const Type *type, Dict *a, Dict *b, Int strictly) {
    return a->length + strictly <= b->length && includes(m, type, b, a);
}
