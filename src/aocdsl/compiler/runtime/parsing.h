/* What generated lexers and parsers share: the scanner, and the two stacks. */
#pragma once
#include "control.h"
#include "cycles.h"
#include "lark_trees.h"

#define NO_START UINT32_MAX /* Of a symbol that covers no text. */
#define END_TOKEN 0

typedef struct {
    const Byte *text, *end;
    const Byte *start, *next; /* The token just read. */
    const Byte *previous;     /* Where the one before it starts. */
    Machine *machine;
} Scanner;

/* A lexer that reads far ahead and backs up, again and again, may take long to give the parser a token. */
#define BACK_UP() \
    if (UNLIKELY(p - matched > 1024)) poll_stop(s->machine); \
    p = matched

/* A symbol on the parser's stack. Its children wait on a second stack, from index `first` up. */
typedef struct {
    uint32_t state, start, end, first;
} Slot;

INLINE uint32_t earlier(uint32_t a, uint32_t b) { return a < b ? a : b; }

INLINE uint32_t later(uint32_t a, uint32_t b) { return a > b ? a : b; }

/* A node that covers no text is at the end of the token before it. */
INLINE uint32_t node_start(Machine *m, Int node) { return earlier(node_span(m, node)[0], node_span(m, node)[1]); }

INLINE void move_to(Machine *m, uint32_t start) {
    if (start != NO_START) m->at = start;
}

typedef signed char Bytes __attribute__((vector_size(16), aligned(1), may_alias));
typedef Byte UnsignedBytes __attribute__((vector_size(16)));

#define WITHIN(word, first, last) \
    ((Bytes)((UnsignedBytes)word + (Byte)(128 - first)) <= (signed char)(last - first - 128))

/* How many of a comparison's bytes come before the first that is set. */
INLINE unsigned count_clear(Bytes flags) {
#ifdef __SSE2__
    return __builtin_ctz(__builtin_ia32_pmovmskb128((char __attribute__((vector_size(16))))flags) | 1 << 16);
#else
    uint64_t halves[2];
    memcpy(halves, &flags, sizeof halves);
    return halves[0] ? __builtin_ctzll(halves[0]) / 8 : halves[1] ? 8 + __builtin_ctzll(halves[1]) / 8 : 16;
#endif
}

