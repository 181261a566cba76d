/* Python objects, and calls of CPython through its C API.
 *
 * Nothing is linked: the API is looked up in the process when the first machine opens. An object is held through a
 * counted wrapper, so only making and destroying that needs the GIL, and closing the machine finds every one.
 */
#pragma once
#include "values.h"

typedef struct PyObject PyObject;

/* clang-format off */
#define PYTHON_FUNCTIONS(F) \
    F(void, Py_DecRef, PyObject *) \
    F(void, Py_IncRef, PyObject *) \
    F(int, PyBytes_AsStringAndSize, PyObject *, char **, Int *) \
    F(PyObject *, PyBytes_FromStringAndSize, const char *, Int) \
    F(PyObject *, PyCFunction_NewEx, const void *, PyObject *, PyObject *) \
    F(void *, PyCapsule_GetPointer, PyObject *, const char *) \
    F(PyObject *, PyCapsule_New, void *, const char *, void (*)(PyObject *)) \
    F(PyObject *, PyComplex_FromDoubles, double, double) \
    F(PyObject *, PyDict_GetItem, PyObject *, PyObject *) \
    F(PyObject *, PyDict_GetItemWithError, PyObject *, PyObject *) \
    F(PyObject *, PyDict_New, void) \
    F(int, PyDict_Next, PyObject *, Int *, PyObject **, PyObject **) \
    F(PyObject *, PyDict_SetDefault, PyObject *, PyObject *, PyObject *) \
    F(int, PyDict_SetItem, PyObject *, PyObject *, PyObject *) \
    F(int, PyErr_CheckSignals, void) \
    F(void, PyErr_Clear, void) \
    F(void, PyErr_Fetch, PyObject **, PyObject **, PyObject **) \
    F(int, PyErr_GivenExceptionMatches, PyObject *, PyObject *) \
    F(void, PyErr_NormalizeException, PyObject **, PyObject **, PyObject **) \
    F(PyObject *, PyErr_Occurred, void) \
    F(void, PyErr_Restore, PyObject *, PyObject *, PyObject *) \
    F(void, PyErr_SetObject, PyObject *, PyObject *) \
    F(void, PyErr_SetString, PyObject *, const char *) \
    F(int, PyException_SetTraceback, PyObject *, PyObject *) \
    F(double, PyFloat_AsDouble, PyObject *) \
    F(PyObject *, PyFloat_FromDouble, double) \
    F(PyObject *, PyFrozenSet_New, PyObject *) \
    F(int, PyGC_Disable, void) \
    F(int, PyGC_Enable, void) \
    F(int, PyGILState_Ensure, void) \
    F(void, PyGILState_Release, int) \
    F(PyObject *, PyIter_Next, PyObject *) \
    F(int, PyList_Append, PyObject *, PyObject *) \
    F(PyObject *, PyList_GetItem, PyObject *, Int) \
    F(PyObject *, PyList_GetSlice, PyObject *, Int, Int) \
    F(PyObject *, PyList_New, Int) \
    F(int, PyList_SetItem, PyObject *, Int, PyObject *) \
    F(int, PyList_SetSlice, PyObject *, Int, Int, PyObject *) \
    F(Int, PyList_Size, PyObject *) \
    F(long long, PyLong_AsLongLongAndOverflow, PyObject *, int *) \
    F(PyObject *, PyLong_FromLongLong, long long) \
    F(PyObject *, PyModule_GetDict, PyObject *) \
    F(PyObject *, PyNumber_Index, PyObject *) \
    F(PyObject *, PyNumber_Negative, PyObject *) \
    F(PyObject *, PyObject_Call, PyObject *, PyObject *, PyObject *) \
    F(PyObject *, PyObject_CallFunction, PyObject *, const char *, ...) \
    F(PyObject *, PyObject_CallMethod, PyObject *, const char *, const char *, ...) \
    F(int, PyObject_GenericSetAttr, PyObject *, PyObject *, PyObject *) \
    F(PyObject *, PyObject_GetAttr, PyObject *, PyObject *) \
    F(PyObject *, PyObject_GetAttrString, PyObject *, const char *) \
    F(PyObject *, PyObject_GetIter, PyObject *) \
    F(Int, PyObject_Hash, PyObject *) \
    F(int, PyObject_IsTrue, PyObject *) \
    F(PyObject *, PyObject_Repr, PyObject *) \
    F(int, PyObject_RichCompareBool, PyObject *, PyObject *, int) \
    F(PyObject *, PyObject_Vectorcall, PyObject *, PyObject *const *, size_t, PyObject *) \
    F(PyObject *, PyObject_VectorcallMethod, PyObject *, PyObject *const *, size_t, PyObject *) \
    F(int, PySet_Add, PyObject *, PyObject *) \
    F(PyObject *, PySet_New, PyObject *) \
    F(PyObject *, PySys_GetObject, const char *) \
    F(unsigned long, PyThread_get_thread_ident, void) \
    F(PyObject *, PyTuple_GetItem, PyObject *, Int) \
    F(PyObject *, PyTuple_New, Int) \
    F(PyObject *, PyTuple_Pack, Int, ...) \
    F(int, PyTuple_SetItem, PyObject *, Int, PyObject *) \
    F(Int, PyTuple_Size, PyObject *) \
    F(unsigned long, PyType_GetFlags, PyObject *) \
    F(void *, PyType_GetSlot, PyObject *, int) \
    F(PyObject *, PyUnicode_AsEncodedString, PyObject *, const char *, const char *) \
    F(const char *, PyUnicode_AsUTF8AndSize, PyObject *, Int *) \
    F(int, PyUnicode_Compare, PyObject *, PyObject *) \
    F(PyObject *, PyUnicode_DecodeLatin1, const char *, Int, const char *) \
    F(PyObject *, PyUnicode_DecodeUTF8, const char *, Int, const char *) \
    F(Int, PyUnicode_GetLength, PyObject *) \
    F(PyObject *, PyUnicode_InternFromString, const char *) \
    F(void, PyUnicode_InternInPlace, PyObject **) \
    F(int, _PyLong_AsByteArray, PyObject *, Byte *, size_t, int, int, int) \
    F(PyObject *, _PyLong_FromByteArray, const Byte *, size_t, int, int) \
    F(Int, _PyLong_NumBits, PyObject *) \
    F(int, _PyUnicode_IsAlpha, uint32_t) \
    F(int, _PyUnicode_IsDecimalDigit, uint32_t) \
    F(int, _PyUnicode_IsDigit, uint32_t) \
    F(int, _PyUnicode_IsLowercase, uint32_t) \
    F(int, _PyUnicode_IsNumeric, uint32_t) \
    F(int, _PyUnicode_IsPrintable, uint32_t) \
    F(int, _PyUnicode_IsTitlecase, uint32_t) \
    F(int, _PyUnicode_IsUppercase, uint32_t) \
    F(int, _PyUnicode_IsWhitespace, uint32_t)

