#include "callbacks.h"
#include "conversion.h"
#include "errors.h"
#include "trace.h"

enum { FEWEST_TO_SWEEP = 64, FAST_CALL = 0x80 /* METH_FASTCALL */ };
enum { CALLED_BACK = 1 }; /* Among the lines of a trace, where Python's own belong. */

/* It lasts until both Python and the machine are done with it, in either order. Both sides hold the GIL for that. */
typedef struct Callback {
    Machine *m; /* NULL once the run is over. */
    Header *target;
    int is_dropped;
    void (*raise)(PyObject *, const char *);
    PyObject *error_type;
    struct Callback *next;
} Callback;

static void *(*capsule_pointer)(PyObject *, const char *);

ROUTINE void drop_callback(PyObject *capsule) {
    Callback *callback = capsule_pointer(capsule, NULL);
    if (callback->m) callback->is_dropped = 1;
    else free(callback);
}

ROUTINE void sweep_callbacks(Machine *m) {
    Python *python = m->python;
    for (Callback **link = &python->callbacks, *each; (each = *link);) {
        if (each->is_dropped) *link = each->next, python->callback_count--, release(m, each->target), free(each);
        else link = &each->next;
    }
    python->next_sweep = 2 * python->callback_count + FEWEST_TO_SWEEP;
}

/* Where the caller may be the language's own code, its depth counts, and its lines show in a traceback. */
OUTLINE void run_callback(Machine *m, Header *target) {
    check_stack(m);
    if (!m->depth_left) return (void)target->type->call(m, &(Word){(uintptr_t)target}, NULL);
    Int used = m->depth_lent - int_from_python(m, *m->depth_left), lines = m->trace.lines, height = m->trace.callers;
    m->depth += used, m->depth_lent -= used;
    stack_lines(m), m->trace.lines = CALLED_BACK;
    target->type->call(m, &(Word){(uintptr_t)target}, NULL);
    m->trace.lines = lines, m->trace.callers = height;
    m->depth -= used, m->depth_lent += used;
}

ROUTINE PyObject *call_back(PyObject *capsule, PyObject *const *arguments, UNUSED Int count) {
    Callback *callback = capsule_pointer(capsule, NULL);
    Machine *m = callback->m;
    if (!m || !is_waiting_here(m)) {
        const char *message = "a compiled function can be called only during its run, and on that run's thread; "
                              "use --engine vm";
        return callback->raise(callback->error_type, message), NULL;
    }
    Python *python = m->python;
    if (python->stop) return PY.PyErr_SetObject(m->stop_type, NULL), NULL;
    jmp_buf exit, *outer = m->exit;
    m->exit = &exit, python->arguments = arguments;
    Guard *guard = m->guard;
    m->guard = NULL;
    Int height = m->trace.callers;
    int status = setjmp(exit);
    if (!status) run_callback(m, callback->target);
    m->exit = outer, m->guard = guard, m->callback_height = height;
    hold_gil(m);
    if (status) return python->stop = status, PY.PyErr_SetObject(m->stop_type, NULL), NULL;
    if (!python->result) PY.PyErr_SetObject(python_class(m, python->carrier), python->carrier);
    return python->result;
}

ROUTINE Header *callback_new(Machine *m, UNUSED const Type *type, const Word *target) {
    static const struct {
        const char *name;
        PyObject *(*function)(PyObject *, PyObject *const *, Int);
        int flags;
        const char *doc;
    } definition = {"compiled", call_back, FAST_CALL, NULL};
    hold_gil(m);
    Python *python = m->python;
    if (python->callback_count++ > python->next_sweep && !m->saved) sweep_callbacks(m);
    Callback *callback = malloc(sizeof *callback);
    if (!callback) over_limit(m, "memory");
    *callback = (Callback){m, POINTER(*target), 0, PY.PyErr_SetString, *PY.PyExc_RuntimeError, python->callbacks};
    retain(callback->target), python->callbacks = callback, capsule_pointer = PY.PyCapsule_GetPointer;
    PyObject *capsule = required(m, PY.PyCapsule_New(callback, NULL, drop_callback));
    PyObject *function = PY.PyCFunction_NewEx(&definition, capsule, NULL);
    return PY.Py_DecRef(capsule), wrapped(m, required(m, function));
}

ROUTINE Value callback_argument(Machine *m, Int number) {
    return hold_gil(m), from_python(m, shared(m, m->python->arguments[number]));
}

ROUTINE void callback_return(Machine *m, const Type *type, const Word *value) {
    hold_gil(m), m->python->result = to_python(m, seen(type, value));
}

ROUTINE void load_carrier(Machine *m, PyObject *carrier, Value carried) {
    PyObject *old = m->python->carrier;
    tagged_release(m, m->python->carried);
    m->python->carrier = carrier, m->python->carried = carried;
    PY.Py_DecRef(old);
}

ROUTINE void callback_raise(Machine *m, Header *carrier, const Type *type, const Word *error) {
    Value carried;
    widen_value(m, &type_tagged, (Word *)&carried, type, error);
    hold_gil(m), load_carrier(m, shared(m, ((Wrapper *)carrier)->object), carried);
    m->python->result = NULL;
}

ROUTINE int unload_carrier(Machine *m, PyObject *error) {
    if (error != m->python->carrier) return 0;
    m->raised = m->python->carried, m->python->carried = (Value){0};
    return PY.Py_DecRef(error), load_carrier(m, NULL, (Value){0}), 1;
}

ROUTINE void forget_carrier(Machine *m) { load_carrier(m, NULL, (Value){0}); }

ROUTINE void detach_callbacks(Machine *m, Callback *first_kept) {
    for (Callback *each; (each = m->python->callbacks) != first_kept;) {
        Header *target = each->target;
        m->python->callbacks = each->next, m->python->callback_count--, each->m = NULL;
        if (each->is_dropped) free(each);
        release(m, target);
    }
}
