"""The usual short Lisp in Python, which walks lists and keeps variables in dicts. It has what the `.scm` files need."""

import operator
import re
import sys


def read(tokens):
    token = tokens.pop()
    if token == "'":
        return ["quote", read(tokens)]
    if token != "(":
        return int(token) if token.isdigit() else token
    form = []
    while tokens[-1] != ")":
        form.append(read(tokens))
    tokens.pop()
    return form


def evaluate(form, scope):
    """A scope is a dict and the scope around it. The loop makes the tail calls."""
    while True:
        if type(form) is str:
            while form not in scope[0]:
                scope = scope[1]
            return scope[0][form]
        if type(form) is not list:
            return form
        head = form[0]
        if head == "if":
            form = form[3] if evaluate(form[1], scope) is False else form[2]
        elif head == "cond":
            form = next(then for test, then in form[1:] if evaluate(test, scope) is not False)
        elif head == "quote":
            return form[1] or None
        elif head == "let":
            form, scope = form[2], ({name: evaluate(value, scope) for name, value in form[1]}, scope)
        elif head == "lambda":
            return [form[1], form[2], scope]
        elif head == "define":
            scope[0][form[1][0]] = [form[1][1:], form[2], scope]
            return None
        else:
            callee, *arguments = [evaluate(part, scope) for part in form]
            if type(callee) is not list:
                return callee(*arguments)
            form, scope = callee[1], (dict(zip(callee[0], arguments, strict=True)), callee[2])


BUILT_INS = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "quotient": operator.floordiv, "modulo": operator.mod},
    **{"=": operator.eq, "<": operator.lt, ">": operator.gt, "#t": True, "#f": False, "else": True, "display": print},
    **{"cons": lambda car, cdr: (car, cdr), "car": operator.itemgetter(0), "cdr": operator.itemgetter(1)},
    "null?": lambda value: value is None,
}

with open(sys.argv[1], encoding="utf-8") as file:
    tokens = re.findall(r"[()']|[^\s()']+", re.sub(";.*", "", file.read()))[::-1]
while tokens:
    evaluate(read(tokens), (BUILT_INS, None))
