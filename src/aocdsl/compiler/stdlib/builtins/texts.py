"""`parse`, which adds a further text to the program's tree. See `runtime/texts.h`, and `vm/texts.py` for its twin."""

_PASSES = []  # For each first pass over such a text that is under way, the messages and positions that it has noted.
_DEFINED = []  # It has an item once the actions have their defaults.


def parse(text, start="start", filename="<text>"):
    name = str(filename)
    if not isinstance(text, str):
        raise TypeError(f"parse() takes a str, not {type(text).__name__}")
    if start not in ops.parsing("starts"):
        raise ValueError(f"parse() can start from {start} only where that is written out in a call")
    return ops.parsed_block(_parsed(ops.text(text, "''.join([a])"), ops.parsing("starts").index(start), name))


def _parsed(text, state, name) -> int:
    _cold()
    if _must_collect_texts():
        for node in range(1, len(_HERES)):
            if _is_shared(_HERES, node):
                _keep_text_of(node)
        _collect_texts()
    root = _tree_of(text, state, name)
    for node in range(_nodes_from() + 1, min(_nodes_to() + 1, len(_HERES))):  # A dead text may have had these numbers.
        _HERES[node] = _Here(node)
    _define_actions()
    if ops.parsing("has_first_pass"):
        _run_first_pass(ops.parsed_block(_first_root()))
    return root


def _tree_of(text, state, name):
    if not ops.parsing("is_verbatim"):  # As `Source` does.
        text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    padded, size = text + "\n\0", _size(text)
    for ending in ops.parsing("endings"):
        root = _parse_text(padded, name, state, size, len(ending), ops.parsing("has_first_pass"))
        if root > 0:
            return root
        if root < 0:
            break
    _raise_mistakes(_host_list("", "mismatch", text, state, name))


def _define_actions():
    if not _DEFINED:
        ops.define_actions()
        _DEFINED.append(True)


def _run_first_pass(tree):
    notes = []
    _PASSES.append(notes)
    try:
        tree()
    finally:
        _PASSES.pop()
    if notes:
        _raise_mistakes(_host_list("", "mistakes", notes))


def _raise_mistakes(words) -> Never:
    message, file, line, column, text = words[:5]
    error = SyntaxError(message, (file, int(line), int(column), text))
    error._mistakes_ = words
    raise error
