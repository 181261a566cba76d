def pformat(object, indent=1, width=80, depth=None, *, compact=False, sort_dicts=True):
    options = {"indent": indent, "width": width, "depth": depth, "compact": compact, "sort_dicts": sort_dicts}
    return _host("", "with_options", "pprint.pformat", object, options)


def pprint(object, stream=None, indent=1, width=80, depth=None, *, compact=False, sort_dicts=True):
    print(pformat(object, indent, width, depth, compact=compact, sort_dicts=sort_dicts), file=stream)
