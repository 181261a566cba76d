class ABC:
    pass


class ABCMeta(_Alias):
    pass


def abstractmethod(method):
    return method
