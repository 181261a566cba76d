/* The marks that begin each function of the runtime, and say how it is compiled.
 *
 * translate.py pastes the headers ahead of a language's C, with AOCDSL_LANGUAGE defined. Each also compiles alone.
 *
 * All that control.h includes is compiled just once, for all languages: headers.py cuts the C at the line that defines
 * AOCDSL_WITH_EACH_LANGUAGE, and reduces each ROUTINE, OUTLINE, COLD and EXIT above it to its prototype. So in those
 * headers, start such a function at the margin, end it with a brace there, and keep no variable outside a function.
 * costs.py reads all the C, and needs the same of every function.
 * Only what is INLINE or INLINABLE costs each language's compiler any time, or can be fitted to its types.
 */
#pragma once

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "native code needs a 64-bit little-endian machine"
#endif

#ifdef AOCDSL_LANGUAGE
#define ROUTINE static
#else
#define ROUTINE extern
#endif

#ifdef AOCDSL_WHOLE
#define GENERATED static /* Defined by each language. */
#else
#define GENERATED extern
#endif

#ifdef AOCDSL_LANGUAGE_PART
#define GENERATED_INLINE INLINE
#else
#define GENERATED_INLINE extern
#endif

#define OUTLINE ROUTINE __attribute__((noinline))
#define COLD ROUTINE __attribute__((noinline, cold))
#define SHARED __attribute__((noinline)) /* For a language that is compiled in several parts. See parts.py. */
#define EXIT COLD __attribute__((noreturn)) void

#ifdef __OPTIMIZE__
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static inline
#endif

/* A compiler's time grows faster than a function does. So in a large language operations stay apart. */
#if defined(__OPTIMIZE__) && !defined(AOCDSL_LARGE)
#define INLINABLE static inline
#else
#define INLINABLE static __attribute__((noinline, unused))
#endif

#define UNUSED __attribute__((unused)) /* Every primitive is passed the machine and its types, needed or not. */
#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)
