#include "hashing.h"
#include "python.h"

OUTLINE uint32_t hash_text(Machine *m, Text *text) {
    uint64_t hash = 0;
    Int i = 0;
    poll_stop(m);
    for (; i + 8 <= text->size; i += 8) hash = mix(hash, eight_bytes(text->bytes + i));
    if (i && i < text->size) hash = mix(hash, eight_bytes(text->bytes + text->size - 8));
    else
        for (; i < text->size; i++) hash = mix(hash, text->bytes[i]);
    return text->hash = hash >> 32 | 1;
}

EXIT fail_unhashable(Machine *m, const Type *type) {
    int size, outer_size;
    const char *name = class_name(type, &size), *role = m->key_role;
    if (!role || m->python_version < 314) throw_error(m, "TypeError", "unhashable type: '%.*s'", size, name);
    const char *outer = class_name(m->key_type, &outer_size);
    throw_error(m, "TypeError", "cannot use '%.*s' as a %s (unhashable type: '%.*s')", outer_size, outer, role, size,
                name);
}

INLINE void require_hashable(Machine *m, const Type *type) {
    if (type->form >= LIST && type->form <= SET && !(type->traits & IS_FROZEN)) fail_unhashable(m, type);
}

SLOW_PATH Int big_hash(Machine *m, Int a) {
    Limbs x = LIMBS(a);
    uint64_t hash = 0;
    while (x.size--)
        hash = (8 * hash % HASH_MODULUS + x.at[x.size] % HASH_MODULUS) % HASH_MODULUS; /* 2**64 leaves 8. */
    return not_minus_one(a < 0 ? -hash : hash);
}

/* What `__hash__` gives is taken as it is if it fits in a word. */
ROUTINE Int own_hash(Machine *m, Seen value) {
    Int hash = value.type->hash(m, value.at, NULL), word = low_word(m, hash);
    return is_small(hash) || (LIMBS(hash).size == 1 && (word ^ hash) >= 0) ? word : big_hash(m, hash);
}

ROUTINE uint64_t mix_value(Machine *m, uint64_t hash, Seen value) {
    const Type *type = value.type;
    Seen item;
    if (type->hash) return mix(hash, own_hash(m, value));
    if (type->traits & IS_BOXED) return mix_value(m, hash, unboxed(value));
    if (type->form == FLOAT) return mix_float(m, hash, float_in(value.at));
    if (type->form == STR) return mix(hash, str_digest(m, *value.at));
    if (type->form <= STR || type->form == OBJECT) return mix(hash, *value.at);
    if (type->traits & IS_COMPLEX) return mix_complex(m, hash, value.at);
    require_hashable(m, type);
    poll_stop(m), check_stack(m);
    if (type->form == SET) return mix(hash, frozenset_hash(POINTER(*value.at)));
    if (type->traits & IS_FLAT && __builtin_popcount(type->ints | type->texts) == type->words) {
        for (int i = 0; i < type->words; i++)
            hash = mix(hash, type->texts >> i & 1 ? str_digest(m, value.at[i]) : value.at[i]);
        return hash;
    }
    Row row = row_of(value);
    if (row.item && row.item->traits & IS_PLAIN) {
        for (Int i = 0, words = row.length * row.item->words; i < words; i++) hash = mix(hash, row.at[i]);
        return hash;
    }
    if (row.item && row.item->form == STR) {
        for (Int i = 0; i < row.length; i++) hash = mix(hash, str_digest(m, row.at[i]));
        return hash;
    }
    for (Int i = 0, cursor = 0; next_item(value, i, &cursor, &item); i++)
        hash = item.type->form == INT ? mix(hash, *item.at) : mix_value(m, hash, item);
    return hash;
}

ROUTINE Int float_hash(double x) {
    int exponent;
    if (is_small_whole(x)) return not_minus_one(x);
    if (isnan(x)) return mix(0, float_word(x)) >> 24; /* Python goes by its address, so any will do. */
    if (!isfinite(x)) return x > 0 ? 314159 : -314159;
    uint64_t whole = ldexp(frexp(fabs(x), &exponent), 53), turn = ((exponent - 53) % 61 + 61) % 61;
    Int hash = ((whole << turn) & HASH_MODULUS) | whole >> (61 - turn);
    return not_minus_one(x < 0 ? -hash : hash);
}

