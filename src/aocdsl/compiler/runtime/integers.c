#include "integers.h"

enum { MOST_FOR_LONG_DIVISION = 150 }; /* Limbs. */

EXIT fail_zero(Machine *m) { fail(m, "division by zero"); }
EXIT fail_shift(Machine *m) { fail(m, "negative shift count"); }

#define SWAP(a, b) \
    do { \
        __typeof__(a) other = a; \
        a = b, b = other; \
    } while (0)

SLOW_PATH Int big_from_word(Machine *m, uint64_t size, int is_negative) {
    return int_from_limbs(m, &size, 1, is_negative);
}
SLOW_PATH uint64_t big_low_word(Machine *m, Int a) { return a < 0 ? -*LIMBS(a).at : *LIMBS(a).at; }

COLD void require_big_word(Machine *m, Int a, Int is_index) {
    if (LIMBS(a).size == 1 && *LIMBS(a).at <= (uint64_t)INT64_MAX + (a < 0)) return;
    throw_error(m, "OverflowError",
                is_index ? "cannot fit 'int' into an index-sized integer"
                         : "Python int too large to convert to C ssize_t");
}

SLOW_PATH Int big_order(Machine *m, Int a, Int b) {
    if (is_small(a) || is_small(b) || (a ^ b) < 0) return (a > b) - (a < b);
    Limbs x = LIMBS(a < 0 ? b : a), y = LIMBS(a < 0 ? a : b);
    return compare_limbs(x.at, x.size, y.at, y.size);
}

/* `a`, plus `b`'s magnitude with some sign. */
OUTLINE Int signed_sum(Machine *m, Int a, Int b, int is_b_negative) {
    Limbs x = LIMBS(a), y = LIMBS(b);
    int is_negative = a < 0, have_one_sign = is_negative == is_b_negative;
    if (have_one_sign ? x.size < y.size : compare_limbs(x.at, x.size, y.at, y.size) < 0) {
        SWAP(x, y);
        is_negative = is_b_negative;
    }
    Limb *sum = workspace(m, x.size + 1);
    sum[x.size] = (have_one_sign ? add_limbs : subtract_limbs)(sum, x.at, x.size, y.at, y.size);
    return int_from_limbs(m, sum, x.size + 1, is_negative);
}

SLOW_PATH Int big_add(Machine *m, Int a, Int b) { return signed_sum(m, a, b, b < 0); }
SLOW_PATH Int big_subtract(Machine *m, Int a, Int b) { return signed_sum(m, a, b, b > 0); }

SLOW_PATH Int big_multiply(Machine *m, Int a, Int b) {
    if (!a || !b) return 0;
    if (a == 1 || b == 1) return a == 1 ? b : a;
    Limbs x = LIMBS(a), y = LIMBS(b);
    if (x.size < y.size) SWAP(x, y);
    Int size = x.size + y.size;
    Limb *product = workspace(m, size + spare_for_product(x.size, y.size));
    multiply_limbs(m, product, x.at, x.size, y.at, y.size, product + size);
    return int_from_limbs(m, product, size, (a ^ b) < 0);
}

SLOW_PATH Int big_shift_left(Machine *m, Int a, Int count) {
    if (!a) return 0;
    Limbs x = LIMBS(a);
    Int zeros = count / 64;
    Limb *shifted = workspace(m, zeros + x.size + 1);
    memset(shifted, 0, zeros * sizeof(Limb));
    shifted[zeros + x.size] = shift_limbs_left(shifted + zeros, x.at, x.size, count % 64);
    return int_from_limbs(m, shifted, zeros + x.size + 1, a < 0);
}

SLOW_PATH Int big_shift_right(Machine *m, Int a, Int count) {
    Limbs x = LIMBS(a);
    Int dropped = count / 64, size = x.size - dropped;
    if (size <= 0) return -(a < 0);
    Limb *shifted = workspace(m, size + 1);
    Limb rounds_away = a < 0 && (x.at[dropped] & (((Limb)1 << count % 64) - 1) || trimmed(x.at, dropped));
    shift_limbs_right(shifted, x.at + dropped, size, count % 64);
    shifted[size] = add_limbs(shifted, shifted, size, &rounds_away, 1);
    return int_from_limbs(m, shifted, size + 1, a < 0);
}

OUTLINE Limb *negate_limbs(Limb *to, const Limb *a, Int size) {
    for (Int i = 0; i < size; i++) to[i] = ~a[i];
    return add_limbs(to, to, size, &(Limb){1}, 1), to;
}

