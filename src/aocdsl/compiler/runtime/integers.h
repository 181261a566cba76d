/* Arithmetic on ints. What small ones need is inlined, and each `big_` function does the same for ints of any size. */
#pragma once
#include "handles.h"
#include "values.h"

#define EXACT_IN_FLOAT(x) ((uint64_t)(x) + ((uint64_t)1 << 53) <= (uint64_t)1 << 54)

/* No handle is a constant. */
#define IS_SMALL_INT(a) (__builtin_constant_p(a) || is_small(a))

SLOW_PATH Int big_add(Machine *m, Int a, Int b);
SLOW_PATH Int big_subtract(Machine *m, Int a, Int b);
SLOW_PATH Int big_multiply(Machine *m, Int a, Int b);
SLOW_PATH Int big_floor_divide(Machine *m, Int a, Int b);
SLOW_PATH Int big_modulo(Machine *m, Int a, Int b);
SLOW_PATH Int big_multiply_modulo(Machine *m, Int a, Int b, Int modulus);
SLOW_PATH Int big_bitwise(Machine *m, Int a, Int b, int sign);
SLOW_PATH Int big_shift_left(Machine *m, Int a, Int count);
SLOW_PATH Int big_shift_right(Machine *m, Int a, Int count);
SLOW_PATH Int big_order(Machine *m, Int a, Int b);
SLOW_PATH Int big_from_word(Machine *m, uint64_t size, int is_negative);
SLOW_PATH uint64_t big_low_word(Machine *m, Int a);
SLOW_PATH double big_to_float(Machine *m, Int a);
SLOW_PATH double big_beside(Machine *m, Int a, double b);
SLOW_PATH Int big_range_length(Machine *m, Int start, Int stop, Int step);
COLD double big_divide(Machine *m, Int a, Int b);
COLD Int big_from_float(Machine *m, double x);

/* The floor of `a / b`, and the remainder. */
OUTLINE Int int_divmod(Machine *m, Int a, Int b, Int *rest);

EXIT fail_zero(Machine *m);
EXIT fail_shift(Machine *m);

/* To and from C's integers. `passes/words.py` uses the unsigned ones. */
INLINE Int int_from_signed(Machine *m, int64_t a) {
    return LIKELY(is_small(a)) ? a : big_from_word(m, magnitude(a), a < 0);
}
INLINE Int int_from_word(Machine *m, uint64_t word) { return word >> 61 ? big_from_word(m, word, 0) : (Int)word; }
INLINE uint64_t low_word(Machine *m, Int a) { return LIKELY(is_small(a)) ? (uint64_t)a : big_low_word(m, a); }

/* For a size or a count, which CPython takes in a machine word. It has other words for one that is used as an index. */
COLD void require_big_word(Machine *m, Int a, Int is_index);

INLINE void require_word(Machine *m, Int a, Int is_index) {
    if (UNLIKELY(!is_small(a))) require_big_word(m, a, is_index);
}

INLINE Int int_add(Machine *m, Int a, Int b) {
    Int sum = (uint64_t)a + b;
    return LIKELY(is_small(sum)) ? sum : big_add(m, a, b);
}

INLINE Int int_subtract(Machine *m, Int a, Int b) {
    Int difference = (uint64_t)a - b;
    if (LIKELY(is_small(difference) && (__builtin_constant_p(a) || IS_SMALL_INT(b)))) return difference;
    return big_subtract(m, a, b);
}

INLINE Int int_multiply(Machine *m, Int a, Int b) {
    Int product;
    return LIKELY(!__builtin_mul_overflow(a, b, &product) && is_small(product)) ? product : big_multiply(m, a, b);
}

INLINE Int int_negate(Machine *m, Int a) { return int_subtract(m, 0, a); }
INLINE Int int_invert(Machine *m, Int a) { return int_subtract(m, -1, a); }

INLINE Int int_abs(Machine *m, Int a) {
    Int size = a < 0 ? -a : a;
    return LIKELY(is_small(size)) ? size : a < 0 ? big_subtract(m, 0, a) : a;
}

/* A word that compares with `a` as the int `b` does. */
INLINE Int comparable(Machine *m, Int a, Int b) {
    return LIKELY(__builtin_constant_p(a) || IS_SMALL_INT(b)) ? b : a - big_order(m, a, b);
}

