class ABC:
    pass


class ABCMeta(_Alias):
    pass


def abstractmethod(funcobj):
    return funcobj
