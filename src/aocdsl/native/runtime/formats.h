/* Values as text. Python does the unusual cases, and each call to it costs as much as a hundred usual ones. */
#pragma once
#include "dicts.h"
#include "digits.h"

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

ROUTINE Str int_to_str(Machine *m, Int value) {
    Byte digits[NUMBER_BYTES], *end = digits + NUMBER_BYTES, *first = write_whole(end, magnitude(value), 0);
    if (value < 0) *--first = '-';
    return str_from(m, first, end - first, 1);
}

COLD Str host_format(Machine *m, const Type *type, const void *value, Str spec) {
    return ask_host(m, "format", &type_str, type, value, &type_str, &spec, NULL);
}

ROUTINE Str int_format(Machine *m, Int value, Str spec) {
    Byte digits[NUMBER_BYTES], *end = digits + NUMBER_BYTES, *first;
    Format f;
    if (!read_format(&f, spec, 1) || f.places != UNSTATED) return host_format(m, &type_int, &value, spec);
    if (!f.kind || f.kind == 'd') first = write_whole(end, magnitude(value), f.is_grouped);
    else if (f.is_grouped || !is_among(f.kind, "bxX")) return host_format(m, &type_int, &value, spec);
    else if (f.kind == 'b') first = write_digits(end, magnitude(value), 2, "01", 0);
    else first = write_digits(end, magnitude(value), 16, f.kind == 'x' ? "0123456789abcdef" : "0123456789ABCDEF", 0);
    return padded(m, &f, value < 0, ascii_between(first, end));
}

ROUTINE Str float_format(Machine *m, double x, Str spec) {
    Byte digits[NUMBER_BYTES], *end = digits + NUMBER_BYTES;
    Format f;
    int is_usual =
        read_format(&f, spec, 1) && (f.kind ? f.kind == 'f' && f.places <= MOST_PLACES : f.places == UNSTATED);
    if (!is_usual || !is_moderate(x)) return host_format(m, &type_float, &x, spec);
    Byte *first = write_float(end, x, f.kind && f.places == UNSTATED ? 6 : f.places, f.is_grouped);
    return padded(m, &f, signbit(x), ascii_between(first, end));
}

ROUTINE Str str_format(Machine *m, Str s, Str spec) {
    Format f;
    int is_usual = read_format(&f, spec, 0) && (!f.kind || f.kind == 's') && f.places == UNSTATED;
    return is_usual ? padded(m, &f, 0, view(&s)) : host_format(m, &type_str, &s, spec);
}

INLINE Str value_format(Machine *m, const Type *type, const Word *value, Str spec) {
    if (type->kind == FLOAT) return float_format(m, float_in(value), spec);
    return type->kind == STR ? str_format(m, *value, spec) : host_format(m, type, value, spec);
}

ROUTINE Str ascii_str(Machine *m, const char *text) { return str_from(m, (const Byte *)text, strlen(text), 1); }

ROUTINE void append_ascii(Machine *m, Str *text, const char *more) { append_and_release(m, text, ascii_str(m, more)); }

ROUTINE int needs_no_escapes(View v) {
    for (Int i = 0; i < v.size; i++)
        if (v.bytes[i] < ' ' || v.bytes[i] > '~' || v.bytes[i] == '\'' || v.bytes[i] == '\\') return 0;
    return 1;
}

/* Containers are written here and never by Python, which could neither be stopped nor held to the memory limit. */
ROUTINE void append_repr(Machine *m, Str *text, const Type *type, const Word *value) {
    const Type *part;
    poll_stop(m);
    switch (type->kind) {
    case INT: return append_and_release(m, text, int_to_str(m, *value));
    case BOOL: return append_ascii(m, text, *value ? "True" : "False");
    case FLOAT: return append_and_release(m, text, float_format(m, float_in(value), EMPTY));
    case TUPLE:
        append_ascii(m, text, "(");
        EACH_PART(type, part, offset) {
            if (part_number) append_ascii(m, text, ", ");
            append_repr(m, text, part, value + offset);
        }
        return append_ascii(m, text, type->count == 1 ? ",)" : ")");
    case LIST: {
        const List *list = POINTER(*value);
        append_ascii(m, text, "[");
        for (Int i = 0; i < list->length; i++) {
            if (i) append_ascii(m, text, ", ");
            append_repr(m, text, ITEM, AT(list, i));
        }
        return append_ascii(m, text, "]");
    }
    case DICT: {
        Int written = 0;
        append_ascii(m, text, "{");
        EACH_ENTRY((Dict *)POINTER(*value), entry) {
            if (written++) append_ascii(m, text, ", ");
            append_repr(m, text, KEY, entry + 1);
            append_ascii(m, text, ": ");
            append_repr(m, text, VALUE, VALUE_IN(entry));
        }
        return append_ascii(m, text, "}");
    }
    default:
        if (type->kind != STR || !needs_no_escapes(view(&(Str){*value})))
            return append_and_release(m, text, ask_host(m, "repr", &type_str, type, value, NULL));
        append_ascii(m, text, "'");
        str_append(m, text, *value);
        return append_ascii(m, text, "'");
    }
}

ROUTINE Str value_repr(Machine *m, const Type *type, const Word *value) {
    Str text = EMPTY;
    append_repr(m, &text, type, value);
    return text;
}

ROUTINE Str value_ascii(Machine *m, const Type *type, const Word *value) {
    Str text = value_repr(m, type, value), escaped = ask_host(m, "escape", &type_str, &type_str, &text, NULL);
    str_release(m, text);
    return escaped;
}
