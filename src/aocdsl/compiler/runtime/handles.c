#include "handles.h"

enum { FEWEST_BIGS = 256, USUAL_BIGS = 4096, FEWEST_BYTES_TO_COLLECT = 256 << 10 };
enum { SLOTS_FOR_EACH = 4, BIG_BYTES = sizeof(Big) + SLOTS_FOR_EACH * sizeof(uint32_t), LIMBS_SAMPLED = 8 };

OUTLINE Limb *workspace(Machine *m, Int size) {
    Buffer *room = &m->bigs.workspace;
    if (UNLIKELY(size >= room->capacity / 8)) enlarge(m, room, bytes_for(m, size + 1, sizeof(Limb)));
    return (Limb *)room->bytes;
}

INLINE uint32_t hash_limbs(const Limb *limbs, Int size) {
    const uint64_t golden = 0x9E3779B97F4A7C15u;
    uint64_t sum = size & 1 ? limbs[size - 1] * golden : 0, key = golden;
    for (Int i = 0; i < size - 1; i += 2, key += 0xD1B54A32D192ED03u) {
        TwoLimbs product = (TwoLimbs)(limbs[i] + key) * (limbs[i + 1] ^ key);
        sum += (Limb)product ^ (Limb)(product >> 64);
    }
    return (sum ^ sum >> 32) * golden >> 32 | 1;
}

/* Hashing a long magnitude would cost as much as making it. So one entry in each family with the same size and ends
 * goes by a hash of those alone, which is even. All other entries go by a full hash, which is odd. */
OUTLINE uint32_t family_hash(const Limb *limbs, Int size) {
    return (hash_limbs(limbs, LIMBS_SAMPLED / 2) + 3 * hash_limbs(limbs + size - LIMBS_SAMPLED / 2, LIMBS_SAMPLED / 2) +
            size)
           << 1;
}

INLINE Big *entry_in(Bigs *bigs, uint32_t slot) { return bigs->entries + (slot & (2 * bigs->capacity - 1)) - 1; }

/* A slot of the index holds an entry's number plus one, below as much of its hash as there is room for. This gives the
 * slot of the entry with some hash, and with some limbs if those are given, or else the empty slot where it would go.
 */
INLINE uint32_t *find_big(Bigs *bigs, uint32_t hash, const Limb *limbs, Int size) {
    for (uint64_t i = hash >> 1;; i++) {
        uint32_t *slot = bigs->index + (i & (SLOTS_FOR_EACH * bigs->capacity - 1));
        if (!*slot) return slot;
        if ((*slot ^ hash) >= 2 * bigs->capacity) continue;
        Big *big = entry_in(bigs, *slot);
        if (big->hash == hash && (!limbs || (big->size == size && !memcmp(limbs_of(big), limbs, 8 * size))))
            return slot;
    }
}

INLINE uint32_t big_slot(Bigs *bigs, Big *big) {
    return (big->hash & -(2 * bigs->capacity)) | (big - bigs->entries + 1);
}

/* Index the live entries afresh, and list the free ones. A family whose head has died gets another. */
INLINE void index_bigs(Bigs *bigs) {
    Big *end = bigs->entries + bigs->capacity;
    memset(bigs->index, 0, SLOTS_FOR_EACH * bigs->capacity * sizeof(uint32_t));
    bigs->first_free = 0;
    for (Big *big = end; big-- > bigs->entries;) {
        if (!big->size) big->next_free = bigs->first_free, bigs->first_free = big - bigs->entries + 1;
        else if (big->size <= LIMBS_SAMPLED || !(big->hash & 1))
            *find_big(bigs, big->hash, big->held, 0) = big_slot(bigs, big);
    }
    for (Big *big = bigs->entries; big < end; big++) {
        if (big->size <= LIMBS_SAMPLED || !(big->hash & 1)) continue;
        uint32_t family = family_hash(big->limbs, big->size);
        if (!*find_big(bigs, family, NULL, 0)) big->hash = family;
        *find_big(bigs, big->hash, big->limbs, 0) = big_slot(bigs, big);
    }
}