/* Each has a name here, and one in CPython. */
#define PYTHON_OBJECTS(O) \
    O(none, _Py_NoneStruct) O(yes, _Py_TrueStruct) O(no, _Py_FalseStruct) O(int_type, PyLong_Type) \
    O(float_type, PyFloat_Type) O(str_type, PyUnicode_Type) O(list_type, PyList_Type) O(tuple_type, PyTuple_Type) \
    O(dict_type, PyDict_Type) O(bytes_type, PyBytes_Type) O(object_type, PyBaseObject_Type) \
    O(module_type, PyModule_Type) O(complex_type, PyComplex_Type)

#define PYTHON_EXCEPTIONS(E) E(PyExc_Exception) E(PyExc_MemoryError) E(PyExc_RecursionError) E(PyExc_RuntimeError)
/* clang-format on */

#define AS_FUNCTION_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
#define AS_OBJECT_MEMBER(name, symbol) PyObject *name;
#define AS_EXCEPTION_MEMBER(name) PyObject **name;

typedef struct {
    PYTHON_FUNCTIONS(AS_FUNCTION_MEMBER)
    PYTHON_OBJECTS(AS_OBJECT_MEMBER)
    PYTHON_EXCEPTIONS(AS_EXCEPTION_MEMBER)
    Int type_offset; /* Where an object keeps its class. */
    Int has_wide_counts;
    Int tuple_offset; /* Where a tuple's items begin. */
    Int ascii_offset; /* See scalars.h for the rest. */
    Int one_digit[3];
    PyObject **ints;
} PythonApi;

