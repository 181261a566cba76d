#include "dicts.h"

enum { SMALLEST_DICT = 4, SPARSE = 8 };

/* Close up the entries, which leaves the index out of date. */
ROUTINE void drop_deleted(const Type *type, Dict *dict) {
    Int kept = 0;
    EACH_ENTRY(dict, entry) memmove(ENTRY(dict, kept++), entry, ENTRY_WORDS * sizeof(Word));
    dict->used = kept, dict->first = 0;
}

ROUTINE void dict_clear(Machine *m, const Type *type, Dict *dict) {
    Dict old = *dict;
    *dict = (Dict){old.header, .version = old.version + 1};
    if (old.length < old.used) drop_deleted(type, &old);
    if (old.used) {
        release_each(m, KEY, old.entries + 1, old.used, ENTRY_WORDS);
        release_each(m, VALUE, VALUE_IN(old.entries), old.used, ENTRY_WORDS);
    }
    deallocate(m, old.entries, old.capacity * ENTRY_WORDS * sizeof(Word));
    deallocate(m, old.index, old.index_size * sizeof(uint32_t));
}

/* Drop the deleted entries and make room. A small dict's index is sparse, so that its few keys seldom collide. */
OUTLINE void dict_grow(Machine *m, const Type *type, Dict *dict) {
    Int capacity = SMALLEST_DICT, entry_bytes = ENTRY_WORDS * sizeof(Word);
    while (capacity < 2 * dict->length) capacity *= 2;
    if (capacity > INT32_MAX) over_limit(m, "memory");
    if (dict->length < dict->used) drop_deleted(type, dict);
    dict->entries = reallocate(m, dict->entries, dict->capacity * entry_bytes, capacity * entry_bytes);
    dict->capacity = capacity;
    deallocate(m, dict->index, dict->index_size * sizeof(uint32_t));
    new_index(m, dict, capacity * (capacity <= 1024 ? SPARSE : capacity <= 32768 ? SPARSE / 2 : 2));
    for (Int number = 0; number < dict->used; number++) index_entry(dict, *ENTRY(dict, number), number);
}

OUTLINE Word *new_entry(Machine *m, const Type *type, Dict *dict, uint64_t hash) {
    if (!dict->capacity) dict_reserve(m, type, dict, SMALLEST_DICT, SMALLEST_DICT * SPARSE);
    else if (UNLIKELY(dict->used == dict->capacity)) dict_grow(m, type, dict);
    Word *entry = ENTRY(dict, dict->used);
    index_entry(dict, *entry = hash, dict->used++);
    dict->length++, dict->version++;
    return entry;
}

OUTLINE void dict_set_apart(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *value) {
    dict_set(m, type, dict, key, value);
}

ROUTINE void dict_delete(Machine *m, const Type *type, Dict *dict, Int number) {
    Word *entry = ENTRY(dict, number);
    *entry = 0;
    dict->length--, dict->version++;
    while (dict->first < dict->used && !*ENTRY(dict, (Int)dict->first)) dict->first++;
    release_value(m, KEY, entry + 1);
    release_value(m, VALUE, VALUE_IN(entry));
    if (dict->used > 32 && dict->length < dict->used / 2) dict_grow(m, type, dict);
}

ROUTINE Int dict_clone(Machine *m, const Type *type, Dict *dict, const Type *given, Dict *from) {
    if (dict->capacity || !from->length || from->length < from->used || given->parts[0] != KEY ||
        given->parts[1] != VALUE)
        return 0;
    Int entry_bytes = ENTRY_WORDS * sizeof(Word), index_bytes = from->index_size * sizeof(uint32_t);
    Dict copy = *from;
    copy.header = dict->header, copy.version = dict->version + 1;
    copy.entries = memcpy(allocate(m, from->capacity * entry_bytes), from->entries, from->used * entry_bytes);
    copy.index = memcpy(allocate(m, index_bytes), from->index, index_bytes);
    *dict = copy;
    retain_each(KEY, copy.entries + 1, copy.used, ENTRY_WORDS);
    retain_each(VALUE, VALUE_IN(copy.entries), copy.used, ENTRY_WORDS);
    return 1;
}

ROUTINE int dicts_equal(Machine *m, const Type *type, const Dict *a, const Type *other, const Dict *b) {
    if (a->length != b->length) return 0;
    int hashes_differ = (KEY->traits ^ other->parts[0]->traits) & HOLDS_PYTHON;
    if (hashes_differ && KEY->traits & HOLDS_PYTHON) return dicts_equal(m, other, b, type, a);
    EACH_ENTRY(a, entry) {
        uint64_t hash = hashes_differ ? mix(0, python_hash(m, seen(KEY, entry + 1))) | 1 : *entry;
        Int number = find_hashed(m, other, b, hash, KEY, entry + 1);
        if (number < 0) return 0;
        if (!same(m, VALUE, VALUE_IN(entry), other->parts[1], dict_value(m, other, (Dict *)b, number))) return 0;
    }
    return 1;
}
