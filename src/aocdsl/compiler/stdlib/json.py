def dumps(obj, **options):
    return _str_of(_python_copying("json.dumps", obj, **options))


def loads(s, **options):
    """Languages undo a token's escapes with this. Most of the real function's time goes in reaching its scanner."""
    if type(s) is str and len(ops.entries(options)) == 0 and s.startswith('"'):
        scanned = _as_python(_python_copying("json.decoder.scanstring", s, 1))
        if _int_of(scanned[1]) == len(s):
            return scanned[0]
    return _python("json.loads", s, **options)
