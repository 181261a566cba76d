/* Two hashes, each the same for equal values of any type: a quick one for dicts, and Python's own for sets.
 *
 * Python's hashes of text and of None differ from one process to the next. If typed/hashing.py finds that they can
 * show, the machine is given this process's. Otherwise any will do, and the quick one serves.
 */
#pragma once
#include "comparing.h"
#include "strings.h"

ROUTINE Int float_hash(double x);
ROUTINE Int frozenset_hash(const Set *set);

/* Multiplying by 2**64 over the golden ratio spreads a word's differences into the high bits, which index a dict. */
INLINE uint64_t mix(uint64_t hash, uint64_t word) { return ((hash << 23 | hash >> 41) ^ word) * 0x9E3779B97F4A7C15u; }

INLINE int is_small_whole(double x) { return fabs(x) < 0x1p60 && x == (Int)x; }

/* What stands for a float in a hash. A whole one has the equal int, whose handle must then stay the same. */
ROUTINE uint64_t float_digest(Machine *m, double x);

INLINE uint64_t mix_float(Machine *m, uint64_t hash, double x) {
    return mix(hash, LIKELY(is_small_whole(x)) ? (uint64_t)(Int)x : float_digest(m, x));
}

INLINE uint64_t mix_complex(Machine *m, uint64_t hash, const Word *parts) {
    hash = mix_float(m, hash, float_in(parts));
    return float_in(parts + 1) ? mix_float(m, hash, float_in(parts + 1)) : hash;
}

/* layout.py works out the same for literals. */
OUTLINE uint32_t hash_text(Machine *m, Text *text);

/* What stands for a string in a hash. */
INLINE uint64_t str_digest(Machine *m, Str s) {
    return LIKELY(s & 1) ? s : LIKELY(text_of(s)->hash) ? text_of(s)->hash : hash_text(m, text_of(s));
}

ROUTINE uint64_t mix_value(Machine *m, uint64_t hash, Seen value);
ROUTINE Int python_hash(Machine *m, Seen value);

/* Python's words for a key that cannot be hashed say what it was for. */
INLINE Seen within_key(Machine *m, const char *role, const Type *key, Seen part) {
    return m->key_role = role, m->key_type = key, part;
}

ROUTINE uint64_t any_key_hash(Machine *m, const Type *type, const Word *value);

/* Of a key of a dict. It is never 0. */
INLINE uint64_t hash_of(Machine *m, const Type *dict, const Word *value) {
    const Type *type = dict->parts[0];
    if (dict->hash_key) return dict->hash_key(m, value) | 1;
    if (type->form == STR) return mix(0, str_digest(m, *value)) | 1;
    return (type->form < FLOAT ? mix(0, *value) : any_key_hash(m, type, value)) | 1;
}

#define HASH_MODULUS (((uint64_t)1 << 61) - 1)
#define XX_PRIME_1 11400714785074694791u
#define XX_PRIME_2 14029467366897019727u
#define XX_PRIME_5 2870177450012600261u

INLINE Int not_minus_one(Int hash) { return hash - (hash == -1); }

SLOW_PATH Int big_hash(Machine *m, Int a);

INLINE Int int_hash(Machine *m, Int a) {
    return LIKELY(a + (HASH_MODULUS - 1) < 2 * HASH_MODULUS - 1) ? not_minus_one(a) : big_hash(m, a);
}

INLINE Int usual_float_hash(double x) { return LIKELY(is_small_whole(x)) ? not_minus_one(x) : float_hash(x); }

INLINE Int complex_hash(const Word *parts) {
    return not_minus_one(usual_float_hash(float_in(parts)) +
                         1000003u * (uint64_t)usual_float_hash(float_in(parts + 1)));
}

INLINE uint64_t hash_lane(uint64_t sum, uint64_t lane) {
    return sum += lane * XX_PRIME_2, (sum << 31 | sum >> 33) * XX_PRIME_1;
}

INLINE Int tuple_hash(uint64_t sum, Int length) {
    sum += length ^ (XX_PRIME_5 ^ 3527539);
    return sum == UINT64_MAX ? 1546275796 : sum;
}

/* A short string or a literal is known by its word alone, so its hash can be remembered. */
OUTLINE Int remembered_str_hash(Machine *m, Str s);

INLINE Int str_hash(Machine *m, Str s) {
    return UNLIKELY(m->hash_bytes) ? remembered_str_hash(m, s) : (Int)(mix(0, str_digest(m, s)) >> 24);
}

/* Gives an int, where the others give a word. */
ROUTINE Int bytes_hash(Machine *m, Str raw);

ROUTINE Int any_hash_as(Machine *m, const char *role, const Type *type, const Word *value);

INLINE Int hash_as(Machine *m, const char *role, const Type *type, const Word *value) {
    if (type->form == INT) return int_hash(m, *value);
    return type->form == STR ? str_hash(m, *value) : any_hash_as(m, role, type, value);
}

INLINE Int value_hash(Machine *m, const Type *type, const Word *value) { return hash_as(m, NULL, type, value); }

INLINE Int hash_as_int(Machine *m, const Type *type, const Word *value) {
    return int_from_signed(m, value_hash(m, type, value));
}
