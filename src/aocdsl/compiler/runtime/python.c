#include "python.h"
#include "callbacks.h"
#include "cycles.h"
#include "host.h"
#include "shortcuts.h"

enum { FEWEST_TO_CHECK = 16, MOST_APPLIED = 16 };

#define IS_SEQUENCE (15ul << 25)               /* The flags of a list, a tuple, bytes and a string. */
#define MAY_OVERWRITE_BEFORE ((size_t)1 << 63) /* PY_VECTORCALL_ARGUMENTS_OFFSET */

#define AS_FUNCTION_NAME(result, name, ...) #name "\0"
#define AS_OBJECT_NAME(name, symbol) #symbol "\0"
#define AS_EXCEPTION_NAME(name) #name "\0"

/* `interpreter` is the handle of the library that has the API. The caller holds the GIL. */
COLD int open_python(Machine *m, void *interpreter, Int type_offset) {
    static PythonApi api;
    const char *name =
        PYTHON_FUNCTIONS(AS_FUNCTION_NAME) PYTHON_OBJECTS(AS_OBJECT_NAME) PYTHON_EXCEPTIONS(AS_EXCEPTION_NAME);
    for (Word *member = (Word *)&api; *name && !api.type_offset; name += strlen(name) + 1)
        if (!(*member++ = (uintptr_t)FIND_IN_LIBRARY(interpreter, name))) return 0;
    if (!api.type_offset) api.type_offset = type_offset, probe_ints(&api);
    return (m->python = calloc(1, sizeof(Python))) && memcpy(&PY, &api, sizeof api);
}

COLD void take_gil(Machine *m) {
    if (m->is_watched) m->is_watched = 0, call_host(m, "touch", NULL, 0);
    acquire_gil(m);
}

COLD void acquire_gil(Machine *m) {
    m->python->gil_state = PY.PyGILState_Ensure(), m->python->thread = PY.PyThread_get_thread_ident();
    m->gil_steps = STEPS_WITH_GIL;
    if (!m->attention) m->attention = 1;
}

ROUTINE void drop_gil(Machine *m) {
    forget_found(m);
    if (m->gil_steps > 0) m->gil_steps = m->python->thread = 0, PY.PyGILState_Release(m->python->gil_state);
}

ROUTINE Header *wrapped(Machine *m, PyObject *object) {
    Wrapper *wrapper = heap_new(m, &type_python, sizeof(Wrapper));
    wrapper->object = object, m->python->has_wrappers = 1;
    return &wrapper->header;
}

ROUTINE void destroy_wrapper(Machine *m, Header *wrapper) {
    PyObject *object = ((Wrapper *)wrapper)->object;
    heap_free(m, 1, wrapper, sizeof(Wrapper));
    hold_gil(m), let_go(m, object);
}

OUTLINE Header *wrapper_for(Machine *m, Seen bare) {
    if (bare.type->traits & IS_PYTHON) return retain(POINTER(*bare.at)), POINTER(*bare.at);
    return hold_gil(m), wrapped(m, to_python(m, bare));
}

ROUTINE Header *python_bytes(Machine *m, Str raw) {
    hold_gil(m);
    return wrapped(m, required(m, PY.PyBytes_FromStringAndSize((const char *)view(&raw).bytes, str_size(raw))));
}

/* From Python */

INLINE Value unpacked(Machine *m, PyObject *object) {
    if (UNLIKELY(!object)) return raise_from_python(m), (Value){0};
    PyObject *cls = python_class(m, object);
    Value value;
    Int length;
    if (cls == PY.int_type) value = (Value){TAG_INT, int_from_python(m, object)};
    else if (cls == PY.str_type && (length = PY.PyUnicode_GetLength(object)) <= LONGEST_UNPACKED)
        value = (Value){TAG_STR, short_string(m, object, length)};
    else if (cls == PY.float_type)
        value = (Value){TAG_FLOAT, eight_bytes((Byte *)object + PY.type_offset + sizeof cls)};
    else if (object == PY.none) value = (Value){TAG_NONE, TAG_NONE};
    else if (object == PY.yes || object == PY.no) value = (Value){TAG_BOOL, object == PY.yes};
    else return (Value){TAG_PYTHON, (uintptr_t)wrapped(m, object)};
    return let_go(m, object), value;
}

