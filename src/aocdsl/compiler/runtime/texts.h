/* The texts that `parse` is given. Only a language that calls it has this file. See stdlib/builtins/texts.py.
 *
 * A text joins the program's own tree, so its Blocks run as any others do. It takes a stretch of each of four spaces:
 * cells, positions, node numbers and spilled words. The stretches are in the same order in all four.
 *
 * A Block is an uncounted word, so dead texts are found as dead big ints are: by searching the stack and the run's
 * memory for numbers in their stretches. Later texts fill the gaps.
 */
#pragma once
#define AOCDSL_TEXTS
#include "tree.h"

enum Space { CELL_SPACE, POSITION_SPACE, NODE_SPACE, SPILL_SPACE, SPACES };
enum { FEWEST_TEXTS = 16, FEWEST_TEXT_BYTES_TO_COLLECT = 256 << 10, BYTES_A_NODE = 64 /* With its `here`. */ };

typedef struct Parsed {
    uint32_t from[SPACES], to[SPACES];
    Str source, name; /* A newline and a NUL follow the `size` bytes of the first. */
    uint32_t size, level, is_found;
    Cell strings; /* The last of its tree's long strings. See `pack_str`. */
} Parsed;

/* The table's free room is at the cursor, where the next text goes if it fits. Text 0 stands for the program. */
INLINE Parsed *nth_text(Machine *m, Int n) {
    return m->texts.all + (n < m->texts.cursor ? n : n + m->texts.capacity - m->texts.count);
}

/* The last text that starts at or before a number. */
INLINE Parsed *text_around(Machine *m, enum Space space, uint32_t number) {
    Int low = 0, high = m->texts.count;
    while (high - low > 1) {
        Int middle = (low + high) / 2;
        if (nth_text(m, middle)->from[space] <= number) low = middle;
        else high = middle;
    }
    return nth_text(m, low);
}

/* The text of a node's `here`. */
INLINE Parsed *text_of_node(Machine *m, Int node) { return text_around(m, NODE_SPACE, node - 1); }

INLINE Int start_of_text(Machine *m, Int node) {
    return m->texts.count && node ? text_of_node(m, node)->from[POSITION_SPACE] : 0;
}

/* The nodes of the latest text are those after the first number, up to the second. */
INLINE Int nodes_from(Machine *m) { return nth_text(m, m->texts.cursor - 1)->from[NODE_SPACE]; }
INLINE Int nodes_to(Machine *m) { return nth_text(m, m->texts.cursor - 1)->to[NODE_SPACE]; }

INLINE Int cost_of(const Parsed *text) {
    Int bytes[SPACES] = {sizeof(Cell), 0, BYTES_A_NODE, sizeof(Word)}, cost = 0;
    for (int i = 0; i < SPACES; i++) cost += bytes[i] * (text->to[i] - text->from[i]);
    return cost;
}

ROUTINE void release_strings(Machine *m, Cell cell) {
    for (const Word *spilled = (Word *)m->spilled.bytes; cell; cell = spilled[~cell + 1])
        str_release(m, spilled[~cell]);
}

ROUTINE void release_text(Machine *m, const Parsed *text) {
    release_strings(m, text->strings), str_release(m, text->source), str_release(m, text->name);
    for (Int node = text->from[NODE_SPACE]; node < text->to[NODE_SPACE]; node++) ((Word *)m->spans.bytes)[node] = 0;
    m->memory_used -= cost_of(text);
}

/* A run that has been set aside or saved may hold its texts in ways that no search would find. */
INLINE uint32_t text_level(Machine *m) { return m->run.reruns + (m->saved != NULL); }

static __attribute__((noinline, unused, no_sanitize_address)) Int find_texts(Machine *m, const void *start, Int bytes) {
    const Parsed *program = nth_text(m, 0), *last = nth_text(m, m->texts.count - 1);
    for (const uint32_t *number = start, *end = number + bytes / sizeof *number; number < end; number++)
        for (enum Space space = CELL_SPACE; space <= POSITION_SPACE; space++) {
            if (*number < program->to[space] || *number >= last->to[space]) continue;
            Parsed *text = text_around(m, space, *number);
            text->is_found |= *number < text->to[space];
        }
    return bytes;
}

