/* Calls of a `Program`: a function of CPython's own kind, which runs a tree that was built once. See native/calls.py.
 *
 * A call takes an idle slot, which is a machine that is used again and again, and lends it the program's tree. It
 * holds the GIL throughout, as Python code does, so nothing here needs a lock. Other threads get their turn at each
 * tick. Python is called only for what is rare: odd params, a new slot, a failure.
 */
#pragma once
#include "hosting.h"

enum { MOST_KEPT_BYTES = 4 << 20, USUAL_STACK = 8 << 20, UNKNOWN_STACK = 256 << 10, FAST_WITH_KEYWORDS = 0x82 };

typedef struct {
    PyObject *name, *fallback; /* The second is NULL if each call needs a copy of the default. */
    PyObject *cls, *item_cls;  /* What a value must be exactly, to need no conversion. Either may be NULL. */
} Param;

/* Python makes these three, and fills in the fields up to each gap. */
typedef struct {
    PyObject *host, *settle;
    const Param *params;
    Int param_count, max_steps;
    Int generation; /* How many programs have been freed, whose strings a machine may still know by their addresses. */

    struct CallSlot *idle;
} Pool;

typedef struct {
    PyObject *host;
    Pool *pool;
    const Byte *text;
    Int text_size, source_size, is_ascii;

    Buffer tree, spilled, spans; /* Empty if each call has to parse. */
    uint32_t root, first_root;
    const Address *evaluators;
    Allocation *strings;
} Program;

typedef struct CallSlot {
    volatile Int lease, ticked_lease, thread;
    Int is_seen, is_registered;   /* See job/call_monitor.py. */
    Int is_stopped, is_announced; /* The second is set once the host knows which call is under way. */
    PyObject *host, *rebuilder;
    Machine *m;
    Program *program;

    Int generation;
    struct CallSlot *next;
} CallSlot;

static PythonApi api;
static PyObject *write_name;

/* The lowest address that a call may use of this thread's stack. */
#ifdef _WIN32
__declspec(dllimport) void __stdcall GetCurrentThreadStackLimits(uintptr_t *low, uintptr_t *high);
#else
#include <pthread.h>
#ifndef __APPLE__
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes);
#endif
#endif

COLD uintptr_t find_stack_floor(void) {
    uintptr_t high = (uintptr_t)__builtin_frame_address(0), low = high - UNKNOWN_STACK;
#ifdef _WIN32
    GetCurrentThreadStackLimits(&low, &high);
#elif defined(__APPLE__)
    high = (uintptr_t)pthread_get_stackaddr_np(pthread_self()), low = high - pthread_get_stacksize_np(pthread_self());
#else
    pthread_attr_t attributes;
    size_t size;
    if (!pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, (void **)&low, &size), pthread_attr_destroy(&attributes);
        high = low + size;
    }
#endif
    Int size_now = high - low; /* A run lets the main thread's stack grow, but only while it lasts. */
    if (size_now > USUAL_STACK && (Int)(high - (uintptr_t)__builtin_frame_address(0)) < USUAL_STACK / 2)
        size_now = USUAL_STACK;
    return high - size_now + (size_now / 4 < STACK_MARGIN ? size_now / 4 : STACK_MARGIN);
}

INLINE uintptr_t stack_floor(void) {
#ifdef _WIN32 /* Where finding it is quick, and a variable for each thread would need another library. */
    return find_stack_floor();
#else
    static __thread uintptr_t known;
    return LIKELY(known) ? known : (known = find_stack_floor());
#endif
}

ROUTINE void write_to_stdout(Machine *m, const Byte *bytes, Int size) {
    hold_gil(m);
    if (memchr(bytes, 0xED, size)) return call_host(m, "write", bytes, size); /* It may have a lone surrogate. */
    PyObject *arguments[] = {PY.PySys_GetObject("stdout"), PY.PyUnicode_DecodeUTF8((const char *)bytes, size, NULL)};
    required(m, arguments[1]);
    arguments[0] = shared(m, arguments[0] ? arguments[0] : PY.none);
    PyObject *written = PY.PyObject_VectorcallMethod(write_name, arguments, 2, NULL);
    let_go(m, arguments[0]), let_go(m, arguments[1]), let_go(m, required(m, written));
}