#define BITWISE(name, sign) \
    INLINE Int name(Machine *m, Int a, Int b) { \
        return LIKELY(IS_SMALL_INT(a) && IS_SMALL_INT(b)) ? a sign b : big_bitwise(m, a, b, *#sign); \
    }
BITWISE(int_and, &)
BITWISE(int_or, |)
BITWISE(int_xor, ^)

INLINE int is_small_and_positive(Int a) { return a > 0 && IS_SMALL_INT(a); }

/* Dividing takes ten times as long as these tests, and most remainders in little languages need none. */
INLINE Int remainder_of(Int a, Int b) {
    if (!(b & (b - 1))) return a & (b - 1);
    if (__builtin_constant_p(b) || (uint64_t)a + b >= 2 * (uint64_t)b) a %= b;
    return a + ((a >> 63) & b);
}

INLINE Int int_modulo(Machine *m, Int a, Int b) {
    if (LIKELY(is_small(a) && is_small_and_positive(b))) return remainder_of(a, b);
    if (!b) fail_zero(m);
    return big_modulo(m, a, b);
}

INLINE Int int_multiply_modulo(Machine *m, Int a, Int b, Int modulus) {
    Int product;
    if (LIKELY(!__builtin_mul_overflow(a, b, &product) && is_small_and_positive(modulus)))
        if (LIKELY(is_small(product)) || (is_small(a) && is_small(b))) return remainder_of(product, modulus);
    if (!modulus) fail_zero(m);
    return big_multiply_modulo(m, a, b, modulus);
}

INLINE Int int_floor_divide(Machine *m, Int a, Int b) {
    if (LIKELY(is_small(a) && is_small_and_positive(b)))
        return __builtin_constant_p(b) && !(b & (b - 1)) ? a >> __builtin_ctzll(b) : a / b - (a % b < 0);
    if (!b) fail_zero(m);
    return big_floor_divide(m, a, b);
}

INLINE double int_divide(Machine *m, Int a, Int b) {
    return LIKELY(b && EXACT_IN_FLOAT(a) && EXACT_IN_FLOAT(b)) ? (double)a / b : big_divide(m, a, b);
}

INLINE Int int_shift_left(Machine *m, Int a, Int count) {
    Int shifted = (uint64_t)a << (count & 63);
    if (LIKELY((uint64_t)count < 62 && shifted >> count == a && is_small(shifted))) return shifted;
    if (count < 0) fail_shift(m);
    return big_shift_left(m, a, count);
}

INLINE Int small_shift_right(Machine *m, Int a, Int count) {
    if (UNLIKELY(count < 0)) fail_shift(m);
    return a >> (count > 63 ? 63 : count);
}

INLINE Int int_shift_right(Machine *m, Int a, Int count) {
    return LIKELY(is_small(a)) || count < 0 ? small_shift_right(m, a, count) : big_shift_right(m, a, count);
}

INLINE uint64_t word_shift_left(Machine *m, uint64_t word, Int count) {
    if (UNLIKELY(count < 0)) fail_shift(m);
    return count > 63 ? 0 : word << count;
}

INLINE uint64_t word_shift_right(Machine *m, uint64_t word, Int count) {
    if (UNLIKELY(count < 0)) fail_shift(m);
    return count > 63 ? 0 : word >> count;
}

INLINE Int word_modulo(Machine *m, uint64_t word, Int b) {
    return LIKELY(is_small_and_positive(b)) ? (Int)(word % b) : int_modulo(m, int_from_word(m, word), b);
}

SLOW_PATH Int big_bit_count(Machine *m, Int a);

INLINE Int int_bit_count(Machine *m, Int a) {
    return LIKELY(is_small(a)) ? __builtin_popcountll(magnitude(a)) : big_bit_count(m, a);
}

INLINE Int int_bit_length(Machine *m, Int a) {
    Limbs x = LIMBS(a);
    return a ? 64 * x.size - __builtin_clzll(x.at[x.size - 1]) : 0;
}

INLINE double int_to_float(Machine *m, Int a) { return LIKELY(IS_SMALL_INT(a)) ? (double)a : big_to_float(m, a); }
INLINE Int float_to_int(Machine *m, double x) { return LIKELY(fabs(x) < 0x1p61) ? (Int)x : big_from_float(m, x); }

/* A float that compares with `b` exactly as the int `a` does, even where converting `a` would round it. */
#define int_beside(m, a, b) (LIKELY(EXACT_IN_FLOAT(a)) ? (double)(Int)(a) : big_beside(m, a, b))

/* Whether the distance to any other such is small. */
INLINE int is_modest(Int a) { return !__builtin_mul_overflow(a, 8, &a); }

INLINE Int range_size(Machine *m, Int start, Int stop, Int step) {
    if (UNLIKELY(!is_modest(start) || !is_modest(stop) || !is_modest(step)))
        return big_range_length(m, start, stop, step);
    return range_length(start, stop, step);
}

/* The same for a loop, which counts it down, and would never get to the end of a big one. */
INLINE Int range_rounds(Machine *m, Int start, Int stop, Int step) {
    if (LIKELY(is_modest(start) && is_modest(stop) && is_modest(step))) return range_length(start, stop, step);
    Int size = big_range_length(m, start, stop, step);
    return size < SMALL_LIMIT ? size : SMALL_LIMIT - 1;
}

/* The next value of a range. No run lasts long enough to count out of the small ints from a start near zero. */
INLINE Int range_next(Machine *m, Int value, Int start, Int step) {
    int is_short = __builtin_constant_p(start) && __builtin_constant_p(step) && magnitude(start) >> 32 == 0;
    return is_short && magnitude(step) <= 2 ? value + step : int_add(m, value, step);
}

ROUTINE Int any_power(Machine *m, Int base, Int exponent);

INLINE Int int_power(Machine *m, Int base, Int exponent) {
    return __builtin_constant_p(exponent) && exponent == 2 ? int_multiply(m, base, base) : any_power(m, base, exponent);
}

ROUTINE Int int_power_modulo(Machine *m, Int base, Int exponent, Int modulus);
ROUTINE Int int_gcd(Machine *m, Int a, Int b);
ROUTINE Int int_lcm(Machine *m, Int a, Int b);
ROUTINE Int int_round_to(Machine *m, Int a, Int digits);
