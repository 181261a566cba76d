"""Asking Python. See `native/host.py` and `native/questions.py` for the other side."""


def _host_list(example, *question):
    answer = []
    _admit(answer, example)
    _ask(answer, question)
    return answer


def _either(one, other):
    """An example that has both types."""
    return [one, other][0]


def _host(example, *question):
    _cold()
    return _host_list(example, *question)[0]
