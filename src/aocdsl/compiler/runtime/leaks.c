#include "leaks.h"

#ifdef AOCDSL_CHECKED
OUTLINE __attribute__((no_sanitize_address)) void wipe_stack(void) {
    Byte unused[8192];
    memset(unused, 0, sizeof unused);
}

ROUTINE __attribute__((no_sanitize_address)) void abandon_stack(Machine *m) {
    for (Word *word = __builtin_frame_address(0); word < (Word *)m->halt; word++)
        *(Word *)extend(m, &m->abandoned, sizeof(Word)) = *word;
    Int size = m->items.capacity / sizeof(Word) * sizeof(Word);
    if (size) memcpy(extend(m, &m->abandoned, size), m->items.bytes, size);
}

typedef struct {
    Allocation **blocks; /* In the order of their addresses. */
    Int count;
} Census;

ROUTINE int by_address(const void *a, const void *b) { return (*(Word *)a > *(Word *)b) - (*(Word *)a < *(Word *)b); }

ROUTINE int within_block(const void *word, const void *block) {
    const Allocation *found = *(Allocation **)block;
    Word start = (uintptr_t)(found + 1);
    return (*(Word *)word > start + found->size) - (*(Word *)word < start);
}

ROUTINE void count_holders(Census census, const void *bytes, Int size) {
    for (Int i = 0; i < size / (Int)sizeof(Word); i++) {
        const Word *word = (const Word *)bytes + i;
        Allocation **found = bsearch(word, census.blocks, census.count, sizeof *census.blocks, within_block);
        /* A string points to its own characters, but only a pointer to its start would be a reference. */
        if (found && (*found + 1 != bytes || POINTER(*word) == bytes)) (*found)->holders++;
    }
}

ROUTINE Int count_leaks(Machine *m) {
    Census census = {NULL, 0};
    for (Allocation *block = m->large.next; block != &m->large; block = block->next) census.count++;
    census.blocks = malloc((census.count + 1) * sizeof *census.blocks);
    Allocation **end = census.blocks;
    for (Allocation *block = m->large.next; block != &m->large; block = block->next) *end++ = block;
    qsort(census.blocks, census.count, sizeof *census.blocks, by_address);

    count_holders(census, m->abandoned.bytes, m->abandoned.size);
    count_holders(census, m->spilled.bytes, m->spilled.size); /* The tree's strings. */
    count_holders(census, &m->texts.all, sizeof m->texts.all);
    for (Allocation **each = census.blocks; each < end; each++) count_holders(census, *each + 1, (*each)->size);

    Int leaks = 0;
    for (Allocation **each = census.blocks; each < end; each++)
        leaks += (*each)->holders < ((*each)->is_counted ? (Int)((Header *)(*each + 1))->references : 1);
    free(census.blocks);
    return leaks;
}
#endif