/* Limbs come in blocks of four sizes to each power of two. Dead blocks are used again, since the system would take
 * their pages back and have to clear them. Gives the number of the size, and rounds `*size` up to it. */
INLINE int block_class(Int *size) {
    int dropped = 61 - __builtin_clzll(*size), leading = ((*size - 1) >> dropped) + 1;
    *size = (Int)leading << dropped;
    return 4 * dropped + leading - 4;
}

OUTLINE void free_spare_blocks(Bigs *bigs) {
    for (int i = 0; i < BLOCK_CLASSES; i++)
        while (bigs->spare[i]) free(unchain(bigs->spare + i));
}

OUTLINE __attribute__((no_sanitize_address)) Int mark_bigs(Bigs *bigs, const void *start, Int bytes) {
    for (const Word *word = start, *end = word + bytes / 8; word < end; word++) {
        int is_handle = *word >> 59 == POSITIVE_HANDLES >> 59 || (Int)*word >> 59 == NEGATIVE_HANDLES >> 59;
        if (is_handle && entry_number(*word) < (uint64_t)bigs->capacity)
            bigs->entries[entry_number(*word)].is_found = 1;
    }
    return bytes;
}

/* Mark what the stack and the run's memory may refer to, and give the count of bytes searched. */
OUTLINE Int mark_all_bigs(Machine *m) {
    const Byte *top = __builtin_frame_address(0);
    if ((uint64_t)(m->stack_base - top) > (uint64_t)m->stack_bytes) { /* Python calls back from another thread. */
        for (Int i = 0; i < m->bigs.capacity; i++) m->bigs.entries[i].is_found = 1;
        return 0;
    }
    Int bytes = mark_bigs(&m->bigs, top, m->stack_base - top) + mark_bigs(&m->bigs, m, m->size);
    for (Allocation *block = m->large.next; block != &m->large; block = block->next)
        bytes += mark_bigs(&m->bigs, block + 1, block->size);
    Buffer *held[] = {&m->slots, &m->items, &m->spilled, m->set_aside, m->set_aside + 1};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        if (held[i]->bytes) bytes += mark_bigs(&m->bigs, held[i]->bytes, held[i]->capacity);
    return bytes;
}

/* Free the entries that were not marked, and give the count of the others. */
INLINE Int sweep_bigs(Machine *m, Bigs *bigs) {
    Int live = 0;
    free_spare_blocks(bigs);
    for (Big *big = bigs->entries; big < bigs->entries + bigs->capacity; big++) {
        Int size = big->size;
        if (big->is_found || big->is_pinned || big->is_saved) {
            live += size > 0, big->is_found = 0;
            continue;
        }
        if (size > LIMBS_HELD) chain_up(bigs->spare + block_class(&size), big->limbs), m->memory_used -= 8 * size;
        big->size = 0;
    }
    return live;
}

INLINE void grow_bigs(Machine *m, Bigs *bigs, Int capacity) {
    Big *entries = realloc(bigs->entries, capacity * BIG_BYTES);
    if (!entries) over_limit(m, "memory");
    memset(entries + bigs->capacity, 0, (capacity - bigs->capacity) * sizeof(Big));
    m->memory_used += (capacity - bigs->capacity) * BIG_BYTES;
    bigs->entries = entries, bigs->index = (uint32_t *)(entries + capacity), bigs->capacity = capacity;
}

/* The next collection is put off until enough has been made to pay for the search. */
OUTLINE void collect_bigs(Machine *m) {
    Bigs *bigs = &m->bigs;
    __builtin_unwind_init(); /* This puts the callers' registers on the stack. */
    Int searched = bigs->capacity ? mark_all_bigs(m) : 0, live = bigs->capacity ? sweep_bigs(m, bigs) : 0;
    Int room = m->memory_limit - m->memory_used, capacity = bigs->capacity ? 2 * bigs->capacity : FEWEST_BIGS;
    Int is_crowded = 2 * live >= bigs->capacity, is_needed = 8 * live >= 7 * bigs->capacity;
    Int is_too_small = !bigs->first_free && (capacity <= USUAL_BIGS || capacity < searched / 32);
    if (capacity <= MOST_BIGS && capacity * BIG_BYTES / 2 < room && (is_crowded || is_too_small))
        grow_bigs(m, bigs, capacity);
    else if (is_needed) over_limit(m, "memory");
    index_bigs(bigs);
    Int allowance = (searched + m->memory_used) / 2;
    bigs->bytes_left = FEWEST_BYTES_TO_COLLECT + (allowance < room / 4 ? allowance : room / 4);
}