/* Two limbs at a time, in a vector register. */
typedef Limb __attribute__((vector_size(16), aligned(8), may_alias)) LimbPair;
#define COMBINED(a, b) (((a) & (b)&where_both) | (((a) ^ (b)) & where_one))

/* A negative operand is put in two's complement. Past its limbs, an operand is all zeros or all ones. */
OUTLINE Int combine_bits(Machine *m, Int a, Int b, Limb where_both, Limb where_one) {
    if (LIMBS(a).size < LIMBS(b).size) SWAP(a, b);
    Limbs x = LIMBS(a), y = LIMBS(b);
    Limb x_fill = a >> 63, y_fill = b >> 63;
    if (COMBINED(0, y_fill) == COMBINED(UINT64_MAX, y_fill)) x.size = y.size; /* The rest of `a` does not matter. */
    Limb *result = workspace(m, x.size + 1 + y.size);
    if (a < 0 && x.size) x.at = negate_limbs(result, x.at, x.size);
    if (b < 0) y.at = negate_limbs(result + x.size + 1, y.at, y.size);
    Int i = 0;
    for (; i + 1 < y.size; i += 2)
        *(LimbPair *)(result + i) = COMBINED(*(LimbPair *)(x.at + i), *(LimbPair *)(y.at + i));
    if (i < y.size) result[i] = COMBINED(x.at[i], y.at[i]), i++;
    for (; i + 1 < x.size; i += 2) *(LimbPair *)(result + i) = COMBINED(*(LimbPair *)(x.at + i), y_fill);
    if (i < x.size) result[i] = COMBINED(x.at[i], y_fill);
    int is_negative = (result[x.size] = COMBINED(x_fill, y_fill)) != 0;
    return int_from_limbs(m, is_negative ? negate_limbs(result, result, x.size + 1) : result, x.size + 1, is_negative);
}

SLOW_PATH Int big_bitwise(Machine *m, Int a, Int b, int sign) {
    return combine_bits(m, a, b, sign == '^' ? 0 : UINT64_MAX, sign == '&' ? 0 : UINT64_MAX);
}

SLOW_PATH Int big_bit_count(Machine *m, Int a) {
    Limbs x = LIMBS(a);
    Int count = 0;
    for (Int i = 0; i < x.size; i++) count += __builtin_popcountll(x.at[i]);
    return count;
}

/* Division by halves, which is as quick as multiplication. `extra` is how many more limbs `a` has than `b`. */
COLD Int divide_by_halves(Machine *m, Int a, Int b, Int size, Int extra, Int *rest) {
    if (size > extra + 2) { /* The low limbs of both can change the quotient only by one. */
        Int dropped = 64 * (size - extra - 2);
        Int quotient = int_divmod(m, big_shift_right(m, a, dropped), big_shift_right(m, b, dropped), rest);
        return big_add(m, quotient, int_divmod(m, big_subtract(m, a, big_multiply(m, quotient, b)), b, rest));
    }
    Int half = extra / 2 * 64, high = big_shift_right(m, a, half);
    Int quotient = big_shift_left(m, int_divmod(m, high, b, rest), half);
    Int left = big_add(m, a, big_shift_left(m, big_subtract(m, *rest, high), half));
    return big_add(m, quotient, int_divmod(m, left, b, rest));
}

/* Either result may be left unmade. */
OUTLINE void divide_ints(Machine *m, Int a, Int b, Int *whole, Int *rest) {
    Limbs x = LIMBS(a), y = LIMBS(b);
    Int size = (x.size > y.size ? x.size : y.size) + 1, extra = size - 1 - y.size, unused;
    if (y.size > MOST_FOR_LONG_DIVISION && extra > MOST_FOR_LONG_DIVISION) {
        *(whole ? whole : &unused) = divide_by_halves(m, a, b, y.size, extra, rest ? rest : &unused);
        return;
    }
    Limb *left = workspace(m, 2 * size + 1), *divisor = left + size, *quotient = divisor + y.size;
    if (y.size == 1 && a) {
        *left = divide_by_limb(quotient, x.at, x.size, *y.at);
    } else {
        int bits = __builtin_clzll(y.at[y.size - 1]);
        memset(left + x.size, 0, (size - x.size) * sizeof(Limb));
        left[x.size] = shift_limbs_left(left, x.at, x.size, bits);
        shift_limbs_left(divisor, y.at, y.size, bits);
        divide_limbs(m, quotient, left, size, divisor, y.size);
        shift_limbs_right(left, left, y.size, bits);
    }
    quotient[extra + 1] = 0;
    if ((a ^ b) < 0 && trimmed(left, y.size)) {
        add_limbs(quotient, quotient, extra + 2, &(Limb){1}, 1);
        subtract_limbs(left, y.at, y.size, left, y.size);
    }
    if (rest) *rest = int_from_limbs(m, left, y.size, b < 0);
    if (whole) *whole = int_from_limbs(m, quotient, extra + 2, (a ^ b) < 0);
}

