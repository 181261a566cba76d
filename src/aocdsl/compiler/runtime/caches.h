/* Inline caches, for the lookups in specialised code whose keys are constant strings. See specialise/lookups.py.
 *
 * A cache is only a guess at the number of an entry, so all the runs of a process can share it.
 */
#pragma once
#include "dicts.h"

static __attribute__((noinline, unused)) Int find_and_cache(Machine *m, Dict *dict, Word key, uint64_t hash,
                                                            int value_words, uint32_t *cache) {
    const Type *type = &(Type){DICT, .parts = (const Type *[]){&type_str, &(Type){.words = value_words}}};
    Int number = find_hashed(m, type, dict, hash, &type_str, &key);
    if (number < 0) return -1;
    Word *own = ENTRY(dict, number) + 1;
    if (!is_counted(*own)) *own = key; /* Two literals with one text become one, so that a word compares them. */
    __atomic_store_n(cache, number, __ATOMIC_RELAXED);
    return number;
}

INLINE Int entry_by_cache(Machine *m, const Type *type, Dict *dict, const Word *key, uint32_t *cache) {
    Int number = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (LIKELY(number < dict->used && ENTRY(dict, number)[1] == *key && *ENTRY(dict, number))) return number;
    return find_and_cache(m, dict, *key, hash_of(m, type, key), VALUE->words, cache);
}

#define dict_cached_entry(m, type, dict, key) \
    ({ \
        static uint32_t cache; \
        entry_by_cache(m, type, dict, key, &cache); \
    })

INLINE Word *dict_value_found(Machine *m, const Type *type, Dict *dict, Int number, const Word *key) {
    if (UNLIKELY(number < 0)) fail_missing(m, KEY, key);
    return VALUE_IN(ENTRY(dict, number));
}

INLINE void dict_add_new(Machine *m, const Type *type, Dict *dict, const Word *key, const Word *value) {
    dict_add(m, type, dict, hash_of(m, type, key), key, value);
}

INLINE void dict_set_found(Machine *m, const Type *type, Dict *dict, Int number, const Word *key, const Word *value) {
    if (number >= 0) dict_set_value(m, type, dict, number, value);
    else dict_add_new(m, type, dict, key, value);
}
