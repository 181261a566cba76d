#include "wire.h"
#include "questions.h"

enum {
    MARSHAL_IS_REFERRED_TO = 0x80,
    MARSHAL_DIGIT_BITS = 15,
    REPEATED_BYTES = 64 << 20,
    SHORTEST_SHARED = 100,
    DEEPEST_PIECE = 200,
    DEEPEST_MARSHALLED = 900
};

ROUTINE void put(Machine *m, const void *bytes, Int size) { memcpy(extend(m, &m->wire, size), bytes, size); }

ROUTINE void put_tag(Machine *m, Byte tag, int32_t number) {
    Byte *bytes = extend(m, &m->wire, 5);
    *bytes = tag;
    memcpy(bytes + 1, &number, 4);
}

ROUTINE void put_long(Machine *m, Limbs x, int is_negative) {
    Int bits = x.size ? 64 * x.size - __builtin_clzll(x.at[x.size - 1]) : 0;
    Int count = (bits + MARSHAL_DIGIT_BITS - 1) / MARSHAL_DIGIT_BITS;
    put_tag(m, 'l', is_negative ? -count : count);
    for (Int bit = 0; bit < bits; bit += MARSHAL_DIGIT_BITS)
        put(m, &(uint16_t){bits_at(x, bit) & ((1 << MARSHAL_DIGIT_BITS) - 1)}, 2);
}

ROUTINE void put_int(Machine *m, Int value) {
    if (value == (int32_t)value) put_tag(m, 'i', value);
    else put_long(m, LIMBS(value), value < 0);
}

ROUTINE void put_text(Machine *m, const void *bytes, Int size) {
    if (size > INT32_MAX) hand_over(m, "a string is longer than 2 GiB");
    /* Where a string is written each time that it is met, a message could outgrow all that the run holds. */
    if (m->wire.size / 2 > m->memory_used + m->text_size + REPEATED_BYTES)
        hand_over(m, "the state holds the same long strings many times over");
    put_tag(m, 'u', size), put(m, bytes, size);
}

ROUTINE void begin_message(Machine *m) { m->wire.size = m->dumped.size = m->dumped_count = m->has_objects = 0; }

ROUTINE Dumped *dumped_entry(Buffer table, const Header *object) {
    uint64_t count = table.size / sizeof(Dumped), slot = mix(0, (uintptr_t)object) >> 32;
    Dumped *entries = (Dumped *)table.bytes;
    while (entries[slot %= count].object && entries[slot].object != object) slot++;
    return entries + slot;
}

ROUTINE Int known_as(Machine *m, const Header *object) {
    if (2 * m->dumped_count * (Int)sizeof(Dumped) >= m->dumped.size) {
        Buffer old = m->dumped;
        Int size = 2 * old.size + 16 * sizeof(Dumped);
        m->dumped = (Buffer){0};
        memset(extend(m, &m->dumped, size), 0, size);
        for (Dumped *each = (Dumped *)old.bytes; old.size; each++, old.size -= sizeof(Dumped))
            if (each->object) *dumped_entry(m->dumped, each->object) = *each;
        free(old.bytes);
    }
    Dumped *entry = dumped_entry(m->dumped, object);
    if (entry->object) return entry->number;
    *entry = (Dumped){object, m->dumped_count++};
    return -1;
}

ROUTINE void put_numbered(Machine *m, const char *name, Word number) {
    m->has_objects = 1, put_tag(m, '(', 3), put(m, ".", 1), put_text(m, name, strlen(name));
    put_long(m, (Limbs){&number, number != 0}, 0);
}

/* An instance goes as an Ellipsis, its class's name and its fields. See native/values.py. */
ROUTINE void dump_fields(Machine *m, int keeps_sharing, const Type *type, const Word *fields, Byte tag) {
    const Type *part;
    if (!type->name && !(type->traits & IS_FROZEN) && !m->is_comparing) {
        if (!m->has_effects || !keeps_sharing) hand_over(m, "a function or a generator is asked for");
        return put_tag(m, tag, 2), put(m, ".", 1), put_text(m, "Code", 4), (void)(m->has_objects = 1);
    }
    put_tag(m, tag, type->count + (type->name ? 2 : 0));
    if (type->name) put(m, ".", 1), put_text(m, type->name, strlen(type->name)), m->has_objects = 1;
    if (m->is_comparing) put_int(m, type->tag), put(m, &type->resume, sizeof type->resume);
    /* The VM cannot look into an iterator, so it skips no rounds. That shows only where steps are counted. */
    if (m->is_comparing && type->resume && m->steps_left >= 0) put(m, &m->steps_left, sizeof(Int));
    EACH_PART(type, part, offset) dump(m, keeps_sharing, part, fields + offset);
}

