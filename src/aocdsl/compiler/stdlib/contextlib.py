from functools import _Wrapper


class suppress:
    def __init__(self, *exceptions):
        ops.catches(exceptions)
        self._exceptions = exceptions

    def __enter__(self):
        pass

    def __exit__(self, kind, error, traceback):
        return isinstance(error, self._exceptions)


class nullcontext:
    def __init__(self, enter_result=None):
        self.enter_result = enter_result

    def __enter__(self):
        return self.enter_result

    def __exit__(self, kind, error, traceback):
        pass


class _Manager:
    def __init__(self, generator):
        self._generator = generator

    def __enter__(self):
        ops.unsupported("a contextmanager is compiled only in a `with`, which is sure to finish its generator")

    def __begin__(self):
        for item in self._generator:
            return item
        raise RuntimeError("generator didn't yield")

    def __exit__(self, kind, error, traceback):
        """If the generator lets the exception through, it goes on from here."""
        ops.sends()
        _THROWN[0] = error
        if isinstance(error, StopIteration):
            return self._takes_stop(error)
        return self._finish(error)

    def _takes_stop(self, error):
        """A StopIteration that the generator lets through is not turned into a RuntimeError."""
        _LEFT[0] = None
        try:
            return self._finish(error)
        except RuntimeError:
            if _LEFT[0] is error:
                return False
            raise

    def _finish(self, error):
        for _ in self._generator:
            raise RuntimeError("generator didn't stop" if error is None else "generator didn't stop after throw()")
        return True

    def __call__(self, function):
        ops.unsupported("a contextmanager is not compiled as a decorator")


def contextmanager(func):
    return _Wrapper(lambda *values, **named: _Manager(func(*values, **named)), func)
