#include "digits.h"

ROUTINE Int str_to_int(Machine *m, Str s, Int base) {
    View v = view(&s);
    int is_negative = v.size && *v.bytes == '-';
    Int value = 0, i = is_negative || (v.size && *v.bytes == '+');
    int is_plain = base >= 2 && base <= 36 && i < v.size;
    for (; is_plain && i < v.size; i++) {
        int digit = digit_value(v.bytes[i]);
        is_plain = digit < base && !__builtin_mul_overflow(value, base, &value) &&
                   !__builtin_add_overflow(value, digit, &value);
    }
    if (is_plain) return is_negative ? -value : value;
    return ask_host(m, "int", &type_int, &type_str, &s, &type_int, &base, NULL);
}

/* A number of up to 15 digits is exact as a float, as is a small power of ten, so one division rounds correctly. */
ROUTINE int read_decimal(const Byte *bytes, Int size, double *value) {
    int is_negative = size && *bytes == '-';
    Int whole = 0, digits = 0, point = -1;
    for (Int i = is_negative || (size && *bytes == '+'); i < size; i++) {
        if (bytes[i] == '.' && point < 0) point = digits;
        else if (digit_value(bytes[i]) > 9 || ++digits > 15) return 0;
        else whole = whole * 10 + (bytes[i] - '0');
    }
    *value = whole / POWERS_OF_TEN[point < 0 ? 0 : digits - point] * (is_negative ? -1 : 1);
    return digits > 0;
}

ROUTINE double str_to_float(Machine *m, Str s) {
    double value;
    if (read_decimal(view(&s).bytes, view(&s).size, &value)) return value;
    return as_float(ask_host(m, "float", &type_float, &type_str, &s, NULL));
}

OUTLINE Int long_token_int(Machine *m, Int start, Int end) {
    Str s = token_str(m, start, end);
    m->trace.lines = 0; /* If this fails, no action code is at fault. */
    Int value = str_to_int(m, s, 10);
    str_release(m, s);
    return value;
}

ROUTINE double token_float(Machine *m, Int start, Int end) {
    double value;
    if (read_decimal(m->text + start, end - start, &value)) return value;
    Str s = token_str(m, start, end);
    m->trace.lines = 0, value = str_to_float(m, s);
    str_release(m, s);
    return value;
}
