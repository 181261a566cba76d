/* One run's memory, its ways of stopping, and what it shares with Python.
 *
 * The runtime's files are pasted, in the order that translate.py gives, ahead of each language's own C. Everything a
 * run allocates belongs to its Machine, so a failure can jump straight out and closing the machine frees it all.
 */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "native code needs a 64-bit little-endian machine"
#endif

#define OUTLINE static __attribute__((noinline))

/* A compiler's time grows faster than a function does. So in a large language functions stay apart, and the parser,
 * which is one function, is not optimised. */
#ifndef AOCDSL_LARGE
#define INLINE static inline __attribute__((always_inline))
#define INLINABLE static inline
#define PARSER OUTLINE
#else
#define INLINE static inline
#define INLINABLE OUTLINE
#ifdef __clang__
#define PARSER OUTLINE __attribute__((optnone))
#else
#define PARSER OUTLINE __attribute__((optimize("O0")))
#endif
#endif

#define COLD static __attribute__((noinline, cold))
#define EXIT COLD __attribute__((noreturn)) void
#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)

/* Every value is one 64-bit word, or for a tuple several. */
typedef int64_t Int;
typedef uint64_t Str;
typedef uint64_t __attribute__((may_alias)) Word;
typedef unsigned char Byte;

enum Status { DONE, FAILED, OVER_LIMIT, HANDED_OVER, MISMATCHED, STOPPED };
enum { GRAIN = 16, LARGEST_SMALL = 512, CHUNK = 32 << 10, NOWHERE = -1, MAX_DEPTH = 10000 };

typedef struct Allocation {
    struct Allocation *previous, *next;
} Allocation;

typedef struct {
    Byte *bytes;
    Int size, capacity;
} Buffer;

/* What a rerun sets aside, beside the language's own variables. */
typedef struct {
    Int pc, next_pc, emitted, is_running, is_quiet;
    Str output;
} Run;

typedef struct Machine {
    /* Python reads and writes these as the array that machine.py describes. */
    volatile Int attention, must_stop;
    Int at;
    const Byte *reply;
    Int reply_size;
    const Byte *text;
    Int text_size, source_size, is_ascii;
    Int steps_left, memory_limit, stack_bytes;
    int (*host)(const char *operation, const Byte *arguments, Int size);
    Int allocations;

    Run run;
    Int depth, is_parsed, is_comparing, last_serial, dump_depth;
    Int is_reading_ahead; /* Whether a token is being read sooner than the VM would read it. */
    Int may_hold_garbage; /* Counting references frees neither cycles nor all that `halt` jumps over. */
    struct Doomed *doomed;
    uintptr_t stack_floor;
    double began, look_seconds;
    jmp_buf *exit, *halt;
    Buffer wire, unwritten, slots, items, tree, spilled;
    uint32_t root;

    Int memory_used;
    Allocation large;
    Byte *fresh, *fresh_end;
    void *free[LARGEST_SMALL / GRAIN + 1];
} Machine;

/* For the few places that must give up but are too hot to be passed a machine. */
static _Thread_local Machine *current_machine;

EXIT leave(Machine *m, enum Status status, const void *reply, Int size) {
    m->reply = reply;
    m->reply_size = size;
    longjmp(*m->exit, status);
}

EXIT fail(Machine *m, const char *message) { leave(m, FAILED, message, strlen(message)); }
EXIT over_limit(Machine *m, const char *limit) { leave(m, OVER_LIMIT, limit, strlen(limit)); }
EXIT hand_over(Machine *m, const char *reason) { leave(m, HANDED_OVER, reason, strlen(reason)); }
EXIT overflow(Machine *m) { hand_over(m, "an integer needs more than 64 bits"); }

INLINE void check_stack(Machine *m) {
    if (UNLIKELY((uintptr_t)__builtin_frame_address(0) < m->stack_floor))
        hand_over(m, "the program is nested too deeply for the native stack");
}

/* Large pages make a big table several times cheaper both to fill and to look things up in. */
static void *resize_block(void *old, Int size) {
    void *block = realloc(old, size);
#ifdef MADV_HUGEPAGE
    uintptr_t slack = (uintptr_t)block % 4096;
    if (block && size >= 4 << 20) madvise((Byte *)block - slack, size + slack, MADV_HUGEPAGE);
#endif
    return block;
}

