#include "host.h"

enum { MOST_ARGUMENTS = 5, QUESTIONS_BEFORE_KEEPING_GIL = 200, LARGE_QUESTION_BYTES = 1 << 20 };

ROUTINE void put(Machine *m, const void *bytes, Int size) { memcpy(extend(m, &m->message, size), bytes, size); }

EXIT run_fail(Machine *m, Str words) {
    m->message.size = 0, put(m, view(&words).bytes, str_size(words));
    leave(m, FAILED, m->message.bytes, m->message.size);
}

ROUTINE void call_host(Machine *m, const char *operation, const Byte *arguments, Int size) {
    enum Status status = m->python_host ? call_python_host(m, operation, arguments, size)
                                        : (enum Status)m->host(operation, arguments, size);
    if (status == FAILED && m->guard) {
        m->error_class = ask_host(m, "error_class", &type_str, NULL);
        m->error_text = ask_host(m, "error_text", &type_str, NULL);
        throw_pending(m);
    }
    if (status != DONE) leave(m, status, m->reply, m->reply_size);
}

ROUTINE void flush(Machine *m) {
    Int start = m->written_early, size = m->unwritten.size - start;
    m->unwritten.size = m->written_early = 0;
    if (size && m->write) m->write(m, m->unwritten.bytes + start, size);
    else if (size) call_host(m, "write", m->unwritten.bytes + start, size);
}

COLD void write_early(Machine *m) {
    Int start = m->written_early, size = m->unwritten.size - start;
    m->written_early += size;
    if (size) call_host(m, "write", m->unwritten.bytes + start, size);
}

/* Answers and params: plain data that is known to fit a type, which is scalars, and lists and tuples of any length. */

ROUTINE void load_value(Machine *m, const Type *type, Word *to, PyObject *object);

ROUTINE void load_items(Machine *m, const Type *type, List *list, PyObject *sequence) {
    int is_list = python_class(m, sequence) == PY.list_type;
    Int count = (is_list ? PY.PyList_Size : PY.PyTuple_Size)(sequence);
    list_reserve(m, type, list, list->length + count);
    for (Int i = 0; i < count; i++, list->length++)
        load_value(m, ITEM, AT(list, list->length), (is_list ? PY.PyList_GetItem : PY.PyTuple_GetItem)(sequence, i));
}

ROUTINE Value load_sequence(Machine *m, const Type *type, PyObject *sequence) {
    int is_tuple = python_class(m, sequence) == PY.tuple_type;
    for (int i = 0; i < (type->form == TAGGED ? type->count : 1); i++) {
        const Type *each = type->form == TAGGED ? type->parts[i] : type;
        if (each->form != LIST || is_tuple != !!(each->traits & IS_FROZEN)) continue;
        List *list = list_new(m, each, 0);
        return load_items(m, each, list, sequence), (Value){each->tag, (uintptr_t)list};
    }
    unforeseen(m);
}

/* As a raw string. */
ROUTINE Str load_bytes(Machine *m, PyObject *object) {
    char *bytes;
    Int size;
    return PY.PyBytes_AsStringAndSize(object, &bytes, &size), str_from(m, (const Byte *)bytes, size, 1);
}

ROUTINE void load_value(Machine *m, const Type *type, Word *to, PyObject *object) {
    PyObject *cls = python_class(m, object);
    Value value = cls == PY.list_type || cls == PY.tuple_type ? load_sequence(m, type, object)
                  : cls == PY.str_type                        ? (Value){TAG_STR, string_from_python(m, object)}
                  : cls == PY.bytes_type && type->form == STR ? (Value){TAG_STR, load_bytes(m, object)}
                                                              : from_python(m, shared(m, object));
    if (type->form == TAGGED) *to++ = value.tag;
    else if (value.tag != (type->form == NOTHING ? TAG_NONE : type->tag)) unforeseen(m);
    *to = value.word;
}

/* Questions */

typedef struct {
    Word key; /* The same whenever the name is, since that is a literal. */
    const char *name;
    Int name_size, count;
    Seen arguments[MOST_ARGUMENTS];
} Question;

/* A question touches none of the run's Python objects, so the host need not be told of it. */
INLINE void borrow_gil(Machine *m) {
    forget_found(m);
    if (!m->gil_steps) acquire_gil(m);
}

/* Taking the GIL from a busy thread is slow, so a run that asks much keeps it for some steps. */
INLINE void return_gil(Machine *m) {
    if (m->is_watched || (!m->python_host && ++m->questions < QUESTIONS_BEFORE_KEEPING_GIL)) drop_gil(m);
}

/* The host keeps the function alive. Its low bit is set if the question is about the run. */
ROUTINE Word answerer(Machine *m, const Question *question) {
    KnownAnswer *all = m->python->answers, *known = all + (mix(0, question->key) >> (64 - KNOWN_ANSWER_BITS));
    while (known->key && !known->code && known->key != question->key) /* Two that took turns would each be slow. */
        known = all + (known - all + 1) % (1 << KNOWN_ANSWER_BITS);
    if (UNLIKELY(known->key != question->key || known->code)) {
        call_host(m, "find", (const Byte *)question->name, question->name_size);
        *known = (KnownAnswer){question->key, 0, eight_bytes(m->reply)};
    }
    return known->answer;
}