OUTLINE Int int_divmod(Machine *m, Int a, Int b, Int *rest) { return divide_ints(m, a, b, &a, rest), a; }

/* A small remainder costs nothing more, and `divmod` asks for it next. */
SLOW_PATH Int big_floor_divide(Machine *m, Int a, Int b) {
    Int whole = a, rest = 0;
    if (b != 1) divide_ints(m, a, b, &whole, is_small(b) ? &rest : NULL);
    if (is_small(b)) m->bigs.dividend = a, m->bigs.divisor = b, m->bigs.remainder = rest;
    return whole;
}

SLOW_PATH Int big_modulo(Machine *m, Int a, Int b) {
    if (a == m->bigs.dividend && b == m->bigs.divisor) return m->bigs.remainder;
    return divide_ints(m, a, b, NULL, &a), a;
}

SLOW_PATH Int big_multiply_modulo(Machine *m, Int a, Int b, Int modulus) {
    Limbs x = LIMBS(a), y = LIMBS(b), z = LIMBS(modulus);
    if (x.size > 1 || y.size > 1 || z.size > 1 || modulus < 0) return big_modulo(m, big_multiply(m, a, b), modulus);
    Limb rest = (TwoLimbs)*x.at * *y.at % *z.at;
    return int_from_word(m, rest && (a ^ b) < 0 ? *z.at - rest : rest);
}

SLOW_PATH Int big_range_length(Machine *m, Int start, Int stop, Int step) {
    Int negated = big_floor_divide(m, big_subtract(m, start, stop), step);
    return negated < 0 ? big_subtract(m, 0, negated) : 0;
}

/* The float nearest to `a * 2**exponent`, which may be infinite. If `is_inexact`, the magnitude is a little more. */
ROUTINE double rounded(Machine *m, Int a, Int exponent, int is_inexact) {
    Limbs x = LIMBS(a);
    int bits = __builtin_clzll(x.at[x.size - 1]);
    TwoLimbs top = ((TwoLimbs)x.at[x.size - 1] << 64 | (x.size > 1 ? x.at[x.size - 2] : 0)) << bits;
    is_inexact = is_inexact || (Limb)top || (x.size > 2 && trimmed(x.at, x.size - 2));
    exponent += 64 * (x.size - 1) - bits;
    double size = ldexp((Limb)(top >> 64) | is_inexact, exponent > 2000 ? 2000 : exponent);
    return a < 0 ? -size : size;
}

SLOW_PATH double big_to_float(Machine *m, Int a) {
    double near = rounded(m, a, 0, 0);
    if (isinf(near)) ask_host(m, "float", &type_float, &type_int, &a, NULL);
    return near;
}

COLD Int big_from_float(Machine *m, double x) {
    int exponent;
    if (!isfinite(x)) return ask_host(m, "int", &type_int, &type_float, &x, NULL);
    Int whole = ldexp(frexp(x, &exponent), 53);
    return big_shift_left(m, whole, exponent - 53);
}

SLOW_PATH double big_beside(Machine *m, Int a, double b) {
    double near = rounded(m, a, 0, 0);
    if (isinf(b) || near != b) return isinf(b) ? 0 : near;
    Int order = big_order(m, a, float_to_int(m, b));
    return order < 0 ? -INFINITY : order > 0 ? INFINITY : b;
}

/* The quotient is worked out to some 60 bits. Near the ends of a float's range, Python is asked. */
COLD double big_divide(Machine *m, Int a, Int b) {
    if (!b) fail_zero(m);
    Int exponent = int_bit_length(m, a) - int_bit_length(m, b) - 59, x = int_abs(m, a), y = int_abs(m, b), rest;
    if (!a || exponent < -1070 || exponent > 960)
        return float_in(&(Word){ask_host(m, "operator.truediv", &type_float, &type_int, &a, &type_int, &b, NULL)});
    if (exponent < 0) x = big_shift_left(m, x, -exponent);
    else y = big_shift_left(m, y, exponent);
    Int quotient = int_divmod(m, x, y, &rest);
    return rounded(m, quotient, exponent, rest != 0) * ((a ^ b) < 0 ? -1 : 1);
}

