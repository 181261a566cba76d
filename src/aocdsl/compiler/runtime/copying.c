#include "copying.h"

ROUTINE void copy_deeply(Machine *m, const Type *type, Word *to, const Word *from);

ROUTINE void copy_fields(Machine *m, const Type *type, Word *to, const Word *from) {
    const Type *part;
    if (!type->name && !(type->traits & (IS_FROZEN | IS_COMPLEX))) hand_over(m, "a method is copied");
    EACH_PART(type, part, offset) copy_deeply(m, part, to + offset, from + offset);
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
    Seen bare = seen(KEY, key);
    if (bare.type->form == OBJECT && bare.type->hash && bare.type->traits & IS_TRACKED &&
        ((Header *)POINTER(*bare.at))->references > 1)
        hand_over(m, "a key is copied that may not be complete yet");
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
    if (type->resume) hand_over(m, "an iterator is copied");
    return type->form == OBJECT && (!type->name || type->traits & IS_UNIQUE);
}

/* What is met twice is copied once. The table that messages use for that holds each copy's address here. */
ROUTINE Header *copy_object(Machine *m, Header *original) {
    const Type *type = original->type;
    if (type->traits & IS_PYTHON) hand_over(m, "a Python object is copied with the container that holds it");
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

ROUTINE void list_append_copy(Machine *m, const Type *type, List *list, const Word *value, Int is_deep) {
    if (is_deep) {
        if (m->nesting || m->is_comparing) hand_over(m, "a value is copied while another is being looked through");
        m->dumped.size = m->dumped_count = 0;
        return copy_item(m, type, list, value);
    }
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

ROUTINE Int value_address(Machine *m, const Type *type, const Word *value) {
    Seen bare = seen(type, value);
    if (bare.type->traits & IS_PYTHON) return (uintptr_t)object_in(bare);
    if (bare.type->form < LIST || bare.type->traits & IS_FROZEN)
        hand_over(m, "id() is asked of a value that has no fixed place");
    return *bare.at;
}
