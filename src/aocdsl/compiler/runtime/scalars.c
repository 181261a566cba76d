#include "scalars.h"

enum { LIMBS_ALWAYS_SHOWN = 32 /* Python may limit an int's digits to 640. */ };

ROUTINE PyObject *decoded(Machine *m, Str text) {
    View v = view(&text); /* Where each byte is a character, the string is ASCII or raw. */
    return (v.size == v.length ? PY.PyUnicode_DecodeLatin1 : PY.PyUnicode_DecodeUTF8)((const char *)v.bytes, v.size,
                                                                                      "surrogatepass");
}

ROUTINE void remember_string(Machine *m, KnownString *slot, Str text, PyObject *string) {
    KnownString old = *slot;
    str_retain(text), *slot = (KnownString){.text = text, .string = string}, m->python->strings_met++;
    if (old.text) str_release(m, old.text), let_go(m, old.string);
}

INLINE KnownString *arrival_slot(Machine *m, Str text) {
    return m->python->arrivals + (mix(0, text) >> (64 - ARRIVAL_BITS));
}

/* A loop may read a little of the same long text at each round, as a regex or `struct.unpack_from` does. So the latest
 * are kept apart, where short ones cannot push them out. This moves its slot, or else the oldest, to the front. */
ROUTINE KnownString *long_slot(Machine *m, Str text, PyObject *cls) {
    KnownString *all = m->python->long_strings;
    int at = 0;
    while (at < LONG_STRINGS - 1 && !(all[at].text == text && python_class(m, all[at].string) == cls)) at++;
    for (KnownString held; at; at--) held = all[at], all[at] = all[at - 1], all[at - 1] = held;
    return all;
}

ROUTINE PyObject *made_anew(Machine *m, Str text, PyObject *cls) {
    if (cls == PY.str_type) return decoded(m, text);
    return PY.PyBytes_FromStringAndSize((const char *)view(&text).bytes, str_size(text));
}

ROUTINE PyObject *long_to_python(Machine *m, Str text, PyObject *cls) {
    KnownString *slot = long_slot(m, text, cls);
    if (slot->text != text || python_class(m, slot->string) != cls) {
        PyObject *made = made_anew(m, text, cls);
        if (!made) return NULL;
        remember_string(m, slot, text, made);
    }
    return shared(m, slot->string);
}

ROUTINE PyObject *bytes_to_python(Machine *m, Str raw) {
    return (str_size(raw) < SHORTEST_LONG ? made_anew : long_to_python)(m, raw, PY.bytes_type);
}

/* A short one is quick to make, and is often never met again, so only some of those are remembered. */
ROUTINE PyObject *string_not_at_hand(Machine *m, Str text) {
    if (str_size(text) >= SHORTEST_LONG) return long_to_python(m, text, PY.str_type);
    KnownString *arrival = arrival_slot(m, text);
    if (arrival->text == text) return shared(m, arrival->string);
    KnownString *slot = slot_for(m, text), *other = m->python->strings + ((slot - m->python->strings) ^ 1);
    int is_literal = (text & 3) == 2, is_skipped = mix(0, ++m->python->strings_met) > UINT64_MAX / ONE_REMEMBERED_IN;
    if (other->text != text && is_skipped && !is_literal && str_size(text) < SHORTEST_REMEMBERED)
        return decoded(m, text);
    KnownString displaced = *slot;
    *slot = *other, *other = displaced; /* So two strings that want one slot do not keep pushing each other out. */
    if (slot->text != text) {
        PyObject *string = decoded(m, text);
        if (!string) return NULL;
        if (is_literal) PY.PyUnicode_InternInPlace(&string);
        remember_string(m, slot, text, string);
    }
    return shared(m, slot->string);
}

ROUTINE Str text_from_python(Machine *m, PyObject *string) {
    Int size, length = PY.PyUnicode_GetLength(string);
    if (length < 0) fail_from_python(m);
    PyObject *encoded = NULL;
    char *bytes = (char *)PY.PyUnicode_AsUTF8AndSize(string, &size);
    if (!bytes) { /* It has a lone surrogate. */
        PY.PyErr_Clear();
        encoded = required(m, PY.PyUnicode_AsEncodedString(string, "utf-8", "surrogatepass"));
        PY.PyBytes_AsStringAndSize(encoded, &bytes, &size);
    }
    Str text;
    memcpy(str_make(m, &text, size, length), bytes, size);
    if (encoded) PY.Py_DecRef(encoded);
    return text;
}

