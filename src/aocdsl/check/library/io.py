class StringIO:
    """Only as somewhere to write."""

    def __init__(self):
        self._parts = _strings()

    def write(self, text, /):
        self._parts.append(_text(text))
        return len(text)

    def getvalue(self):
        return "".join(self._parts)

    def __copy__(self):
        ops.obstacle("copying a StringIO is not compiled")
