#include "formats.h"
#include "python.h"

#include <stdio.h>

enum { NUMBER_BYTES = 128, MOST_PLACES = 18, FRACTION_BITS = 120, UNSTATED = -1 };

/* Numbers are written backwards. These put digits before `end`, and give the first. */
INLINE Byte *write_digits(Byte *end, uint64_t value, int base, const char *alphabet, int is_grouped) {
    int count = 0;
    do {
        if (is_grouped && count && count % 3 == 0) *--end = ',';
        *--end = alphabet[value % base], count++;
    } while (value /= base);
    return end;
}

ROUTINE Byte *write_whole(Byte *end, uint64_t value, int is_grouped) {
    return write_digits(end, value, 10, "0123456789", is_grouped);
}

/* Whether a float's fraction fits in FRACTION_BITS, and `repr` gives it no exponent. */
INLINE int is_moderate(double x) { return x == 0 || (fabs(x) >= 1e-4 && fabs(x) < 0x1p53); }

/* A moderate float's magnitude, exactly rounded to some places, or else to the fewest that tell it from all others. */
ROUTINE Byte *write_float(Byte *end, double x, Int places, int is_grouped) {
    typedef unsigned __int128 Fraction;
    const Fraction one = (Fraction)1 << FRACTION_BITS;
    x = fabs(x);
    uint64_t whole = x, decimals = 0, scale = 1;
    Fraction rest = ldexp(x - whole, FRACTION_BITS),
             slack = rest ? ldexp(nextafter(x, 2 * x) - x, FRACTION_BITS - 1) : 1;
    Int count = 0;
    for (; places == UNSTATED ? !count || (rest >= slack && one - rest >= slack) : count < places; count++) {
        rest *= 10, slack *= 10, scale *= 10;
        decimals = decimals * 10 + (uint64_t)(rest >> FRACTION_BITS);
        rest &= one - 1;
    }
    decimals += rest > one / 2 || (rest == one / 2 && (count ? decimals : whole) % 2);
    if (places != UNSTATED && decimals == scale) whole++, decimals = 0;
    for (Int i = 0; i < count; i++, decimals /= 10) *--end = '0' + decimals % 10;
    if (count) *--end = '.';
    return write_whole(end, whole, is_grouped);
}

typedef struct {
    Byte fill, align, sign, is_grouped, kind;
    Int width, places;
} Format;

INLINE int is_among(Byte c, const char *set) { return c && strchr(set, c); }

INLINE Int read_count(const Byte **p, const Byte *end) {
    Int count = 0;
    while (*p < end && digit_value(**p) < 10 && count < 1000) count = count * 10 + (*(*p)++ - '0');
    return count;
}

/* Read `[[fill]align][sign][0][width][,][.places][kind]`, or give 0 for any other spec. */
ROUTINE int read_format(Format *f, Str spec, int is_number) {
    View v = view(&spec);
    const Byte *p = v.bytes, *end = p + v.size;
    *f = (Format){.places = UNSTATED};
    if (end - p > 1 && *p && is_among(p[1], "<>^=")) f->fill = *p++;
    if (p < end && is_among(*p, "<>^=")) f->align = *p++;
    if (p < end && is_among(*p, "+- ")) f->sign = *p++;
    if (!f->fill) f->fill = p < end && *p == '0' ? '0' : ' ';
    if (!f->align) f->align = !is_number ? '<' : f->fill == '0' ? '=' : '>';
    f->width = read_count(&p, end);
    if (p < end && *p == ',') f->is_grouped = 1, p++;
    if (end - p > 1 && *p == '.' && digit_value(p[1]) < 10) p++, f->places = read_count(&p, end);
    if (p < end && *p) f->kind = *p++;
    if (p < end || (f->is_grouped && f->fill == '0')) return 0; /* Python groups those zeros too. */
    return is_number || (!f->sign && !f->is_grouped && f->align != '=');
}

ROUTINE Str padded(Machine *m, const Format *f, int is_negative, View body) {
    Byte sign = is_negative ? '-' : f->sign == '-' ? 0 : f->sign;
    Int sign_size = sign != 0, gap = f->width - sign_size - body.length;
    if (gap < 0) gap = 0;
    Int before = f->align == '<' ? 0 : f->align == '^' ? gap / 2 : gap, added = gap + sign_size;
    Str result;
    Byte *bytes = str_make(m, &result, body.size + added, body.length + added);
    if (gap) memset(bytes, f->fill, body.size + added);
    if (sign) bytes[f->align == '=' ? 0 : before] = sign;
    memcpy(bytes + before + sign_size, body.bytes, body.size);
    return result;
}

INLINE View ascii_between(const Byte *first, const Byte *end) { return (View){first, end - first, end - first}; }

enum { MOST_LIMBS_AT_ONCE = 30, LIMB_DIGITS = 19 };