ROUTINE Value from_python(Machine *m, PyObject *object) { return unpacked(m, object); }

/* The index of a name among some that are packed one after another, or else their count. */
COLD int index_among(Str name, const char *names) {
    int index = 0;
    for (; *names; names += strlen(names) + 1, index++)
        if (strlen(names) == (size_t)str_size(name) && !memcmp(names, view(&name).bytes, str_size(name))) break;
    return index;
}

INLINE KnownFunction *first_slot(Machine *m, Str name) {
    return m->python->functions + (mix(0, name) >> (64 - KNOWN_FUNCTION_BITS));
}

/* Its own slot, or else the free one for it. Names are literals, so there are few. */
INLINE KnownFunction *function_slot(Machine *m, Str name) {
    KnownFunction *all = m->python->functions, *known = first_slot(m, name);
    while (known->name && known->name != name) known = all + (known - all + 1) % (1 << KNOWN_FUNCTION_BITS);
    return known;
}

ROUTINE void forget_functions(Machine *m) {
    for (KnownFunction *each = m->python->functions; m->python->function_count; each++)
        if (each->name) {
            PY.Py_DecRef(each->function), PY.Py_DecRef(each->cls);
            *each = (KnownFunction){0}, m->python->function_count--;
        }
}

static KnownFunction no_function = {.shortcut = BY_NONE};

/* For an operator, the bridge gives a number: the address of a function of the C API, with its `detail` below. */
COLD KnownFunction *find_function(Machine *m, Str name) {
    static const char sized[] = "operator.mul\0operator.imul\0.center\0.ljust\0.rjust\0.zfill\0",
                      shortcuts[] = "operator.lt\0operator.le\0operator.eq\0operator.ne\0operator.gt\0operator.ge\0"
                                    "operator.add\0operator.sub\0operator.mul\0operator.truediv\0operator.getitem\0"
                                    "operator.contains\0attribute\0apply\0";
    PyObject *string = to_python(m, (Seen){&type_str, &name}), *found;
    if (str_byte(name, 0) == '.')
        found = PY.PyUnicode_DecodeUTF8((char *)view(&name).bytes + 1, str_size(name) - 1, NULL);
    else found = PY.PyObject_Vectorcall(m->find_function, &string, 1, NULL);
    PY.Py_DecRef(string);
    if (!found) return &no_function;
    if (str_byte(name, 0) == '.') PY.PyUnicode_InternInPlace(&found);
    if (m->python->function_count > 3 << (KNOWN_FUNCTION_BITS - 2)) forget_functions(m);
    KnownFunction *known = function_slot(m, name);
    *known = (KnownFunction){name, found, .shortcut = index_among(name, shortcuts)}, m->python->function_count++;
    known->is_method = str_byte(name, 0) == '.';
    known->is_sized = index_among(name, sized) < index_among(EMPTY, sized);
    if (python_class(m, found) == PY.int_type) {
        Int number = PY.PyLong_AsLongLongAndOverflow(found, &(int){0});
        known->in_api = POINTER(number / MOST_DETAILS), known->detail = number % MOST_DETAILS;
    }
    return known;
}

/* Its `function` is NULL if Python has raised. */
INLINE KnownFunction *function_named(Machine *m, Str name) {
    KnownFunction *known = first_slot(m, name);
    if (UNLIKELY(known->name != name) && !(known = function_slot(m, name))->name) return find_function(m, name);
    return known;
}

COLD PyObject *ask_about(Machine *m, const char *question, PyObject *error) {
    Str name = str_from(m, (const Byte *)question, strlen(question), 1);
    PyObject *function = function_named(m, name)->function;
    str_release(m, name);
    PyObject *answer = function ? PY.PyObject_Vectorcall(function, &error, 1, NULL) : NULL;
    if (!answer) PY.PyErr_Clear(), leave(m, STOPPED, "", 0);
    return answer;
}