ROUTINE uint64_t float_digest(Machine *m, double x) {
    if (fabs(x) >= 0x1p61 && isfinite(x)) return pinned(m, big_from_float(m, x));
    return fabs(x) < 0x1p61 && x == (Int)x ? (Int)x : float_hash(x);
}

/* CPython hashes the bytes in which it keeps a string: one, two or four for each character, as the widest needs. */
OUTLINE Int exact_str_hash(Machine *m, Str s) {
    View v = view(&s);
    poll_stop(m);
    if (v.size == v.length) return v.size ? not_minus_one(m->hash_bytes(v.bytes, v.size)) : 0;
    Int widest = 0;
    for (Int i = 0; i < v.size; i += character_size(v.bytes[i])) widest |= code_at(v.bytes + i);
    Int width = widest < 0x100 ? 1 : widest < 0x10000 ? 2 : 4, size = width * v.length;
    Byte *units = allocate(m, size), *unit = units;
    for (Int i = 0; i < v.size; i += character_size(v.bytes[i]), unit += width)
        memcpy(unit, &(Int){code_at(v.bytes + i)}, width);
    Int hash = m->hash_bytes(units, size);
    deallocate(m, units, size);
    return not_minus_one(hash);
}

OUTLINE Int remembered_str_hash(Machine *m, Str s) {
    if (is_counted(s)) return exact_str_hash(m, s);
    KnownHash *known = m->known_hashes + (mix(0, s) >> (64 - KNOWN_HASH_BITS));
    if (known->text != s) *known = (KnownHash){s, exact_str_hash(m, s)};
    return known->hash;
}

/* The field called `name` of an enum's member, by which Python hashes it. */
ROUTINE int find_name(Seen member, Seen *name) {
    const char *field = member.type->name;
    const Type *part;
    EACH_PART(member.type, part, offset) {
        field = strchr(field, ',') + 1;
        if (strcspn(field, ",") == 4 && !memcmp(field, "name", 4))
            return *name = seen(part, FIELDS(POINTER(*member.at)) + offset), 1;
    }
    return 0;
}

ROUTINE Int python_hash(Machine *m, Seen value) {
    const Type *type = value.type;
    if (type->traits & IS_PYTHON) return wrapper_hash(m, value);
    if (type->hash) return not_minus_one(own_hash(m, value));
    if (type->traits & IS_BOXED) return python_hash(m, unboxed(value));
    if (is_number(value)) return type->form == FLOAT ? float_hash(float_in(value.at)) : int_hash(m, *value.at);
    if (type->form == NOTHING && *value.at == TAG_NONE) return m->hash_bytes ? m->none_hash : 0xFCA86420;
    if (type->form == STR) return str_hash(m, *value.at);
    Seen item;
    if (m->hash_bytes && type->traits & IS_UNIQUE && type->name && find_name(value, &item)) return python_hash(m, item);
    if (type->form <= STR || type->form == OBJECT) return mix_value(m, 0, value) >> 24;
    if (type->traits & IS_COMPLEX) return complex_hash(value.at);
    require_hashable(m, type);
    poll_stop(m), check_stack(m);
    if (type->form == SET) return frozenset_hash(POINTER(*value.at));
    uint64_t sum = XX_PRIME_5;
    Row row = row_of(value);
    if (row.item && row.item->form == INT)
        for (Int i = 0; i < row.length; i++) sum = hash_lane(sum, int_hash(m, row.at[i]));
    else if (row.item && row.item->form == STR)
        for (Int i = 0; i < row.length; i++) sum = hash_lane(sum, str_hash(m, row.at[i]));
    else
        for (Int i = 0, cursor = 0; next_item(value, i, &cursor, &item); i++)
            sum = hash_lane(sum, item.type->form == INT ? int_hash(m, *item.at) : python_hash(m, item));
    return tuple_hash(sum, sequence_length(value));
}

ROUTINE Int any_hash_as(Machine *m, const char *role, const Type *type, const Word *value) {
    Seen key = seen(type, value);
    return python_hash(m, within_key(m, role, key.type, key));
}

ROUTINE uint64_t any_key_hash(Machine *m, const Type *type, const Word *value) {
    if (type->traits & HOLDS_PYTHON) return mix(0, any_hash_as(m, "dict key", type, value));
    Seen key = seen(type, value);
    return mix_value(m, 0, within_key(m, "dict key", key.type, key));
}

ROUTINE Int bytes_hash(Machine *m, Str raw) { return int_from_signed(m, str_hash(m, raw)); }
