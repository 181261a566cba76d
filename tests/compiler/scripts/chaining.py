"""How one exception leads to another, groups of exceptions, and classes whose names are used twice."""

import sys


class Fault(Exception):
    pass


def chain(action):
    try:
        action()
    except Exception as error:
        print(repr(error), repr(error.__cause__), repr(error.__context__), error.__suppress_context__)


def translated(how):
    try:
        return {}["key"]
    except KeyError as error:
        if how == "from":
            raise Fault(how) from error
        if how == "none":
            raise Fault(how) from None
        if how == "again":
            again()
        return int(how)


def again():
    raise


def cleaning():
    try:
        raise Fault("first")
    finally:
        print(repr(sys.exception()), sys.exc_info()[0].__name__)
        raise ValueError("second")


def circling():
    try:
        raise Fault("outer")
    except Fault as outer:
        try:
            raise ValueError("inner")
        except ValueError as inner:
            try:
                raise outer
            finally:
                print(inner.__context__)


for how in ("from", "none", "again", "x"):
    chain(lambda how=how: translated(how))
chain(again)
chain(cleaning)
chain(circling)
print(sys.exception(), sys.exc_info())


def pausing():
    try:
        raise Fault("paused")
    except Fault:
        yield repr(sys.exception())
        yield repr(sys.exception())


print([(each, sys.exception()) for each in pausing()])


def group():
    return ExceptionGroup("all", [ValueError(1), ExceptionGroup("some", [KeyError(2), Fault(3)]), KeyError(4)])


def sorting(error, how):
    try:
        raise error
    except* KeyError as keys:
        print("keys", repr(keys), keys)
        if how == "again":
            raise
        if how == "new":
            raise Fault("new") from None
    except* (ValueError, LookupError) as values:
        print("values", values.exceptions, values.message)
    finally:
        print("sorted")


for how in ("", "again", "new"):
    for error in (group(), KeyError(5), Fault(6)):
        try:
            sorting(error, how)
        except Exception as left:
            print("left", repr(left))
print(group().split(KeyError), group().subgroup(lambda each: each.args == (3,)))


class Shape:
    def name(self):
        return "first"


class Square(Shape):
    pass


old = Shape()


class Shape:
    def name(self):
        return "second"


if old:

    class Circle(Shape):
        pass

    class Disc(Circle):
        pass


print(old.name(), Square().name(), Disc().name(), isinstance(old, Shape), isinstance(Disc(), Shape))
