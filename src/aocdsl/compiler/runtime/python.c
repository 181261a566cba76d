#include "python.h"
#include "callbacks.h"
#include "cycles.h"
#include "fields.h"
#include "host.h"
#include "shortcuts.h"

enum { FEWEST_TO_CHECK = 16, MOST_APPLIED = 16 };

#define IS_SEQUENCE (15ul << 25) /* The flags of a list, a tuple, bytes and a string. */
#define IS_CLASS (1ul << 31)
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
    if (!api.type_offset) api.type_offset = type_offset, probe_layouts(&api);
    return (m->python = calloc(1, sizeof(Python))) && memcpy(&PY, &api, sizeof api);
}

COLD void take_gil(Machine *m) {
    if (m->is_watched) m->is_watched = 0, call_host(m, "touch", NULL, 0);
    acquire_gil(m);
}

COLD void acquire_gil(Machine *m) {
    m->python->gil_state = PY.PyGILState_Ensure(), m->python->thread = PY.PyThread_get_thread_ident();
    m->gil_steps = STEPS_WITH_GIL;
    int is_steady = m->python_host && m->steps_left < 0 && ++m->python->takings > TAKINGS_IN_STEADY_USE;
    if (is_steady) m->gil_steps = 1; /* No step gets attention before the next tick. */
    else if (!m->attention) m->attention = 1;
}

ROUTINE void drop_gil(Machine *m) {
    forget_found(m);
    if (m->gil_steps > 0) m->gil_steps = m->python->thread = 0, PY.PyGILState_Release(m->python->gil_state);
}

INLINE Header *new_wrapper(Machine *m, PyObject *object) {
    Wrapper *wrapper = heap_new(m, &type_python, sizeof(Wrapper));
    wrapper->object = object, m->python->has_wrappers = 1;
    return &wrapper->header;
}

ROUTINE Header *wrapped(Machine *m, PyObject *object) { return new_wrapper(m, object); }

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
    return hold_gil(m), wrapped(m, required(m, bytes_to_python(m, raw)));
}

/* From Python */

INLINE Value unpacked(Machine *m, PyObject *object) {
    if (UNLIKELY(!object)) return raise_from_python(m), (Value){0};
    PyObject *cls = python_class(m, object);
    Value value;
    if (cls == PY.int_type) value = (Value){TAG_INT, int_from_python(m, object)};
    else if (cls == PY.str_type && is_plain_ascii(m, object) && size_word(object) <= 7)
        value = (Value){TAG_STR, from_ascii(m, object)};
    else if (cls == PY.str_type &&
             (PY.ascii_offset ? size_word(object) : PY.PyUnicode_GetLength(object)) <= LONGEST_UNPACKED)
        value = (Value){TAG_STR, string_from_python(m, object)};
    else if (cls == PY.float_type) value = (Value){TAG_FLOAT, float_word_of(m, object)};
    else if (object == PY.none) value = (Value){TAG_NONE, TAG_NONE};
    else if (object == PY.yes || object == PY.no) value = (Value){TAG_BOOL, object == PY.yes};
    else return (Value){TAG_PYTHON, (uintptr_t)new_wrapper(m, object)};
    return let_go(m, object), value;
}

ROUTINE Value from_python(Machine *m, PyObject *object) { return unpacked(m, object); }

/* The same for a borrowed reference. */
INLINE Value from_item(Machine *m, PyObject *item) {
    if (python_class(m, item) == PY.int_type && is_one_digit(m, item)) return (Value){TAG_INT, first_digit(item)};
    return from_python(m, shared(m, item));
}

/* The index of a name among some that are packed one after another, or else their count. */
COLD int index_among(Str name, const char *names) {
    int index = 0;
    for (; *names; names += strlen(names) + 1, index++)
        if (strlen(names) == (size_t)str_size(name) && !memcmp(names, view(&name).bytes, str_size(name))) break;
    return index;
}

