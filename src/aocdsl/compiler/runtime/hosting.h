/* What Python calls in a library. It is the same for all languages. See native/handle.py. */
#pragma once
#include "cycles.h"
#include "lark_trees.h"
#include "steering.h"

enum { STACK_MARGIN = 1 << 20, TICK_MICROSECONDS = 10000 };
enum Request {
    REQUEST_PARSE = -1,
    REQUEST_EXECUTE = -2,
    REQUEST_STATE = -3,
    REQUEST_LEAKS = -4,
    REQUEST_BEGIN = -5,
    REQUEST_VALUE = -6
}; /* Or a query's number. */

GENERATED void scan(Machine *m, LarkTree *tree);

OUTLINE void serve(Machine *m, Int request) {
    if (!m->is_loaded++) m->began = seconds(), m->depth_limit = MAX_DEPTH, load_params(m), drop_gil(m);
    m->message.size = m->unannounced = 0, m->trace = (Trace){0};
    if (request == REQUEST_PARSE) parse_program(m);
    else if (request == REQUEST_EXECUTE) execute(m);
    else if (request == REQUEST_BEGIN) begin(m), give_only(m, &type_nothing, &(Word){TAG_NONE});
    else if (request == REQUEST_STATE) require_whole_run(m), give_state(m);
    else if (request == REQUEST_VALUE) give_only(m, start_value(m).type, start_value(m).at);
#ifdef AOCDSL_CHECKED
    else if (request == REQUEST_LEAKS)
        release_variables(m), release_frames(m), forget_python_caches(m), collect_all(m),
            give_only(m, &type_int, &(Word){count_leaks(m)});
#endif
    else begin(m), require_whole_run(m), give_query(m, request);
    flush(m);
    m->reply = m->message.bytes;
    m->reply_size = m->message.size;
}

typedef struct {
    const char *name;
    Int value;
} LayoutEntry;