enum { KNOWN_STRING_BITS = 11, ARRIVAL_BITS = 4, LONG_STRINGS = 8, KNOWN_FUNCTION_BITS = 9, KNOWN_ANSWER_BITS = 10 };
enum { STEPS_WITH_GIL = 1000, TAKINGS_IN_STEADY_USE = 16 };
enum { GIL_IS_CALLERS = -1 };    /* For `gil_steps`: the GIL is held throughout, and is not the run's to drop. */
enum { LONGEST_UNPACKED = 200 }; /* A longer string stays in Python, or it would be copied each time it is fetched. */

/* For host.c: what has been said of a character, or for the code 0, the function that answers a question. */
typedef struct {
    Word key;
    Int code;
    Word answer;
} KnownAnswer;

/* A string that has gone to Python. */
typedef struct {
    Str text;
    PyObject *string;
    Int uses;
} KnownString;

/* The operators that shortcuts.h knows. The first six are in the order of `Comparison`. */
enum Shortcut {
    BY_LT,
    BY_LE,
    BY_EQ,
    BY_NE,
    BY_GT,
    BY_GE,
    BY_ADD,
    BY_SUB,
    BY_MUL,
    BY_TRUEDIV,
    BY_GETITEM,
    BY_CONTAINS,
    BY_ATTRIBUTE,
    BY_APPLY,
    BY_IADD,
    BY_ISUB,
    BY_TYPE,
    BY_CONFINED_TYPE,
    BY_ISINSTANCE,
    BY_STORE,
    BY_CONFINED_READ,
    BY_CONFINED_STORE,
    BY_NONE
};

/* What a function of the C API returns. A lower number is the third argument of one that gives an object. */
enum { GIVES_STATUS = BY_GE + 1, GIVES_TRUTH, GIVES_SIZE, GIVES_OBJECT, MOST_DETAILS = 16 };

/* A function of the bridge, or the name of a method, that has been called. */
typedef struct {
    Str name;
    PyObject *function;
    Address in_api;         /* If the C API has that function. */
    PyObject *cls, *method; /* The class that a method was first called on, if nothing can change what it has. */
    int8_t detail, shortcut, is_method, has_been_called, is_of_module;
    int8_t is_sized; /* Whether a number among its arguments says how much memory it takes. */
} KnownFunction;

/* An attribute of a class's instances, for one of the shortcuts. See fields.h. */
enum { KNOWN_FIELD_BITS = 8 };
typedef struct {
    Str name;
    PyObject *cls;
    Byte *keys; /* Those that its instances share. */
    unsigned version;
    int offset;
    int8_t use, place, uses, askings;
    int is_allowed; /* Whether a confined file needs no check for it. */
} KnownField;

typedef struct Python {
    PythonApi api;
    int gil_state, has_ended, has_wrappers;
    Int takings;                      /* Of the GIL, since the latest tick. */
    unsigned long thread;             /* The one that runs the machine, while it holds the GIL. */
    PyObject *compared;               /* A list of the objects in a state that `repeat` is looking at. */
    PyObject *last_list, *last_names; /* See conversion.c. */
    Int strings_met;
    KnownString strings[1 << KNOWN_STRING_BITS], arrivals[1 << ARRIVAL_BITS], long_strings[LONG_STRINGS];
    KnownFunction functions[1 << KNOWN_FUNCTION_BITS];
    KnownField fields[1 << KNOWN_FIELD_BITS];
    Int function_count, field_count;
    struct {
        PyObject *dict, *item;
        Str key;
    } found; /* By the latest `key in dict`, since `dict[key]` often follows. See shortcuts.h. */
    KnownAnswer answers[1 << KNOWN_ANSWER_BITS];
    Buffer constants; /* What each class or function that holds nothing is in Python, by its tag. */

    /* See callbacks.c. */
    struct Callback *callbacks;
    Int callback_count, next_sweep;
    PyObject *const *arguments;
    PyObject *result, *carrier;
    Value carried;
    enum Status stop;
} Python;

#define PY (m->python->api)

typedef struct {
    Header header;
    PyObject *object;
} Wrapper;

ROUTINE void destroy_wrapper(Machine *m, Header *wrapper);

UNUSED static const Type type_python = {OBJECT,     TAG_PYTHON, IS_SHARED | IS_TRACKED | IS_PYTHON | HOLDS_PYTHON,
                                        .words = 1, .size = 1,  .destroy = destroy_wrapper};