/* Machines */

/* Free all that a machine holds, which may be in any state, and keep what the host has set. */
COLD void renew(CallSlot *slot) {
    Machine *m = slot->m;
    slot->program = NULL, empty_machine(m);
    Int (*hash_bytes)(const void *, Int) = m->hash_bytes, none_hash = m->none_hash;
    Python *python = m->python;
    memset(&m->run, 0, machine_size() - offsetof(Machine, run)), memset(python, 0, sizeof *python);
    m->callers = m->frames = (Buffer){0}, m->is_own_message = m->is_first_pass = 0;
    m->large.previous = m->large.next = &m->large, m->size = machine_size(), m->began = seconds();
    m->python = python, PY = api, m->hash_bytes = hash_bytes, m->none_hash = none_hash;
    m->write = write_to_stdout, m->gil_steps = GIL_IS_CALLERS;
}

COLD void turn_to(CallSlot *slot, Program *program) {
    Machine *m = slot->m;
    if (slot->generation != program->pool->generation) slot->generation = program->pool->generation, renew(slot);
    if (!m->is_tree_lent) free(m->tree.bytes), free(m->spilled.bytes), free(m->spans.bytes);
    m->text = program->text, m->text_size = program->text_size;
    m->source_size = program->source_size, m->is_ascii = program->is_ascii;
    m->tree = program->tree, m->spilled = program->spilled, m->spans = program->spans;
    m->root = program->root, m->first_root = program->first_root, m->evaluators = program->evaluators;
    m->is_parsed = m->is_tree_lent = program->tree.size > 0, slot->program = program;
}

/* Let go of all that a call has made. False if only `renew` can. */
INLINE int tidy(CallSlot *slot) {
    Machine *m = slot->m;
    release_variables(m), memset(m + 1, 0, machine_size() - sizeof *m), m->run = (Run){0};
    if (UNLIKELY(m->frames.size)) release_frames(m);
    if (UNLIKELY(m->python->callbacks || m->python->carrier || m->python->constants.size)) {
        forget_constants(m), forget_carrier(m), detach_callbacks(m, NULL);
        call_host(m, "forget", NULL, 0);
    }
    if (UNLIKELY(!m->is_tree_lent)) m->is_parsed = m->tree.size = m->spilled.size = m->spans.size = 0;
    if (UNLIKELY(m->memory_used > MOST_KEPT_BYTES || m->memory_used > m->memory_limit / 4)) return 0;
    if (UNLIKELY(m->tracked)) collect(m);
    m->attributes.size = 0;
    return !m->tracked && !m->dropped.size;
}

/* A call */

/* A value that is more than plain data. Classes that depend on the run's variables have to be given those. */
COLD PyObject *rebuilt(CallSlot *slot, Seen value) {
    Machine *m = slot->m;
    m->message.size = 0, give_for_classes(m);
    PyObject *given = m->message.size || PY.PyErr_Occurred() ? NULL : exported(m, value, AS_STATE, slot->rebuilder);
    PyObject *done = given ? PY.PyObject_CallMethod(slot->rebuilder, "finish", NULL) : NULL;
    if (done) return PY.Py_DecRef(done), given;
    PY.Py_DecRef(given);
    if (PY.PyErr_Occurred() && !PY.PyErr_GivenExceptionMatches(PY.PyErr_Occurred(), *PY.PyExc_RecursionError))
        return NULL;
    PY.PyErr_Clear(), give_only(m, value.type, value.at);
    return PY.PyObject_CallMethod(slot->host, "value", "LL", (long long)(uintptr_t)m->message.bytes,
                                  (long long)m->message.size);
}

/* The value of `start`, or NULL if Python has an exception for the caller. */
INLINE PyObject *run_call(CallSlot *slot) {
    Machine *m = slot->m;
    m->depth_limit = MAX_DEPTH, m->minor_steps = 0, m->trace = (Trace){0};
    load_params(m), execute(m);
    if (m->unwritten.size) flush(m);
    Seen value = start_value(m);
    PyObject *given = exported(m, value, AS_STATE, PY.none);
    return LIKELY(given) ? given : rebuilt(slot, value);
}

