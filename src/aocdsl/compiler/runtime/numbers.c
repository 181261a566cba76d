#include "numbers.h"

COLD void *find_maths_function(Machine *m, const char *name) {
    void *function = FIND_IN_PROCESS(name);
    if (!function) hand_over(m, "Python's maths library is not found");
    return function;
}

EXIT fail_zero(Machine *m) { fail(m, "division by zero"); }

COLD Word ask_of_float(Machine *m, const char *operation, const Type *result, double x) {
    return ask_host(m, operation, result, &type_float, &x, NULL);
}

OUTLINE Int modulo_unless_positive(Machine *m, Int a, Int b) {
    if (!b) fail_zero(m);
    a = b == -1 ? 0 : a % b;
    return a > 0 ? a + b : a;
}

EXIT bad_shift(Machine *m, Int count) {
    if (count < 0) fail(m, "negative shift count");
    if (count > 4096 && count / 8 > m->memory_limit) over_limit(m, "memory");
    overflow(m);
}

ROUTINE Int int_power(Machine *m, Int base, Int exponent) {
    if (exponent < 0) hand_over(m, "an int to a negative power is a float");
    if ((int_bit_length(m, base) - 1.0) * exponent / 8 > m->memory_limit) over_limit(m, "memory");
    Int result = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1) result = int_multiply(m, result, base);
        if (exponent > 1) base = int_multiply(m, base, base);
    }
    return result;
}

ROUTINE Int int_power_modulo(Machine *m, Int base, Int exponent, Int modulus) {
    if (exponent < 0 || modulus <= 0)
        return ask_host(m, "pow", &type_int, &type_int, &base, &type_int, &exponent, &type_int, &modulus, NULL);
    unsigned __int128 result = 1 % modulus, square = int_modulo(m, base, modulus);
    for (; exponent; exponent >>= 1, square = square * square % modulus)
        if (exponent & 1) result = result * square % modulus;
    return result;
}

ROUTINE Int int_gcd(Machine *m, Int a, Int b) {
    uint64_t x = magnitude(a), y = magnitude(b);
    while (y) {
        uint64_t rest = x % y;
        x = y, y = rest;
    }
    if (x > INT64_MAX) overflow(m);
    return x;
}

ROUTINE Int int_lcm(Machine *m, Int a, Int b) {
    return a && b ? int_abs(m, int_multiply(m, a / int_gcd(m, a, b), b)) : 0;
}

ROUTINE Int int_round_to(Machine *m, Int a, Int digits) {
    if (digits >= 0) return a;
    return digits < -20 ? 0 : ask_host(m, "round", &type_int, &type_int, &a, &type_int, &digits, NULL);
}

ROUTINE double float_modulo(Machine *m, double a, double b) {
    if (b == 0) fail_zero(m);
    double rest = LIBM(fmod)(a, b);
    return rest == 0 ? copysign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

ROUTINE double float_floor_divide(Machine *m, double a, double b) {
    if (b == 0) fail_zero(m);
    double rest = LIBM(fmod)(a, b), quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
    if (quotient == 0) return copysign(0, a / b);
    return floor(quotient) + (quotient - floor(quotient) > 0.5); /* The division may have fallen just short. */
}

ROUTINE double float_power(Machine *m, double a, double b) {
    double result = LIBM(pow)(a, b);
    if (isfinite(result) && isfinite(a)) return result;
    return as_float(ask_host(m, "pow", &type_float, &type_float, &a, &type_float, &b, NULL));
}

ROUTINE double float_round_to(Machine *m, double x, Int digits) {
    if (digits >= 0 && digits <= 15) {
        double scaled = x * POWERS_OF_TEN[digits], whole = nearbyint(scaled);
        if (fabs(scaled) < 1e12 && fabs(scaled - whole) < 0.499) return whole / POWERS_OF_TEN[digits];
    }
    return as_float(ask_host(m, "round", &type_float, &type_float, &x, &type_int, &digits, NULL));
}

EXIT fail_in_python(Machine *m, const char *operation, double x) {
    ask_of_float(m, operation, &type_float, x);
    unforeseen(m);
}