COLD PyObject *fetched_exception(Machine *m) {
    PyObject *cls, *error, *traceback;
    PY.PyErr_Fetch(&cls, &error, &traceback), PY.PyErr_NormalizeException(&cls, &error, &traceback);
    if (traceback) PY.PyException_SetTraceback(error, traceback);
    return PY.Py_DecRef(cls), PY.Py_DecRef(traceback), error;
}

/* Python's pending exception. A limit, Ctrl-C, and a failure in a callback end the run here. */
COLD PyObject *fetched_error(Machine *m) {
    PyObject *error = fetched_exception(m);
    int is_ordinary = PY.PyErr_GivenExceptionMatches(error, *PY.PyExc_Exception) &&
                      !PY.PyErr_GivenExceptionMatches(error, *PY.PyExc_MemoryError);
    if (m->python->stop || (!is_ordinary && error != m->python->carrier && ask_about(m, "stops", error) == PY.yes)) {
        PY.Py_DecRef(error), require_no_stop(m);
        leave(m, STOPPED, "", 0);
    }
    return error;
}

COLD void raise_from_python(Machine *m) {
    PyObject *error = fetched_error(m);
    if (!unload_carrier(m, error)) raise_here(m, (Value){TAG_PYTHON, (uintptr_t)wrapped(m, error)});
}

EXIT fail_from_python(Machine *m) {
    if (m->guard && m->may_raise_python) raise_from_python(m), escape(m);
    Header *error = wrapped(m, fetched_error(m));
    PyObject *words = ask_about(m, "explain", ((Wrapper *)error)->object);
    Str text = string_from_python(m, words);
    PY.Py_DecRef(words);
    run_fail(m, text);
}

/* Calls */

ROUTINE enum Status call_python_host(Machine *m, const char *operation, const Byte *arguments, Int size) {
    int gil_state = PY.PyGILState_Ensure(), is_large;
    unsigned long thread = m->python->thread;
    forget_found(m), m->python->thread = 0; /* The machine may be in the middle of anything. */
    PyObject *answer =
        PY.PyObject_CallFunction(m->python_host, "yLL", operation, (long long)(uintptr_t)arguments, (long long)size);
    enum Status status = answer ? PY.PyLong_AsLongLongAndOverflow(answer, &is_large) : STOPPED;
    if (!answer) { /* A signal came just as the host was called, so it is told again. */
        PyObject *error = fetched_exception(m);
        if (!(answer = PY.PyObject_CallFunction(m->python_host, "yLL", "raised", (long long)(uintptr_t)error, 0LL)))
            PY.PyErr_Clear();
        PY.Py_DecRef(error), m->reply_size = 0;
    }
    PY.Py_DecRef(answer), m->python->thread = thread, PY.PyGILState_Release(gil_state);
    if (m->is_watched) drop_gil(m); /* So that the next call of Python has to take it. */
    return status;
}

/* Nothing could stop one call that fills all of memory, so the bridge is asked first. False if it has raised. */
OUTLINE int has_room(Machine *m, Str name, PyObject **arguments) {
    int is_swapped = python_class(m, arguments[0]) == PY.int_type, is_large;
    PyObject *items = arguments[is_swapped], *count = arguments[!is_swapped];
    if (python_class(m, count) != PY.int_type || !(PY.PyType_GetFlags(python_class(m, items)) & IS_SEQUENCE)) return 1;
    if (PY.PyLong_AsLongLongAndOverflow(count, &is_large) < FEWEST_TO_CHECK) return 1;
    PyObject *function = function_named(m, str_from(m, (const Byte *)"room", 4, 1))->function;
    PyObject *asked[] = {items, count, str_byte(name, 0) == '.' ? PY.yes : PY.no};
    PyObject *answer = function ? PY.PyObject_Vectorcall(function, asked, 3, NULL) : NULL;
    return PY.Py_DecRef(answer), answer != NULL;
}

INLINE PyObject *operand(Machine *m, const Type *type, const Word *value) {
    PyObject *scalar = scalar_to_python(m, type, value);
    return LIKELY(scalar) ? scalar : to_python(m, seen(type, value));
}