/* Buffers hold the program's tree and messages for Python, which do not count as state. */
COLD void enlarge(Machine *m, Buffer *buffer, Int size) {
    Int capacity = size + size / 2 + 1024;
    Byte *bytes = resize_block(buffer->bytes, capacity);
    if (!bytes) over_limit(m, "memory");
    buffer->bytes = bytes;
    buffer->capacity = capacity;
}

INLINE void *extend(Machine *m, Buffer *buffer, Int more) {
    if (UNLIKELY(buffer->size + more >= buffer->capacity)) enlarge(m, buffer, buffer->size + more);
    buffer->size += more;
    return buffer->bytes + buffer->size - more;
}

OUTLINE void *resize_large(Machine *m, void *old, Int old_size, Int size) {
    if (size - old_size > m->memory_limit - m->memory_used) {
        if (m->may_hold_garbage) hand_over(m, "memory is full, and some of it may be garbage that has to be collected");
        over_limit(m, "memory");
    }
    Allocation *block = resize_block(old ? (Allocation *)old - 1 : NULL, sizeof(Allocation) + size);
    if (!block) over_limit(m, "memory");
    if (!old) *block = (Allocation){&m->large, m->large.next};
    block->previous->next = block->next->previous = block;
    m->memory_used += size - old_size;
    return block + 1;
}

OUTLINE void free_large(Machine *m, void *memory, Int size) {
    Allocation *block = (Allocation *)memory - 1;
    block->previous->next = block->next;
    block->next->previous = block->previous;
    m->memory_used -= size;
    free(block);
}

OUTLINE void *carve(Machine *m, Int size) {
    if (m->fresh_end - m->fresh < size) {
        m->fresh = resize_large(m, NULL, 0, CHUNK);
        m->fresh_end = m->fresh + CHUNK;
    }
    m->fresh += size;
    return m->fresh - size;
}

/* Under the sanitizers each allocation stands alone, so that they can see its bounds, and is counted. */
#ifdef AOCDSL_CHECKED
#define IS_SMALL(size) 0
#define COUNT(change) (m->allocations += change)
#else
#define IS_SMALL(size) ((size) <= LARGEST_SMALL)
#define COUNT(change)
#endif

INLINE void *allocate(Machine *m, Int size) {
    COUNT(1);
    if (!IS_SMALL(size)) return resize_large(m, NULL, 0, size);
    uint64_t grains = (uint64_t)(size + GRAIN - 1) / GRAIN;
    void *memory = m->free[grains];
    if (UNLIKELY(!memory)) return carve(m, grains * GRAIN);
    memcpy(&m->free[grains], memory, sizeof(void *));
    return memory;
}

INLINE void deallocate(Machine *m, void *memory, Int size) {
    if (!size) return;
    COUNT(-1);
    if (!IS_SMALL(size)) return free_large(m, memory, size);
    uint64_t grains = (uint64_t)(size + GRAIN - 1) / GRAIN;
    memcpy(memory, &m->free[grains], sizeof(void *));
    m->free[grains] = memory;
}

OUTLINE void *reallocate(Machine *m, void *old, Int old_size, Int size) {
    if (old_size && !IS_SMALL(old_size) && !IS_SMALL(size)) return resize_large(m, old, old_size, size);
    void *memory = allocate(m, size);
    if (old_size) memcpy(memory, old, old_size < size ? old_size : size);
    deallocate(m, old, old_size);
    return memory;
}

/* The bytes that `count` things take, if they can be had at all. */
INLINE Int bytes_for(Machine *m, Int count, Int each) {
    Int size;
    if (UNLIKELY(__builtin_mul_overflow(count, each, &size) || size > m->memory_limit)) over_limit(m, "memory");
    return size;
}

/* Room to grow into: double, but not past the limit while what is needed still fits. */
static Int roomier(Machine *m, Int needed, Int capacity, Int each) {
    Int spare = (m->memory_limit - m->memory_used) / each / 2;
    Int wanted = capacity + (capacity < spare ? capacity : spare);
    return needed > wanted ? needed : wanted;
}
