/* Values to and from Python, in the format of its `marshal` module, which needs no import to be read. */
#pragma once
#include "formats.h"

enum { MARSHAL_IS_REFERRED_TO = 0x80, MARSHAL_DIGIT_BITS = 15, DEEPEST_FOR_PYTHON = 100, REPEATED_BYTES = 64 << 20 };

ROUTINE void put(Machine *m, const void *bytes, Int size) { memcpy(extend(m, &m->wire, size), bytes, size); }

ROUTINE void put_tag(Machine *m, Byte tag, int32_t number) {
    Byte *bytes = extend(m, &m->wire, 5);
    *bytes = tag;
    memcpy(bytes + 1, &number, 4);
}

ROUTINE void put_int(Machine *m, Int value) {
    if (value == (int32_t)value) return put_tag(m, 'i', value);
    int count = (int_bit_length(m, value) + MARSHAL_DIGIT_BITS - 1) / MARSHAL_DIGIT_BITS;
    put_tag(m, 'l', value < 0 ? -count : count);
    for (int i = 0; i < count; i++) put(m, &(uint16_t){magnitude(value) >> MARSHAL_DIGIT_BITS * i & 0x7FFF}, 2);
}

/* Start a message. Containers with a serial above the one given are already in it. */
ROUTINE Int begin_message(Machine *m) {
    m->wire.size = 0;
    return m->last_serial;
}

/* Each language defines this: it dumps what an object's `snapshot` method gives, if it has one. */
extern int dump_snapshot(Machine *m, Int base, const Type *type, void *object);

ROUTINE void dump(Machine *m, Int base, const Type *type, const Word *value);

/* Only objects can nest without limit, and Python reads them by recursion. */
ROUTINE void dump_object(Machine *m, Int base, const Type *type, void *object) {
    const Type *part;
    check_stack(m);
    if (++m->dump_depth > DEEPEST_FOR_PYTHON && !m->is_comparing)
        hand_over(m, "the state holds a long chain of objects");
    put_tag(m, '[' | MARSHAL_IS_REFERRED_TO, type->count);
    EACH_PART(type, part, offset) dump(m, base, part, FIELDS(object) + offset);
    m->dump_depth--;
}

/* Write a value. An object goes as a list of its fields, and whatever is met twice as a reference to the first. */
ROUTINE void dump(Machine *m, Int base, const Type *type, const Word *value) {
    const Type *part;
    poll_stop(m);
    if (type->kind >= STR && type->kind != TUPLE && !*value) return put(m, "N", 1);
    if (type->kind >= LIST) {
        Header *header = POINTER(*value);
        if (header->serial > base) return put_tag(m, 'r', header->serial - base - 1);
        header->serial = ++m->last_serial;
        if (m->is_comparing && dump_snapshot(m, base, type, header)) return;
    }
    switch (type->kind) {
    case BOOL: return put(m, *value ? "T" : "F", 1);
    case FLOAT: return put(m, "g", 1), put(m, value, 8);
    case STR: {
        Str s = *value;
        if (view(&s).size > INT32_MAX) hand_over(m, "a string is longer than 2 GiB");
        /* A string is written each time that it is met, so a message could outgrow all that the run holds. */
        if (m->wire.size / 2 > m->memory_used + m->text_size + REPEATED_BYTES)
            hand_over(m, "the state holds the same long strings many times over");
        return put_tag(m, 'u', view(&s).size), put(m, view(&s).bytes, view(&s).size);
    }
    case TUPLE:
        put_tag(m, '(', type->count);
        EACH_PART(type, part, offset) dump(m, base, part, value + offset);
        return;
    case OBJECT: return dump_object(m, base, type, POINTER(*value));
    case LIST: {
        List *list = POINTER(*value);
        put_tag(m, '[' | MARSHAL_IS_REFERRED_TO, list->length);
        for (Int i = 0; i < list->length; i++) dump(m, base, ITEM, AT(list, i));
        return;
    }
    case SET:
        put_tag(m, '<' | MARSHAL_IS_REFERRED_TO, ((Dict *)POINTER(*value))->length);
        EACH_ENTRY((Dict *)POINTER(*value), entry) dump(m, base, KEY, entry + 1);
        return;
    case DICT:
        put(m, &(Byte){'{' | MARSHAL_IS_REFERRED_TO}, 1);
        EACH_ENTRY((Dict *)POINTER(*value), entry) dump(m, base, KEY, entry + 1), dump(m, base, VALUE, VALUE_IN(entry));
        return put(m, "0", 1);
    default: return put_int(m, *value);
    }
}

ROUTINE Int take(Machine *m, Int size) {
    int32_t value = 0;
    memcpy(&value, m->reply, size);
    m->reply += size;
    return value;
}

/* Read a number, a string or a list of them from Python's reply. */
ROUTINE Word load(Machine *m, const Type *type) {
    Byte tag = take(m, 1);
    Word value = 0;
    if (tag == 'T' || tag == 'F' || tag == 'N') return tag == 'T';
    if (tag == 'g') return memcpy(&value, m->reply, 8), m->reply += 8, value;
    Int count = take(m, 4);
    if (tag == 'i') return count;
    if (tag == 'u') return m->reply += count, str_from(m, m->reply - count, count, 0);
    if (tag == '[') {
        List *list = list_new(m, type, count);
        for (; list->length < count; list->length++) list->items[list->length] = load(m, ITEM);
        return (uintptr_t)list;
    }
    unsigned __int128 size = 0;
    if (magnitude(count) > 5) overflow(m);
    for (uint64_t i = 0; i < magnitude(count); i++) size |= (unsigned __int128)take(m, 2) << MARSHAL_DIGIT_BITS * i;
    if (size > (uint64_t)INT64_MAX + (count < 0)) overflow(m);
    return count < 0 ? -(uint64_t)size : (uint64_t)size;
}

ROUTINE void call_host(Machine *m, const char *operation, const Byte *arguments, Int size) {
    enum Status status = m->host(operation, arguments, size);
    if (status == FAILED && m->is_reading_ahead) hand_over(m, "a token that is not a number may be needed as one");
    if (status != DONE) leave(m, status, m->reply, m->reply_size);
}

OUTLINE Word ask_host(Machine *m, const char *operation, const Type *result, ...) {
    Int base = m->last_serial, start = m->wire.size; /* A `snapshot` method may ask in the middle of a dump. */
    put_tag(m, '(', 0);
    va_list arguments;
    va_start(arguments, result);
    for (const Type *type; (type = va_arg(arguments, const Type *)); m->wire.bytes[start + 1]++)
        dump(m, base, type, va_arg(arguments, const Word *));
    va_end(arguments);
    call_host(m, operation, m->wire.bytes + start, m->wire.size - start);
    m->wire.size = start;
    return load(m, result);
}