/* Whether a key may go as a list, or hold one, which `marshal` could not hash. */
ROUTINE int may_be_instance(const Type *type, int depth) {
    if (type->form == OBJECT || (type->form == TAGGED && type->traits & IS_SHARED) || !depth) return 1;
    for (int i = 0; type->form >= RECORD && i < type->count; i++)
        if (may_be_instance(type->parts[i], depth - 1)) return 1;
    return 0;
}

/* A dict or a set with such keys goes as an Ellipsis, the name of its type and all that it holds. */
ROUTINE void dump_as_list(Machine *m, const Type *type, void *table, Byte flag) {
    const char *name = type->form == DICT ? "dict" : type->traits & IS_FROZEN ? "frozenset" : "set";
    put_tag(m, '[' | flag, 2 + (type->form == DICT ? 2 * ((Dict *)table)->length : ((Set *)table)->length));
    put(m, ".", 1), put_text(m, name, strlen(name)), m->has_objects = 1;
    if (type->form == SET) {
        EACH_MEMBER((Set *)table, entry) dump(m, 1, KEY, entry + 1);
    } else {
        EACH_ENTRY((Dict *)table, entry) dump(m, 1, KEY, entry + 1), dump(m, 1, VALUE, VALUE_IN(entry));
    }
}

ROUTINE void dump_contents(Machine *m, int keeps_sharing, const Type *type, void *object) {
    Byte flag = 0;
    if (keeps_sharing && ((Header *)object)->references > 1 && !(type->traits & IS_FROZEN)) {
        Int number = known_as(m, object);
        if (number >= 0) return put_tag(m, 'r', number);
        flag = MARSHAL_IS_REFERRED_TO;
    }
    if (type->form == OBJECT) {
        if (m->is_comparing && type->snapshot) type->snapshot(m, &(Word){(uintptr_t)object}, NULL);
        else dump_fields(m, keeps_sharing, type, FIELDS(object), '[' | flag);
    } else if (type->form == LIST) {
        List *list = object;
        put_tag(m, (type->traits & IS_FROZEN ? '(' : '[') | flag, list->length);
        for (Int i = 0; i < list->length; i++) dump(m, keeps_sharing, ITEM, AT(list, i));
    } else if (keeps_sharing && !m->is_comparing && may_be_instance(KEY, 4)) {
        dump_as_list(m, type, object, flag);
    } else if (type->form == SET) {
        if (!keeps_sharing && ((Set *)object)->length > 1) hand_over(m, "Python would show a set in another order");
        put_tag(m, (type->traits & IS_FROZEN ? '>' : '<') | flag, ((Set *)object)->length);
        if (m->is_comparing) put_int(m, ((Set *)object)->finger & ((Set *)object)->mask); /* Where `pop` looks first. */
        EACH_MEMBER((Set *)object, entry) dump(m, keeps_sharing, KEY, entry + 1);
    } else {
        put(m, &(Byte){'{' | flag}, 1);
        EACH_ENTRY((Dict *)object, entry)
            dump(m, keeps_sharing, KEY, entry + 1), dump(m, keeps_sharing, VALUE, VALUE_IN(entry));
        put(m, "0", 1);
    }
}

/* `marshal` cannot read a deep value. So what lies deep in it is queued, and goes as its number in the queue. */
ROUTINE void dump_later(Machine *m, Word object) {
    *(Word *)extend(m, &m->shown, sizeof(Word)) = object;
    put_numbered(m, "Later", m->shown.size / sizeof(Word) - 1);
}

/* Such a value goes as an Ellipsis, "Pieces", its top and what was queued. */
ROUTINE void dump_in_pieces(Machine *m, Header *top) {
    static const char name[] = "Pieces";
    Int start = m->wire.size;
    *(Word *)extend(m, &m->shown, sizeof(Word)) = (uintptr_t)top;
    for (Int done = 0; done < m->shown.size; done += sizeof(Word)) {
        Header *piece = POINTER(eight_bytes(m->shown.bytes + done));
        NESTED(dump_contents(m, 1, piece->type, piece));
    }
    Int end = m->wire.size, count = m->shown.size / sizeof(Word);
    m->shown.size = 0;
    if (count == 1) return;
    put_tag(m, '(', 2 + count), put(m, ".", 1), put_text(m, name, sizeof name - 1);
    Byte head[32];
    Int size = m->wire.size - end;
    memcpy(head, m->wire.bytes + end, size);
    memmove(m->wire.bytes + start + size, m->wire.bytes + start, end - start);
    memcpy(m->wire.bytes + start, head, size);
}