/* Write a magnitude before `end`, over zeros. A long one is split in two. */
COLD void write_big(Machine *m, Byte *end, Int value) {
    Limbs x = LIMBS(value);
    if (x.size > MOST_LIMBS_AT_ONCE) {
        Int half = x.size / 2 * LIMB_DIGITS, low, high = int_divmod(m, int_abs(m, value), int_power(m, 10, half), &low);
        return write_big(m, end, low), write_big(m, end - half, high);
    }
    Limb left[MOST_LIMBS_AT_ONCE];
    for (; x.size; x = (Limbs){left, trimmed(left, x.size)}, end -= LIMB_DIGITS)
        write_whole(end, divide_by_limb(left, x.at, x.size, 10000000000000000000u), 0);
}

/* `bits` is how many a digit holds, or 0 for decimal. */
COLD Str big_format(Machine *m, Int value, const Format *f, int bits) {
    Int length = int_bit_length(m, value), size = bits ? (length + bits - 1) / bits : length / 3 + 1;
    Byte *digits = memset(allocate(m, size), '0', size), *first = digits, *end = digits + size;
    const char *alphabet = f->kind == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    Limbs x = LIMBS(value);
    if (!bits) write_big(m, end, value);
    for (Int i = 0; bits && i < size; i++) end[-1 - i] = alphabet[bits_at(x, i * bits) & ((1 << bits) - 1)];
    while (*first == '0') first++;
    Str text = padded(m, f, value < 0, ascii_between(first, end));
    return deallocate(m, digits, size), text;
}

ROUTINE Str int_to_str(Machine *m, Int value) {
    if (!is_small(value)) return big_format(m, value, &(Format){0}, 0);
    Byte digits[NUMBER_BYTES], *end = digits + NUMBER_BYTES, *first = write_whole(end, magnitude(value), 0);
    if (value < 0) *--first = '-';
    return str_from(m, first, end - first, 1);
}

COLD Str host_format(Machine *m, const Type *type, const void *value, Str spec) {
    const char *question = spec & 1 ? "builtins.format" : "format"; /* Only a long spec can ask for much memory. */
    return ask_host(m, question, &type_str, type, value, &type_str, &spec, NULL);
}

ROUTINE Str int_format(Machine *m, Int value, Str spec) {
    Byte digits[NUMBER_BYTES], *end = digits + NUMBER_BYTES, *first;
    Format f;
    int is_usual = read_format(&f, spec, 1);
    if (is_usual && is_among(f.kind, "efg%")) return float_format(m, int_to_float(m, value), spec);
    if (!is_usual || f.places != UNSTATED) return host_format(m, &type_int, &value, spec);
    if (!is_small(value)) {
        if (f.is_grouped || (f.kind && !is_among(f.kind, "bdoxX"))) return host_format(m, &type_int, &value, spec);
        return big_format(m, value, &f, f.kind == 'b' ? 1 : f.kind == 'o' ? 3 : is_among(f.kind, "xX") ? 4 : 0);
    }
    if (!f.kind || f.kind == 'd') first = write_whole(end, magnitude(value), f.is_grouped);
    else if (f.is_grouped || !is_among(f.kind, "boxX")) return host_format(m, &type_int, &value, spec);
    else if (f.kind == 'b') first = write_digits(end, magnitude(value), 2, "01", 0);
    else if (f.kind == 'o') first = write_digits(end, magnitude(value), 8, "01234567", 0);
    else first = write_digits(end, magnitude(value), 16, f.kind == 'x' ? "0123456789abcdef" : "0123456789ABCDEF", 0);
    return padded(m, &f, value < 0, ascii_between(first, end));
}

/* C's `e`, `f` and `g` round as Python's do. If the locale has another decimal point, Python is asked. */
ROUTINE Str format_by_c(Machine *m, double x, Str spec, const Format *f) {
    char text[NUMBER_BYTES];
    double size = fabs(f->kind == '%' ? x * 100 : x);
    int places = f->places == UNSTATED ? 6 : f->places;
    size_t count = snprintf(text, sizeof text,
                            f->kind == 'e'   ? "%.*e"
                            : f->kind == 'g' ? "%.*g"
                            : f->kind == 'f' ? "%.*f"
                                             : "%.*f%%",
                            places, size);
    if (count >= sizeof text || strspn(text, "0123456789.e+-%") != count) return host_format(m, &type_float, &x, spec);
    return padded(m, f, signbit(x), (View){(Byte *)text, count, count});
}

ROUTINE Str float_format(Machine *m, double x, Str spec) {
    Byte digits[NUMBER_BYTES], *end = digits + NUMBER_BYTES;
    Format f;
    if (!read_format(&f, spec, 1)) return host_format(m, &type_float, &x, spec);
    if (!is_moderate(x) || !(f.kind ? f.kind == 'f' && f.places <= MOST_PLACES : f.places == UNSTATED))
        return is_among(f.kind, "efg%") && !f.is_grouped ? format_by_c(m, x, spec, &f)
                                                         : host_format(m, &type_float, &x, spec);
    Byte *first = write_float(end, x, f.kind && f.places == UNSTATED ? 6 : f.places, f.is_grouped);
    return padded(m, &f, signbit(x), ascii_between(first, end));
}