OUTLINE Int find_all_texts(Machine *m) {
    const Byte *top = __builtin_frame_address(0);
    Int bytes = find_texts(m, top, m->stack_base - top) + find_texts(m, m, m->size);
    for (Allocation *block = m->large.next; block != &m->large; block = block->next)
        if ((void *)(block + 1) != m->texts.all) bytes += find_texts(m, block + 1, block->size);
    return bytes + find_texts(m, m->frames.bytes, m->frames.size);
}

INLINE int must_collect_texts(Machine *m) {
    int is_own_stack = (uint64_t)(m->stack_base - (Byte *)__builtin_frame_address(0)) < (uint64_t)m->stack_bytes;
#ifdef AOCDSL_STRESS
    if (m->texts.count < MOST_STRESSED && m->memory_used < 1 << 20) m->texts.bytes_left = -1;
#endif
    return m->texts.bytes_left < 0 && m->texts.count && is_own_stack;
}

/* The library has marked those whose `here` is held. The next collection is put off until it can pay for its search. */
OUTLINE void collect_texts(Machine *m) {
    Texts *texts = &m->texts;
    __builtin_unwind_init(); /* This puts the callers' registers on the stack. */
    Int searched = find_all_texts(m);
    Parsed *end = texts->all + texts->capacity, *kept = end;
    for (Int n = texts->count - 1; n > 0; n--) {
        Parsed *text = nth_text(m, n);
        if (text->is_found || text->level < text_level(m)) *--kept = *text, kept->is_found = 0;
        else release_text(m, text);
    }
    texts->count = 1 + (end - kept), texts->cursor = 1, texts->collections++;
    Int allowance = FEWEST_TEXT_BYTES_TO_COLLECT + searched / 2, room = m->memory_limit - m->memory_used;
    texts->bytes_left = allowance < room / 4 ? allowance : room / 4;
}

#ifdef AOCDSL_HOT
#define allow_parsing(m)
#elif !defined(AOCDSL_PARSER_PART)
GENERATED void allow_parsing(Machine *m);
#else
ROUTINE const Byte *bytes_of_text(Machine *m, Int position) {
    if (m->texts.start) return m->texts.bytes + (position - m->texts.start);
    Parsed *text = text_around(m, POSITION_SPACE, position);
    return view(&text->source).bytes + (position - text->from[POSITION_SPACE]);
}

ROUTINE void note_ends(Machine *m, uint32_t *ends, Int position) {
    ends[CELL_SPACE] = m->tree.size / sizeof(Cell), ends[POSITION_SPACE] = position;
    ends[NODE_SPACE] = m->spans.size / sizeof(Word), ends[SPILL_SPACE] = m->spilled.size / sizeof(Word);
}

ROUTINE void make_room_for_text(Machine *m) {
    Texts *texts = &m->texts;
    if (texts->count < texts->capacity) return;
    Int capacity = FEWEST_TEXTS + 2 * texts->count, ahead = texts->count - texts->cursor;
    Parsed *all = resize_large(m, texts->all, texts->count * sizeof *all, capacity * sizeof *all);
    memmove(all + capacity - ahead, all + texts->cursor, ahead * sizeof *all);
    texts->all = all, texts->capacity = capacity;
    if (texts->count) return;
    *all = (Parsed){0}, note_ends(m, all->to, m->text_size + 1);
    texts->count = texts->cursor = 1, texts->bytes_left = FEWEST_TEXT_BYTES_TO_COLLECT;
}

