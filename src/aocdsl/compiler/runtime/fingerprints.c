#include "fingerprints.h"
#include "host.h"

enum { REPEATED_BYTES = 64 << 20 };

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

ROUTINE void begin_fingerprint(Machine *m) { m->message.size = m->dumped.size = m->dumped_count = 0; }

ROUTINE void put_tagged(Machine *m, Byte tag, Int number) {
    Int size = number == (int32_t)number ? sizeof(int32_t) : sizeof number;
    Byte *bytes = extend(m, &m->message, 1 + sizeof number);
    *bytes = size == sizeof number ? ~tag : tag;
    memcpy(bytes + 1, &number, sizeof number);
    m->message.size -= sizeof number - size;
}

/* Write only a number for what has been met before. Sharing does not matter for what cannot change, so that is written
 * each time, until the fingerprint outgrows all that the run holds. */
ROUTINE int is_repeated(Machine *m, const void *object, int can_change) {
    if (*(const uint32_t *)object == 1) return 0;
    if (!can_change && m->message.size / 2 < m->memory_used + m->text_size + REPEATED_BYTES) return 0;
    Int number = known_as(m, object);
    return put_tagged(m, 'r', number), number >= 0;
}

ROUTINE void put_fields(Machine *m, const Type *type, const Word *fields) {
    const Type *part;
    put_tagged(m, RECORD, type->tag);
    if (type->resume) {
        put(m, &type->resume, sizeof type->resume);
        /* The VM cannot look into an iterator, so it skips no rounds. That shows only where steps are counted. */
        if (m->steps_left >= 0) put(m, &m->steps_left, sizeof(Int));
    }
    EACH_PART(type, part, offset) fingerprint(m, part, fields + offset);
}

ROUTINE void put_contents(Machine *m, const Type *type, void *object) {
    if (type->form == OBJECT || type->form == RECORD) {
        if (type->snapshot && type->form == OBJECT) type->snapshot(m, &(Word){(uintptr_t)object}, NULL);
        else put_fields(m, type, FIELDS(object));
        return;
    }
    put_tagged(m, type->form + (type->traits & IS_FROZEN ? OBJECT : 0), ((List *)object)->length);
    if (type->form == LIST) {
        for (Int i = 0; i < ((List *)object)->length; i++) fingerprint(m, ITEM, AT((List *)object, i));
    } else if (type->form == SET) {
        put_tagged(m, INT, ((Set *)object)->finger & ((Set *)object)->mask); /* Where `pop` looks first. */
        EACH_MEMBER((Set *)object, entry) fingerprint(m, KEY, entry + 1);
    } else {
        EACH_ENTRY((Dict *)object, entry) fingerprint(m, KEY, entry + 1), fingerprint(m, VALUE, VALUE_IN(entry));
    }
}

ROUTINE void fingerprint(Machine *m, const Type *type, const Word *value) {
    Seen bare = seen(type, value);
    enum Form form = bare.type->form;
    Word word = *bare.at;
    poll_stop(m);
    if (is_unset(type, value)) {
        put(m, "u", 1);
    } else if (bare.type->traits & IS_PYTHON) {
        put(m, "p", 1), note_compared(m, bare);
    } else if (form == INT && !is_small(word)) { /* Its handle may come to stand for another. */
        Limbs x = LIMBS(word);
        put_tagged(m, 'b', (Int)word < 0 ? -x.size : x.size), put(m, x.at, x.size * sizeof(Limb));
    } else if (form < STR) {
        put_tagged(m, form, word);
    } else if (form == STR) {
        if (is_counted(word) && is_repeated(m, text_of(word), 0)) return;
        put_tagged(m, STR, str_size(word)), put(m, view(&word).bytes, str_size(word));
    } else if (form == RECORD && type->form != TAGGED) {
        put_fields(m, type, value);
    } else {
        Header *object = POINTER(value[type->form == TAGGED]);
        int can_change = form != RECORD && !(object->type->traits & IS_FROZEN);
        if (!is_repeated(m, object, can_change)) NESTED(put_contents(m, object->type, object));
    }
}