/* The monitor's exception may still be on its way, and must not reach the caller. Any Python code takes it. */
INLINE void leave_slot(CallSlot *slot) {
    slot->thread = 0;
    if (LIKELY(!slot->is_stopped)) return;
    api.PyErr_Clear(), api.Py_DecRef(api.PyObject_CallMethod(slot->host, "pause", NULL)), api.PyErr_Clear();
}

COLD void lower_limits(CallSlot *slot) {
    PyObject *cls, *error, *traceback;
    api.PyErr_Fetch(&cls, &error, &traceback);
    api.Py_DecRef(api.PyObject_CallMethod(slot->host, "lower", NULL)), api.PyErr_Restore(cls, error, traceback);
}

static __attribute__((noinline)) PyObject *call_at(CallSlot *slot, Program *program, PyObject *const *params) {
    Machine *m = slot->m;
    if (UNLIKELY(slot->program != program || slot->generation != program->pool->generation)) turn_to(slot, program);
    jmp_buf exit;
    PyObject *volatile value = NULL;
    m->exit = &exit, m->stack_base = __builtin_frame_address(0), m->stack_floor = stack_floor(), m->params = params;
    m->steps_left = program->pool->max_steps, m->attention = m->steps_left >= 0, m->must_stop = 0;
    slot->is_seen = slot->is_announced = 0, slot->thread = m->python->thread = PY.PyThread_get_thread_ident();
    int status = setjmp(exit), is_tidy = 0;
    if (LIKELY(!status)) {
        if (UNLIKELY(!slot->is_registered)) call_host(m, "register", NULL, 0);
        value = run_call(slot);
        leave_slot(slot);
        if (UNLIKELY(slot->is_stopped)) leave(m, STOPPED, "", 0);
        is_tidy = value && tidy(slot);
    } else {
        leave_slot(slot), m->exit = NULL, PY.Py_DecRef(value), value = NULL;
        PY.Py_DecRef(PY.PyObject_CallMethod(slot->host, "fail", "i", status));
    }
    m->exit = NULL;
    if (UNLIKELY(m->has_long_ints)) m->has_long_ints = 0, lower_limits(slot);
    if (UNLIKELY(!is_tidy)) renew(slot), slot->is_stopped = 0;
    return value;
}

INLINE int has_class(PyObject *object, PyObject *cls) {
    return !cls || *(PyObject **)((Byte *)object + api.type_offset) == cls;
}

INLINE int is_taken_as(PyObject *object, PyObject *cls) {
    int is_large = 1;
    if (LIKELY(has_class(object, cls))) return 1;
    if (cls == api.float_type && has_class(object, api.int_type)) api.PyLong_AsLongLongAndOverflow(object, &is_large);
    return !is_large;
}

/* False unless each keyword is a param's, and each value can be taken as it is. */
INLINE int bind_params(const Pool *pool, PyObject *const *given, PyObject *keywords, PyObject **values) {
    for (Int i = 0; i < pool->param_count; i++) values[i] = pool->params[i].fallback;
    for (Int number = keywords ? api.PyTuple_Size(keywords) : 0; number--;) {
        PyObject *name = api.PyTuple_GetItem(keywords, number), *value = given[number];
        Int i = 0;
        while (i < pool->param_count && pool->params[i].name != name) i++;
        if (UNLIKELY(i == pool->param_count))
            for (i = 0; i < pool->param_count && api.PyUnicode_Compare(pool->params[i].name, name);) i++;
        if (i == pool->param_count || !is_taken_as(value, pool->params[i].cls)) return 0;
        for (Int count = pool->params[i].item_cls ? api.PyList_Size(value) : 0; count--;)
            if (!has_class(api.PyList_GetItem(value, count), pool->params[i].item_cls)) return 0;
        values[i] = value;
    }
    for (Int i = 0; i < pool->param_count; i++)
        if (!values[i]) return 0;
    return 1;
}

INLINE void *address_in(PyObject *number) { return POINTER(api.PyLong_AsLongLongAndOverflow(number, &(int){0})); }