/* The bridge says whether a class and its instances will always have the same method. */
COLD void remember_method(Machine *m, Str name, PyObject *owner) {
    PyObject *asked[] = {python_class(m, owner), shared(m, function_named(m, name)->function)};
    PyObject *function = function_named(m, str_from(m, (const Byte *)"method", 6, 1))->function;
    PyObject *method = function ? PY.PyObject_Vectorcall(function, asked, 2, NULL) : NULL;
    if (PY.Py_DecRef(asked[1]), !method) fail_from_python(m);
    KnownFunction *known = function_named(m, name);
    known->has_been_called = 1;
    if (method != PY.none) known->cls = shared(m, asked[0]), known->method = method;
    PY.Py_DecRef(method); /* Its class keeps it. */
}

INLINE PyObject *call_in_api(Machine *m, const KnownFunction *known, PyObject **a) {
    if (known->detail < GIVES_STATUS)
        return ((PyObject * (*)(PyObject *, PyObject *, int)) known->in_api)(a[0], a[1], known->detail);
    if (known->detail == GIVES_SIZE) {
        Int size = ((Int(*)(PyObject *))known->in_api)(a[0]);
        return size < 0 ? NULL : int_to_python(m, int_from_signed(m, size));
    }
    int is_truth = known->detail == GIVES_TRUTH;
    int outcome = ((int (*)(PyObject *, PyObject *, PyObject *))known->in_api)(a[0], a[1], a[2]);
    return outcome < 0 ? NULL : shared(m, !is_truth ? PY.none : outcome ? PY.yes : PY.no);
}

/* It takes the arguments' references over. There is room for one more before them, and for three in all. */
INLINE Value call_with(Machine *m, Str name, PyObject **arguments, Int total, PyObject *names, Int positional) {
    PyObject *result = NULL;
    size_t count = positional | MAY_OVERWRITE_BEFORE;
    const KnownFunction *known = function_named(m, name);
    if (UNLIKELY(known->is_method > known->has_been_called))
        remember_method(m, name, *arguments), known = function_named(m, name);
    if (UNLIKELY(known->is_sized) && total > 1)
        known = has_room(m, name, arguments) ? function_named(m, name) : &no_function;
    if (known->in_api) {
        result = call_in_api(m, known, arguments);
    } else if (known->cls && known->cls == python_class(m, *arguments)) {
        result = PY.PyObject_Vectorcall(known->method, arguments, count, names);
    } else if (known->function == m->call_function) {
        result = PY.PyObject_Vectorcall(arguments[0], arguments + 1, count - 1, names);
    } else if (LIKELY(known->function)) {
        PyObject *function = shared(m, known->function); /* A callback may push it out of the cache. */
        result = (known->is_method ? PY.PyObject_VectorcallMethod : PY.PyObject_Vectorcall)(function, arguments, count,
                                                                                            names);
        let_go(m, function);
    }
    for (Int i = 0; i < total; i++) let_go(m, arguments[i]);
    if (names) let_go(m, names);
    Value value = unpacked(m, result);
    return require_no_stop(m), value;
}

INLINE void before_python(Machine *m) {
    if (UNLIKELY(m->unwritten.size) && m->has_effects) flush(m); /* It may start a process that prints. */
    hold_gil(m);
}

/* `callee(*items)` */
ROUTINE Value apply(Machine *m, PyObject *callee, const Type *type, const List *items) {
    PyObject *room[MOST_APPLIED + 1];
    Int count = items->length;
    for (Int i = 0; i < count; i++) room[i + 1] = operand(m, ITEM, AT(items, i));
    PyObject *result = PY.PyObject_Vectorcall(callee, room + 1, count | MAY_OVERWRITE_BEFORE, NULL);
    for (Int i = 0; i < count; i++) let_go(m, room[i + 1]);
    let_go(m, callee);
    Value value = unpacked(m, result);
    return require_no_stop(m), value;
}

