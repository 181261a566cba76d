"""What `halt()` and `fail()` raise. No `except` catches them, but an `__exit__` sees them, under the VM's names."""


class Halt(_Halt):
    def __str__(self):
        return ""

    def __repr__(self):
        return "Halt()"


class Failure(_Failure):
    def __init__(self, message):
        self._message = message

    def __str__(self):
        return self._message

    def __repr__(self):
        return f"Failure({self._message!r})"
