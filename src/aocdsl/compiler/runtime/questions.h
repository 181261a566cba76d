/* Questions for Python whose answers depend only on their arguments, such as `str.title`. See native/questions.py.
 *
 * The first few in a run go to the host as messages, which needs nothing set up. The rest are calls of the C API.
 */
#pragma once
#include "lists.h"

enum { QUESTIONS_BY_MESSAGE = 200, MOST_ARGUMENTS = 5 };

typedef struct {
    Word key; /* The same whenever the name is, since that is a literal. */
    const char *name;
    Int name_size, count;
    Seen arguments[MOST_ARGUMENTS];
} Question;

/* Store the answer at `answer`, or with `list`, append it or its items to that. Gives 0 if the question must go as a
 * message, as one that fails does: the host words the error. */
ROUTINE int ask_directly(Machine *m, const Question *question, const Type *type, Word *answer, List *list);