COLD int open_python(Machine *m, void *interpreter, Int type_offset);

/* The GIL is taken when it is needed. `attend` drops it after so many steps, or at a tick, and a request as it ends.
 * The second is for work on the run's Python objects, of which the host may have asked to be told. */
COLD void acquire_gil(Machine *m);
COLD void take_gil(Machine *m);
ROUTINE void drop_gil(Machine *m);

/* Whatever may let Python code run says so, since that could change any dict. */
INLINE void forget_found(Machine *m) { m->python->found.dict = NULL; }

INLINE void hold_gil(Machine *m) {
    forget_found(m);
    if (UNLIKELY(!m->gil_steps)) take_gil(m);
}

/* Whether the caller is Python code that the run has called, on the run's own thread. No other may enter it. */
INLINE int is_waiting_here(Machine *m) { return m->exit && m->python->thread == PY.PyThread_get_thread_ident(); }

/* As `m->host`, but what a signal's handler raises in it is not lost. */
ROUTINE enum Status call_python_host(Machine *m, const char *operation, const Byte *arguments, Int size);

/* The functions that take or give a `PyObject *` need the GIL. Each that they give is a new reference. */
ROUTINE Header *wrapped(Machine *m, PyObject *object);

/* None, a bool, an int, a float and a short string arrive as native values, and anything else in a wrapper.
 * This takes the reference over. For NULL it raises the pending exception. */
ROUTINE Value from_python(Machine *m, PyObject *object);

COLD PyObject *fetched_exception(Machine *m);

/* Make Python's pending exception the run's. The second ends the run with it, where nothing can be raised. */
COLD void raise_from_python(Machine *m);
EXIT fail_from_python(Machine *m);

/* With a GIL, an object begins with its count. Python 3.11 has it as a word. Later ones use its low half, which is
 * negative if the object is immortal. Each is read and written here at CPython's width, or a load would have to wait
 * for the store before it. */
INLINE int is_half_counted(Machine *m, PyObject *object, int32_t least) {
    return LIKELY(PY.type_offset == sizeof(Int) && *(int32_t *)object >= least);
}

INLINE PyObject *shared(Machine *m, PyObject *object) {
    if (PY.has_wide_counts) ++*(Word *)object;
    else if (is_half_counted(m, object, 0)) ++*(uint32_t *)object;
    else PY.Py_IncRef(object);
    return object;
}

INLINE void let_go(Machine *m, PyObject *object) {
    if (PY.has_wide_counts && *(Word *)object > 1) --*(Word *)object;
    else if (is_half_counted(m, object, 2)) --*(uint32_t *)object;
    else PY.Py_DecRef(object);
}

INLINE PyObject *python_class(Machine *m, PyObject *object) { return *(PyObject **)((Byte *)object + PY.type_offset); }
INLINE PyObject **items_in(Machine *m, PyObject *list) { return *(PyObject ***)((Byte *)list + PY.type_offset + 16); }
INLINE PyObject **tuple_items(Machine *m, PyObject *tuple) { return (PyObject **)((Byte *)tuple + PY.tuple_offset); }
INLINE PyObject *object_in(Seen value) { return ((Wrapper *)POINTER(*value.at))->object; }

INLINE int is_wrapper(const Type *type, const Word *at) {
    return type->form == TAGGED ? *at == TAG_PYTHON : type->traits & IS_PYTHON;
}
INLINE PyObject *object_at(const Type *type, const Word *at) { return object_in((Seen){type, at + type->words - 1}); }

INLINE PyObject *required(Machine *m, PyObject *object) {
    if (UNLIKELY(!object)) fail_from_python(m);
    return object;
}

/* Call a function of the bridge, or a method of the first value if the name begins with a dot. `keywords` are
 * the names of the last values. */
ROUTINE Value python_call_any(Machine *m, Str name, const Value *values, Int count, const Type *keywords_type,
                              const Word *keywords);
ROUTINE Value python_call_one(Machine *m, Str name, Value only);
ROUTINE Value python_call_two(Machine *m, Str name, Value first, Value second);

/* An operand that has no tag of its own is given as its negated type and its address. */
INLINE Value as_operand(const Type *type, const Word *at) {
    if (type->form == TAGGED) return (Value){at[0], at[1]};
    if (type->traits & IS_PYTHON || (type->form >= BOOL && type->form <= STR)) return (Value){type->tag, *at};
    return (Value){-(Int)(uintptr_t)type, (uintptr_t)at};
}