#define CONSTANT(name) \
    { #name, name }
#define OFFSET(type, name) \
    { #type "." #name, offsetof(type, name) }

/* All that Python needs to know of the machine, so that no offset or number is written twice. See native/layout.py. */
EXPORT const LayoutEntry *aocdsl_layout(void) {
    /* clang-format off */
    static const LayoutEntry entries[] = {
        CONSTANT(DONE), CONSTANT(FAILED), CONSTANT(OVER_LIMIT), CONSTANT(UNFORESEEN), CONSTANT(MISMATCHED),
        CONSTANT(STOPPED), CONSTANT(REQUEST_PARSE), CONSTANT(REQUEST_EXECUTE), CONSTANT(REQUEST_STATE),
        CONSTANT(REQUEST_VALUE), CONSTANT(REQUEST_LEAKS), CONSTANT(sizeof(Value)), CONSTANT(sizeof(BlockCounter)),
        OFFSET(BlockCounter, action), OFFSET(BlockCounter, calls), OFFSET(BlockCounter, evaluator),
        OFFSET(Machine, attention), OFFSET(Machine, must_stop), OFFSET(Machine, at), OFFSET(Machine, reply),
        OFFSET(Machine, reply_size), OFFSET(Machine, text), OFFSET(Machine, text_size), OFFSET(Machine, source_size),
        OFFSET(Machine, is_ascii), OFFSET(Machine, steps_left), OFFSET(Machine, memory_limit),
        OFFSET(Machine, stack_bytes), OFFSET(Machine, host), OFFSET(Machine, is_first_pass),
        OFFSET(Machine, params), OFFSET(Machine, find_function), OFFSET(Machine, call_function),
        OFFSET(Machine, stop_type), CONSTANT(AS_STATE), CONSTANT(AS_RESULT), CONSTANT(AS_TEXT),
        OFFSET(Machine, cells), OFFSET(Machine, spilled_words),
        OFFSET(Machine, spilled_count), OFFSET(Machine, cell_count), OFFSET(Machine, attribute_words),
        OFFSET(Machine, attribute_count), OFFSET(Machine, counters), OFFSET(Machine, samples), OFFSET(Machine, root),
        CONSTANT(SAMPLES), CONSTANT(sizeof(Sample)), OFFSET(Sample, at), OFFSET(Sample, node), OFFSET(Sample, lines),
        OFFSET(Machine, is_profiling),
        OFFSET(Machine, depth_limit), OFFSET(Machine, trace.lines), OFFSET(Machine, trace.callers),
        OFFSET(Machine, trace.frames), OFFSET(Machine, callers.bytes), OFFSET(Machine, is_own_message),
        OFFSET(Machine, depth), OFFSET(Machine, depth_left), OFFSET(Machine, depth_lent),
        OFFSET(Machine, callback_height), OFFSET(Machine, run.reruns),
        OFFSET(Machine, python_host), OFFSET(Machine, has_effects), OFFSET(Machine, is_watched),
        OFFSET(Machine, run.is_quiet), OFFSET(Machine, run.lines_read), CONSTANT(REQUEST_BEGIN), CONSTANT(URGENT), {0},
    };
    /* clang-format on */
    return entries;
}

/* This and the next are called with the GIL. */
EXPORT Machine *aocdsl_open(void *interpreter, Int type_offset) {
    Machine *m = calloc(1, machine_size());
    if (!m || !open_python(m, interpreter, type_offset)) return free(m), NULL;
    m->large.previous = m->large.next = &m->large, m->size = machine_size();
    return m;
}

/* A dict of the values in a reply, or None if they need a rebuilder and have none. */
EXPORT PyObject *aocdsl_take(Machine *m, const Byte *given, Int size, int purpose, PyObject *rebuilder, int has_classes,
                             Int stack_bytes) {
    Buffer outer = m->message;
    m->message = (Buffer){0};
    if (has_classes) give_for_classes(m);
    put(m, given, size);
    Buffer all = m->message;
    m->message = outer;
    PyObject *values = given_values(m, all.bytes, all.size, purpose, rebuilder, stack_bytes);
    free(all.bytes);
    return values || PY.PyErr_Occurred() ? values : shared(m, PY.none);
}

EXPORT int aocdsl_call(Machine *m, Int request) {
    jmp_buf exit;
    m->exit = &exit, m->stack_base = __builtin_frame_address(0);
    m->stack_floor = (uintptr_t)__builtin_frame_address(0) - m->stack_bytes + STACK_MARGIN;
    int status = setjmp(exit);
    if (!status) serve(m, request);
    m->exit = NULL, drop_gil(m);
    return status;
}

EXPORT void aocdsl_hash_like_python(Machine *m, Int (*hash_bytes)(const void *, Int), Int none_hash) {
    m->hash_bytes = hash_bytes, m->none_hash = none_hash;
}

/* Whether a query may leave the state changed. */
EXPORT int aocdsl_is_changing(int query) { return is_changing(query); }

/* An open frame's label, with its size and its position. */
EXPORT const Byte *aocdsl_frame(Machine *m, int index, Int *size, Int *at) {
    Frame *frame = (Frame *)m->frames.bytes + index;
    return *size = str_size(frame->label), *at = frame->at, view(&frame->label).bytes;
}

/* The output that a failure left unwritten. */
EXPORT void aocdsl_drain(Machine *m) {
    Int start = m->written_early, size = m->unwritten.size - start;
    if (size) m->host("write", m->unwritten.bytes + start, size);
    m->unwritten.size = m->written_early = 0;
}

EXPORT int aocdsl_save(Machine *m, int is_whole) {
    int is_saved = save_machine(m, is_whole);
    return drop_gil(m), is_saved;
}

EXPORT void aocdsl_put_back(Machine *m, int has_failed) { put_back(m, has_failed), drop_gil(m); }

/* Free all that a machine holds. */
ROUTINE void empty_machine(Machine *m) {
    if (m->is_tree_lent) m->tree = m->spilled = m->spans = (Buffer){0};
    if (m->saved) put_back(m, 0);
    close_python(m);
    while (m->large.next != &m->large) free_large(m, m->large.next + 1, 0);
    Buffer *buffers[] = {&m->message,   &m->unwritten,  &m->slots,    &m->items,        &m->tree,        &m->spilled,
                         &m->abandoned, &m->widths,     &m->spans,    &m->doomed,       &m->unreached,   &m->dumped,
                         &m->shown,     &m->attributes, m->set_aside, m->set_aside + 1, m->set_aside + 2};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) free(buffers[i]->bytes);
    for (Int at = 0; at < m->retired.size; at += sizeof(Byte *)) free(*(Byte **)(m->retired.bytes + at));
    close_bigs(m), free(m->retired.bytes), free(m->callers.bytes), free(m->frames.bytes), free(m->dropped.bytes);
}

EXPORT void aocdsl_close(Machine *m) {
    if (m->gil_steps == GIL_IS_CALLERS) m->gil_steps = 0;
    empty_machine(m), free(m->python), free(m);
}

/* The rest is for native/calling.py, which runs a language that uses Python objects. All but `aocdsl_tick` have the
 * GIL. */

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