INLINE int has_bit(Machine *m, Int a, Int bit) { return LIMBS(a).at[bit / 64] >> bit % 64 & 1; }

ROUTINE Int any_power(Machine *m, Int base, Int exponent) {
    if (exponent < 0) unforeseen(m); /* Inference sends that to `float_power`. */
    if (base == 2) return int_shift_left(m, 1, exponent);
    if ((int_bit_length(m, base) - 1.0) * exponent / 8 > m->memory_limit) over_limit(m, "memory");
    Int result = exponent ? base : 1;
    for (Int bit = int_bit_length(m, exponent) - 2; bit >= 0; bit--) {
        result = int_multiply(m, result, result);
        if (has_bit(m, exponent, bit)) result = int_multiply(m, result, base);
    }
    return result;
}

/* By the extended form of Euclid's algorithm. Python words the failure. */
ROUTINE Int modular_inverse(Machine *m, Int a, Int modulus) {
    Int x = int_modulo(m, a, modulus), y = modulus, x_times = 1, y_times = 0;
    while (y) {
        Int quotient = int_floor_divide(m, x, y);
        x = int_modulo(m, x, y), x_times = int_subtract(m, x_times, int_multiply(m, quotient, y_times));
        SWAP(x, y);
        SWAP(x_times, y_times);
        poll_stop(m);
    }
    if (x == 1 || x == -1) return int_multiply(m, x, x_times);
    return ask_host(m, "pow", &type_int, &type_int, &a, &type_int, &(Int){-1}, &type_int, &modulus, NULL);
}

ROUTINE Int int_power_modulo(Machine *m, Int base, Int exponent, Int modulus) {
    if (!modulus)
        return ask_host(m, "pow", &type_int, &type_int, &base, &type_int, &exponent, &type_int, &modulus, NULL);
    if (exponent < 0) base = modular_inverse(m, base, modulus);
    Int result = int_modulo(m, 1, modulus);
    base = int_modulo(m, base, modulus);
    for (Int bit = int_bit_length(m, exponent) - 1; bit >= 0; bit--) {
        result = int_multiply_modulo(m, result, result, modulus);
        if (has_bit(m, exponent, bit)) result = int_multiply_modulo(m, result, base, modulus);
        poll_stop(m);
    }
    return result;
}

/* Some steps of Euclid's algorithm, of which the last is a division. `*a` is no less than `*b`, which is big. */
COLD void reduce_ints(Machine *m, Int *a, Int *b) {
    Limbs x = LIMBS(*a), y = LIMBS(*b);
    Int size = x.size;
    Limb *first = workspace(m, 2 * size), *second = memset(first + size, 0, size * sizeof(Limb));
    memcpy(first, x.at, size * sizeof(Limb)), memcpy(second, y.at, y.size * sizeof(Limb));
    for (; size > 1 && reduce_limbs(first, second, size); size = trimmed(first, size)) poll_stop(m);
    Int larger = int_from_limbs(m, first, size, 0);
    *a = int_from_limbs(m, second, size, 0);
    if (*a) *b = big_modulo(m, larger, *a);
    else *a = larger, *b = 0;
}

ROUTINE Int int_gcd(Machine *m, Int a, Int b) {
    a = int_abs(m, a), b = int_abs(m, b);
    if (a < comparable(m, a, b)) SWAP(a, b);
    while (!is_small(b)) reduce_ints(m, &a, &b);
    if (b == 1) return 1;
    if (b && !is_small(a)) a = big_modulo(m, a, b);
    while (b) {
        a %= b;
        SWAP(a, b);
    }
    return a;
}

ROUTINE Int int_lcm(Machine *m, Int a, Int b) {
    return a && b ? int_abs(m, int_multiply(m, int_floor_divide(m, a, int_gcd(m, a, b)), b)) : 0;
}

ROUTINE Int int_round_to(Machine *m, Int a, Int digits) {
    if (digits >= 0) return a;
    if (-digits > int_bit_length(m, a)) return 0;
    Int unit = int_power(m, 10, -digits), rest, whole = int_divmod(m, a, unit, &rest);
    Int excess = big_order(m, big_add(m, rest, rest), unit);
    return big_multiply(m, big_add(m, whole, excess > 0 || (!excess && whole & 1)), unit);
}
