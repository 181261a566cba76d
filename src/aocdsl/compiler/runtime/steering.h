/* Starting a run and interrupting it. This calls what a language defines, so each library has it, in one of its parts.
 */
#pragma once
#include "control.h"

#define SLOW_SECONDS_A_BYTE 5e-7 /* A run that takes longer than this may never get to its program's end. */

/* A syntax error anywhere comes before all that shows outside the run, as on the VM. Python sees to failures. */
RARE void check_syntax(Machine *m) {
    Buffer *stacks[] = {&m->slots, &m->items, &m->widths};
    m->is_speculating = 0;
    for (int i = 0; i < 3; i++) m->set_aside[i] = *stacks[i], *stacks[i] = (Buffer){0};
#ifndef AOCDSL_HOT /* Which never speculates, and would otherwise compile the whole language again. */
    parse_program(m);
#endif
    for (int i = 0; i < 3; i++) free(stacks[i]->bytes), *stacks[i] = m->set_aside[i], m->set_aside[i] = (Buffer){0};
}

/* Python asks for attention to stop the run or to see its output. Under a step limit, or while the GIL is held,
 * every step gets it. */
RARE void attend(Machine *m, Int steps) {
    int is_counting = m->steps_left >= 0;
    if (m->gil_steps > 1) m->gil_steps--;
    else drop_gil(m);
    if (m->attention > (is_counting || m->gil_steps > 0)) {
        m->attention = is_counting || m->gil_steps > 0;
        poll_stop(m);
        if (m->is_speculating && seconds() - m->began > m->text_size * SLOW_SECONDS_A_BYTE) check_syntax(m);
        flush(m);
    }
    if (!is_counting) return;
    if (m->steps_left < steps) over_limit(m, "steps");
    m->steps_left -= steps;
}

RARE void attend_on(Machine *m, Int lines) {
    Int before = m->trace.lines;
    m->trace.lines = lines, attend(m, 1), m->trace.lines = before;
}

GENERATED void begin(Machine *m) {
    if (m->run.has_begun) return;
    m->at = NOWHERE, m->node = 0;
    m->run.has_begun = m->run.is_running = 1;
    enter_part(m, ascii_character('^'));
    run_top_level(m);
    leave_part(m);
    m->run.cut_short_by = m->raised.tag;
    settle(m);
    m->run.is_running = 0;
}

GENERATED SHARED void execute(Machine *m) {
    jmp_buf halt, *outer = m->halt;
    prepare_program(m);
    begin(m);
    if (m->run.cut_short_by) return require_syntax(m);
    m->run.was_executed = m->run.is_running = 1;
    make_state(m);
    m->run.cut_short_by = m->raised.tag;
    IF_CHECKED(wipe_stack());
    m->halt = &halt;
    if (!m->raised.tag)
        if (!setjmp(halt)) run_program(m);
    require_syntax(m), settle(m);
    m->run.is_running = 0;
    m->halt = outer, m->node = 0;
}