/* `self` is a tuple of the program's address and its host, which owns it. */
ROUTINE PyObject *call_program(PyObject *self, PyObject *const *given, Int positional, PyObject *keywords) {
    Program *program = address_in(api.PyTuple_GetItem(self, 0));
    Pool *pool = program->pool;
    PyObject *params[pool->param_count + 1], *settled = NULL;
    if (UNLIKELY(positional || !bind_params(pool, given, keywords, params))) {
        if (!(settled = api.PyObject_Vectorcall(pool->settle, given, positional, keywords))) return NULL;
        for (Int i = 0; i < pool->param_count; i++) params[i] = api.PyTuple_GetItem(settled, i);
    }
    CallSlot *slot = pool->idle;
    if (LIKELY(slot)) {
        pool->idle = slot->next;
    } else {
        PyObject *made = api.PyObject_CallMethod(pool->host, "new_slot", NULL);
        if (!made) return api.Py_DecRef(settled), NULL;
        slot = address_in(made), api.Py_DecRef(made);
    }
    PyObject *value = call_at(slot, program, params);
    slot->next = pool->idle, pool->idle = slot;
    if (UNLIKELY(settled)) api.Py_DecRef(settled);
    return value;
}

/* For the host, which holds the GIL unless it is said. */

EXPORT Int aocdsl_size_of(int number) { return (Int[]){sizeof(Pool), sizeof(Program), sizeof(CallSlot)}[number]; }

EXPORT void aocdsl_open_slot(CallSlot *slot) {
    Machine *m = slot->m;
    api = PY, m->write = write_to_stdout, m->gil_steps = GIL_IS_CALLERS, m->began = seconds();
    if (!write_name) write_name = api.PyUnicode_InternFromString("write");
}

/* On a thread of its own, without the GIL, for as long as a lease lasts: as `aocdsl_tick`. The lock is never free. */
EXPORT void aocdsl_tick_slot(CallSlot *slot, Int lease, int (*acquire)(void *, long long, int), void *lock) {
    for (; slot->lease == lease; acquire(lock, TICK_MICROSECONDS, 0)) {
        if (slot->thread) slot->m->must_stop = 1, slot->m->attention = URGENT;
        slot->ticked_lease = lease;
    }
}

/* Parse a program on a machine that does nothing else, and move the tree out of it. Gives the status. The tree's
 * strings are never counted, so any machine can use them. A big int's handle is the machine's own, and cannot move. */
EXPORT int aocdsl_prepare(CallSlot *slot, Program *program) {
    Machine *m = slot->m;
    jmp_buf exit;
    turn_to(slot, program);
    m->exit = &exit, m->stack_base = __builtin_frame_address(0), m->stack_floor = 0, m->memory_limit = INT64_MAX / 2;
    m->python->thread = PY.PyThread_get_thread_ident();
    int status = setjmp(exit);
    if (!status) {
        Int room = GRAIN * (program->text_size / 4 + 16); /* Enough for most, and far less than a chunk. */
        m->fresh = resize_large(m, NULL, 0, room), m->fresh_end = m->fresh + room;
        parse_program(m);
    }
    m->exit = NULL;
    if (status || m->bigs.capacity || m->tracked) return renew(slot), status;
    Buffer *from[] = {&m->tree, &m->spilled, &m->spans}, *to[] = {&program->tree, &program->spilled, &program->spans};
    for (int i = 0; i < 3; i++) {
        Byte *fitted = from[i]->size ? realloc(from[i]->bytes, from[i]->size) : NULL;
        *to[i] = (Buffer){fitted ? fitted : from[i]->bytes, from[i]->size, from[i]->size}, *from[i] = (Buffer){0};
    }
    program->root = m->root, program->first_root = m->first_root, program->evaluators = m->evaluators;
    program->strings = m->large.next, m->large.previous->next = NULL, m->large.previous = m->large.next = &m->large;
    return renew(slot), DONE;
}

EXPORT PyObject *aocdsl_callable(PyObject *self) {
    static const struct {
        const char *name;
        PyObject *(*function)(PyObject *, PyObject *const *, Int, PyObject *);
        int flags;
        const char *doc;
    } definition = {"program", call_program, FAST_WITH_KEYWORDS, NULL};
    return api.PyCFunction_NewEx(&definition, self, NULL);
}

EXPORT void aocdsl_free_program(Program *program) {
    for (Allocation *each; (each = program->strings);) program->strings = each->next, free(each);
    free(program->tree.bytes), free(program->spilled.bytes), free(program->spans.bytes);
    program->pool->generation++;
}
