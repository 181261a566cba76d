/* A program's AST as Lark's objects, for `Language.parse`. See native/trees.py.
 *
 * A language's own parser knows only the nodes that its actions need. So this is a second one, for any grammar, which
 * is fed by the language's lexers. It shapes a tree as grammar/builders.py does. The GIL is held throughout.
 */
#pragma once
#include "python.h"

/* Each field is a word, as Python writes them. */
typedef struct {
    Int size, column, is_spliced, collapses, is_start;
    PyObject *label;
    const char *is_kept; /* By symbol. */
} Production;

typedef struct {
    const int32_t *moves; /* A row for each state: the tokens, and then the rules. See `Tables` in grammar/. */
    Int columns;
    const Production *productions;
    PyObject *token_names; /* A tuple, with None for a token that is never kept. */
    PyObject *token_class, *node_class;
    PyObject *token_fields, *node_fields; /* Tuples of their attributes' names. */
} TreeTables;

/* Lines and columns count from 1. */
typedef struct {
    Int byte, offset, line, column;
} Location;

typedef struct {
    Machine *m;
    const TreeTables *tables;
    PyObject *children; /* A list of those that wait for their parents. */
    Location location;
    Int end, count;     /* Of the last token, and of all. */
    PyObject *outcome;  /* Once the parse has ended, unless Python has raised. */
    PyObject *of_start; /* The last node, if the start rule made it. */
} LarkTree;

/* Give the parser a token, by its bytes. Gives the state in which to read the next, or -1 at the end. */
ROUTINE int take_token(LarkTree *tree, int token, Int start, Int end);

/* The root, or a list of the children that have taken its place, or the byte at which the text leaves the grammar.
 * `scan` calls `take_token` for each token of `m->text`. */
ROUTINE PyObject *lark_tree(Machine *m, const TreeTables *tables, void (*scan)(Machine *, LarkTree *));
