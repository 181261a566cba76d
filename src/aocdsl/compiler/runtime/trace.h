/* What a traceback shows: the lines of action code, and the open frames. native/trace.py reads them after a failure.
 *
 * Each line has a small number, and `trace.lines` holds those of the innermost calls, the last one lowest. So
 * where functions are inlined, a whole chain of calls is one store of a constant. A function that recurses, or whose
 * callees would not fit, puts its callers' word on a stack and starts another. See passes/lines.py.
 *
 * Popping leaves an entry where it is, so an exception needs to keep only the heights of the two stacks. A handler that
 * may push others copies the popped entries first, and puts them back if it raises the exception again.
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

/* The most of each stack's popped entries that are copied, so that a cleanup at every level does not take square time.
 * A cleanup overwrites others only if its own calls nest deeper than this. */
enum { MOST_COPIED = 250 };

typedef struct {
    Int first_caller, caller_count, first_frame, frame_count;
    Int words[]; /* The callers. Then for each frame its position, its label's size, and the label in whole words. */
} Popped;

INLINE Int popped_count(Int height, Int was) {
    return was <= height ? 0 : was - height < MOST_COPIED ? was - height : MOST_COPIED;
}

/* The copy is the bytes of a string, so that it is freed on every way out of the handler. */
static __attribute__((noinline, unused)) Str copy_popped(Machine *m) {
    Popped head = {m->trace.callers, popped_count(m->trace.callers, m->raised_trace.callers), m->trace.frames,
                   popped_count(m->trace.frames, m->raised_trace.frames)};
    Str copy;
    if (!head.caller_count && !head.frame_count) return str_make(m, &copy, 0, 0), copy;
    Int count = head.caller_count;
    for (Int i = 0; i < head.frame_count; i++)
        count += 2 + (str_size(((Frame *)m->frames.bytes)[head.first_frame + i].label) + 7) / 8;
    Int size = sizeof head + count * sizeof(Int);
    Popped *popped = memcpy(memset(str_make(m, &copy, size, size), 0, size), &head, sizeof head);
    Int *word = popped->words;
    for (Int i = 0; i < head.caller_count; i++) *word++ = ((Int *)m->callers.bytes)[head.first_caller + i];
    for (Int i = 0; i < head.frame_count; i++, word += 2 + (word[1] + 7) / 8) {
        Frame *frame = (Frame *)m->frames.bytes + head.first_frame + i;
        word[0] = frame->at, word[1] = str_size(frame->label);
        memcpy(word + 2, view(&frame->label).bytes, word[1]);
    }
    return copy;
}

/* A generator may have been resumed at another height, so entries that are now in use are left alone. */
static __attribute__((noinline, unused)) void restore_popped(Machine *m, Str copy) {
    if (!str_size(copy)) return;
    const Popped *popped = (const Popped *)text_of(copy)->bytes;
    const Int *word = popped->words;
    for (Int i = popped->first_caller; i < popped->first_caller + popped->caller_count; i++, word++)
        if (i >= m->trace.callers) ((Int *)m->callers.bytes)[i] = *word;
    for (Int i = popped->first_frame; i < popped->first_frame + popped->frame_count; i++) {
        Frame *frame = (Frame *)m->frames.bytes + i;
        if (i >= m->trace.frames) {
            Str label = str_from(m, (const Byte *)(word + 2), word[1], 0);
            str_release(m, frame->label), *frame = (Frame){label, word[0]};
        }
        word += 2 + (word[1] + 7) / 8;
    }
}

INLINE void release_frames(Machine *m) {
    for (; m->frames.size; m->frames.size -= sizeof(Frame))
        str_release(m, ((Frame *)(m->frames.bytes + m->frames.size))[-1].label);
}
