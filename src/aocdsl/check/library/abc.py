class ABC:
    pass


def abstractmethod(method):
    return method
