#include "saving.h"
#include "conversion.h"
#include "handles.h"

#define COPY_FIELDS(to, from, first, end) \
    memcpy(&(to)->first, &(from)->first, offsetof(Machine, end) - offsetof(Machine, first))

ROUTINE int save_machine(Machine *m, int is_whole) {
    Int size = m->size, total = 0;
    if (m->python) hold_gil(m);
    if (is_whole && m->python) forget_conversions(m), forget_carrier(m);
    for (Allocation *each = m->large.next; is_whole && each != &m->large; each = each->next)
        total += sizeof each + sizeof *each + each->size;
    Saved *saved = malloc(offsetof(Saved, machine) + size + total);
    if (!(m->saved = saved)) return 0;
    Byte *end = (Byte *)memcpy(&saved->machine, m, size) + size;
    saved->size = size, saved->is_whole = is_whole, saved->allocations = end;
    saved->callbacks = m->python ? m->python->callbacks : NULL;
    for (Allocation *each = m->large.next; is_whole && each != &m->large; each = each->next) {
        memcpy(end, &each, sizeof each), memcpy(end + sizeof each, each, sizeof *each + each->size);
        end += sizeof each + sizeof *each + each->size, each->is_saved = 1;
    }
    saved->end = end, saved->bytes_in_bigs = bytes_in_bigs(&m->bigs), set_bigs_saved(m, 1);
    if (is_whole && m->python) count_python_objects(m, PY.Py_IncRef);
    return 1;
}

ROUTINE void put_memory_back(Machine *m, const Saved *saved) {
    if (m->python) {
        forget_conversions(m), forget_carrier(m), detach_callbacks(m, saved->callbacks);
        count_python_objects(m, PY.Py_DecRef);
    }
    while (m->large.next != &m->large) free_large(m, m->large.next + 1, 0);
    for (const Byte *at = saved->allocations; at < saved->end;) {
        Allocation *home, header;
        memcpy(&home, at, sizeof home), memcpy(&header, at + sizeof home, sizeof header);
        memcpy(home, at + sizeof home, sizeof header + header.size);
        at += sizeof home + sizeof header + header.size;
    }
    Bigs bigs = m->bigs; /* Their table may have moved, and those made since are merely garbage. */
    memcpy(&m->known_hashes, &saved->machine.known_hashes, saved->size - offsetof(Machine, known_hashes));
    m->bigs = bigs, m->memory_used += bytes_in_bigs(&bigs) - saved->bytes_in_bigs;
}

ROUTINE void put_back(Machine *m, int has_failed) {
    Saved *saved = m->saved;
    Int tracked = m->tracked;
    if (m->python) hold_gil(m);
    if (saved->is_whole) put_memory_back(m, saved);
    else if (has_failed && m->run.is_quiet) memcpy(m + 1, &saved->machine + 1, saved->size - sizeof *m); /* A rerun. */
    if (saved->is_whole || has_failed) {
        Str output = m->run.output;
        int keeps_output = !saved->is_whole && !m->run.is_quiet; /* It may have moved. */
        COPY_FIELDS(m, &saved->machine, run, exit);
        memset(m->under_way, 0, sizeof m->under_way);
        m->halt = NULL, m->doomed.size = m->unreached.size = m->shown.size = 0;
        if (keeps_output) m->run.output = output;
        if (!saved->is_whole) m->tracked = tracked;
    }
    m->saved = NULL, free(saved), set_bigs_saved(m, 0);
}
