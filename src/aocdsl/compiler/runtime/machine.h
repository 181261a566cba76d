/* One run's memory, its ways of stopping, and what it shares with Python.
 *
 * Everything a run allocates belongs to its Machine, so a failure can jump straight out and closing the machine frees
 * it all.
 */
#pragma once
#include "markers.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Every value is one 64-bit word, or for a record or a tagged value several. */
typedef int64_t Int;
typedef uint64_t Str;
typedef uint64_t __attribute__((may_alias)) Word;
typedef unsigned char Byte;
typedef void *Address; /* Of a function. */

/* A value that may have several kinds. See values.h. */
typedef struct {
    Int tag;
    Word word;
} Value;

enum Status { DONE, FAILED, OVER_LIMIT, UNFORESEEN, MISMATCHED, STOPPED };
enum { GRAIN = 16, LARGEST_SMALL = 512, CHUNK = 32 << 10, NOWHERE = -1, MAX_DEPTH = 10000, COUNTED_FUNCTIONS = 1024 };
enum { KNOWN_HASH_BITS = 12, URGENT = 2 /* For `attention`. */ };

/* In a checked build each allocation stands alone, so that the sanitizers see its bounds and leaks.h its holders. */
#ifdef AOCDSL_CHECKED
#define IS_SMALL(size) 0
#define IF_CHECKED(statement) statement
#else
#define IS_SMALL(size) ((size) <= LARGEST_SMALL)
#define IF_CHECKED(statement)
#endif

typedef struct Allocation {
    struct Allocation *previous, *next;
    Int size;
    int32_t cell_size; /* It is set for a pool: a row of cells for objects that the collector tracks. */
    int32_t is_saved;  /* See saving.h. */
#ifdef AOCDSL_CHECKED
    Int holders, is_counted; /* For leaks.h. */
#endif
} Allocation;

typedef struct {
    Byte *bytes;
    Int size, capacity;
} Buffer;

/* What a rerun sets aside, beside the language's own variables. */
typedef struct {
    Int pc, next_pc, emitted, readings, lines_read, has_begun, was_executed, is_running, is_quiet, cut_short_by;
    Int reruns; /* How many runs have been set aside for this one. */
    Str output;
} Run;

typedef struct {
    Str text;
    Int hash;
} KnownHash;

/* The lines of the innermost calls, and the heights of two stacks. See trace.h. */
typedef struct {
    Int lines, callers, frames;
} Trace;

typedef uint64_t __attribute__((may_alias)) Limb;

typedef struct {
    const Limb *limbs;
    Int handle;
} KnownLiteral;

/* The ints that are not small. See handles.h. */
enum { BLOCK_CLASSES = 128, KNOWN_LITERALS = 61 };
typedef struct {
    struct Big *entries;
    uint32_t *index;
    Int capacity, first_free, bytes_left; /* The last is what may be made before the next collection. */
    Int dividend, divisor, remainder;     /* Of the latest division. */
    Buffer workspace;
    void *spare[BLOCK_CLASSES];
    KnownLiteral literals[KNOWN_LITERALS];
} Bigs;

/* The texts that `parse` has been given. See texts.h. */
struct Machine;
typedef struct {
    struct Parsed *all;
    Int count, capacity, cursor, bytes_left, collections;
    const Byte *bytes; /* These are of the one that is being parsed. `start` is its position, and otherwise 0. */
    Int start, size, state, mismatch;
    uint32_t root, first_root, strings;
    Int (*parse)(struct Machine *m, Str source, Str name, Int state, Int size, Int ending, Int has_first_pass);
    const Byte *(*bytes_at)(struct Machine *m, Int position);
} Texts;

