/* The marks that begin each function of the runtime, and say how it is compiled.
 *
 * The `.c` files are compiled once for all languages, and their headers are pasted ahead of each language's C. So only
 * what is INLINE or INLINABLE there costs each language's compiler any time, or can be fitted to its types. control.h,
 * and the headers that include it, call what a language defines, so they are compiled with it. steering.h, and those
 * that include it, go in only one of its parts. See link/runtime.py.
 */
#pragma once

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "native code needs a 64-bit little-endian machine"
#endif

#ifndef ROUTINE
#define ROUTINE extern /* It is static where the C that uses it is in the same file. */
#endif

/* What each language defines. That is shared among its files, unless it has only one. */
#ifdef AOCDSL_WHOLE
#define GENERATED static
#else
#define GENERATED extern
#endif

#ifdef AOCDSL_LANGUAGE
#define GENERATED_INLINE INLINE
#else
#define GENERATED_INLINE extern
#endif

#define OUTLINE ROUTINE __attribute__((noinline))
#define COLD ROUTINE __attribute__((noinline, cold))
#define SHARED __attribute__((noinline)) /* For a language that is compiled in several parts. See link/files.py. */
#define RARE GENERATED __attribute__((noinline, cold)) /* As COLD, for what is compiled with each library. */
#define EXIT COLD __attribute__((noreturn)) void

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif
#define FACT EXPORT /* It returns a constant, and needs no other header. */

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
