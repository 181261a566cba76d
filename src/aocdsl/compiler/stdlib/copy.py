def copy(x):
    if ops.defines(x, "__copy__"):
        return x.__copy__()
    if type(x) is list or type(x) is dict or type(x) is set or type(x) is bytearray:
        return x.copy()
    if isinstance(x, list | dict | set):
        return ops.unsupported("copy() is not compiled for a subclass of a container")
    made = _room_for(x)
    _append_copy(made, x, False)
    return made[0]


def deepcopy(x):
    made = _room_for(x)
    _append_copy(made, x, True)
    return made[0]


def _room_for(value):
    if ops.steers_copying(value):
        ops.unsupported("copying is not compiled for a class that may have a say in that")
    return []
