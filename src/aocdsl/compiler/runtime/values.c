#include "values.h"

OUTLINE void text_release(Machine *m, Text *text) {
    if (--text->references) return;
    if (text->milestones) free_large(m, text->milestones, text->milestone_count * sizeof(Int));
    deallocate(m, text, sizeof(Text) + text->capacity);
}

OUTLINE int text_equal(Machine *m, Str a, Str b) {
    View x = view(&a), y = view(&b);
    poll_stop(m);
    return x.size == y.size && !memcmp(x.bytes, y.bytes, x.size);
}

OUTLINE void tagged_destroy(Machine *m, Value value) {
    if (value.tag == TAG_STR) text_of(value.word)->references++, str_release(m, value.word);
    else ((Header *)POINTER(value.word))->type->destroy(m, POINTER(value.word));
}

OUTLINE void release_apart(Machine *m, void *object) { release(m, object); }
OUTLINE void str_release_apart(Machine *m, Str s) { str_release(m, s); }
OUTLINE void tagged_release_apart(Machine *m, Value value) { tagged_release(m, value); }

ROUTINE void retain_parts(const Type *type, const Word *value) {
    const Type *part;
    if (type->texts | type->objects) return retain_words(type, value);
    EACH_PART(type, part, offset) retain_value(part, value + offset);
}

ROUTINE void release_parts(Machine *m, const Type *type, const Word *value) {
    const Type *part;
    if (type->texts | type->objects) return release_words(m, type, value);
    EACH_PART(type, part, offset) release_value(m, part, value + offset);
}

ROUTINE void retain_each(const Type *type, const Word *values, Int count, Int stride) {
    if (!(type->traits & IS_SHARED)) return;
    if (type->form == STR || type->form >= LIST)
        for (; count; count--, values += stride) str_retain(*values);
    else
        for (; count; count--, values += stride) retain_value(type, values);
}

ROUTINE void release_each(Machine *m, const Type *type, const Word *values, Int count, Int stride) {
    if (!(type->traits & IS_SHARED)) return;
    if (type->form == STR)
        for (; count; count--, values += stride) tagged_release(m, (Value){TAG_STR, *values});
    else
        for (; count; count--, values += stride) release_value(m, type, values);
}

EXIT fail_missing(Machine *m, const Type *type, const Word *key) {
    Str shown = value_repr(m, type, key);
    ask_host(m, "missing", &type_nothing, &type_str, &shown, NULL);
    __builtin_unreachable();
}