/* Whether Python may take so long over it that the host has to be able to interrupt that. */
ROUTINE int is_large(Machine *m, Seen value, int depth) {
    if (value.type->form == STR) return str_size(*value.at) > LARGE_QUESTION_BYTES;
    if (value.type->form == INT) return LIMBS(*value.at).size * sizeof(Limb) > LARGE_QUESTION_BYTES;
    if (!depth || (value.type->form != LIST && value.type->form != RECORD)) return 0;
    if (value.type->form == LIST && value.type->parts[0]->form == FLOAT) return 0;
    Seen item;
    for (Int i = 0, cursor = 0; next_item(value, i, &cursor, &item); i++)
        if (is_large(m, item, depth - 1)) return 1;
    return 0;
}

/* NULL if the host has to make it. */
ROUTINE PyObject *argument_for(Machine *m, Seen value) {
    PyObject *scalar = value.type->form <= STR ? scalar_to_python(m, value.type, value.at) : NULL;
    return scalar || is_large(m, value, 3) ? scalar : exported(m, value, AS_TEXT, PY.none);
}

/* The host takes the arguments itself, as it does a result. */
COLD PyObject *call_through_host(Machine *m, PyObject *function, const Question *question) {
    Int start = m->message.size; /* A `snapshot` method may ask in the middle of a fingerprint. */
    put(m, &function, sizeof function);
    for (Int i = 0; i < question->count; i++)
        give(m, ascii_character('0' + i), question->arguments[i].type, question->arguments[i].at);
    call_host(m, "call", m->message.bytes + start, m->message.size - start);
    m->message.size = start, borrow_gil(m);
    return shared(m, POINTER(eight_bytes(m->reply)));
}

/* Gives a reference to the answer, with the GIL held. The host words a failure, and says whether it can be caught. */
ROUTINE PyObject *ask(Machine *m, const Question *question) {
    Word found = answerer(m, question);
    PyObject *function = POINTER(found & ~(Word)1), *arguments[MOST_ARGUMENTS], *result = NULL;
    if (found & 1) flush(m), announce_part(m);
    borrow_gil(m);
    Int count = 0;
    while (count < question->count && (arguments[count] = argument_for(m, question->arguments[count]))) count++;
    if (count == question->count) {
        unsigned long thread = m->python->thread;
        m->python->thread = 0; /* The machine may be in the middle of anything. */
        result = PY.PyObject_Vectorcall(function, arguments, count, NULL);
        m->python->thread = thread;
    }
    for (Int i = 0; i < count; i++) let_go(m, arguments[i]);
    if (count < question->count && !PY.PyErr_Occurred()) return call_through_host(m, function, question);
    if (result) return result;
    PyObject *error = fetched_exception(m); /* The host takes it over. */
    return_gil(m), call_host(m, "failed", (const Byte *)&error, sizeof error);
    unforeseen(m);
}

OUTLINE Word ask_host(Machine *m, const char *name, const Type *result, ...) {
    Question question = {.key = (uintptr_t)name, .name = name, .name_size = strlen(name)};
    va_list arguments;
    va_start(arguments, result);
    for (const Type *type; (type = va_arg(arguments, const Type *));)
        question.arguments[question.count++] = seen(type, va_arg(arguments, const Word *));
    va_end(arguments);
    Word answer;
    PyObject *given = ask(m, &question);
    return load_value(m, result, &answer, given), let_go(m, given), return_gil(m), answer;
}

ROUTINE Word ask_about_character(Machine *m, const char *name, Int code) {
    KnownAnswer *known = m->python->answers + (mix(code, (uintptr_t)name) >> (64 - KNOWN_ANSWER_BITS));
    if (LIKELY(known->key == (uintptr_t)name && known->code == code)) return known->answer;
    Str character = wide_character(m, code);
    Word answer = ask_host(m, name, &type_int, &type_str, &character, NULL);
    return str_release(m, character), *known = (KnownAnswer){(uintptr_t)name, code, answer}, answer;
}

OUTLINE void ask_for_list(Machine *m, const Type *type, List *answer, const Type *asked, const Word *words) {
    Seen whole = seen(asked, words), item;
    Int cursor = 0;
    next_item(whole, 0, &cursor, &item);
    Str name = *item.at;
    Question question = {name, (const char *)view(&name).bytes, str_size(name), .count = 0};
    while (next_item(whole, question.count + 1, &cursor, &item)) question.arguments[question.count++] = item;
    PyObject *result = ask(m, &question), *cls = python_class(m, result);
    if (cls == PY.list_type || cls == PY.tuple_type) {
        load_items(m, type, answer, result);
    } else if (cls == PY.complex_type) {
        for (int i = 0; i < 2; i++) list_append(m, type, answer, (Word *)((Byte *)result + PY.type_offset) + 1 + i);
    } else {
        list_reserve(m, type, answer, answer->length + 1);
        load_value(m, ITEM, AT(answer, answer->length), result), answer->length++;
    }
    let_go(m, result), return_gil(m);
}

ROUTINE void load_param(Machine *m, Int number, const Type *type, Word *to) {
    borrow_gil(m);
    if (type->form == FLOAT) *to = float_word(PY.PyFloat_AsDouble(m->params[number])); /* It may be a small int. */
    else load_value(m, type, to, m->params[number]);
}
