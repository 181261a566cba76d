import sys
from array import array
from collections import OrderedDict, defaultdict
from types import MappingProxyType


class Manager:
    def __enter__(self):
        print("enter")
        return 1
    def __exit__(self, kind, error, traceback):
        print("exit", kind is None, traceback is None)
        return True

class NoExit:
    def __enter__(self): print("enter")

def unpacked_by_with():
    with Manager() as (a, b): pass

def raised_in_with():
    with Manager(): raise ValueError

def without_exit():
    with NoExit(): pass

def forgotten():
    for _ in "a":
        try: raise ValueError
        except ValueError as problem: break
    return repr(problem)

def caught_by(classes):
    try: raise ValueError
    except classes: return "caught"

def caused_by(cause):
    raise KeyError from cause

def raised_again():
    try: raise KeyError
    except KeyError:
        try: raise ValueError
        finally: raise

class Call(Exception):
    def __init__(self, args): self.args = args

class Stop(StopIteration):
    def __init__(self, value): pass

def restated(error):
    error.args = (2,)
    return error

def exited(*code):
    try: sys.exit(*code)
    except SystemExit as error: return error.args, error.code, str(error)

def message_is_text():
    try: len(1)
    except TypeError as error: return isinstance(error.args[0], str)

def listener():
    while True:
        heard = yield
        print("heard", heard)

def looping(inner):
    for item in inner: yield item

def delegating(inner):
    yield from inner

def sent_through(relay):
    outer = relay(listener())
    next(outer)
    outer.send(1)

def sent_early():
    inner = listener()
    next(inner)
    looping(inner).send(1)

class Source:
    def __iter__(self): return self
    def __next__(self): return 0
    def close(self): print("closed")

def abandoned():
    for _ in delegating(Source()): break

def counting():
    yield from (1, 2, 3)
    return "done"

def left_after(count):
    inner = counting()
    for item in delegating(inner):
        if item == count: break
    return list(inner)

def returning(inner):
    print((lambda: "start")())
    result = yield from inner
    yield result

def exit_of_the_class():
    manager = Manager()
    with manager: manager.__exit__ = None

EVERYTHING = BaseException

def watchful():
    try: yield
    except EVERYTHING: print("closing")

def first(items): return next(items)

class Loud:
    __match_args__ = ("value",)
    @property
    def value(self):
        print("read")
        return 1

class Doubling(dict):
    def __getitem__(self, key): return 2

def matched(subject):
    match subject:
        case Loud(value): return "loud", value
        case {"a": value}: return "mapping", value
        case [value, *_]: return "sequence", value

unpacked_by_with()
raised_in_with()
without_exit()
forgotten()
caught_by((KeyError, ValueError))
caught_by(KeyError | ValueError)  # refused
caught_by(int)  # refused
caused_by(None)
caused_by(ValueError())
caused_by(5)
raised_again()
Call([1, 2]).args, str(Call("ab"))
Stop(1).value, restated(StopIteration(1)).value, restated(SystemExit(1)).code, SystemExit(1, 2).code
exited(0), exited("text")
message_is_text()
sent_through(looping), sent_through(delegating)
sent_early()
abandoned()
next(watchful())
sum(first(iter(())) for _ in "a")
list(1 for _ in "a" if next(iter(())))
sum(1 for _ in next(iter(())))
matched(Loud()), matched(Doubling(a=1)), matched(defaultdict(int)), matched(OrderedDict(a=1)), matched("a")
matched(MappingProxyType({"a": 1}))
matched(array("i", [1]))
left_after(1)
left_after(4), list(delegating(delegating(counting()))), list(returning(counting()))
exit_of_the_class()


class Gapped:
    def __len__(self): return 4
    def __getitem__(self, index):
        if index == 1: raise IndexError
        return index

class Refilled:
    def __init__(self): self.waiting = [1]
    def __iter__(self): return self
    def __next__(self):
        if not self.waiting: raise StopIteration
        return self.waiting.pop()

def twice(iterator): return list(iterator), list(iterator)

list(reversed(Gapped()))
twice(zip("abc", "a")), twice(zip(iter("a"), "abc")), twice(pair for pair in zip(iter("abc"), "a"))
twice(zip(iter("abc"), "a"))
twice(zip("abc", iter("abc"), "a"))
twice(zip(*[iter("abc"), iter("a")]))
twice(map(str, Refilled()))
