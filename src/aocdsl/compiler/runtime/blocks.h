/* Calling a Block, by the language's general code or by code that was made for that very node. See specialise/.
 *
 * An evaluator is a general function that runs any node: number 0 is `run_node`, and each other gives a value.
 * Specialised code is a second library, compiled with AOCDSL_HOT, which works on the first one's machine.
 */
#pragma once
#include "caches.h"
#include "lists.h"

#define WHOLE_ACTION UINT32_MAX /* In place of an evaluator: the code stands for the node's operation. */

typedef struct {
    uint32_t node, evaluator;
    void *code;
} Entry;

/* There is one for each cell of the tree. Other threads read the counts and set the entries while the run goes on. */
typedef struct BlockCounter {
    const Entry *volatile entry; /* For running the node as a Block. */
    void *volatile action;       /* For its action, which is a loop over hot Blocks, wherever that is called from. */
    uint32_t calls, evaluator;   /* How often general code has run the node, and how it last did. */
} BlockCounter;

/* Which Block a node's action has called, and by which lines. One may replace another that has the same hash. */
typedef struct Sample {
    uint32_t at, node;
    Int lines;
} Sample;

enum { SAMPLE_BITS = 14, SAMPLES = 1 << SAMPLE_BITS };

/* Only the program's own nodes are specialised. While a text's Block runs, a search of the stack must find its node. */
#ifdef AOCDSL_TEXTS
#define HAS_COUNTER(node) ((node) < m->cell_count)
#define KEEP_TEXT(node) __asm__ volatile("" ::"g"(node))
#else
#define HAS_COUNTER(node) 1
#define KEEP_TEXT(node)
#endif

INLINE void *code_for(Machine *m, uint32_t evaluator, uint32_t node) {
    if (!HAS_COUNTER(node)) return m->evaluators[evaluator];
    Sample sample = {m->at, node, m->trace.lines};
    m->samples[mix(mix(sample.at, node), sample.lines) >> (64 - SAMPLE_BITS)] = sample;
    BlockCounter *counter = m->counters + node;
    const Entry *entry = counter->entry;
    if (entry && entry->evaluator == evaluator) return entry->code;
    counter->calls++, counter->evaluator = evaluator;
    return m->evaluators[evaluator];
}

#define IS_PROFILING __atomic_load_n(&m->is_profiling, __ATOMIC_ACQUIRE)
#define CALL_AS(general, code, node) ((__typeof__(&general))(code))(m, node)

#ifdef AOCDSL_HOT
#define EVALUATE(number, general, node) CALL_AS(general, m->evaluators[number], node)
#define CALL_BLOCK(number, general, node) CALL_AS(general, code_for(m, number, node), node)
#else
#define EVALUATE(number, general, node) general(m, node)
#define CALL_BLOCK(number, general, node) \
    (IS_PROFILING ? CALL_AS(general, code_for(m, number, node), node) : general(m, node))
#endif

#define IS_SPECIALISED(node) (IS_PROFILING && HAS_COUNTER(node) && m->counters[node].action)
#define CALL_ACTION(type, node) ((type(*)(Machine *))m->counters[node].action)(m)

INLINE void install(Machine *m, const Entry *entries, Int count) {
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        if (entry->evaluator == WHOLE_ACTION) m->counters[entry->node].action = entry->code;
        else m->counters[entry->node].entry = entry;
    }
}

/* For a guard: whether a list's item is the very one that was expected, which is a Block. */
INLINE Int list_holds(UNUSED Machine *m, const Type *type, List *list, Int index, const Word *item) {
    return AT(list, index)[0] == item[0] && (ITEM->words == 1 || AT(list, index)[1] == item[1]);
}

/* As AS_BLOCK_CALL, for specialised code that calls its own, and has seen to the stack. */
#define AS_KNOWN_CALL(evaluation) \
    do { \
        Int caller = m->at, depth = m->depth; \
        if (UNLIKELY((m->depth = depth + 1) > m->depth_limit)) over_limit(m, "depth"); \
        evaluation; \
        m->depth = depth, m->at = caller; \
    } while (0)
