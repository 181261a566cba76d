class StringIO(_Closed):
    def __init__(self, initial_value: str = ""):
        self._parts = [initial_value]
        self._size, self._at = len(initial_value), 0

    def getvalue(self):
        if len(self._parts) > 1:
            self._parts = ["".join(self._parts)]
        return self._parts[0]

    def write(self, text: str, /):
        if self._at == self._size:
            self._parts.append(text)
        elif text:
            old = self.getvalue().ljust(self._at, "\0")
            self._parts = [old[: self._at] + text + old[self._at + len(text) :]]
        self._at += len(text)
        self._size = max(self._size, self._at) if text else self._size
        return len(text)

    def read(self, size: int | None = -1, /):
        text = self.getvalue()[self._at : self._size if size is None or _word(size, True) < 0 else self._at + size]
        self._at += len(text)
        return text

    def readline(self):
        end = self.getvalue().find("\n", self._at)
        return self.read(end + 1 - self._at if end >= 0 else -1)

    def readlines(self):
        return list(self)

    def tell(self):
        return self._at

    def seek(self, pos: int, /):
        self._at = +pos if pos >= 0 else _raise_as(ValueError, "real('io', 'StringIO')().seek(x)", pos)
        return self._at

    def flush(self):
        pass

    def __enter__(self):
        """Only Python's can be closed."""
        return _python("enter", self)

    def __exit__(self, *error):
        _python(".close", self)

    def __iter__(self):
        return self

    def __next__(self):
        if line := self.readline():
            return line
        raise StopIteration

    def __copy__(self):
        ops.unsupported("copying a StringIO is not compiled")