/* Build a text's trees just after another's, and say whether it is in the language. */
ROUTINE int build_after(Machine *m, Parsed *text, const Parsed *before, int has_first_pass) {
    Texts *texts = &m->texts;
    Int was_first_pass = m->is_first_pass, lines = m->trace.lines, start = before->to[POSITION_SPACE];
    if (start + texts->size >= NO_START) over_limit(m, "memory");
    memcpy(text->from, before->to, sizeof text->from);
    m->tree.size = text->from[CELL_SPACE] * sizeof(Cell), m->spilled.size = text->from[SPILL_SPACE] * sizeof(Word);
    texts->start = start, texts->strings = 0;
    for (m->is_first_pass = has_first_pass; m->is_first_pass >= 0; m->is_first_pass--) {
        m->spans.size = text->from[NODE_SPACE] * sizeof(Word);
        texts->first_root = texts->root, texts->root = 0, parse(m, 1);
    }
    m->is_first_pass = was_first_pass, m->trace.lines = lines, texts->start = 0, text->strings = texts->strings;
    note_ends(m, text->to, start + texts->size + 1);
    return texts->root != 0;
}

INLINE int fits_between(const Parsed *text, const Parsed *before, const Parsed *after) {
    for (int i = 0; i < SPACES; i++)
        if (text->to[i] - text->from[i] > after->from[i] - before->to[i]) return 0;
    return 1;
}

/* Gives the root. For a mistake it gives 0, or -1 if that is not on the last line, where an ending could mend it. */
ROUTINE Int parse_text(Machine *m, Str source, Str name, Int state, Int size, Int ending, Int has_first_pass) {
    Texts *texts = &m->texts;
    parse_program(m), make_room_for_text(m);
    Parsed text = {.source = source, .name = name, .size = size, .level = text_level(m)};
    texts->bytes = view(&source).bytes, texts->size = size + ending, texts->state = state;
    if (!build_after(m, &text, nth_text(m, texts->count - 1), has_first_pass)) {
        release_strings(m, text.strings);
        return texts->mismatch < size && memchr(texts->bytes + texts->mismatch, '\n', size - texts->mismatch) ? -1 : 0;
    }
    /* Only now is it known how large a gap it needs. */
    for (; texts->cursor < texts->count; texts->cursor++) {
        Parsed *before = nth_text(m, texts->cursor - 1), *after = nth_text(m, texts->cursor);
        if (fits_between(&text, before, after)) {
            release_strings(m, text.strings), build_after(m, &text, before, has_first_pass);
            break;
        }
        before[1] = *after;
    }
    uint32_t *spans = (uint32_t *)m->spans.bytes, end = text.from[POSITION_SPACE] + size;
    for (Int node = text.from[NODE_SPACE]; node < text.to[NODE_SPACE];
         node++) /* The ending is no part of `here.text`. */
        spans[2 * node + 1] = earlier(spans[2 * node + 1], end);
    str_retain(source), str_retain(name);
    texts->all[texts->cursor++] = text, texts->count++;
    m->spilled.size = nth_text(m, texts->count - 1)->to[SPILL_SPACE] * sizeof(Word);
    m->memory_used += cost_of(&text), texts->bytes_left -= cost_of(&text) + sizeof text + size;
    if (m->memory_used > m->memory_limit) over_limit(m, "memory");
    return texts->root;
}

/* For Python: where the text that holds a position starts, and the address and the size of it and of its name. */
EXPORT void aocdsl_text(Machine *m, Int position, Int found[5]) {
    Parsed *text = text_around(m, POSITION_SPACE, position);
    View source = text->source ? view(&text->source) : (View){0}, name = text->name ? view(&text->name) : (View){0};
    Int parts[] = {text->from[POSITION_SPACE], (Int)source.bytes, text->size, (Int)name.bytes, name.size};
    memcpy(found, parts, sizeof parts);
}

/* Other parts of the language, and specialised code, reach the parser through the machine. */
GENERATED SHARED void allow_parsing(Machine *m) { m->texts.parse = parse_text, m->texts.bytes_at = bytes_of_text; }
#endif