enum { MOST_OPERANDS_INLINED = 6 };

ROUTINE Value python_call_many(Machine *m, Str name, const Type *type, const Word *values, const Type *keywords_type,
                               const Word *keywords);

INLINE Value python_call(Machine *m, Str name, const Type *type, const Word *values, const Type *keywords_type,
                         const Word *keywords) {
    if (type->count > MOST_OPERANDS_INLINED) return python_call_many(m, name, type, values, keywords_type, keywords);
    if (type->count == 1 && !keywords_type->count) return python_call_one(m, name, as_operand(type->parts[0], values));
    if (type->count == 2 && !keywords_type->count)
        return python_call_two(m, name, as_operand(type->parts[0], values),
                               as_operand(type->parts[1], values + type->parts[0]->words));
    Value operands[MOST_OPERANDS_INLINED];
    UNROLLED for (int i = 0; i < type->count; values += type->parts[i++]->words) operands[i] =
        as_operand(type->parts[i], values);
    return python_call_any(m, name, operands, type->count, keywords_type->count ? keywords_type : NULL, keywords);
}

OUTLINE Header *wrapper_for(Machine *m, Seen value);

INLINE Header *python_wrap(Machine *m, const Type *type, const Word *value) {
    if (type->form != TAGGED || UNLIKELY(*value != TAG_PYTHON)) return wrapper_for(m, seen(type, value));
    return retain(POINTER(value[1])), POINTER(value[1]);
}

ROUTINE Header *python_bytes(Machine *m, Str raw);

/* A loop takes the items of a plain list or tuple by their index, and has an iterator for anything else. */
ROUTINE Header *python_source(Machine *m, Header *iterable);
ROUTINE Value python_next(Machine *m, Header *source, Int index); /* It sets `has_ended`. */
ROUTINE Int python_row_length(Machine *m, Header *source);        /* It is -1 for anything else. */

OUTLINE Int wrapper_truth(Machine *m, Seen value);
OUTLINE Int wrapper_index(Machine *m, Seen value);
OUTLINE double wrapper_float(Machine *m, Seen value);
OUTLINE Str wrapper_text(Machine *m, Seen value);

INLINE Int python_truth(Machine *m, const Type *type, const Word *value) {
    if (type->form != TAGGED || (Int)*value > TAG_INT) return wrapper_truth(m, seen(type, value));
    return *value != TAG_NONE && value[1];
}

INLINE Int python_index(Machine *m, const Type *type, const Word *value) {
    return type->form == TAGGED && LIKELY(*value == TAG_INT) ? (Int)value[1] : wrapper_index(m, seen(type, value));
}

INLINE double python_float(Machine *m, const Type *type, const Word *value) {
    return type->form == TAGGED && LIKELY(*value == TAG_FLOAT) ? float_in(value + 1)
                                                               : wrapper_float(m, seen(type, value));
}

INLINE Str python_text(Machine *m, const Type *type, const Word *value) {
    if (type->form != TAGGED || *value != TAG_STR) return wrapper_text(m, seen(type, value));
    return str_retain(value[1]), value[1];
}

/* For the runtime's containers, where at least one of the values is a Python object. */
enum Comparison { PYTHON_LT, PYTHON_LE, PYTHON_EQ, PYTHON_NE, PYTHON_GT, PYTHON_GE };
ROUTINE int python_compare(Machine *m, Seen a, Seen b, enum Comparison comparison);
ROUTINE int objects_compare(Machine *m, PyObject *a, PyObject *b, enum Comparison comparison); /* Where both are. */
ROUTINE int python_identical(Machine *m, Seen a, Seen b);
ROUTINE Int wrapper_hash(Machine *m, Seen value);
ROUTINE Str wrapper_repr(Machine *m, Seen value);

/* For `repeat`: note an object of the state, and give what stands for all that were noted, or NULL if none were. */
ROUTINE void note_compared(Machine *m, Seen value);
ROUTINE Header *python_fingerprint(Machine *m);

ROUTINE void count_python_objects(Machine *m, void (*count)(PyObject *));

/* Let go of what the run's variables do not hold, and of everything. */
ROUTINE void forget_python_caches(Machine *m);
ROUTINE void close_python(Machine *m);
