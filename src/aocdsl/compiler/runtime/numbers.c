#include "numbers.h"

COLD void *find_maths_function(Machine *m, const char *name) {
    void *function = FIND_IN_PROCESS(name);
    if (!function) unforeseen(m);
    return function;
}

COLD Word ask_of_float(Machine *m, const char *operation, const Type *result, double x) {
    return ask_host(m, operation, result, &type_float, &x, NULL);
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