ROUTINE Str str_format(Machine *m, Str s, Str spec) {
    Format f;
    int is_usual = read_format(&f, spec, 0) && (!f.kind || f.kind == 's') && f.places == UNSTATED;
    return is_usual ? padded(m, &f, 0, view(&s)) : host_format(m, &type_str, &s, spec);
}

ROUTINE Str ascii_str(Machine *m, const char *text) { return str_from(m, (const Byte *)text, strlen(text), 1); }

ROUTINE void append_ascii(Machine *m, Str *text, const char *more) { append_and_release(m, text, ascii_str(m, more)); }

ROUTINE int needs_no_escapes(View v) {
    for (Int i = 0; i < v.size; i++)
        if (v.bytes[i] < ' ' || v.bytes[i] > '~' || v.bytes[i] == '\'' || v.bytes[i] == '\\') return 0;
    return 1;
}

ROUTINE void append_repr(Machine *m, Str *text, Seen value);

ROUTINE void append_contents(Machine *m, Str *text, Seen whole) {
    const Type *type = whole.type;
    Int count = 0, cursor = 0;
    if (type->form == DICT) {
        EACH_ENTRY((Dict *)POINTER(*whole.at), entry) {
            if (count++) append_ascii(m, text, ", ");
            append_repr(m, text, seen(KEY, entry + 1));
            append_ascii(m, text, ": ");
            append_repr(m, text, seen(VALUE, VALUE_IN(entry)));
        }
    } else if (type->form == SET) {
        EACH_MEMBER((Set *)POINTER(*whole.at), entry) {
            if (count++) append_ascii(m, text, ", ");
            append_repr(m, text, seen(KEY, entry + 1));
        }
    } else {
        for (Seen item; next_item(whole, count, &cursor, &item); append_repr(m, text, item))
            if (count++) append_ascii(m, text, ", ");
        if (count == 1 && type->traits & IS_FROZEN) append_ascii(m, text, ",");
    }
}

/* `m->shown` holds the lists and dicts that are being written, in case one holds itself. */
ROUTINE void append_container(Machine *m, Str *text, Seen whole) {
    int is_frozen = whole.type->traits & IS_FROZEN, is_set = whole.type->form == SET, is_open = 0;
    const char *brackets = whole.type->form >= DICT ? "{\0}" : is_frozen ? "(\0)" : "[\0]";
    if (is_set && !((Set *)POINTER(*whole.at))->length)
        return append_ascii(m, text, is_frozen ? "frozenset()" : "set()");
    for (Int i = 0; !is_frozen && i < m->shown.size; i += sizeof(Word))
        is_open |= eight_bytes(m->shown.bytes + i) == *whole.at;
    *(Word *)extend(m, &m->shown, sizeof(Word)) = is_frozen ? 0 : *whole.at;
    append_ascii(m, text, is_set && is_frozen ? "frozenset({" : brackets);
    if (is_open) append_ascii(m, text, "...");
    else NESTED(append_contents(m, text, whole));
    append_ascii(m, text, is_set && is_frozen ? "})" : brackets + 2);
    m->shown.size -= sizeof(Word);
}

/* Containers are written here and never by Python, which could neither be stopped nor held to the memory limit. */
ROUTINE void append_repr(Machine *m, Str *text, Seen value) {
    const Type *type = value.type;
    const char *title = type->form == OBJECT ? ((Header *)POINTER(*value.at))->type->title : NULL;
    poll_stop(m);
    if (type->repr) {
        NESTED(append_and_release(m, text, type->repr(m, value.at, NULL)));
    } else if (type->traits & IS_PYTHON) {
        append_and_release(m, text, wrapper_repr(m, value));
    } else if (type->form == INT || type->form == FLOAT) {
        append_and_release(m, text,
                           type->form == INT ? int_to_str(m, *value.at) : float_format(m, float_in(value.at), EMPTY));
    } else if (type->form == BOOL || (type->form == NOTHING && *value.at == TAG_NONE)) {
        append_ascii(m, text, type->form == NOTHING ? "None" : *value.at ? "True" : "False");
    } else if (type->form == STR && needs_no_escapes(view(&(Str){*value.at}))) {
        append_ascii(m, text, "'"), str_append(m, text, *value.at), append_ascii(m, text, "'");
    } else if (type->form == STR) {
        append_and_release(m, text, ask_host(m, "repr", &type_str, &type_str, value.at, NULL));
    } else if (type->traits & IS_FROZEN || (type->form >= LIST && type->form <= SET)) {
        append_container(m, text, value);
    } else if (title) {
        char place[32];
        snprintf(place, sizeof place, " at %#llx>", (unsigned long long)*value.at);
        append_ascii(m, text, "<"), append_and_release(m, text, str_from(m, (Byte *)title, strlen(title), 0));
        append_ascii(m, text, place);
    } else {
        append_and_release(m, text, meet(m, SHOWN, value, value));
    }
}

ROUTINE Str value_repr(Machine *m, const Type *type, const Word *value) {
    Str text = EMPTY;
    Str *volatile partial = &text; /* So that it is in memory when an error comes back. */
    ON_ERROR(append_repr(m, partial, seen(type, value)), str_release(m, *partial));
    return text;
}
