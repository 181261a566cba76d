def loads(s):
    return _host_data("json.loads", _text(s))


def dumps(obj, *, indent=None, separators=None, sort_keys=False, ensure_ascii=True):
    options = {"indent": indent, "separators": separators, "sort_keys": sort_keys, "ensure_ascii": ensure_ascii}
    return _host("", "with_options", "json.dumps", obj, options)
