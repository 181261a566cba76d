def dedent(text):
    return _host("", "textwrap.dedent", text)


def indent(text, prefix):
    return _host("", "textwrap.indent", text, prefix)


def wrap(text, width=70):
    return _host_list("", "all", "textwrap.wrap", text, width)


def fill(text, width=70):
    return "\n".join(wrap(text, width))