ROUTINE Value python_call_any(Machine *m, Str name, const Type *type, const Word *values, const Type *keywords_type,
                              const Word *keywords) {
    PyObject *room[type->count + 4], **arguments = room + 1;
    before_python(m);
    if (type->count == 2 && type->parts[1]->form == LIST && function_named(m, name)->shortcut == BY_APPLY) {
        const List *items = POINTER(values[type->parts[0]->words]);
        if (items->length <= MOST_APPLIED && is_flat(type->parts[1], items))
            return apply(m, operand(m, type->parts[0], values), type->parts[1], items);
    }
    for (int i = 0; i < type->count; values += type->parts[i++]->words)
        arguments[i] = operand(m, type->parts[i], values);
    PyObject *names = keywords_type->count ? to_python(m, (Seen){keywords_type, keywords}) : NULL;
    return call_with(m, name, arguments, type->count, names, type->count - keywords_type->count);
}

static __attribute__((noinline)) Value call_operator(Machine *m, Str name, Value first, Value second) {
    PyObject *room[4] = {0};
    before_python(m);
    room[1] = operand(m, &type_tagged, (Word *)&first), room[2] = operand(m, &type_tagged, (Word *)&second);
    return call_with(m, name, room + 1, 2, NULL, 2);
}

ROUTINE Value python_call_one(Machine *m, Str name, Header *wrapper) {
    before_python(m);
    const KnownFunction *known = function_slot(m, name);
    PyObject *room[4] = {NULL, ((Wrapper *)wrapper)->object};
    if (known->detail == GIVES_SIZE && is_plain_row(m, room[1])) return (Value){TAG_INT, size_word(room[1])};
    if (known->cls != python_class(m, room[1])) return shared(m, room[1]), call_with(m, name, room + 1, 1, NULL, 1);
    Value value = unpacked(m, PY.PyObject_Vectorcall(known->method, room + 1, 1, NULL));
    return require_no_stop(m), value;
}

ROUTINE Value python_call_two(Machine *m, Str name, Value first, Value second) {
    const KnownFunction *known = function_slot(m, name);
    if (!known->name) return call_operator(m, name, first, second);
    if (first.tag != TAG_PYTHON) {
        Value result = mixed_arithmetic(known->shortcut, first, second);
        return result.tag ? result : call_operator(m, name, first, second);
    }
    PyObject *owner = ((Wrapper *)POINTER(first.word))->object, *item = NULL;
    int is_name = second.tag == TAG_STR && !is_counted(second.word), is_test = known->shortcut == BY_CONTAINS;
    if (known->shortcut == BY_ATTRIBUTE && is_name) {
        before_python(m);
        PyObject *string = required(m, name_to_python(m, second.word));
        item = PY.PyObject_GetAttr(owner, string), let_go(m, string);
        Value value = unpacked(m, item);
        return require_no_stop(m), value;
    }
    if (known->shortcut == BY_GETITEM && second.tag == TAG_INT) item = indexed_item(m, owner, second.word);
    else if ((known->shortcut == BY_GETITEM || is_test) && is_name) item = named_item(m, owner, second.word, is_test);
    if (!item) return call_operator(m, name, first, second);
    return is_test ? (Value){TAG_BOOL, 1} : unpacked(m, shared(m, item));
}

ROUTINE Header *python_source(Machine *m, Header *iterable) {
    PyObject *object = ((Wrapper *)iterable)->object;
    if (is_plain_row(m, object)) return retain(iterable), iterable;
    before_python(m);
    PyObject *iterator = PY.PyObject_GetIter(object);
    Header *source = iterator ? wrapped(m, iterator) : (raise_from_python(m), NULL);
    return require_no_stop(m), source;
}

ROUTINE Value python_next(Machine *m, Header *source, Int index) {
    hold_gil(m);
    PyObject *object = ((Wrapper *)source)->object;
    int is_row = is_plain_row(m, object);
    PyObject *item = is_row ? row_item(m, object, index) : PY.PyIter_Next(object);
    if (is_row && item) shared(m, item);
    int has_ended = !item && (is_row || !PY.PyErr_Occurred());
    Value value = has_ended ? (Value){TAG_NONE, TAG_NONE} : unpacked(m, item);
    return m->python->has_ended = has_ended, value;
}

OUTLINE Int wrapper_truth(Machine *m, Seen value) {
    if (value.type->form == STR) return *value.at != EMPTY;
    hold_gil(m);
    PyObject *object = to_python(m, value);
    int truth = PY.PyObject_IsTrue(object);
    PY.Py_DecRef(object);
    if (truth < 0) raise_from_python(m);
    return truth;
}

