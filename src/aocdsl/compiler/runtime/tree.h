/* The tree is one array of 32-bit cells, and a node is the index of its first, which is its operation. Node 0 is an
 * absent block. Keeping it this small keeps a large program within a few bytes for each of its own. */
#pragma once
#include "parsing.h"

typedef uint32_t Cell;
typedef uint32_t Item; /* A child that waits for its parent: a node. */

enum Operation {
    OP_ABSENT,
    OP_SET_PC,   /* its new value */
    OP_SEQUENCE, /* count, unused, children */
    OP_PASS,     /* count, the index of the one child with a value, children */
    OP_INT,      /* start, end, value: a token, by the type that it has unless an annotation says otherwise */
    OP_FLOAT,
    OP_STR,
    OP_UNREAD,   /* start, end, the operation that its name promises: a token that may not be that number */
    FIRST_ACTION /* start, then arguments, or a count and children */
};

/* These two nodes follow node 0, and do nothing. Among a node's children they stand for missing optional ones. */
enum { MISSING_WITHOUT_VALUE = 1, MISSING_WITH_VALUE };
#define IS_MISSING(node) ((node) <= MISSING_WITH_VALUE)

#define CELLS(node) ((const Cell *)m->tree.bytes + (node))

INLINABLE Cell *new_node(Machine *m, uint32_t *node, Cell operation, Int size) {
    if (UNLIKELY(m->tree.size / sizeof(Cell) + size > UINT32_MAX)) over_limit(m, "memory");
    *node = m->tree.size / sizeof(Cell);
    Cell *cells = extend(m, &m->tree, (1 + size) * sizeof(Cell));
    *cells = operation;
    return cells;
}

INLINE Cell spill(Machine *m, Word word) {
    *(Word *)extend(m, &m->spilled, sizeof(Word)) = word;
    return ~(Cell)(m->spilled.size / sizeof(Word) - 1);
}

/* A word in a cell: itself if it is small, as most numbers and names are, and otherwise its index in a side table. */
INLINE Cell pack(Machine *m, Word word) { return LIKELY(word <= INT32_MAX) ? word : spill(m, word); }

INLINE Word unpack(Machine *m, Cell cell) {
    return LIKELY(cell <= INT32_MAX) ? cell : ((Word *)m->spilled.bytes)[~cell];
}

/* These are only for a token that surely is a number. Any other fails when it is reached, as on the VM. */
INLINABLE Cell pack_int(Machine *m, Int start, Int end) { return pack(m, token_int(m, start, end)); }
INLINABLE Cell pack_float(Machine *m, Int start, Int end) { return pack(m, float_word(token_float(m, start, end))); }
INLINE Int unpack_int(Machine *m, Cell cell) { return unpack(m, cell); }
INLINE double unpack_float(Machine *m, Cell cell) { return as_float(unpack(m, cell)); }
INLINE Str unpack_str(Machine *m, Cell cell) { return unpack(m, cell); }

/* The tree outlives every run of it, so its strings are marked as literals and never counted. A long one's place in the
 * text follows its address, for specialised code to have its own copy. */
INLINABLE Cell pack_str(Machine *m, Int start, Int end) {
    Str s = token_str(m, start, end);
    if (!is_counted(s)) return pack(m, s);
#ifdef AOCDSL_TEXTS /* That of a text which may be freed stays counted, and is followed by the cell of the one before. \
                     */
    if (m->texts.start) {
        Cell cell = spill(m, s);
        return spill(m, m->texts.strings), m->texts.strings = cell;
    }
#endif
    Cell cell = spill(m, s + 2);
    return spill(m, (Word)start << 32 | end), cell;
}

/* Move `*p` past digits, and give their count. */
INLINE Int skip_digits(const Byte **p, const Byte *end) {
    const Byte *start = *p;
    while (*p < end && **p >= '0' && **p <= '9') ++*p;
    return *p - start;
}

INLINE int is_surely_number(const Byte *p, const Byte *end, int is_float) {
    p += *p == '-' || *p == '+';
    Int digits = skip_digits(&p, end);
    if (!is_float) return p == end && digits && digits <= 18;
    if (p < end && *p == '.') p++, digits += skip_digits(&p, end);
    if (digits && end - p > 1 && (*p | 0x20) == 'e') {
        p += p[1] == '-' || p[1] == '+' ? 2 : 1;
        digits = skip_digits(&p, end);
    }
    return p == end && digits;
}

ROUTINE uint32_t token_node(Machine *m, Cell operation, const Slot *slot) {
    uint32_t node, start = slot->start, end = slot->end;
    Cell promised = operation;
    const Byte *bytes = bytes_at(m, start);
    if (operation != OP_STR && !is_surely_number(bytes, bytes + (end - start), operation == OP_FLOAT))
        operation = OP_UNREAD;
    Cell value = operation == OP_INT     ? pack_int(m, start, end)
                 : operation == OP_FLOAT ? pack_float(m, start, end)
                 : operation == OP_STR   ? pack_str(m, start, end)
                                         : promised;
    Cell *cells = new_node(m, &node, operation, 3);
    cells[1] = start, cells[2] = end, cells[3] = value;
    return node;
}

ROUTINE uint32_t parent_node(Machine *m, Cell operation, Cell first, Cell second, const uint32_t *children, Int count) {
    uint32_t node;
    Cell *cells = new_node(m, &node, operation, 2 + count);
    cells[1] = first, cells[2] = second;
    memcpy(cells + 3, children, count * sizeof(Cell));
    return node;
}

