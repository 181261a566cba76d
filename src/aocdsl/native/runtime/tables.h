/* The lexer and the parser of a large grammar, which go by tables. See tables.py and parser.py. */
#pragma once
#include "parsing.h"

enum Column { ACCEPTS, LOOK, BEHIND, IF_TRUE, IF_FALSE, FIRST_MOVE };

typedef struct {
    const uint16_t *rows;
    Int width;
    const uint32_t *classes; /* Of the characters beyond ASCII, which have the first columns. */
    int class_count;
    uint16_t columns[128];
} Automaton;

/* The end of the last match on the way from a state, or NULL. */
OUTLINE const Byte *walk(const Automaton *a, const Byte *text, const Byte *p, const Byte *end, Int state, int *token) {
    const Byte *matched = NULL;
    while (state) {
        const uint16_t *row = a->rows + state * a->width;
        if (UNLIKELY(row[LOOK])) {
            const Byte *from = step_back(text, p, row[BEHIND]);
            state = row[from && walk(a, text, from, end, row[LOOK], &(int){0}) ? IF_TRUE : IF_FALSE];
            continue;
        }
        if (row[ACCEPTS]) matched = p, *token = row[ACCEPTS] - 1;
        if (p == end) break;
        if (LIKELY(*p < 0x80)) state = row[FIRST_MOVE + a->columns[*p++]];
        else state = row[FIRST_MOVE + class_of(a->classes, a->class_count, p)], p += character_size(*p);
    }
    return matched;
}

enum { ACCEPT = 0, NO_MOVE = INT32_MIN }; /* Any other move is a state, or the complement of a production's number. */

/* Give a rule the slot of its first symbol, and give the end of its text. */
INLINE uint32_t cover(Slot *top, Int size, uint32_t count) {
    if (!size) top[1] = (Slot){0, NO_START, 0, count};
    uint32_t end = top[1].end;
    for (Int nth = 2; nth <= size; nth++)
        top[1].start = earlier(top[1].start, top[nth].start), end = later(end, top[nth].end);
    return end;
}