/* It often goes straight back, as a key does. */
ROUTINE Str string_from_python(Machine *m, PyObject *string) {
    int is_plain = python_class(m, string) == PY.str_type;
    Str text = is_plain && is_plain_ascii(m, string) ? from_ascii(m, string) : text_from_python(m, string);
    if (is_plain && is_counted(text) && m->python_host) {
        KnownString *slot = str_size(text) < SHORTEST_LONG ? arrival_slot(m, text) : long_slot(m, text, PY.str_type);
        remember_string(m, slot, text, shared(m, string));
    }
    return text;
}

COLD PyObject *big_to_python(Machine *m, Int value) {
    Limbs x = LIMBS(value);
    if (m->write && x.size > LIMBS_ALWAYS_SHOWN && !m->has_long_ints++) /* A run has lifted the limit already. */
        PY.Py_DecRef(PY.PyObject_CallFunction(m->python_host, "yLL", "lift", 0LL, 0LL));
    if (PY.PyErr_Occurred()) return NULL;
    PyObject *size = PY._PyLong_FromByteArray((const Byte *)x.at, x.size * sizeof(Limb), 1, 0);
    if (!size || value > 0) return size;
    PyObject *negated = PY.PyNumber_Negative(size);
    return PY.Py_DecRef(size), negated;
}

COLD Int big_from_python(Machine *m, PyObject *object, int sign) {
    Int count = PY._PyLong_NumBits(object) / 64 + 1;
    Limb *limbs = workspace(m, count);
    PyObject *size = sign < 0 ? required(m, PY.PyNumber_Negative(object)) : shared(m, object);
    PY._PyLong_AsByteArray(size, (Byte *)limbs, count * sizeof(Limb), 1, 0, 1);
    return PY.Py_DecRef(size), int_from_limbs(m, limbs, count, sign < 0);
}

ROUTINE void forget_each(Machine *m, KnownString *slots, int count) {
    for (int i = 0; i < count; i++)
        if (slots[i].text) remember_string(m, slots + i, 0, NULL);
}

ROUTINE void forget_strings(Machine *m) {
    if (!m->python->strings_met) return;
    forget_each(m, m->python->strings, 1 << KNOWN_STRING_BITS);
    forget_each(m, m->python->arrivals, 1 << ARRIVAL_BITS), forget_each(m, m->python->long_strings, LONG_STRINGS);
    m->python->strings_met = 0;
}

/* No layout is assumed: an int or a string is read directly only if it is marked as one is that could be read so. */
COLD void probe_layouts(PythonApi *api) {
    static PyObject *ints[KEPT_INTS];
    static const Int samples[] = {(1 << 29) + 3, 5, -(1 << 29) - 3};
    for (int i = 0; i < 3; i++) {
        PyObject *sample = api->type_offset == sizeof(Int) ? api->PyLong_FromLongLong(samples[i]) : NULL;
        api->one_digit[i] = sample && first_digit(sample) == magnitude(samples[i]) ? size_word(sample) : INT64_MIN;
        api->Py_DecRef(sample);
    }
    api->has_wide_counts = api->type_offset == sizeof(Int) && *(int32_t *)api->none >= 0;
    PyObject *size = api->PyObject_GetAttrString(api->tuple_type, "__basicsize__");
    api->tuple_offset = api->PyLong_AsLongLongAndOverflow(size, &(int){0}), api->ints = ints;
    PyObject *plain = api->PyUnicode_DecodeLatin1("ab", 2, NULL), *wide = api->PyUnicode_DecodeLatin1("a\xE9", 2, NULL);
    if (api->type_offset == sizeof(Int) && has_ascii_flags(plain) && !has_ascii_flags(wide) && size_word(plain) == 2)
        api->ascii_offset = api->PyUnicode_AsUTF8AndSize(plain, NULL) - (char *)plain;
    api->Py_DecRef(size), api->Py_DecRef(plain), api->Py_DecRef(wide);
}
