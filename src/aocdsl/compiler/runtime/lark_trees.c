#include "lark_trees.h"
#include "strings.h"

enum { NEW_SLOT = 65 /* Py_tp_new */, TOKENS_BETWEEN_SIGNALS = 256 };

/* A symbol on the parser's stack, which is in `m->slots`. Its children are those from `first` up to the next one's. */
typedef struct {
    Int state, start, first;
} TreeSlot;

INLINE TreeSlot *top_slot(Machine *m) { return (TreeSlot *)(m->slots.bytes + m->slots.size) - 1; }

INLINE void push_slot(Machine *m, TreeSlot slot) { *(TreeSlot *)extend(m, &m->slots, sizeof slot) = slot; }

/* Only an indent or a dedent lies before the end of the last token, at the start of its line. */
ROUTINE Location located(LarkTree *tree, Int byte) {
    const Byte *text = tree->m->text;
    Location at = tree->location;
    for (; at.byte > byte; at.byte--)
        if (!is_continuation(text[at.byte - 1])) at.offset--, at.column--;
    for (; at.byte < byte; at.byte++) {
        if (!is_continuation(text[at.byte])) at.offset++, at.column++;
        if (text[at.byte] == '\n') at.line++, at.column = 1;
    }
    return tree->location = at;
}

/* Make an instance as `base.__new__` does, and add it to the children. This takes over all the references. */
ROUTINE PyObject *add_child(LarkTree *tree, PyObject *base, PyObject *cls, PyObject *arguments, PyObject *names,
                            PyObject **values, Int count) {
    Machine *m = tree->m;
    PyObject *(*make)(PyObject *, PyObject *, PyObject *) = PY.PyType_GetSlot(base, NEW_SLOT);
    PyObject *made = arguments ? make(cls, arguments, NULL) : NULL;
    int is_whole = made != NULL;
    for (Int i = 0; i < count; i++) {
        is_whole = is_whole && values[i] && !PY.PyObject_GenericSetAttr(made, PY.PyTuple_GetItem(names, i), values[i]);
        if (values[i]) let_go(m, values[i]);
    }
    is_whole = is_whole && !PY.PyList_Append(tree->children, made);
    return PY.Py_DecRef(arguments), PY.Py_DecRef(made), is_whole ? made : NULL;
}

#define NUMBER(value) PY.PyLong_FromLongLong(value)

ROUTINE PyObject *add_token(LarkTree *tree, PyObject *name, Location start, Location end) {
    Machine *m = tree->m;
    PyObject *text =
        PY.PyUnicode_DecodeUTF8((const char *)m->text + start.byte, end.byte - start.byte, "surrogatepass");
    if (!text) return NULL;
    PyObject *line = NUMBER(start.line),
             *end_line = line && end.line == start.line ? shared(m, line) : NUMBER(end.line);
    PyObject *values[] = {shared(m, name),      text,     NUMBER(start.offset), line,
                          NUMBER(start.column), end_line, NUMBER(end.column),   NUMBER(end.offset)};
    const TreeTables *tables = tree->tables;
    return add_child(tree, PY.str_type, tables->token_class, PY.PyTuple_Pack(1, text), tables->token_fields, values, 8);
}

ROUTINE PyObject *add_node(LarkTree *tree, PyObject *label, Int first, Int count, Int start) {
    Machine *m = tree->m;
    PyObject *children = PY.PyList_GetSlice(tree->children, first, count);
    if (!children || PY.PyList_SetSlice(tree->children, first, count, NULL)) return PY.Py_DecRef(children), NULL;
    int has_text = start < tree->end;
    PyObject *values[] = {shared(m, label), children, shared(m, PY.none), NUMBER(has_text ? start : -1),
                          NUMBER(has_text ? tree->end : -1)};
    const TreeTables *tables = tree->tables;
    return add_child(tree, PY.object_type, tables->node_class, PY.PyTuple_New(0), tables->node_fields, values, 5);
}

INLINE Int move_from(const TreeTables *tables, Int state, Int column) {
    return tables->moves[state * tables->columns + column];
}

/* `next` is where the next token starts. False if Python has raised. */
ROUTINE int reduce_to_node(LarkTree *tree, const Production *production, Int next) {
    Machine *m = tree->m;
    Int count = PY.PyList_Size(tree->children);
    TreeSlot *symbols = top_slot(m) + 1 - production->size;
    TreeSlot made = production->size ? *symbols : (TreeSlot){0, next > tree->end ? next : tree->end, count};
    made.state = move_from(tree->tables, symbols[-1].state, production->column);
    for (Int i = production->size, end = count; i--; end = symbols[i].first) {
        if (production->is_kept[i] || symbols[i].first == end) continue;
        if (PY.PyList_SetSlice(tree->children, symbols[i].first, end, NULL)) return 0;
        count -= end - symbols[i].first;
    }
    m->slots.size -= production->size * sizeof made, push_slot(m, made);
    if (production->is_spliced || (production->collapses && count - made.first == 1)) return 1;
    PyObject *node = add_node(tree, production->label, made.first, count, made.start);
    return tree->of_start = production->is_start ? node : NULL, node != NULL;
}

ROUTINE int take_token(LarkTree *tree, int token, Int start_byte, Int end_byte) {
    Machine *m = tree->m;
    if (++tree->count % TOKENS_BETWEEN_SIGNALS == 0 && PY.PyErr_CheckSignals()) return -1;
    Location start = located(tree, start_byte);
    Int move = INT32_MIN;
    while (token >= 0 && (move = move_from(tree->tables, top_slot(m)->state, token)) < 0 && move != INT32_MIN)
        if (!reduce_to_node(tree, tree->tables->productions + ~move, start.offset)) return -1;
    if (move < 0) return tree->outcome = NUMBER(start_byte), -1;
    if (!move) return tree->outcome = shared(m, tree->of_start ? tree->of_start : tree->children), -1;
    Location end = located(tree, end_byte);
    push_slot(m, (TreeSlot){move, start.offset, PY.PyList_Size(tree->children)}), tree->end = end.offset;
    PyObject *name = PY.PyTuple_GetItem(tree->tables->token_names, token);
    return name == PY.none || add_token(tree, name, start, end) ? move : -1;
}

ROUTINE PyObject *lark_tree(Machine *m, const TreeTables *tables, void (*scan)(Machine *, LarkTree *)) {
    PyObject *children = PY.PyList_New(0);
    if (!children) return NULL;
    jmp_buf exit;
    int was_collecting = PY.PyGC_Disable();
    LarkTree tree = {m, tables, children, .location = {0, 0, 1, 1}};
    m->exit = &exit, m->slots.size = 0;
    int has_no_memory = setjmp(exit);
    if (has_no_memory) PY.PyErr_SetObject(*PY.PyExc_MemoryError, NULL);
    else push_slot(m, (TreeSlot){0}), scan(m, &tree);
    if (was_collecting) PY.PyGC_Enable();
    return m->exit = NULL, PY.Py_DecRef(children), has_no_memory ? NULL : tree.outcome;
}
