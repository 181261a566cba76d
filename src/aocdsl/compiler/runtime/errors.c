#include "errors.h"
#include "host.h"

#include <stdio.h>

EXIT escape(Machine *m) {
    Guard *guard = m->guard;
    if (!guard) unforeseen(m);
    m->guard = guard->outer, m->nesting = guard->nesting, m->shown.size = guard->shown,
    m->message.size = guard->written;
    JUMP(guard->jump, 1);
}

EXIT throw_error(Machine *m, const char *cls, const char *format, ...) {
    char text[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    m->error_class = str_from(m, (const Byte *)cls, strlen(cls), 0);
    m->error_text = str_from(m, (const Byte *)text, strlen(text), 0);
    throw_pending(m);
}

EXIT throw_pending(Machine *m) {
    if (!m->guard) fail_pending(m);
    m->raised.tag = PENDING_ERROR;
    escape(m);
}

EXIT fail_pending(Machine *m) {
    Str *cls = &m->error_class;
    Str words = ask_host(m, "explanation", &type_str, &type_str, cls, &type_str, cls, &type_str, &m->error_text, NULL);
    run_fail(m, words);
}

COLD const char *class_name(const Type *type, int *size) {
    const char *name = type->form == DICT ? "dict" : type->form == SET ? "set" : "list";
    if (type->traits & IS_FROZEN) name = "tuple";
    if (type->name) name = strchr(type->name, '.') + 1;
    return *size = strcspn(name, ","), name;
}