OUTLINE Int wrapper_index(Machine *m, Seen value) {
    hold_gil(m);
    PyObject *object = to_python(m, value), *number = PY.PyNumber_Index(object);
    PY.Py_DecRef(object);
    if (!number) return raise_from_python(m), 0;
    Int index = int_from_python(m, number);
    return PY.Py_DecRef(number), index;
}

OUTLINE double wrapper_float(Machine *m, Seen value) {
    hold_gil(m);
    PyObject *object = to_python(m, value);
    double number = PY.PyFloat_AsDouble(object);
    PY.Py_DecRef(object);
    if (number == -1 && PY.PyErr_Occurred()) raise_from_python(m);
    return number;
}

OUTLINE Str wrapper_text(Machine *m, Seen value) {
    hold_gil(m);
    PyObject *object = to_python(m, value);
    if (PY.PyUnicode_GetLength(object) < 0) return PY.Py_DecRef(object), raise_from_python(m), EMPTY;
    Str text = string_from_python(m, object);
    return PY.Py_DecRef(object), text;
}

/* Inside containers */

ROUTINE int python_compare(Machine *m, Seen a, Seen b, enum Comparison comparison) {
    hold_gil(m);
    PyObject *left = to_python(m, a), *right = to_python(m, b);
    int holds = PY.PyObject_RichCompareBool(left, right, comparison);
    PY.Py_DecRef(left), PY.Py_DecRef(right);
    if (holds < 0) fail_from_python(m);
    return holds;
}

ROUTINE int python_identical(Machine *m, Seen a, Seen b) {
    if (a.type->traits & b.type->traits & IS_PYTHON) return object_in(a) == object_in(b);
    const Type *other = a.type->traits & IS_PYTHON ? b.type : a.type;
    if (other->form > STR && !other->python) return 0; /* It has never been to Python. */
    hold_gil(m);
    PyObject *left = to_python(m, a), *right = to_python(m, b);
    PY.Py_DecRef(left), PY.Py_DecRef(right);
    return left == right;
}

ROUTINE Int wrapper_hash(Machine *m, Seen value) {
    hold_gil(m);
    Int hash = PY.PyObject_Hash(object_in(value));
    if (hash == -1) fail_from_python(m);
    return hash;
}

ROUTINE Str wrapper_repr(Machine *m, Seen value) {
    hold_gil(m);
    PyObject *string = required(m, PY.PyObject_Repr(object_in(value)));
    Str text = string_from_python(m, string);
    return PY.Py_DecRef(string), text;
}

ROUTINE void note_compared(Machine *m, Seen value) {
    hold_gil(m);
    if (!m->python->compared) m->python->compared = required(m, PY.PyList_New(0));
    if (PY.PyList_Append(m->python->compared, object_in(value))) fail_from_python(m);
}

ROUTINE Header *python_fingerprint(Machine *m) {
    if (!m->python->compared) return NULL;
    hold_gil(m);
    Header *objects = wrapped(m, m->python->compared);
    m->python->compared = NULL;
    PyObject *function = required(m, function_named(m, str_from(m, (const Byte *)"marks", 5, 1))->function);
    Header *marks = wrapped(m, required(m, PY.PyObject_Vectorcall(function, &((Wrapper *)objects)->object, 1, NULL)));
    return release(m, objects), marks;
}

/* The end of a run */

ROUTINE void count_python_objects(Machine *m, void (*count)(PyObject *)) {
    if (!m->python->has_wrappers) return;
    EACH_CELL(cell)
        if (cell->type && cell->type->traits & IS_PYTHON) count(((Wrapper *)cell)->object);
}

ROUTINE void forget_python_caches(Machine *m) {
    hold_gil(m), forget_conversions(m), forget_carrier(m), detach_callbacks(m, NULL);
}

ROUTINE void close_python(Machine *m) {
    m->is_watched = 0, forget_python_caches(m), forget_functions(m), count_python_objects(m, PY.Py_DecRef);
    drop_gil(m);
    free(m->python->constants.bytes);
}
