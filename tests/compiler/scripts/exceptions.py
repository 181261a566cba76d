class Refusal(ValueError):
    def __init__(self, code):
        super().__init__(f"refused with {code}")
        self.code = code


def attempt(work):
    try:
        result = work()
    except Refusal as error:
        return "refusal", error.code, str(error)
    except (LookupError, ZeroDivisionError) as error:
        return type(error).__name__, str(error)
    except Exception as error:
        return "other", repr(error)
    else:
        return "fine", result
    finally:
        print("attempted")


def refuse():
    raise Refusal(7)


def unpack():
    a, b = [1, 2, 3]


def insist():
    assert 1 > 2, "one is small"


for work in [refuse, unpack, insist, lambda: [][0], lambda: {"a": 1}["b"], lambda: 1 // 0, lambda: int("x"), lambda: 5]:
    print(attempt(work))
for work in [
    lambda: "ab"[2],
    lambda: [].pop(),
    lambda: max([]),
    lambda: next(iter("")),
    lambda: float("1e"),
    lambda: 1.0 / 0,
]:
    print(attempt(work))


class Guard:
    def __enter__(self):
        print("in")
        return 5

    def __exit__(self, kind, error, traceback):
        print("out", error)
        return isinstance(error, KeyError)


def leave_early():
    for n in range(3):
        try:
            with Guard() as five:
                if n == 0:
                    continue
                if n == 1:
                    raise KeyError(five)
                return n
        finally:
            print("finally", n)


def failing_items():
    yield ["held" * 3]
    raise Refusal(1)


def passes_on():
    try:
        return [item for item in failing_items()]
    except Refusal:
        print("passing it on")
        raise


print(leave_early(), attempt(passes_on), attempt(lambda: list(failing_items())))