typedef struct Machine {
    /* Python reads and writes these, each as a 64-bit word. `aocdsl_layout` in hosting.h tells it where they are. */
    volatile Int attention, must_stop;
    Int at;
    Trace trace;
    Buffer callers, frames;
    Int is_own_message; /* Whether it was `fail` that ended the run. */
    const Byte *reply;
    Int reply_size;
    const Byte *text;
    Int text_size, source_size, is_ascii;
    Int steps_left, memory_limit, stack_bytes;
    int (*host)(const char *operation, const Byte *arguments, Int size);
    void *python_host; /* The same as a Python object, for a language that uses those. See hosting.h. */
    struct PyObject *const *params;
    struct PyObject *find_function, *call_function, *stop_type; /* See native/bridge.py. */
    struct PyObject **depth_left; /* If CPython runs some statements, their count. See vm/interpreted.py. */
    Int depth_lent, callback_height;
    Int is_first_pass;
    Int has_effects, is_watched;       /* The second has the host told when Python is next needed. */
    const void *cells, *spilled_words; /* The tree, once it is whole, for native/profiler.py. */
    Int spilled_count, cell_count;
    const void *attribute_words; /* Likewise, once the first pass is over. See parsergen/attributes.py. */
    Int attribute_count;
    struct BlockCounter *counters;
    struct Sample *samples;
    Int is_profiling; /* It is set only once there are counters. */

    Run run;
    Value raised; /* The exception that is on its way to a handler. It is tested after each call that may raise. */
    Trace raised_trace;
    Int raised_at, node, has_errors;
    struct Guard *guard; /* See errors.h for these. */
    Str error_class, error_text;
    const char *key_role;
    const struct Type *key_type, *meetings[8];
    Int python_version, may_raise_python;
    Int is_loaded, depth, depth_limit, minor_steps, is_parsed, is_comparing, nesting, destroying, is_draining;
    Int is_speculating; /* Whether actions run while some of the program's syntax is unchecked. */
    Int tracked, next_collection, collection_bytes, dumped_count;
    uintptr_t stack_floor;
    double began, look_seconds, latest_look_seconds;
    jmp_buf *exit, *halt;
    Buffer message, unwritten, slots, items, tree, spilled, abandoned, widths, spans, doomed, dropped, unreached,
        dumped, shown, attributes, retired, set_aside[3];
    Str unannounced;            /* See host.h. */
    volatile Int written_early; /* How much of `unwritten` has been shown after all. */
    uint32_t root, first_root;
    const Address *evaluators; /* See blocks.h. */
    Int under_way[COUNTED_FUNCTIONS];

    /* Only for the calls of a `Program`. See calls.h. */
    void (*write)(struct Machine *m, const Byte *bytes, Int size);
    Int is_tree_lent, has_long_ints;

    struct Saved *saved;
    struct Python *python;        /* See python.h. */
    Int serial;                   /* The latest that a NaN or a record has been given, to tell it from an equal one. */
    Int questions;                /* How many have been asked of Python. */
    Int gil_steps;                /* How many more steps may hold the GIL, or 0 if it is not held. */
    const struct Type *constants; /* Its `python` hook converts the classes and the functions that hold nothing. */

    /* CPython's own function and its hash of None, if the language can show them. See hashing.h. */
    Int (*hash_bytes)(const void *bytes, Int size);
    Int none_hash;
    KnownHash known_hashes[1 << KNOWN_HASH_BITS];

    Bigs bigs;
    Texts texts;
    const Byte *stack_base;
    Int size; /* With the language's variables, which follow. */

    Int memory_used;
    Allocation large;
    Byte *fresh, *fresh_end;
    void *free[LARGEST_SMALL / GRAIN + 1], *free_cells[LARGEST_SMALL / GRAIN + 1];
} Machine;

EXIT leave(Machine *m, enum Status status, const void *reply, Int size);
EXIT fail(Machine *m, const char *message);
EXIT over_limit(Machine *m, const char *limit);
EXIT unforeseen(Machine *m); /* Only a bug in the compiler leads here. */

INLINE void note_raise(Machine *m) {
    m->raised_at = m->at;
    /* One by one, since a wider load would have to wait for the stores that it spans. */
    m->raised_trace.lines = m->trace.lines, m->raised_trace.callers = m->trace.callers;
    m->raised_trace.frames = m->trace.frames;
}

INLINE void raise_here(Machine *m, Value exception) { m->raised = exception, note_raise(m); }

/* Python sets `must_stop` for the time limit and Ctrl-C. Any work that the memory limit does not bound has to look:
 * a list can hold the same long string or list a million times. With a `python_host`, it is only time to ask that. */
COLD void stop_if_wanted(Machine *m);

INLINE void poll_stop(Machine *m) {
    if (UNLIKELY(m->must_stop)) stop_if_wanted(m);
}

INLINE void check_stack(Machine *m) {
    if (UNLIKELY((uintptr_t)__builtin_dwarf_cfa() < m->stack_floor)) over_limit(m, "depth");
}

/* Positions beyond the program's text are in those that `parse` was given. */
INLINE const Byte *bytes_at(Machine *m, Int position) {
    return LIKELY(position <= m->text_size) ? m->text + position : m->texts.bytes_at(m, position);
}

/* Buffers hold the program's tree and messages for Python, which do not count as state. */
COLD void enlarge(Machine *m, Buffer *buffer, Int size);

INLINE void *extend(Machine *m, Buffer *buffer, Int more) {
    if (UNLIKELY(buffer->size + more >= buffer->capacity)) enlarge(m, buffer, buffer->size + more);
    buffer->size += more;
    return buffer->bytes + buffer->size - more;
}

OUTLINE void *resize_large(Machine *m, void *old, Int old_size, Int size);
OUTLINE void free_large(Machine *m, void *memory, Int size);
OUTLINE void *carve(Machine *m, Int size);

INLINE uint64_t grains_in(Int size) { return (uint64_t)(size + GRAIN - 1) / GRAIN; }

/* A free list is linked through the first word of each block. */
INLINE void *unchain(void **chain) {
    void *memory = *chain;
    memcpy(chain, memory, sizeof(void *));
    return memory;
}

INLINE void chain_up(void **chain, void *memory) { memcpy(memory, chain, sizeof(void *)), *chain = memory; }

INLINE void *allocate(Machine *m, Int size) {
    if (!IS_SMALL(size)) return resize_large(m, NULL, 0, size);
    void **chain = &m->free[grains_in(size)];
    return LIKELY(*chain) ? unchain(chain) : carve(m, grains_in(size) * GRAIN);
}

INLINE void deallocate(Machine *m, void *memory, Int size) {
    if (!size) return;
    if (!IS_SMALL(size)) return free_large(m, memory, size);
    chain_up(&m->free[grains_in(size)], memory);
}

OUTLINE void *reallocate(Machine *m, void *old, Int old_size, Int size);

/* `count * each` bytes. More than the memory limit ends the run. */
INLINE Int bytes_for(Machine *m, Int count, Int each) {
    Int size;
    if (UNLIKELY(__builtin_mul_overflow(count, each, &size) || size > m->memory_limit)) over_limit(m, "memory");
    return size;
}

/* A new capacity: twice the old, or less near the memory limit, but at least what is needed. */
ROUTINE Int grown_capacity(Machine *m, Int needed, Int capacity, Int each);
