#include "questions.h"
#include "python.h"
#include "wire.h"

/* Whether Python gets the same value by conversion as from a message. */
ROUTINE int is_plain_data(Seen value, int depth) {
    const Type *type = value.type;
    if (type->form == NOTHING) return *value.at == TAG_NONE;
    if (type->form == INT || type->form == STR || type->form == FLOAT || type->form == BOOL) return 1;
    if (type->traits & IS_COMPLEX) return 1;
    int is_sequence = type->form == LIST || (type->form == RECORD && type->traits & IS_FROZEN);
    if (!is_sequence || !depth || type->name || type->python) return 0;
    Seen item;
    for (Int i = 0, cursor = 0; next_item(value, i, &cursor, &item); i++)
        if (!is_plain_data(item, depth - 1)) return 0;
    return 1;
}

/* Forget an ordinary exception. A limit or Ctrl-C ends the run. */
COLD int give_up(Machine *m) {
    PyObject *cls = PY.PyErr_Occurred();
    if (!PY.PyErr_GivenExceptionMatches(cls, PY.exception_type)) fail_from_python(m);
    return PY.PyErr_Clear(), 0;
}

/* The function that answers, or None for a question about the run. Python's cache keeps it alive. */
ROUTINE PyObject *answerer(Machine *m, const Question *question) {
    KnownAnswer *known = m->python->answers + (mix(0, question->key) >> (64 - KNOWN_ANSWER_BITS));
    if (LIKELY(known->key == question->key && !known->code)) return POINTER(known->answer);
    PyObject *find = required(m, PY.PyObject_CallFunction(PY.find_function, "s", "aocdsl.native.questions.answerer"));
    PyObject *name = required(m, PY.PyUnicode_DecodeUTF8(question->name, question->name_size, NULL));
    PyObject *function = required(m, PY.PyObject_Vectorcall(find, &name, 1, NULL));
    PY.Py_DecRef(find), PY.Py_DecRef(name), PY.Py_DecRef(function);
    *known = (KnownAnswer){question->key, 0, (uintptr_t)function};
    return function;
}

/* Take over Python's result. */
ROUTINE int load_result(Machine *m, PyObject *result, const Type *type, Word *answer, List *list) {
    PyObject *cls = python_class(m, result);
    const Type *wanted = list ? ITEM : type;
    if ((wanted->form == FLOAT && cls == PY.float_type) || (wanted->form == INT && cls == PY.int_type) ||
        (wanted->form == BOOL && (result == PY.yes || result == PY.no)) ||
        (wanted->form == STR && cls == PY.str_type && PY.PyUnicode_GetLength(result) <= LONGEST_UNPACKED)) {
        *answer = from_python(m, result).word;
        if (list) list_reserve(m, type, list, list->length + 1), *AT(list, list->length++) = *answer;
        return 1;
    }
    PyObject *message = PY.PyMarshal_WriteObjectToString(result, 2);
    PY.Py_DecRef(result);
    if (!message) return give_up(m);
    const Byte *reply = m->reply;
    PY.PyBytes_AsStringAndSize(message, (char **)&m->reply, &(Int){0});
    if (list) load_answers(m, type, list);
    else load(m, type, answer);
    return PY.Py_DecRef(message), m->reply = reply, 1;
}

ROUTINE int call_answerer(Machine *m, const Question *question, const Type *type, Word *answer, List *list) {
    for (Int i = 0; i < question->count; i++)
        if (!is_plain_data(question->arguments[i], 3)) return 0;
    hold_gil(m);
    PyObject *function = answerer(m, question), *arguments[MOST_ARGUMENTS];
    if (function == PY.none) return 0;
    for (Int i = 0; i < question->count; i++) arguments[i] = to_python(m, question->arguments[i]);
    PyObject *result = PY.PyObject_Vectorcall(function, arguments, question->count, NULL);
    for (Int i = 0; i < question->count; i++) PY.Py_DecRef(arguments[i]);
    return result ? load_result(m, result, type, answer, list) : give_up(m);
}

/* The code of the one character that a test is about, or else 0. */
INLINE Int tested_character(Machine *m, const Question *question, const Type *answer_type) {
    if (answer_type->form != BOOL || question->count != 1 || question->arguments->type->form != STR) return 0;
    Str text = *question->arguments->at;
    return str_length(m, text) == 1 ? code_at(view(&text).bytes) : 0;
}

ROUTINE int ask_directly(Machine *m, const Question *question, const Type *type, Word *answer, List *list) {
    if (++m->questions <= QUESTIONS_BY_MESSAGE || question->count > MOST_ARGUMENTS) return 0;
    Int code = m->python ? tested_character(m, question, list ? ITEM : type) : 0;
    if (!code) return call_answerer(m, question, type, answer, list);
    KnownAnswer *known = m->python->answers + (mix(code, question->key) >> (64 - KNOWN_ANSWER_BITS));
    if (known->key != question->key || known->code != code) {
        if (!call_answerer(m, question, &type_bool, answer, NULL)) return 0;
        *known = (KnownAnswer){question->key, code, *answer};
    }
    *answer = known->answer;
    if (list) list_append(m, type, list, answer);
    return 1;
}
