#include "machine.h"
#include "host.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

EXIT leave(Machine *m, enum Status status, const void *reply, Int size) {
    m->guard = NULL, m->reply = reply;
    m->reply_size = size;
    longjmp(*m->exit, status);
}

COLD void stop_if_wanted(Machine *m) {
    if (!m->python_host) leave(m, STOPPED, "", 0);
    m->must_stop = m->python->takings = 0, call_host(m, "tick", NULL, 0);
}

EXIT fail(Machine *m, const char *message) { leave(m, FAILED, message, strlen(message)); }
EXIT over_limit(Machine *m, const char *limit) { leave(m, OVER_LIMIT, limit, strlen(limit)); }
EXIT unforeseen(Machine *m) { leave(m, UNFORESEEN, "", 0); }

enum { LARGE_PAGES_FROM = 4 << 20 };

/* Large pages make a big table several times cheaper both to fill and to look things up in. */
ROUTINE void *resize_block(void *old, Int size) {
    void *block = realloc(old, size);
#ifdef MADV_HUGEPAGE
    uintptr_t slack = (uintptr_t)block % 4096;
    if (block && size >= LARGE_PAGES_FROM) madvise((Byte *)block - slack, size + slack, MADV_HUGEPAGE);
#endif
    return block;
}

COLD void enlarge(Machine *m, Buffer *buffer, Int size) {
    Int capacity = size + size / 2 + 1024;
    /* When `parse` adds to the tree, running actions and the profiler still point into it, so the old copy stays. */
    int stays = m->texts.start && buffer->bytes && (buffer == &m->tree || buffer == &m->spilled);
    Byte **retired = stays ? memset(extend(m, &m->retired, sizeof *retired), 0, sizeof *retired) : NULL;
    Byte *bytes = resize_block(stays ? NULL : buffer->bytes, capacity);
    if (!bytes) over_limit(m, "memory");
    if (stays) memcpy(bytes, *retired = buffer->bytes, buffer->capacity);
    buffer->bytes = bytes;
    buffer->capacity = capacity;
}

OUTLINE void *resize_large(Machine *m, void *old, Int old_size, Int size) {
    if (size - old_size > m->memory_limit - m->memory_used) over_limit(m, "memory");
    if (old && ((Allocation *)old - 1)->is_saved) { /* It must keep its place. */
        free_large(m, old, old_size);
        return memcpy(resize_large(m, NULL, 0, size), old, old_size < size ? old_size : size);
    }
    Allocation *block = resize_block(old ? (Allocation *)old - 1 : NULL, sizeof(Allocation) + size);
    if (!block) over_limit(m, "memory");
    if (!old) *block = (Allocation){.previous = &m->large, .next = m->large.next};
    block->size = size;
    block->previous->next = block->next->previous = block;
    m->memory_used += size - old_size;
    if (m->memory_used > m->collection_bytes) m->next_collection = 0;
    return block + 1;
}

OUTLINE void free_large(Machine *m, void *memory, Int size) {
    Allocation *block = (Allocation *)memory - 1;
    block->previous->next = block->next;
    block->next->previous = block->previous;
    m->memory_used -= size;
    if (!block->is_saved) free(block);
}

OUTLINE void *carve(Machine *m, Int size) {
    if (m->fresh_end - m->fresh < size) {
        int is_roomy = m->memory_used >= LARGE_PAGES_FROM && m->memory_limit - m->memory_used > 16 * LARGE_PAGES_FROM;
        Int chunk = is_roomy ? LARGE_PAGES_FROM : CHUNK;
        m->fresh = resize_large(m, NULL, 0, chunk);
        m->fresh_end = m->fresh + chunk;
    }
    m->fresh += size;
    return m->fresh - size;
}

OUTLINE void *reallocate(Machine *m, void *old, Int old_size, Int size) {
    if (old_size && !IS_SMALL(old_size) && !IS_SMALL(size)) return resize_large(m, old, old_size, size);
    void *memory = allocate(m, size);
    if (old_size) memcpy(memory, old, old_size < size ? old_size : size);
    deallocate(m, old, old_size);
    return memory;
}

ROUTINE Int grown_capacity(Machine *m, Int needed, Int capacity, Int each) {
    Int spare_bytes = (m->memory_limit - m->memory_used) / 2;
    Int wanted = capacity + (capacity * each <= spare_bytes ? capacity : spare_bytes / each);
    return needed > wanted ? needed : wanted;
}
