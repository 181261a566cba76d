#include "copying.h"
#include "hashing.h"

ROUTINE void copy_deeply(Machine *m, const Type *type, Word *to, const Word *from);

ROUTINE void copy_fields(Machine *m, const Type *type, Word *to, const Word *from) {
    const Type *part;
    EACH_PART(type, part, offset) copy_deeply(m, part, to + offset, from + offset);
    if (!(type->traits & HAS_SERIAL)) return;
    Int last = type->size - 1; /* A tuple whose items are their own copies is its own too. */
    to[last] = memcmp(to, from, last * sizeof(Word)) ? (Word)++m->serial : from[last];
}

ROUTINE void copy_item(Machine *m, const Type *type, List *list, const Word *from) {
    Word item[ITEM->words + 1];
    copy_deeply(m, ITEM, item, from);
    list_append(m, type, list, item);
    release_value(m, ITEM, item);
}

ROUTINE void copy_entry(Machine *m, const Type *type, void *table, const Word *entry) {
    Word key[KEY->words + 1];
    copy_deeply(m, KEY, key, entry + 1);
    if (type->form == SET) {
        set_add(m, type, table, key);
    } else {
        Word value[VALUE->words + 1];
        copy_deeply(m, VALUE, value, VALUE_IN(entry));
        dict_set(m, type, table, key, value);
        release_value(m, VALUE, value);
    }
    release_value(m, KEY, key);
}

ROUTINE void copy_contents(Machine *m, const Type *type, Header *copy, Header *original) {
    if (type->form == LIST) {
        for (Int i = 0; i < ((List *)original)->length; i++) copy_item(m, type, (List *)copy, AT((List *)original, i));
    } else if (type->form == DICT) {
        EACH_ENTRY((Dict *)original, entry) copy_entry(m, type, copy, entry);
    } else if (type->form == SET) {
        EACH_MEMBER((Set *)original, entry) copy_entry(m, type, copy, entry);
    } else {
        copy_fields(m, type, FIELDS(copy), FIELDS(original));
    }
}

/* Functions and the members of enums are their own copies. */
ROUTINE int is_own_copy(Machine *m, const Type *type) {
    if (type->traits & IS_GENERATOR) throw_error(m, "TypeError", "cannot pickle 'generator' object");
    if (type->resume || type->traits & IS_PYTHON) unforeseen(m); /* See typed/copying.py. */
    return type->form == OBJECT && (!type->name || type->traits & IS_UNIQUE);
}

/* What is met twice is copied once. The table that messages use for that holds each copy's address here. */
ROUTINE Header *copy_object(Machine *m, Header *original) {
    const Type *type = original->type;
    if (is_own_copy(m, type)) return retain(original), original;
    int is_shared = original->references > 1;
    Int known = is_shared ? known_as(m, original) : -1;
    if (known >= 0) return retain(POINTER(known)), POINTER(known);
    Header *copy = type->form == LIST   ? (Header *)list_new(m, type, ((List *)original)->length)
                   : type->form == DICT ? heap_new(m, type, sizeof(Dict))
                   : type->form == SET  ? heap_new(m, type, sizeof(Set))
                                        : object_new(m, type);
    if (is_shared) dumped_entry(m->dumped, original)->number = (uintptr_t)copy;
    poll_stop(m);
    ON_ERROR(NESTED(copy_contents(m, type, copy, original)), release(m, copy));
    return copy;
}

ROUTINE void copy_deeply(Machine *m, const Type *type, Word *to, const Word *from) {
    if (type->form == RECORD && type->traits & IS_SHARED) copy_fields(m, type, to, from);
    else if (type->form == TAGGED && (Int)*from > TAG_STR)
        to[1] = (uintptr_t)copy_object(m, POINTER(from[1])), *to = *from;
    else if (type->form >= LIST && *from) *to = (uintptr_t)copy_object(m, POINTER(*from));
    else copy_value(type, to, from);
}

ROUTINE void put_table_back(Machine *m, void *kept, Int size, Int count) {
    m->dumped.size = 0, m->dumped_count = count;
    if (size) memcpy(extend(m, &m->dumped, size), kept, size), deallocate(m, kept, size);
}

/* A special method may copy something while the table is in use, so that is set aside meanwhile. */
ROUTINE void copy_with_own_table(Machine *m, const Type *type, List *list, const Word *value) {
    Int is_in_use = m->nesting || m->is_comparing, size = is_in_use ? m->dumped.size : 0, count = m->dumped_count;
    void *kept = size ? memcpy(allocate(m, size), m->dumped.bytes, size) : NULL;
    m->dumped.size = m->dumped_count = 0;
    ON_ERROR(copy_item(m, type, list, value), put_table_back(m, kept, size, count));
    put_table_back(m, kept, size, count);
}

ROUTINE void list_append_copy(Machine *m, const Type *type, List *list, const Word *value, Int is_deep) {
    if (is_deep) return copy_with_own_table(m, type, list, value);
    list_append(m, type, list, value);
    Word *place = AT(list, list->length - 1);
    if (seen(ITEM, place).type->form != OBJECT) return;
    Header *original = POINTER(*(place += ITEM->form == TAGGED));
    if (is_own_copy(m, original->type)) return;
    Header *copy = object_new(m, original->type);
    memcpy(FIELDS(copy), FIELDS(original), original->type->size * sizeof(Word));
    retain_parts(original->type, FIELDS(copy));
    *place = (uintptr_t)copy;
    release(m, original);
}

/* Whatever `is_identical` takes for one object has one number. */
ROUTINE Int value_address(Machine *m, const Type *type, const Word *value) {
    Seen bare = seen(type, value);
    if (bare.type->traits & IS_PYTHON) return (uintptr_t)object_in(bare);
    if (is_empty_tuple(bare)) return (uintptr_t)m;
    if (bare.type->form == NOTHING || bare.type->form >= LIST) return shown_address(m, type, value);
    uint64_t hash = mix(0, bare.type->tag);
    if (bare.type->form == RECORD) return mix(hash, serial_of(bare)) >> 4;
    if (bare.type->form != STR) return mix(hash, *bare.at) >> 4;
    Str text = *bare.at;
    for (Int i = 0; i < str_size(text); i++) hash = mix(hash, str_byte(text, i));
    return hash >> 4;
}
