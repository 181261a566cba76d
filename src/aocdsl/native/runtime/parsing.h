/* What generated lexers and parsers share: their stacks, and the tree for languages that need one. */
#define NO_START UINT32_MAX /* Of a symbol that covers no text. */

typedef struct {
    const Byte *text, *end;
    const Byte *start, *next; /* The token just read. */
    const Byte *previous;     /* Where the one before it starts. */
} Scanner;

/* A symbol on the parser's stack. Its children wait on a second stack, from index `first` up. */
typedef struct {
    uint32_t state, start, end, first;
} Slot;

INLINE uint32_t earlier(uint32_t a, uint32_t b) { return a < b ? a : b; }

INLINE void move_to(Machine *m, uint32_t start) {
    if (start != NO_START) m->at = start;
}

/* Move `p` past the bytes that pass a test of `word`, eight at a time, so that a run's length costs no branch. */
#define SKIP_RUN(test) \
    while (LIKELY(p + 8 <= s->end)) { \
        uint64_t word = eight_bytes(p), stops = (test) ^ HIGH_BITS; \
        if (LIKELY(stops)) { \
            p += __builtin_ctzll(stops) / 8; \
            break; \
        } \
        p += 8; \
    }

/* Which of a language's classes of characters a non-ASCII one is in. `ranges` holds first codes and classes. */
OUTLINE int class_of(const uint32_t *ranges, int count, const Byte *bytes) {
    uint32_t code = code_at(bytes);
    while (count > 1) {
        int half = count / 2;
        if (ranges[2 * half] <= code) ranges += 2 * half, count -= half;
        else count = half;
    }
    return ranges[1];
}

/* Where the character is that comes `count` before `p`, or NULL. */
INLINE const Byte *step_back(const Byte *text, const Byte *p, Int count) {
    for (; count; count--) {
        if (p == text) return NULL;
        while (is_continuation(*--p)) {}
    }
    return p;
}

/* Tell Python where the program left the grammar, with the states from which it can work out what was expected. */
EXIT mismatch(Machine *m, const Slot *top, Int offset, Int previous) {
    const Slot *slots = (Slot *)m->slots.bytes;
    begin_message(m);
    put_tag(m, '(', top - slots + 3);
    put_int(m, offset);
    put_int(m, previous);
    for (const Slot *slot = slots; slot <= top; slot++) put_int(m, slot->state);
    leave(m, MISMATCHED, m->wire.bytes, m->wire.size);
}

/* The tree is one array of 32-bit cells, and a node is the index of its first, which is its operation. Node 0 is an
 * absent block. Keeping it this small keeps a large program within a few bytes for each of its own. */
typedef uint32_t Cell;

enum Operation {
    OP_ABSENT,
    OP_SEQUENCE, /* count, unused, children */
    OP_PASS,     /* count, the index of the one child with a value, children */
    OP_INT,      /* start, end, value: a token, by the type that it has unless an annotation says otherwise */
    OP_FLOAT,
    OP_STR,
    OP_LONG_INT, /* start, end */
    FIRST_ACTION /* start, then arguments, or a count and children */
};

#define CELLS(node) ((const Cell *)m->tree.bytes + (node))

INLINE Cell *new_node(Machine *m, uint32_t *node, Cell operation, Int size) {
    if (UNLIKELY(m->tree.size / sizeof(Cell) + size > UINT32_MAX)) over_limit(m, "memory");
    *node = m->tree.size / sizeof(Cell);
    Cell *cells = extend(m, &m->tree, (1 + size) * sizeof(Cell));
    *cells = operation;
    return cells;
}

/* A word in a cell: itself if it is small, as most numbers and names are, and otherwise its index in a side table. */
INLINE Cell pack(Machine *m, Word word) {
    if (LIKELY(word <= INT32_MAX)) return word;
    *(Word *)extend(m, &m->spilled, sizeof(Word)) = word;
    return ~(Cell)(m->spilled.size / sizeof(Word) - 1);
}

INLINE Word unpack(Machine *m, Cell cell) { return LIKELY(cell <= INT32_MAX) ? cell : ((Word *)m->spilled.bytes)[~cell]; }

INLINE Cell pack_int(Machine *m, Int start, Int end) { return pack(m, token_int(m, start, end)); }
INLINE Cell pack_float(Machine *m, Int start, Int end) { return pack(m, *(Word *)&(double){token_float(m, start, end)}); }
INLINE Int unpack_int(Machine *m, Cell cell) { return unpack(m, cell); }
INLINE double unpack_float(Machine *m, Cell cell) { return as_float(unpack(m, cell)); }
INLINE Str unpack_str(Machine *m, Cell cell) { return unpack(m, cell); }

/* The tree outlives every run of it, so its strings are marked as literals and never counted. */
INLINE Cell pack_str(Machine *m, Int start, Int end) {
    Str s = token_str(m, start, end);
    if (is_counted(s)) {
        s += 2;
        COUNT(-1);
    }
    return pack(m, s);
}

static uint32_t token_node(Machine *m, Cell operation, const Slot *slot) {
    uint32_t node, start = slot->start, end = slot->end;
    if (operation == OP_INT && end - start > 18) operation = OP_LONG_INT;
    Cell value = operation == OP_INT ? pack_int(m, start, end) : operation == OP_FLOAT ? pack_float(m, start, end) : operation == OP_STR ? pack_str(m, start, end) : 0;
    Cell *cells = new_node(m, &node, operation, 3);
    cells[1] = start, cells[2] = end, cells[3] = value;
    return node;
}

static uint32_t parent_node(Machine *m, Cell operation, Cell first, Cell second, const uint32_t *children, Int count) {
    uint32_t node;
    Cell *cells = new_node(m, &node, operation, 2 + count);
    cells[1] = first, cells[2] = second;
    memcpy(cells + 3, children, count * sizeof(Cell));
    return node;
}

/* These work on the locals of a generated `parse`. */
#define MAKE_ROOM() \
    do { \
        Int depth = top ? top - (Slot *)m->slots.bytes : 0; \
        reserve_stacks(m, (depth + 2 * SLACK) * sizeof(Slot), ((Int)count + 2 * SLACK) * sizeof(Item)); \
        top = (Slot *)m->slots.bytes + depth; \
        slots_end = (Slot *)m->slots.bytes + m->slots.capacity / sizeof(Slot) - SLACK; \
        items = (Item *)m->items.bytes; \
        items_end = m->items.capacity / sizeof(Item) - SLACK; \
    } while (0)

#define CHECK_ROOM() \
    if (UNLIKELY(top >= slots_end || count >= items_end)) MAKE_ROOM()

/* Take away the place of the `nth` of a production's `size` symbols. */
#define DROP_PLACE(nth, size) \
    do { \
        memmove(items + top[nth].first, items + top[nth].first + 1, (--count - top[nth].first) * sizeof(Item)); \
        for (int later = (nth) + 1; later <= (size); later++) top[later].first--; \
    } while (0)

COLD void reserve_stacks(Machine *m, Int slot_bytes, Int item_bytes) {
    if (m->slots.capacity < slot_bytes) enlarge(m, &m->slots, slot_bytes);
    if (m->items.capacity < item_bytes) enlarge(m, &m->items, item_bytes);
}
