/* What the host needs in order to run a language that uses Python objects. See native/calling.py.
 *
 * All but `aocdsl_tick` are called with the GIL.
 */
#pragma once
#include "control.h"
#include "cycles.h"
#include "lark_trees.h"

GENERATED void scan(Machine *m, LarkTree *tree);

#if !defined(AOCDSL_HOT) && !defined(AOCDSL_LATER_PART)
enum { TICK_MICROSECONDS = 10000 };

/* On a thread of its own, until a lock is released: have the run call the host now and then. A thread in Python could
 * not do that, since it would need the GIL, which the run may hold. */
EXPORT void aocdsl_tick(Machine *m, int (*acquire)(void *, long long, int), void *lock) {
    while (!acquire(lock, TICK_MICROSECONDS, 0)) m->must_stop = 1, m->attention = URGENT;
}

/* For Python code that the run has called: write some output, or with none, get ready to read input. */
EXPORT int aocdsl_emit(Machine *m, const Byte *bytes, Int size, Int length) {
    jmp_buf exit, *outer = m->exit;
    if (!is_waiting_here(m)) return -1;
    if (m->python->stop) return m->python->stop;
    m->exit = &exit;
    int status = setjmp(exit);
    if (!status && bytes) {
        Str text;
        memcpy(str_make(m, &text, size, length), bytes, size);
        run_emit(m, text), str_release(m, text);
    }
    if (!status && !bytes) next_reading(m);
    if (!status && (!bytes || m->has_effects)) flush(m);
    m->exit = outer, hold_gil(m);
    return m->python->stop = status;
}

/* Append every Python object that the run holds to a list. */
EXPORT void aocdsl_list_objects(Machine *m, PyObject *list) {
    EACH_CELL(cell)
        if (cell->type && cell->type->traits & IS_PYTHON) PY.PyList_Append(list, ((Wrapper *)cell)->object);
}

/* Between requests that list may own them, so that Python's collector can see a cycle that passes through the run. */
EXPORT void aocdsl_lend_objects(Machine *m, int is_lent) {
    if (is_lent) hold_gil(m), forget_carrier(m), drop_gil(m);
    count_python_objects(m, is_lent ? PY.Py_DecRef : PY.Py_IncRef);
}

/* For native/trees.py, on a machine that does nothing else. */
EXPORT PyObject *aocdsl_tree(Machine *m, const TreeTables *tables, const Byte *text, Int size) {
    return m->text = text, m->text_size = size, lark_tree(m, tables, scan);
}
#endif
