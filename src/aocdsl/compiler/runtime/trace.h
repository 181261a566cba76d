/* What a traceback shows: the lines of action code, and the open frames. native/trace.py reads them after a failure.
 *
 * Each line has a small number, and `trace.lines` holds those of the innermost calls, the last one lowest. So
 * where functions are inlined, a whole chain of calls is one store of a constant. A function that recurses, or whose
 * callees would not fit, puts its callers' word on a stack and starts another. See passes/lines.py.
 *
 * Popping leaves an entry where it is, so an exception needs to keep only the heights of the two stacks.
 */
#pragma once
#include "strings.h"

typedef struct {
    Str label;
    Int at;
} Frame;

/* Where the C compiler works hard, it moves this store to the path that fails. */
#ifdef AOCDSL_HOT
#define SET_LINES_IF(may_fail, value) \
    if (UNLIKELY(may_fail)) m->trace.lines = value
#else
#define SET_LINES_IF(may_fail, value) m->trace.lines = value
#endif

/* Both stacks are as large as they have ever been. */
static __attribute__((noinline, cold, unused)) void heighten(Machine *m, Buffer *stack, Int size) {
    memset(extend(m, stack, size), 0, size);
}

INLINE void stack_lines(Machine *m) {
    Int height = m->trace.callers;
    if (UNLIKELY(height * (Int)sizeof(Int) == m->callers.size)) heighten(m, &m->callers, sizeof(Int));
    ((Int *)m->callers.bytes)[height] = m->trace.lines, m->trace.callers = height + 1;
}

INLINE void open_frame(Machine *m, Str label) {
    Int height = m->trace.frames;
    if (UNLIKELY(height * (Int)sizeof(Frame) == m->frames.size)) heighten(m, &m->frames, sizeof(Frame));
    Frame *frame = (Frame *)m->frames.bytes + height;
    if (frame->label != label) str_retain(label), str_release(m, frame->label), frame->label = label;
    frame->at = m->at, m->trace.frames = height + 1;
}

INLINE void release_frames(Machine *m) {
    for (; m->frames.size; m->frames.size -= sizeof(Frame))
        str_release(m, ((Frame *)(m->frames.bytes + m->frames.size))[-1].label);
}
