/* Arithmetic on floats, with Python's meaning. */
#pragma once
#include "integers.h"

#ifdef _WIN32
__declspec(dllimport) void *GetModuleHandleA(const char *name);
__declspec(dllimport) void *GetProcAddress(void *module, const char *name);
#define FIND_IN_LIBRARY GetProcAddress
#define FIND_IN_PROCESS(name) GetProcAddress(GetModuleHandleA("ucrtbase.dll"), name)
#else
#include <dlfcn.h>
#define FIND_IN_LIBRARY dlsym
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

INLINE double as_float(Word word) { return float_in(&word); }

COLD Word ask_of_float(Machine *m, const char *operation, const Type *result, double x);

/* Convert a tagged argument as an action's annotation asks. */
INLINE Value widened_to_int(UNUSED Machine *m, Value value) {
    return value.tag == TAG_BOOL ? (Value){TAG_INT, value.word} : value;
}
INLINE Value widened_to_float(Machine *m, Value value) {
    if (value.tag != TAG_BOOL && value.tag != TAG_INT) return value;
    return (Value){TAG_FLOAT, float_word(int_to_float(m, value.word))};
}

INLINE double float_divide(Machine *m, double a, double b) {
    if (UNLIKELY(b == 0)) fail_zero(m);
    return a / b;
}

ROUTINE double float_modulo(Machine *m, double a, double b);
ROUTINE double float_floor_divide(Machine *m, double a, double b);
ROUTINE double float_power(Machine *m, double a, double b);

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