/* Move `p` towards the next byte that a test of `word` stops at, so that a run's length costs no branch. */
#define SKIP_RUN(stops) \
    if (LIKELY(p + sizeof(Bytes) <= s->end)) { \
        Bytes word = *(const Bytes *)p; \
        p += count_clear(stops); \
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

/* Whether text is a lower-case ASCII word when case is ignored. To `re`, four other characters are i, s and k too. */
OUTLINE int is_folded(const Byte *p, const Byte *end, const char *word, Int size) {
    for (; size && p < end; size--, p += character_size(*p)) {
        Int code = code_at(p);
        if (code >= 'A' && code <= 'Z') code += 'a' - 'A';
        else if (code >= 0x80)
            code = code == 0x130 || code == 0x131 ? 'i' : code == 0x17F ? 's' : code == 0x212A ? 'k' : -1;
        if (code != *word++) return 0;
    }
    return !size && p == end;
}

/* Where the character is that comes `count` before `p`, or NULL. */
INLINE const Byte *step_back(const Byte *text, const Byte *p, Int count) {
    for (; count; count--) {
        if (p == text) return NULL;
        while (is_continuation(*--p)) {
        }
    }
    return p;
}

/* Blocks by indentation, as in grammar/indentation.py. The widths of the open blocks are in `m->widths`. */
typedef struct {
    const int8_t *nesting; /* By token: 1 if it opens a bracket, and -1 if it closes one. */
    int newline, indent, dedent, misaligned, tab_width;
    int (*peek)(Scanner *); /* The lexer that looks past ignored text at the start of a line. */
    Int depth, blocks;      /* How many brackets and blocks are open. */
    const Byte *line;       /* A new line's start, until the blocks agree with its width. */
    Int width;
} Indenter;

OUTLINE int indented(Machine *m, Scanner *s, Indenter *in, int (*lex)(Scanner *)) {
    if (in->line) {
        const Int *widths = (Int *)m->widths.bytes;
        Int open = in->blocks;
        while (open && widths[open - 1] > in->width) open--;
        int is_aligned = in->width == (open ? widths[open - 1] : 0);
        if (open < in->blocks || !is_aligned) s->start = in->line;
        if (open < in->blocks) return is_aligned ? (in->blocks--, in->dedent) : in->misaligned;
        if (!is_aligned) {
            m->widths.size = in->blocks++ * sizeof(Int);
            *(Int *)extend(m, &m->widths, sizeof(Int)) = in->width;
            return in->indent;
        }
        in->line = NULL;
    }
    const Byte *previous = s->start < s->next ? s->start : s->previous;
    int token = lex(s);
    while (token == in->newline && in->depth) token = lex(s);
    s->previous = previous;
    /* A line that holds only ignored text, such as a comment, is a part of the line end before it. */
    for (Scanner ahead = *s; token == in->newline; s->next = ahead.next) {
        int next = in->peek(&ahead);
        if (ahead.start == s->next || (next != in->newline && next != END_TOKEN)) break;
    }
    if (token == in->newline && s->next < s->end) {
        const Byte *line = s->next;
        for (in->width = 0; line > s->start && line[-1] != '\n'; line--)
            in->width += line[-1] == '\t' ? in->tab_width : line[-1] == ' ';
        if (line > s->start) in->line = line;
    } else if (token > END_TOKEN && in->depth + in->nesting[token] >= 0) {
        in->depth += in->nesting[token];
    } else if (token == END_TOKEN && in->blocks) {
        return in->blocks--, in->dedent;
    }
    return token;
}

/* Tell Python where the program left the grammar, with the states from which it can work out what was expected. */
EXIT mismatch(Machine *m, const Slot *top, Int offset, Int last_token, int token) {
    const Slot *slots = (Slot *)m->slots.bytes;
    m->message.size = 0, put(m, (Int[]){offset, last_token, token}, 3 * sizeof(Int));
    for (const Slot *slot = slots; slot <= top; slot++) put(m, &(Int){slot->state}, sizeof(Int));
    leave(m, MISMATCHED, m->message.bytes, m->message.size);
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

/* This also polls, since a lexer that has to back up can take a long time over each token. */
#define CHECK_ROOM() \
    if (UNLIKELY(top >= slots_end || count >= items_end || m->must_stop)) MAKE_ROOM()

/* After a splice, only the items may have piled up. */
#define CHECK_ITEMS() \
    if (UNLIKELY(count >= items_end || m->must_stop)) MAKE_ROOM()

/* Take away the place of the `nth` of a production's `size` symbols. */
#define DROP_PLACE(nth, size) \
    do { \
        memmove(items + top[nth].first, items + top[nth].first + 1, (--count - top[nth].first) * sizeof(Item)); \
        for (int each = (nth) + 1; each <= (size); each++) top[each].first--; \
    } while (0)

/* These work on the locals of a generated reduction. An item can stand for an optional child that is missing. */
#define INSERT_ITEM(index, item) \
    do { \
        uint32_t at = index; \
        memmove(items + at + 1, items + at, (count++ - at) * sizeof(Item)); \
        items[at] = item; \
    } while (0)

#define DROP_MISSING(from) \
    do { \
        uint32_t present = from; \
        for (uint32_t each = present; each < count; each++) \
            if (!IS_MISSING(items[each])) items[present++] = items[each]; \
        count = present; \
    } while (0)

/* Not COLD: a parse begins with it, and gcc would take all that follows for cold too, and optimise it for size. */
OUTLINE void reserve_stacks(Machine *m, Int slot_bytes, Int item_bytes) {
    poll_stop(m);
    if (m->slots.capacity < slot_bytes) enlarge(m, &m->slots, slot_bytes);
    if (m->items.capacity < item_bytes) enlarge(m, &m->items, item_bytes);
}

/* Each language defines this. When it is not live, it only checks the syntax. */
GENERATED void parse(Machine *m, int is_live);
