def copy(x):
    if ops.defines(x, "__copy__"):
        return x.__copy__()
    if type(x) is list or type(x) is dict or type(x) is set or type(x) is bytearray:
        return x.copy()
    return (
        ops.unsupported("copy() is not compiled for a subclass of a container")
        if isinstance(x, list | dict | set)
        else _copied(x, False)
    )


def deepcopy(x):
    return _copied(x, True)


def _copied(value, is_deep):
    if ops.steers_copying(value):
        ops.unsupported("copying is not compiled for a class that may have a say in that")
    made = []
    _append_copy(made, value, is_deep)
    return made[0]
