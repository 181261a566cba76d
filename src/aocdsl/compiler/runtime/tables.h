/* The lexer and the parser of a large grammar, which go by tables. See tables.py and parser.py. */
#pragma once
#include "parsing.h"

enum Column { ACCEPTS, LOOK, BEHIND, IF_TRUE, IF_FALSE, FIRST_MOVE };

typedef struct {
    const uint32_t *rows;    /* A state is where its row begins. */
    const uint32_t *classes; /* Of the characters beyond ASCII, which have the first columns. */
    int class_count;
    uint16_t columns[128];
} Automaton;

ROUTINE const Byte *walk(const Automaton *a, const Byte *text, const Byte *p, const Byte *end, Int state, int *token);

/* Whether a lookaround's pattern matches. */
OUTLINE int is_there(const Automaton *a, const Byte *text, const Byte *p, const Byte *end, const uint32_t *row) {
    const Byte *from = step_back(text, p, row[BEHIND]);
    return from && walk(a, text, from, end, row[LOOK], &(int){0});
}

/* The end of the last match on the way from a state, or NULL. */
OUTLINE const Byte *walk(const Automaton *a, const Byte *text, const Byte *p, const Byte *end, Int state, int *token) {
    const Byte *matched = NULL;
    const uint32_t *rows = a->rows;
    uint32_t accepted = 0;
    while (state) {
        const uint32_t *row = rows + state;
        if (row[ACCEPTS]) matched = p, accepted = row[ACCEPTS];
        if (LIKELY(p != end && *p < 0x80) && LIKELY(state = row[a->columns[*p]])) p++;
        else if (UNLIKELY(row[LOOK])) state = row[is_there(a, text, p, end, row) ? IF_TRUE : IF_FALSE];
        else if (LIKELY(p == end || *p < 0x80)) break;
        else state = row[FIRST_MOVE + class_of(a->classes, a->class_count, p)], p += character_size(*p);
    }
    if (accepted) *token = accepted - 1;
    return matched;
}

enum { ACCEPT = 0, NO_MOVE = INT32_MIN }; /* Any other move is a state, or the complement of a production's number. */

/* Give a rule the slot of its first symbol, and give the end of its text. */
INLINE uint32_t cover(Slot *top, Int size, uint32_t count) {
    if (!size) top[1] = (Slot){0, NO_START, top->end, count};
    uint32_t end = top[1].end;
    for (Int nth = 2; nth <= size; nth++)
        top[1].start = earlier(top[1].start, top[nth].start), end = later(end, top[nth].end);
    return end;
}