ROUTINE void dump_object(Machine *m, int keeps_sharing, Header *object) {
    int may_wait = keeps_sharing && !m->is_comparing;
    if (may_wait && !m->shown.size) return dump_in_pieces(m, object);
    if (may_wait && m->nesting > DEEPEST_PIECE && !(object->type->traits & IS_FROZEN))
        return dump_later(m, (uintptr_t)object);
    NESTED(dump_contents(m, keeps_sharing, object->type, object));
}

ROUTINE void dump_text(Machine *m, int keeps_sharing, Str text) {
    Int start = m->wire.size, is_shared = keeps_sharing && str_size(text) >= SHORTEST_SHARED;
    Int number = is_shared ? known_as(m, (Header *)text_of(text)) : -1;
    if (number >= 0) return put_tag(m, 'r', number);
    put_text(m, view(&text).bytes, str_size(text));
    if (is_shared) m->wire.bytes[start] |= MARSHAL_IS_REFERRED_TO;
}

/* Write a value. If it `keeps_sharing`, whatever is met twice goes as a reference to the first. */
ROUTINE void dump(Machine *m, int keeps_sharing, const Type *type, const Word *value) {
    Seen bare = seen(type, value);
    type = bare.type, value = bare.at;
    poll_stop(m);
    if (m->nesting > DEEPEST_MARSHALLED && !m->is_comparing) hand_over(m, "a tuple is nested very deeply");
    if (!*value && (type->form == NOTHING || type->form == STR || type->form >= LIST)) return put(m, "S", 1);
    if (type->traits & IS_PYTHON) {
        if (m->is_comparing) return put(m, "P", 1), note_compared(m, bare);
        return put_numbered(m, "Python", (uintptr_t)object_in(bare));
    }
    switch (type->form) {
    case NOTHING:
        if (*value - FIRST_OTHER_TAG < (Word)FACTORY_COUNT) return put_numbered(m, "type", *value - FIRST_OTHER_TAG);
        if (*value != TAG_NONE && m->has_effects && keeps_sharing) return put_numbered(m, "Code", *value);
        if (*value != TAG_NONE && !m->is_comparing) hand_over(m, "a function or a class is asked for");
        return *value == TAG_NONE ? put(m, "N", 1) : put_tag(m, '?', *value);
    case BLOCK: return put_numbered(m, "Block", *value);
    case BOOL: return put(m, *value ? "T" : "F", 1);
    case INT: return put_int(m, *value);
    case FLOAT: return put(m, "g", 1), put(m, value, 8);
    case STR: return dump_text(m, keeps_sharing && !m->is_comparing, *value);
    case RECORD:
        if (type->traits & IS_COMPLEX) return put(m, "y", 1), put(m, value, 16);
        NESTED(dump_fields(m, keeps_sharing, type, value, '('));
        return;
    default: dump_object(m, keeps_sharing, POINTER(*value));
    }
}

ROUTINE Int take(Machine *m, Int size) {
    int32_t value = 0;
    memcpy(&value, m->reply, size);
    m->reply += size;
    return value;
}

ROUTINE Int load_long(Machine *m, Int count) {
    Int bits = magnitude(count) * MARSHAL_DIGIT_BITS, size = bits / 64 + 2;
    Limb *limbs = memset(workspace(m, size), 0, size * sizeof(Limb));
    for (Int bit = 0; bit < bits; bit += MARSHAL_DIGIT_BITS) set_bits_at(limbs, bit, take(m, 2));
    return int_from_limbs(m, limbs, size, count < 0);
}

ROUTINE void load_items(Machine *m, const Type *type, List *list) {
    Int count = take(m, 4);
    list_reserve(m, type, list, list->length + count);
    for (; count--; list->length++) load(m, ITEM, AT(list, list->length));
}

ROUTINE void load_answers(Machine *m, const Type *type, List *list) {
    if (*m->reply == '[' || *m->reply == '(') return m->reply++, load_items(m, type, list);
    list_reserve(m, type, list, list->length + 1);
    load(m, ITEM, AT(list, list->length)), list->length++;
}

