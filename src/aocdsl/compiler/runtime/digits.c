#include "digits.h"

enum { MOST_DIGITS_AT_ONCE = 1000 };

/* The value of many digits. Where a digit is not a whole number of bits, a long run is split in two. */
COLD Int read_big(Machine *m, const Byte *digits, Int count, Int base) {
    Int bits = 64 - __builtin_clzll(base - 1), size = count * bits / 64 + 2, half = count / 2;
    if (base & (base - 1) && count > MOST_DIGITS_AT_ONCE) {
        Int high = big_multiply(m, read_big(m, digits, count - half, base), int_power(m, base, half));
        return big_add(m, high, read_big(m, digits + count - half, half, base));
    }
    Limb *limbs = memset(workspace(m, size), 0, size * sizeof(Limb));
    for (Int i = 0; i < count;) {
        Limb carry = digit_value(digits[i++]), scale = base;
        if (!(base & (base - 1))) {
            set_bits_at(limbs, (count - i) * bits, carry);
            continue;
        }
        for (; i < count && !(scale >> 58); scale *= base) carry = carry * base + digit_value(digits[i++]);
        multiply_by_limb(limbs, limbs, i * bits / 64 + 1, scale, carry);
    }
    return int_from_limbs(m, limbs, size, 0);
}

ROUTINE Int str_to_int(Machine *m, Str s, Int base) {
    View v = view(&s);
    int is_negative = v.size && *v.bytes == '-';
    Int value = 0, first = is_negative || (v.size && *v.bytes == '+');
    int is_plain = base >= 2 && base <= 36 && first < v.size, is_big = 0;
    for (Int i = first; is_plain && i < v.size; i++) {
        int digit = digit_value(v.bytes[i]);
        is_plain = digit < base, is_big |= value >> 55 != 0;
        value = (uint64_t)value * base + digit;
    }
    if (!is_plain) return ask_host(m, "int", &type_int, &type_str, &s, &type_int, &base, NULL);
    if (is_big) value = read_big(m, v.bytes + first, v.size - first, base);
    return is_negative ? int_negate(m, value) : value;
}

ROUTINE Int int_from_bytes(Machine *m, const Type *type, List *data) {
    Int size = data->length / 8 + 1;
    Limb *limbs = memset(workspace(m, size), 0, size * sizeof(Limb));
    for (Int i = 0; i < data->length; i++) ((Byte *)limbs)[i] = *seen(ITEM, AT(data, data->length - 1 - i)).at;
    return int_from_limbs(m, limbs, size, 0);
}

ROUTINE void int_to_bytes(Machine *m, const Type *type, List *data, Int number) {
    Limbs x = LIMBS(number < 0 ? int_invert(m, number) : number);
    for (Int i = 0; i < data->length; i++)
        AT(data, i)[ITEM->words - 1] = (Byte)((i / 8 < x.size ? ((Byte *)x.at)[i] : 0) ^ number >> 63);
}

/* `whole / 10**places`, rounded once. */
ROUTINE double scaled_down(uint64_t whole, int places) {
    if (whole < (uint64_t)1 << 53 && places <= 15) return whole / POWERS_OF_TEN[places]; /* Both are exact. */
    uint64_t divisor = 1;
    int shift = 64 + __builtin_clzll(whole | 1);
    while (places--) divisor *= 10;
    TwoLimbs dividend = (TwoLimbs)whole << shift, quotient = dividend / divisor;
    return ldexp(quotient | (quotient * divisor != dividend), -shift);
}

ROUTINE int read_decimal(const Byte *bytes, Int size, double *value) {
    int is_negative = size && *bytes == '-';
    uint64_t whole = 0;
    Int digits = 0, point = -1;
    for (Int i = is_negative || (size && *bytes == '+'); i < size; i++) {
        if (bytes[i] == '.' && point < 0) point = digits;
        else if (digit_value(bytes[i]) > 9 || ++digits > 19) return 0;
        else whole = whole * 10 + (bytes[i] - '0');
    }
    *value = scaled_down(whole, point < 0 ? 0 : digits - point) * (is_negative ? -1 : 1);
    return digits > 0;
}

ROUTINE double str_to_float(Machine *m, Str s) {
    double value;
    if (read_decimal(view(&s).bytes, view(&s).size, &value)) return value;
    value = as_float(ask_host(m, "float", &type_float, &type_str, &s, NULL));
    return isnan(value) ? numbered_nan(m, value) : value;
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
    if (read_decimal(bytes_at(m, start), end - start, &value)) return value;
    Str s = token_str(m, start, end);
    m->trace.lines = 0, value = str_to_float(m, s);
    str_release(m, s);
    return value;
}