/* Its own slot, or else the free one for it. Names are literals, so there are few. */
INLINE KnownFunction *function_slot(Machine *m, Str name) {
    for (uint64_t i = mix(0, name) >> (64 - KNOWN_FUNCTION_BITS);; i = (i + 1) % (1 << KNOWN_FUNCTION_BITS)) {
        KnownFunction *known = m->python->functions + i;
        if (LIKELY(known->name == name) || !known->name) return known;
    }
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
                                    "operator.contains\0attribute\0apply\0operator.iadd\0operator.isub\0"
                                    "type\0confined.type\0isinstance\0store\0confined.read\0confined.store\0";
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
    KnownFunction *known = function_slot(m, name);
    return LIKELY(known->name) ? known : find_function(m, name);
}

/* NULL if the bridge has raised, as it does if a signal comes. */
COLD PyObject *ask_bridge(Machine *m, const char *question, PyObject *about) {
    Str name = str_from(m, (const Byte *)question, strlen(question), 1);
    PyObject *function = function_named(m, name)->function;
    str_release(m, name);
    return function ? PY.PyObject_Vectorcall(function, &about, 1, NULL) : NULL;
}

COLD PyObject *ask_about(Machine *m, const char *question, PyObject *error) {
    PyObject *answer = ask_bridge(m, question, error);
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
    if (m->depth_left && (m->python->stop || error == m->python->carrier))
        PY.Py_DecRef(required(m, ask_bridge(m, "passed", error)));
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

/* Whether some operands repeat or pad a sequence. */
INLINE int may_fill_memory(Machine *m, PyObject **arguments) {
    return (python_class(m, arguments[0]) == PY.int_type) != (python_class(m, arguments[1]) == PY.int_type);
}

/* Nothing could stop one call that fills all of memory, so the bridge is asked first. False if it has raised. */
OUTLINE int has_room(Machine *m, Str name, PyObject **arguments) {
    int is_swapped = python_class(m, arguments[0]) == PY.int_type, is_large;
    PyObject *items = arguments[is_swapped], *count = arguments[!is_swapped];
    if (!(PY.PyType_GetFlags(python_class(m, items)) & IS_SEQUENCE)) return 1;
    if (PY.PyLong_AsLongLongAndOverflow(count, &is_large) < FEWEST_TO_CHECK) return 1;
    PyObject *function = function_named(m, str_from(m, (const Byte *)"room", 4, 1))->function;
    PyObject *asked[] = {items, count, str_byte(name, 0) == '.' ? PY.yes : PY.no};
    PyObject *answer = function ? PY.PyObject_Vectorcall(function, asked, 3, NULL) : NULL;
    return PY.Py_DecRef(answer), answer != NULL;
}

/* See `as_operand`. */
INLINE Seen seen_operand(const Value *value) {
    return value->tag < 0 ? (Seen){POINTER(-value->tag), POINTER(value->word)} : seen(&type_tagged, (Word *)value);
}

OUTLINE PyObject *converted(Machine *m, Value value) {
    PyObject *scalar = scalar_to_python(m, &type_tagged, (Word *)&value);
    return scalar ? scalar : operand_to_python(m, seen_operand(&value));
}

INLINE PyObject *operand(Machine *m, Value value) {
    if (value.tag == TAG_PYTHON) return shared(m, ((Wrapper *)POINTER(value.word))->object);
    PyObject *number = value.tag == TAG_INT && value.word < KEPT_INTS ? PY.ints[value.word] : NULL;
    return number ? shared(m, number) : converted(m, value);
}

/* The bridge says whether a class and its instances will always have the same method. */
COLD void remember_method(Machine *m, Str name, PyObject *owner) {
    PyObject *asked[] = {python_class(m, owner), shared(m, function_named(m, name)->function)};
    PyObject *function = function_named(m, str_from(m, (const Byte *)"method", 6, 1))->function;
    PyObject *method = function ? PY.PyObject_Vectorcall(function, asked, 2, NULL) : NULL;
    if (PY.Py_DecRef(asked[1]), !method) fail_from_python(m);
    KnownFunction *known = function_named(m, name);
    known->has_been_called = 1, known->is_of_module = asked[0] == PY.module_type && str_byte(name, 1) != '_';
    if (method != PY.none) known->cls = shared(m, asked[0]), known->method = method;
    PY.Py_DecRef(method); /* Its class keeps it. */
}

INLINE PyObject *call_in_api(Machine *m, const KnownFunction *known, PyObject **a) {
    if (known->detail < GIVES_STATUS)
        return ((PyObject * (*)(PyObject *, PyObject *, int)) known->in_api)(a[0], a[1], known->detail);
    if (known->detail == GIVES_OBJECT)
        return ((PyObject * (*)(PyObject *, PyObject *, PyObject *)) known->in_api)(a[0], a[1], a[2]);
    if (known->detail == GIVES_SIZE) {
        Int size = ((Int(*)(PyObject *))known->in_api)(a[0]);
        return size < 0 ? NULL : int_to_python(m, int_from_signed(m, size));
    }
    int is_truth = known->detail == GIVES_TRUTH;
    int outcome = ((int (*)(PyObject *, PyObject *, PyObject *))known->in_api)(a[0], a[1], a[2]);
    return outcome < 0 ? NULL : shared(m, !is_truth ? PY.none : outcome ? PY.yes : PY.no);
}

INLINE PyObject *call_held(Machine *m, PyObject *function, PyObject **arguments, size_t count, PyObject *names) {
    PyObject *result = PY.PyObject_Vectorcall(shared(m, function), arguments, count, names);
    return let_go(m, function), result; /* A callback may have pushed it out of where it was found. */
}

OUTLINE PyObject *call_method(Machine *m, Str name, PyObject **arguments, size_t count, PyObject *names) {
    if (UNLIKELY(!function_named(m, name)->has_been_called)) remember_method(m, name, *arguments);
    const KnownFunction *known = function_named(m, name);
    PyObject *method = known->function;
    if (known->is_of_module && python_class(m, *arguments) == PY.module_type) {
        PyObject *function = PY.PyDict_GetItemWithError(PY.PyModule_GetDict(*arguments), method);
        if (function) return call_held(m, function, arguments + 1, count - 1, names);
        PY.PyErr_Clear();
    }
    PyObject *result = PY.PyObject_VectorcallMethod(shared(m, method), arguments, count, names);
    return let_go(m, method), result;
}

INLINE void before_python(Machine *m) {
    if (UNLIKELY(m->unwritten.size) && m->has_effects) flush(m); /* It may start a process that prints. */
    hold_gil(m);
    if (UNLIKELY(m->depth + m->depth_lent > m->depth_limit) && m->depth_left)
        PY.Py_DecRef(required(m, ask_bridge(m, "shallow", PY.none)));
}

INLINE Value outcome(Machine *m, PyObject *result) {
    Value value = unpacked(m, result);
    return require_no_stop(m), value;
}

/* It takes the arguments' references over. There is room for one more before them, and for three in all. */
INLINE Value call_with(Machine *m, Str name, PyObject **arguments, Int total, PyObject *names, Int positional) {
    PyObject *result = NULL;
    size_t count = positional | MAY_OVERWRITE_BEFORE;
    const KnownFunction *known = function_named(m, name);
    if (UNLIKELY(known->is_sized) && total > 1 && may_fill_memory(m, arguments))
        known = has_room(m, name, arguments) ? function_named(m, name) : &no_function;
    if (known->in_api) result = call_in_api(m, known, arguments);
    else if (known->cls && known->cls == python_class(m, *arguments))
        result = PY.PyObject_Vectorcall(known->method, arguments, count, names);
    else if (known->is_method) result = call_method(m, name, arguments, count, names);
    else if (known->function == m->call_function)
        result = PY.PyObject_Vectorcall(arguments[0], arguments + 1, count - 1, names);
    else if (LIKELY(known->function)) result = call_held(m, known->function, arguments, count, names);
    for (Int i = 0; i < total; i++) let_go(m, arguments[i]);
    if (names) let_go(m, names);
    return outcome(m, result);
}

COLD void ask_about_field(Machine *m, PyObject *owner, Str name, enum Shortcut use) {
    PyObject *cls = python_class(m, owner), *is_store = use == BY_STORE || use == BY_CONFINED_STORE ? PY.yes : PY.no;
    PyObject *string = required(m, str_to_python(m, name));
    PyObject *asked =
        required(m, PY.PyTuple_Pack(4, owner, string, is_store, use >= BY_CONFINED_READ ? PY.yes : PY.no));
    unsigned version = version_of(cls);
    PyObject *answer = required(m, ask_bridge(m, "field", asked));
    KnownField *known = field_slot(m, cls, name, use);
    if (answer != PY.none && known->cls) {
        known->is_allowed = 1, known->version = version;
        known->place = version ? int_from_python(m, PY.PyTuple_GetItem(answer, 0)) : IS_NOWHERE;
        known->offset = int_from_python(m, PY.PyTuple_GetItem(answer, 1));
        known->keys = POINTER(int_from_python(m, PY.PyTuple_GetItem(answer, 2)));
    }
    PY.Py_DecRef(answer), PY.Py_DecRef(asked), PY.Py_DecRef(string);
}

/* Before Python is left to read or set an attribute. False if that takes the check of a confined file. */
INLINE int note_field(Machine *m, KnownField *known, PyObject *owner, Str name, enum Shortcut use) {
    PyObject *cls = python_class(m, owner);
    if (UNLIKELY(!known->cls)) {
        if (m->python->field_count > 3 << (KNOWN_FIELD_BITS - 2)) return forget_fields(m), use < BY_CONFINED_READ;
        *known = (KnownField){name, shared(m, cls), .use = use}, m->python->field_count++;
    }
    int is_allowed = use < BY_CONFINED_READ || known->is_allowed;
    if (known->askings < MOST_ASKINGS && (!known->askings || known->version != version_of(cls)))
        if (++known->uses == USES_BEFORE_ASKING)
            known->uses = 0, known->askings++, ask_about_field(m, owner, name, use);
    return is_allowed;
}

/* `owner.name = value` */
INLINE Value store_attribute(Machine *m, Str function, enum Shortcut use, const Value *values) {
    PyObject *owner = ((Wrapper *)POINTER(values[0].word))->object;
    Str name = values[1].word;
    hold_gil(m);
    PyObject *value = operand(m, values[2]);
    KnownField *known = field_slot(m, python_class(m, owner), name, use);
    PyObject **field = field_in(m, owner, known);
    if (LIKELY(field)) {
        PyObject *old = *field;
        return *field = value, let_go(m, old), require_no_stop(m), (Value){TAG_NONE, TAG_NONE};
    }
    if (note_field(m, known, owner, name, use)) function = str_from(m, (const Byte *)"setattr", 7, 1);
    before_python(m);
    PyObject *room[4] = {NULL, shared(m, owner), operand(m, values[1]), value};
    return call_with(m, function, room + 1, 3, NULL, 3);
}

ROUTINE Value python_call_any(Machine *m, Str name, const Value *values, Int count, const Type *keywords_type,
                              const Word *keywords) {
    enum Shortcut use = count == 3 && values[0].tag == TAG_PYTHON ? function_slot(m, name)->shortcut : BY_NONE;
    if (use == BY_STORE || use == BY_CONFINED_STORE) return store_attribute(m, name, use, values);
    PyObject *room[count + 4];
    before_python(m);
    for (Int i = 0; i < count; i++) room[i + 1] = operand(m, values[i]);
    if (!keywords_type) return call_with(m, name, room + 1, count, NULL, count);
    PyObject *names = names_to_python(m, keywords_type, keywords);
    return call_with(m, name, room + 1, count, names, count - keywords_type->count);
}

ROUTINE Value python_call_many(Machine *m, Str name, const Type *type, const Word *values, const Type *keywords_type,
                               const Word *keywords) {
    Value operands[type->count];
    for (int i = 0; i < type->count; values += type->parts[i++]->words)
        operands[i] = as_operand(type->parts[i], values);
    return python_call_any(m, name, operands, type->count, keywords_type->count ? keywords_type : NULL, keywords);
}

/* `callee(*items)` */
OUTLINE Value apply(Machine *m, Str name, Value callee, Value items) {
    const Type *type = seen_operand(&items).type;
    const List *list = POINTER(*seen_operand(&items).at);
    if (type->form != LIST || list->length > MOST_APPLIED || !is_flat(type, list))
        return python_call_any(m, name, (Value[]){callee, items}, 2, NULL, NULL);
    PyObject *room[MOST_APPLIED + 1];
    Int count = list->length;
    before_python(m);
    for (Int i = 0; i < count; i++) room[i + 1] = operand(m, as_operand(ITEM, AT(list, i)));
    room[0] = operand(m, callee);
    PyObject *result = PY.PyObject_Vectorcall(room[0], room + 1, count, NULL);
    for (Int i = 0; i <= count; i++) let_go(m, room[i]);
    return outcome(m, result);
}

OUTLINE Value call_with_two(Machine *m, Str name, Value first, Value second) {
    PyObject *room[4];
    before_python(m);
    room[1] = operand(m, first), room[2] = operand(m, second), room[3] = NULL;
    return call_with(m, name, room + 1, 2, NULL, 2);
}

ROUTINE Value python_call_one(Machine *m, Str name, Value only) {
    before_python(m);
    const KnownFunction *known = function_slot(m, name);
    if (only.tag == TAG_PYTHON) {
        PyObject *owner = ((Wrapper *)POINTER(only.word))->object;
        if (known->cls == python_class(m, owner))
            return outcome(m, PY.PyObject_Vectorcall(known->method, &owner, 1, NULL));
        /* A confined file's `type` stands in for itself and for every metaclass. */
        if (known->shortcut == BY_TYPE || (known->shortcut == BY_CONFINED_TYPE && owner != known->function &&
                                           !(PY.PyType_GetFlags(python_class(m, owner)) & IS_CLASS)))
            return (Value){TAG_PYTHON, (uintptr_t)wrapped(m, shared(m, python_class(m, owner)))};
        if (known->detail == GIVES_SIZE && is_plain_row(m, owner)) return (Value){TAG_INT, size_word(owner)};
    }
    PyObject *room[4] = {NULL, operand(m, only)};
    return call_with(m, name, room + 1, 1, NULL, 1);
}

OUTLINE Value python_attribute(Machine *m, Str function, enum Shortcut use, Value first, Str name) {
    PyObject *owner = ((Wrapper *)POINTER(first.word))->object;
    if (UNLIKELY(!m->gil_steps)) take_gil(m);
    KnownField *known = field_slot(m, python_class(m, owner), name, use);
    PyObject **field = field_in(m, owner, known);
    if (LIKELY(field)) return from_item(m, *field);
    if (!note_field(m, known, owner, name, use)) return call_with_two(m, function, first, (Value){TAG_STR, name});
    before_python(m);
    PyObject *string = required(m, str_to_python(m, name)), *item = PY.PyObject_GetAttr(owner, string);
    return let_go(m, string), outcome(m, item);
}

OUTLINE Value call_by_key(Machine *m, Str name, Value dict, Str key, int is_test) {
    PyObject *item = named_item(m, ((Wrapper *)POINTER(dict.word))->object, key, is_test);
    if (!item) return call_with_two(m, name, dict, (Value){TAG_STR, key});
    return is_test ? (Value){TAG_BOOL, 1} : from_item(m, item);
}

ROUTINE Value python_call_two(Machine *m, Str name, Value first, Value second) {
    const KnownFunction *known = function_slot(m, name);
    enum Shortcut shortcut = known->name ? known->shortcut : BY_NONE;
    if (shortcut == BY_NONE) return call_with_two(m, name, first, second);
    if (shortcut == BY_APPLY) return apply(m, name, first, second);
    if (first.tag != TAG_PYTHON) {
        Value result = mixed_arithmetic(shortcut, first, second);
        return result.tag ? result : call_with_two(m, name, first, second);
    }
    PyObject *owner = ((Wrapper *)POINTER(first.word))->object;
    if (shortcut == BY_ISINSTANCE && second.tag == TAG_PYTHON && m->gil_steps &&
        python_class(m, owner) == ((Wrapper *)POINTER(second.word))->object)
        return (Value){TAG_BOOL, 1};
    if (second.tag == TAG_INT && shortcut == BY_GETITEM && is_row_at_hand(m, owner)) {
        PyObject *item = row_item(m, owner, (Int)second.word < 0 ? second.word + size_word(owner) : second.word);
        if (item) return from_item(m, item);
    } else if (second.tag == TAG_STR && !is_counted(second.word)) {
        if (shortcut == BY_ATTRIBUTE || shortcut == BY_CONFINED_READ)
            return python_attribute(m, name, shortcut, first, second.word);
        if (shortcut == BY_GETITEM || shortcut == BY_CONTAINS)
            return call_by_key(m, name, first, second.word, shortcut == BY_CONTAINS);
    }
    return call_with_two(m, name, first, second);
}

ROUTINE Header *python_source(Machine *m, Header *iterable) {
    PyObject *object = ((Wrapper *)iterable)->object;
    if (is_plain_row(m, object)) return retain(iterable), iterable;
    before_python(m);
    PyObject *iterator = PY.PyObject_GetIter(object);
    Header *source = iterator ? wrapped(m, iterator) : (raise_from_python(m), NULL);
    return require_no_stop(m), source;
}

ROUTINE Int python_row_length(Machine *m, Header *source) {
    PyObject *object = ((Wrapper *)source)->object;
    return hold_gil(m), is_plain_row(m, object) ? size_word(object) : -1;
}

INLINE Value next_in_row(Machine *m, PyObject *row, Int index) {
    PyObject *item = row_item(m, row, index);
    return (m->python->has_ended = !item) ? (Value){TAG_NONE, TAG_NONE} : from_item(m, item);
}

OUTLINE Value next_by_python(Machine *m, PyObject *source, Int index) {
    if (hold_gil(m), is_plain_row(m, source)) return next_in_row(m, source, index);
    PyObject *item = PY.PyIter_Next(source);
    int has_ended = !item && !PY.PyErr_Occurred();
    Value value = has_ended ? (Value){TAG_NONE, TAG_NONE} : unpacked(m, item);
    return m->python->has_ended = has_ended, value;
}

ROUTINE Value python_next(Machine *m, Header *source, Int index) {
    PyObject *object = ((Wrapper *)source)->object;
    return is_row_at_hand(m, object) ? next_in_row(m, object, index) : next_by_python(m, object, index);
}

INLINE PyObject *object_for(Machine *m, Seen value) {
    return LIKELY(value.type->traits & IS_PYTHON) ? shared(m, object_in(value)) : to_python(m, value);
}

OUTLINE Int wrapper_truth(Machine *m, Seen value) {
    if (value.type->form == STR) return *value.at != EMPTY;
    hold_gil(m);
    PyObject *object = object_for(m, value);
    int truth = PY.PyObject_IsTrue(object);
    let_go(m, object);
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

/* It takes the references over. */
INLINE int compared(Machine *m, PyObject *left, PyObject *right, enum Comparison comparison) {
    int holds = PY.PyObject_RichCompareBool(left, right, comparison);
    let_go(m, left), let_go(m, right);
    if (holds < 0) fail_from_python(m);
    return holds;
}

ROUTINE int objects_compare(Machine *m, PyObject *a, PyObject *b, enum Comparison comparison) {
    return hold_gil(m), compared(m, shared(m, a), shared(m, b), comparison);
}

ROUTINE int python_compare(Machine *m, Seen a, Seen b, enum Comparison comparison) {
    hold_gil(m);
    PyObject *left = object_for(m, a);
    return compared(m, left, object_for(m, b), comparison);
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
    hold_gil(m), forget_fields(m), forget_conversions(m), forget_carrier(m), detach_callbacks(m, NULL);
}

ROUTINE void close_python(Machine *m) {
    m->is_watched = 0, forget_python_caches(m), forget_functions(m), count_python_objects(m, PY.Py_DecRef);
    drop_gil(m);
    free(m->python->constants.bytes);
}
