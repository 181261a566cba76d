def dumps(obj, **options):
    return _str_of(_python_copying("json.dumps", obj, **options))


def loads(s, **options):
    """For a short text, such as a token with escapes, most of the real function's time goes in reaching its scanner."""
    if type(s) is str and len(ops.entries(options)) == 0 and s.startswith('"'):
        scanned = _as_python(_python_copying("json.decoder.scanstring", s, 1))
        if _int_of(scanned[1]) == len(s):
            return scanned[0]
    if type(s) is str and len(ops.entries(options)) == 0 and s.endswith(("]", "}")) and s.startswith(("[", "{")):
        scanned = _as_python(_python_copying("json_prefix", s))
        if _int_of(scanned[1]) == len(s):
            return scanned[0]
    return _python("json.loads", s, **options)