/* Each language defines these. `run_action` is inlined into the two loops below, which are a run's innermost. */
GENERATED_INLINE int has_raised(Machine *m); /* It need not look, if no action can. */
GENERATED_INLINE int gives_value(Cell action);
GENERATED_INLINE void run_action(Machine *m, const Cell *n);
GENERATED const Address *all_evaluators(void);

INLINE int has_value(Cell operation) {
    return operation >= FIRST_ACTION ? gives_value(operation - FIRST_ACTION) : operation >= OP_PASS;
}

ROUTINE uint32_t plain_node(Machine *m, const Item *children, Int count) {
    Int valued = 0, last = 0;
    for (Int i = 0; i < count; i++)
        if (has_value(*CELLS(children[i]))) valued++, last = i;
    return parent_node(m, valued == 1 ? OP_PASS : OP_SEQUENCE, count, last, children, count);
}

/* Give the node that is being built a number, by which `here` knows it in both passes. */
INLINABLE Cell number_node(Machine *m, uint32_t start, uint32_t end) {
    uint32_t *span = extend(m, &m->spans, 2 * sizeof(uint32_t));
    span[0] = start, span[1] = end;
    return m->spans.size / (2 * sizeof(uint32_t));
}

INLINE void move_to_node(Machine *m, Cell number) { m->node = number, m->at = node_start(m, number); }

/* Children bind differently in the first pass, so that has a tree of its own. */
ROUTINE void build_trees(Machine *m, int has_first_pass) {
    uint32_t absent;
    if (m->is_parsed) return;
    for (Int i = 0; i <= MISSING_WITH_VALUE; i++) new_node(m, &absent, OP_ABSENT, 0);
    for (m->is_first_pass = has_first_pass; m->is_first_pass; m->is_first_pass = 0)
        parse(m, 1), m->first_root = m->root;
    m->spans.size = 0;
    parse(m, 1);
    free(m->items.bytes);
    m->items = (Buffer){0};
    m->evaluators = all_evaluators(), m->cells = m->tree.bytes;
    m->spilled_words = m->spilled.bytes, m->spilled_count = m->spilled.size / sizeof(Word);
    __atomic_store_n(&m->cell_count, m->tree.size / sizeof(Cell), __ATOMIC_RELEASE);
}

GENERATED void run_nodes(Machine *m, const Cell *nodes, Int count);
GENERATED void run_statements(Machine *m);

OUTLINE void run_plain_node(Machine *m, const Cell *n) {
    if (*n == OP_SEQUENCE || *n == OP_PASS) run_nodes(m, n + 3, n[1]);
    else if (*n == OP_SET_PC) m->run.pc = n[1];
}

#ifdef AOCDSL_PARSER_PART
GENERATED SHARED void run_nodes(Machine *m, const Cell *nodes, Int count) {
    check_stack(m);
    for (Int i = 0; i < count && !has_raised(m); i++) run_action(m, CELLS(nodes[i]));
}

GENERATED void run_node(Machine *m, uint32_t node) {
    const Cell *n = CELLS(node);
#ifdef AOCDSL_LARGE /* Where it is no more than a switch. */
    run_action(m, n);
#else
    if (*n == OP_SEQUENCE) run_nodes(m, n + 3, n[1]);
    else run_nodes(m, &node, 1);
#endif
}

/* Run the root's children as statements, under `pc`. */
GENERATED SHARED void run_statements(Machine *m) {
    const Cell *root = CELLS(m->root), *statements = *root < FIRST_ACTION ? root + 3 : &m->root;
    uint64_t count = *root < FIRST_ACTION ? root[1] : 1;
    for (Int pc = 0; (uint64_t)pc < count; m->run.pc = pc = m->run.next_pc) {
        m->run.next_pc = pc + 1;
        run_action(m, CELLS(statements[pc]));
        if (has_raised(m)) return;
    }
}

#endif

/* In the first pass, `pc` is the number of the statement that holds the current node. */
ROUTINE void number_statements(Machine *m, Item *statements, Int count) {
    for (Int i = 0, pc = 0; i < count && !m->texts.start; i++) {
        if (IS_MISSING(statements[i])) continue;
        Item wrapped[3] = {0, statements[i], 0};
        new_node(m, &wrapped[0], OP_SET_PC, 1)[1] = pc++;
        new_node(m, &wrapped[2], OP_SET_PC, 1)[1] = 0;
        statements[i] = plain_node(m, wrapped, 3);
    }
}

ROUTINE void run_first_pass(Machine *m) {
    m->is_first_pass = 1;
    run_node(m, m->first_root);
    settle(m);
    if (m->has_errors) fail(m, ""); /* Python has the errors already. */
    m->is_first_pass = 0;
}

/* An address would differ from one run to the next. */
ROUTINE void keep_attribute(Machine *m, Value value) {
    *(Value *)extend(m, &m->attributes, sizeof value) = (Value){value.tag, value.tag < TAG_STR ? value.word : 0};
}

ROUTINE void publish_attributes(Machine *m) {
    m->attribute_words = m->attributes.bytes;
    __atomic_store_n(&m->attribute_count, m->attributes.size / sizeof(Value), __ATOMIC_RELEASE);
}

/* Run what comes before the child whose value a node passes on, and give that child. */
ROUTINE uint32_t before_passing(Machine *m, const Cell *n) { return run_nodes(m, n + 3, n[2]), n[3 + n[2]]; }
ROUTINE void after_passing(Machine *m, const Cell *n) { run_nodes(m, n + 4 + n[2], n[1] - n[2] - 1); }