INLINE Limb *new_block(Machine *m, Int size) {
    void **spare = m->bigs.spare + block_class(&size);
    if (8 * size > m->memory_limit - m->memory_used || size >> 29) over_limit(m, "memory");
    Limb *block = *spare ? unchain(spare) : malloc(8 * size);
    if (!block) over_limit(m, "memory");
    m->memory_used += 8 * size, m->bigs.bytes_left -= 8 * size;
    return block;
}

OUTLINE Int int_from_limbs(Machine *m, const Limb *limbs, Int size, int is_negative) {
    Bigs *bigs = &m->bigs;
    if (!(size = trimmed(limbs, size))) return 0;
    Limb low = is_negative ? -*limbs : *limbs;
    if (size == 1 && *limbs < (Limb)SMALL_LIMIT + is_negative) return low;
#ifdef AOCDSL_STRESS
    if (bigs->capacity <= FEWEST_BIGS && m->memory_used < 1 << 20) bigs->bytes_left -= FEWEST_BYTES_TO_COLLECT / 8;
#endif
    if (UNLIKELY(!bigs->first_free || bigs->bytes_left < 8 * size)) collect_bigs(m);
    uint32_t hash = 0, *slot = NULL;
    if (size > LIMBS_SAMPLED) {
        hash = family_hash(limbs, size), slot = find_big(bigs, hash, NULL, 0);
        Big *head = *slot ? entry_in(bigs, *slot) : NULL;
        if (head && (head->size != size || memcmp(head->limbs, limbs, 8 * size))) slot = NULL;
    }
    if (!slot) hash = hash_limbs(limbs, size), slot = find_big(bigs, hash, limbs, size);
    if (!*slot) {
        Big *big = bigs->entries + bigs->first_free - 1;
        Int next = big->next_free;
        if (size > LIMBS_HELD) big->limbs = memcpy(new_block(m, size), limbs, 8 * size);
        else big->held[0] = *limbs, big->held[size / 2] = limbs[size / 2], big->held[size - 1] = limbs[size - 1];
        big->hash = hash, big->size = size;
        *slot = big_slot(bigs, big), bigs->first_free = next;
    }
    return (is_negative ? NEGATIVE_HANDLES : POSITIVE_HANDLES) + ((entry_in(bigs, *slot) - bigs->entries) << 32) +
           (uint32_t)low;
}

OUTLINE Int int_literal(Machine *m, const Limb *literal) {
    KnownLiteral *known = m->bigs.literals + (uintptr_t)literal / 16 % KNOWN_LITERALS;
    if (known->limbs != literal)
        *known = (KnownLiteral){literal, int_from_limbs(m, literal + 1, magnitude(*literal), (Int)*literal < 0)};
    return known->handle;
}

ROUTINE void set_bigs_saved(Machine *m, int is_saved) {
    for (Int i = 0; i < m->bigs.capacity; i++) m->bigs.entries[i].is_saved = is_saved && m->bigs.entries[i].size;
}

ROUTINE Int bytes_in_bigs(const Bigs *bigs) {
    Int bytes = bigs->capacity * BIG_BYTES;
    for (Int i = 0; i < bigs->capacity; i++) {
        Int size = bigs->entries[i].size;
        if (size > LIMBS_HELD) block_class(&size), bytes += 8 * size;
    }
    return bytes;
}

ROUTINE void close_bigs(Machine *m) {
    for (Int i = 0; i < m->bigs.capacity; i++)
        if (m->bigs.entries[i].size > LIMBS_HELD) free(m->bigs.entries[i].limbs);
    free_spare_blocks(&m->bigs), free(m->bigs.entries), free(m->bigs.workspace.bytes);
}
