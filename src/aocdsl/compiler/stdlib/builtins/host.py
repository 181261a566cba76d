"""Asking Python. See `native/host.py` for the other side."""


def _host_list(example, *question):
    answer = []
    _admit(answer, example)
    _ask(answer, question)
    return answer


def _host(example, *question):
    _cold()
    return _host_list(example, *question)[0]


def _either(one, other):
    """An example for `_host` that has both types."""
    return [one, other][0]


def _host_data(*question):
    """A value of any shape, which arrives with each container after its items, as its kind and their count."""
    parts = _host_list(_either(_either(0, 0.0), _either("", _either(True, None))), "flattened", *question)
    stack = []
    for index in range(0, len(parts), 2):
        kind, part = parts[index], parts[index + 1]
        if kind is None:
            stack.append(part)
            continue
        items = stack[len(stack) - _index(part) :]
        del stack[len(stack) - len(items) :]
        if kind == "dict":
            stack.append({items[at]: items[at + 1] for at in range(0, len(items), 2)})
        else:
            stack.append(items if kind == "list" else tuple(items))
    return stack[0]


def eval(source, /):
    """Only a literal, or arithmetic on numbers. Anything else is the VM's."""
    return _host_data("evaluated", _text(source))
