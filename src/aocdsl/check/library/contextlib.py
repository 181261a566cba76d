class suppress:
    def __init__(self, *exceptions):
        ops.catches(exceptions)
        self._exceptions = exceptions

    def __enter__(self):
        pass

    def __exit__(self, kind, error, traceback):
        return isinstance(error, self._exceptions)
