/* Arithmetic with Python's meaning. An integer that outgrows 64 bits hands the run to the VM. */
#pragma once
#include "values.h"

#ifdef _WIN32
__declspec(dllimport) void *GetModuleHandleA(const char *name);
__declspec(dllimport) void *GetProcAddress(void *module, const char *name);
#define FIND_IN_PROCESS(name) GetProcAddress(GetModuleHandleA("ucrtbase.dll"), name)
#else
#include <dlfcn.h>
#define FIND_IN_PROCESS(name) dlsym(dlopen(NULL, RTLD_LAZY), name)
#endif

COLD void *find_maths_function(Machine *m, const char *name);

/* `LIBM(sin)(x)` calls the very function that CPython calls. Maths libraries differ in the last digit, and a compiler
 * may link its own or work a call out itself. What IEEE 754 makes exact, such as `sqrt` and `floor`, is called plainly.
 */
#define LIBM(name) \
    ({ \
        static __typeof__(name) *found; \
        LIKELY(found) ? found : (found = (__typeof__(name) *)find_maths_function(m, #name)); \
    })

#define EXACT_IN_FLOAT(x) ((uint64_t)(x) + ((uint64_t)1 << 53) <= (uint64_t)1 << 54)

#define CHECKED(name, builtin) \
    INLINE Int name(Machine *m, Int a, Int b) { \
        Int result; \
        if (UNLIKELY(builtin(a, b, &result))) overflow(m); \
        return result; \
    }
CHECKED(int_add, __builtin_add_overflow)
CHECKED(int_subtract, __builtin_sub_overflow)
CHECKED(int_multiply, __builtin_mul_overflow)

EXIT fail_zero(Machine *m);

INLINE double as_float(Word word) { return float_in(&word); }

COLD Word ask_of_float(Machine *m, const char *operation, const Type *result, double x);

INLINE Int int_negate(Machine *m, Int a) { return int_subtract(m, 0, a); }

INLINE Int int_abs(Machine *m, Int a) {
    if (UNLIKELY(a == INT64_MIN)) overflow(m);
    return a < 0 ? -a : a;
}

OUTLINE Int modulo_unless_positive(Machine *m, Int a, Int b);

/* Dividing takes ten times as long as these tests, and most remainders in little languages need none. */
INLINE Int int_modulo(Machine *m, Int a, Int b) {
    if (UNLIKELY(b <= 0)) return modulo_unless_positive(m, a, b);
    if (!(b & (b - 1))) return a & (b - 1);
    if (__builtin_constant_p(b) || (uint64_t)a + b >= 2 * (uint64_t)b) a %= b;
    return a + ((a >> 63) & b);
}

INLINE Int int_floor_divide(Machine *m, Int a, Int b) {
    if (__builtin_constant_p(b) && b > 0 && !(b & (b - 1))) return a >> __builtin_ctzll(b);
    if (UNLIKELY(!b)) fail_zero(m);
    if (UNLIKELY(b == -1)) return int_negate(m, a);
    return a / b - (a % b != 0 && (a ^ b) < 0);
}

INLINE double int_divide(Machine *m, Int a, Int b) {
    if (UNLIKELY(!b)) fail_zero(m);
    if (LIKELY(EXACT_IN_FLOAT(a) && EXACT_IN_FLOAT(b))) return (double)a / b;
    Int operands[] = {a, b};
    return as_float(ask_host(m, "operator.truediv", &type_float, &type_int, operands, &type_int, operands + 1, NULL));
}

EXIT bad_shift(Machine *m, Int count);

INLINE Int int_shift_left(Machine *m, Int a, Int count) {
    Int shifted = (uint64_t)a << (count & 63);
    if (UNLIKELY((uint64_t)count > 63 ? a || count < 0 : shifted >> count != a)) bad_shift(m, count);
    return shifted;
}

INLINE Int int_shift_right(Machine *m, Int a, Int count) {
    if (UNLIKELY(count < 0)) bad_shift(m, count);
    return a >> (count > 63 ? 63 : count);
}

INLINE uint64_t magnitude(Int a) { return a < 0 ? -(uint64_t)a : (uint64_t)a; }
INLINE Int int_bit_count(UNUSED Machine *m, Int a) { return __builtin_popcountll(magnitude(a)); }
INLINE Int int_bit_length(UNUSED Machine *m, Int a) { return a ? 64 - __builtin_clzll(magnitude(a)) : 0; }

ROUTINE Int int_power(Machine *m, Int base, Int exponent);

INLINE Int int_multiply_modulo(Machine *m, Int a, Int b, Int modulus) {
    Int product;
    if (LIKELY(!__builtin_mul_overflow(a, b, &product))) return int_modulo(m, product, modulus);
    if (!modulus) fail_zero(m);
    Int rest = (__int128)a * b % modulus;
    return rest && (rest ^ modulus) < 0 ? rest + modulus : rest;
}

ROUTINE Int int_power_modulo(Machine *m, Int base, Int exponent, Int modulus);
ROUTINE Int int_gcd(Machine *m, Int a, Int b);
ROUTINE Int int_lcm(Machine *m, Int a, Int b);
ROUTINE Int int_round_to(Machine *m, Int a, Int digits);

/* A float that compares with `b` exactly as the int `a` does, even where converting `a` would round it. */
INLINE double large_int_beside(Int a, double b) {
    double near = a;
    if (near != b) return near;
    return b >= 0x1p63 || a < (Int)b ? -INFINITY : a > (Int)b ? INFINITY : b;
}

/* The same for any int. Most are constants, for which a macro leaves the compiler nothing to inline. */
#define int_beside(a, b) (LIKELY(EXACT_IN_FLOAT(a)) ? (double)(Int)(a) : large_int_beside(a, b))

INLINE Int range_size(Machine *m, Int start, Int stop, Int step) {
    uint64_t size = range_length(start, stop, step);
    if (UNLIKELY(size > INT64_MAX)) overflow(m);
    return size;
}

INLINE double float_divide(Machine *m, double a, double b) {
    if (UNLIKELY(b == 0)) fail_zero(m);
    return a / b;
}

ROUTINE double float_modulo(Machine *m, double a, double b);
ROUTINE double float_floor_divide(Machine *m, double a, double b);
ROUTINE double float_power(Machine *m, double a, double b);

INLINE Int float_to_int(Machine *m, double x) {
    return LIKELY(fabs(x) < 0x1p63) ? (Int)x : (Int)ask_of_float(m, "int", &type_int, x);
}

INLINE Int float_round(Machine *m, double x) { return float_to_int(m, nearbyint(x)); }
INLINE Int float_floor(Machine *m, double x) { return float_to_int(m, floor(x)); }
INLINE Int float_ceil(Machine *m, double x) { return float_to_int(m, ceil(x)); }

static const double POWERS_OF_TEN[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/* Away from a tie, the scaled value rounds as the exact one would, and one division then rounds correctly. */
ROUTINE double float_round_to(Machine *m, double x, Int digits);

/* Make a call that is sure to fail, for an error whose words depend on Python's version. */
EXIT fail_in_python(Machine *m, const char *operation, double x);

INLINE double float_sqrt(Machine *m, double x) {
    if (UNLIKELY(x < 0)) fail_in_python(m, "math.sqrt", x);
    return sqrt(x);
}

INLINE double float_sin(Machine *m, double x) {
    if (UNLIKELY(isinf(x))) fail_in_python(m, "math.sin", x);
    return LIBM(sin)(x);
}

INLINE double float_cos(Machine *m, double x) {
    if (UNLIKELY(isinf(x))) fail_in_python(m, "math.cos", x);
    return LIBM(cos)(x);
}