ROUTINE Value load_scalar(Machine *m, Byte tag) {
    if (tag == 'N') return (Value){TAG_NONE, TAG_NONE};
    if (tag == 'T' || tag == 'F') return (Value){TAG_BOOL, tag == 'T'};
    if (tag == 'g') return m->reply += 8, (Value){TAG_FLOAT, eight_bytes(m->reply - 8)};
    if (tag != 'i' && tag != 'l' && tag != 'u') hand_over(m, "Python gives a value of an unexpected kind");
    Int count = take(m, 4);
    if (tag == 'u') return m->reply += count, (Value){TAG_STR, str_from(m, m->reply - count, count, 0)};
    return (Value){TAG_INT, tag == 'i' ? count : load_long(m, count)};
}

/* Read from Python's reply. Lists and tuples of any length are read only where the type has them. */
ROUTINE void load(Machine *m, const Type *type, Word *to) {
    Byte tag = take(m, 1);
    const Type *sequence = NULL;
    for (int i = 0; (tag == '[' || tag == '(') && i < (type->form == TAGGED ? type->count : 1); i++) {
        const Type *each = type->form == TAGGED ? type->parts[i] : type;
        if (each->form == LIST && (tag == '(') == !!(each->traits & IS_FROZEN)) sequence = each;
    }
    Value value = sequence ? (Value){sequence->tag, (uintptr_t)list_new(m, sequence, 0)} : load_scalar(m, tag);
    if (sequence) load_items(m, sequence, POINTER(value.word));
    if (type->form == TAGGED) *to++ = value.tag;
    else if (value.tag != (type->form == NOTHING ? TAG_NONE : type->tag))
        hand_over(m, "Python gives a value of an unexpected kind");
    *to = value.word;
}

ROUTINE void call_host(Machine *m, const char *operation, const Byte *arguments, Int size) {
    enum Status status = m->python_host ? call_python_host(m, operation, arguments, size)
                                        : (enum Status)m->host(operation, arguments, size);
    if (status == FAILED && m->is_reading_ahead) hand_over(m, "a token that is not a number may be needed as one");
    if (status == FAILED && m->guard) {
        m->error_class = ask_host(m, "error_class", &type_str, NULL);
        m->error_text = ask_host(m, "error_text", &type_str, NULL);
        throw_pending(m);
    }
    if (status != DONE) leave(m, status, m->reply, m->reply_size);
}

ROUTINE void flush(Machine *m) {
    Int start = m->written_early, size = m->unwritten.size - start;
    m->unwritten.size = m->written_early = 0;
    if (size) call_host(m, "write", m->unwritten.bytes + start, size);
}

COLD void write_early(Machine *m) {
    Int start = m->written_early, size = m->unwritten.size - start;
    m->written_early += size;
    if (size) call_host(m, "write", m->unwritten.bytes + start, size);
}

OUTLINE Word ask_host(Machine *m, const char *operation, const Type *result, ...) {
    Question question = {.key = (uintptr_t)operation, .name = operation, .name_size = strlen(operation)};
    Word answer;
    va_list arguments;
    va_start(arguments, result);
    for (const Type *type; (type = va_arg(arguments, const Type *));)
        question.arguments[question.count++] = seen(type, va_arg(arguments, const Word *));
    va_end(arguments);
    if (ask_directly(m, &question, result, &answer, NULL)) return answer;
    Int start = m->wire.size; /* A `snapshot` method may ask in the middle of a dump. */
    put_tag(m, '(', 1 + question.count), put_text(m, operation, question.name_size);
    for (Int i = 0; i < question.count; i++) dump(m, 0, question.arguments[i].type, question.arguments[i].at);
    call_host(m, "value", m->wire.bytes + start, m->wire.size - start);
    m->wire.size = start;
    return load(m, result, &answer), answer;
}

OUTLINE void ask_for_list(Machine *m, const Type *type, List *answer, const Type *asked, const Word *question) {
    Seen whole = seen(asked, question), item;
    Int cursor = 0;
    next_item(whole, 0, &cursor, &item);
    Str name = *item.at;
    Question direct = {name, (const char *)view(&name).bytes, str_size(name), .count = sequence_length(whole) - 1};
    for (Int i = 0; i < MOST_ARGUMENTS && next_item(whole, i + 1, &cursor, &item); i++) direct.arguments[i] = item;
    if (ask_directly(m, &direct, type, &(Word){0}, answer)) return;
    Int start = m->wire.size, was_comparing = m->is_comparing;
    flush(m);
    m->is_comparing = m->has_objects = 0;
    dump(m, 0, asked, question);
    if (m->has_objects) hand_over(m, "an object is given to something that Python does for native code");
    call_host(m, "value", m->wire.bytes + start, m->wire.size - start);
    m->wire.size = start, m->is_comparing = was_comparing;
    load_answers(m, type, answer);
}
