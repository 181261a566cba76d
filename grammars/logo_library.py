"""The primitives of logo.lark that only compute: with words, lists, arrays and numbers."""

import math
from collections.abc import Callable

from logo_values import (
    Array,
    BadInput,
    List,
    Value,
    a_list,
    after,
    an_array,
    as_number,
    count,
    list_of,
    member_at,
    members,
    natural,
    number,
    shown,
    text,
    whole,
)

MANY = 2**31  # No limit to the number of inputs.


# The kinds of primitive. Each has a function, and `counts`: the least, usual and greatest numbers of inputs.


class Control:
    """The function takes the call and the use of its value, and evaluates the inputs itself."""

    def __init__(self, least: int, usual: int, most: int, function: Callable) -> None:
        self.counts = least, usual, most
        self.function = function


class Several:
    """The function takes a list of the inputs."""

    def __init__(self, least: int, usual: int, most: int, function: Callable) -> None:
        self.counts = least, usual, most
        self.function = function


class Nullary:
    counts = 0, 0, 0

    def __init__(self, function: Callable) -> None:
        self.function = function


class Unary:
    counts = 1, 1, 1

    def __init__(self, function: Callable) -> None:
        self.function = function


class Binary:
    counts = 2, 2, 2

    def __init__(self, function: Callable) -> None:
        self.function = function


class Ternary:
    counts = 3, 3, 3

    def __init__(self, function: Callable) -> None:
        self.function = function


class OneNumber:
    counts = 1, 1, 1

    def __init__(self, function: Callable) -> None:
        self.function = function


class TwoNumbers:
    counts = 2, 2, 2

    def __init__(self, function: Callable) -> None:
        self.function = function


# Putting together


def word_of(values: list[Value]) -> str:
    return "".join([text(x) for x in values])


def like(model: Value, values: list[Value]) -> Value:
    """A list or a word, whichever the model is."""
    if isinstance(model, Array):
        raise BadInput(model)
    return list_of(values) if isinstance(model, List) else word_of(values)


def sentence(values: list[Value]) -> List:
    joined: list[Value] = []
    for x in values:
        if isinstance(x, List):
            joined.extend(members(x))
        else:
            joined.append(x)
    return list_of(joined)


def letter_for(x: Value, word: Value) -> str:
    if len(text(x)) != 1:
        raise BadInput(word)
    return text(x)


def fput(x: Value, rest: Value) -> Value:
    if not isinstance(rest, List):
        return letter_for(x, rest) + text(rest)
    can_share = 0 < rest.size == len(rest.backwards)
    backwards = rest.backwards if can_share else rest.backwards[: rest.size]
    backwards.append(x)
    return List(backwards, rest.size + 1)


def lput(x: Value, rest: Value) -> Value:
    if not isinstance(rest, List):
        return text(rest) + letter_for(x, rest)
    return List([x, *rest.backwards[: rest.size]], rest.size + 1)


def combine(x: Value, rest: Value) -> Value:
    return fput(x, rest) if isinstance(rest, List) else text(x) + text(rest)


def iseq(start: Value, end: Value) -> List:
    step = 1.0 if number(start) <= number(end) else -1.0
    return list_of([number(start) + n * step for n in range(whole(abs(number(end) - number(start))) + 1)])


def rseq(start: Value, end: Value, size: Value) -> List:
    span, gaps = number(end) - number(start), natural(size) - 1
    return list_of([number(start) + divide(n * span, float(gaps)) for n in range(gaps + 1)])


# Taking apart


def is_empty(x: Value) -> bool:
    return not isinstance(x, Array) and count(x) == 0


def filled(x: Value) -> Value:
    if isinstance(x, Array) or count(x) == 0:
        raise BadInput(x)
    return x


def offset(index: Value, x: Value) -> int:
    found = whole(index) - (x.origin if isinstance(x, Array) else 1)
    if not 0 <= found < count(x):
        raise BadInput(index)
    return found


def item(index: Value, x: Value) -> Value:
    return member_at(offset(index, x), x)


def first(x: Value) -> Value:
    return float(x.origin) if isinstance(x, Array) else member_at(0, filled(x))


def last(x: Value) -> Value:
    return member_at(count(x) - 1, filled(x))


def butfirst(x: Value) -> Value:
    return after(1, filled(x))


def butlast(x: Value) -> Value:
    return List(x.backwards[1 : x.size], x.size - 1) if isinstance(x, List) and x.size else text(filled(x))[:-1]


# Comparing and searching


def are_equal(x: Value, y: Value) -> bool:
    if isinstance(x, float) and isinstance(y, float):
        return x == y
    if isinstance(x, List) and isinstance(y, List):
        return x.size == y.size and all(are_equal(x.backwards[n], y.backwards[n]) for n in range(x.size))
    if isinstance(x, (List, Array)) or isinstance(y, (List, Array)):
        return isinstance(x, Array) and x is y
    if isinstance(x, float) or isinstance(y, float):
        return as_number(x) == as_number(y)
    return shown(x).lower() == shown(y).lower()


def search(x: Value, within: Value) -> int:
    """The offset of the first member that equals x, or else the count of members."""
    at, size = 0, count(within)
    while at < size and not are_equal(x, member_at(at, within)):
        at += 1
    return at


def is_member(x: Value, within: Value) -> bool:
    return search(x, within) < count(within)


def is_substring(x: Value, y: Value) -> bool:
    return is_word(x) and is_word(y) and text(x).lower() in text(y).lower()


def is_word(x: Value) -> bool:
    return not isinstance(x, (List, Array))


def remove(x: Value, within: Value) -> Value:
    return like(within, [each for each in members(within) if not are_equal(x, each)])


def remdup(x: Value) -> Value:
    """Of equal members, the last is kept."""
    return like(x, [each for n, each in enumerate(members(x), 1) if search(each, after(n, x)) == count(x) - n])


def ascii_code(x: Value) -> float:
    return float(ord(letter_for(x, x)))


def character(x: Value) -> str:
    if natural(x) >= 0xD800:
        raise BadInput(x)
    return chr(natural(x))


def form(x: Value, width: Value, places: Value) -> str:
    return f"{number(x):.{natural(places)}f}".rjust(natural(width))


# Arrays


def new_array(sizes: list[Value], origin: int) -> Value:
    """An array for each size, one within the other, with empty lists at the bottom."""
    if not sizes:
        raise BadInput(List([], 0))
    if len(sizes) == 1:
        return Array([List([], 0)] * natural(sizes[0]), origin)
    return Array([new_array(sizes[1:], origin) for _ in range(natural(sizes[0]))], origin)


def origin_in(inputs: list[Value]) -> int:
    return whole(inputs[1]) if len(inputs) > 1 else 1


def set_item(index: Value, array: Value, x: Value) -> None:
    if holds(x, an_array(array)):
        raise BadInput(x)
    an_array(array).members[offset(index, array)] = x


def holds(x: Value, array: Array) -> bool:
    return not is_word(x) and (x is array or any(holds(each, array) for each in members(x)))


def deep_item(indexes: Value, array: Value) -> Value:
    for index in members(sentence([indexes])):
        array = item(index, array)
    return array


# Arithmetic. Where `math` refuses a number, the call makes that a Mistake too.


def fold(inputs: list[Value], total: float, operation: Callable[[float, float], float]) -> float:
    for x in inputs:
        total = operation(total, number(x))
    return total


def divide(x: float, y: float) -> float:
    return x / nonzero(y)


def nonzero(x: float) -> float:
    if x == 0:
        raise BadInput(x)
    return x


def power(x: float, y: float) -> float:
    if x < 0 and y % 1 != 0:
        raise BadInput(x)
    return float(x**y)


def nearest(x: float) -> float:
    return float(math.floor(x + 0.5) if x > 0 else math.ceil(x - 0.5))


def sine(degrees: float) -> float:
    """Taken from an angle of at most 45 degrees, so that `sin 180` is exactly 0."""
    angle, sign = abs(degrees) % 360, -1.0 if degrees < 0 else 1.0
    if angle > 180:
        angle, sign = angle - 180, -sign
    if angle > 90:
        angle = 180 - angle
    return sign * (math.cos(math.radians(90 - angle)) if angle > 45 else math.sin(math.radians(angle)))


def arctan(inputs: list[Value]) -> float:
    """In radians: of a slope, or of the point at an x and a y."""
    return math.atan2(number(inputs[-1]), number(inputs[0]) if len(inputs) == 2 else 1.0)


def shift(x: Value, places: Value, keeps_sign: bool) -> float:
    unsigned = whole(x) < 0 and whole(places) < 0 and not keeps_sign
    return float(math.floor((number(x) + 2.0**32 if unsigned else number(x)) * 2.0 ** whole(places)))


FUNCTIONS = {
    # Words, lists and arrays
    "word": Several(0, 2, MANY, word_of),
    "list": Several(0, 2, MANY, list_of),
    "sentence": Several(0, 2, MANY, sentence),
    "fput": Binary(fput),
    "lput": Binary(lput),
    "combine": Binary(combine),
    "reverse": Unary(lambda x: like(x, members(x)[::-1])),
    "iseq": Binary(iseq),
    "rseq": Ternary(rseq),
    "first": Unary(first),
    "last": Unary(last),
    "butfirst": Unary(butfirst),
    "butlast": Unary(butlast),
    "firsts": Unary(lambda x: list_of([first(each) for each in members(a_list(x))])),
    "butfirsts": Unary(lambda x: list_of([butfirst(each) for each in members(a_list(x))])),
    "item": Binary(item),
    "count": Unary(lambda x: float(count(x))),
    "member": Binary(lambda x, within: after(search(x, within), within)),
    "remove": Binary(remove),
    "remdup": Unary(remdup),
    "quoted": Unary(lambda x: '"' + text(x) if is_word(x) else x),
    "lowercase": Unary(lambda x: text(x).lower()),
    "uppercase": Unary(lambda x: text(x).upper()),
    "ascii": Unary(ascii_code),
    "char": Unary(character),
    "array": Several(1, 1, 2, lambda xs: new_array(xs[:1], origin_in(xs))),
    "mdarray": Several(1, 1, 2, lambda xs: new_array(members(a_list(xs[0])), origin_in(xs))),
    "listtoarray": Several(1, 1, 2, lambda xs: Array(members(a_list(xs[0])), origin_in(xs))),
    "arraytolist": Unary(lambda x: list_of(an_array(x).members)),
    "mditem": Binary(deep_item),
    "setitem": Ternary(set_item),
    "mdsetitem": Ternary(lambda indexes, array, x: set_item(last(indexes), deep_item(butlast(indexes), array), x)),
    "form": Ternary(form),
    # Truth
    "true": Nullary(lambda: True),
    "false": Nullary(lambda: False),
    "=": Binary(are_equal),
    "<>": Binary(lambda x, y: not are_equal(x, y)),
    "<": TwoNumbers(lambda x, y: x < y),
    "<=": TwoNumbers(lambda x, y: x <= y),
    ">": TwoNumbers(lambda x, y: x > y),
    ">=": TwoNumbers(lambda x, y: x >= y),
    "beforep": Binary(lambda x, y: text(x).lower() < text(y).lower()),
    "memberp": Binary(is_member),
    "substringp": Binary(is_substring),
    "emptyp": Unary(is_empty),
    "wordp": Unary(is_word),
    "listp": Unary(lambda x: isinstance(x, List)),
    "arrayp": Unary(lambda x: isinstance(x, Array)),
    "numberp": Unary(lambda x: not isinstance(x, bool) and as_number(x) is not None),
    # Numbers
    "+": TwoNumbers(lambda x, y: x + y),
    "-": TwoNumbers(lambda x, y: x - y),
    "*": TwoNumbers(lambda x, y: x * y),
    "/": TwoNumbers(divide),
    "^": TwoNumbers(power),
    "minus": OneNumber(lambda x: -x),
    "sum": Several(0, 2, MANY, lambda xs: fold(xs, 0.0, lambda x, y: x + y)),
    "product": Several(0, 2, MANY, lambda xs: fold(xs, 1.0, lambda x, y: x * y)),
    "quotient": Several(1, 2, 2, lambda xs: divide(number(xs[0]) if len(xs) == 2 else 1.0, number(xs[-1]))),
    "remainder": TwoNumbers(lambda x, y: math.fmod(x, nonzero(y))),
    "modulo": TwoNumbers(lambda x, y: x % nonzero(y)),
    "abs": OneNumber(lambda x: abs(x)),
    "int": OneNumber(lambda x: float(int(x))),
    "round": OneNumber(nearest),
    "sqrt": OneNumber(lambda x: math.sqrt(x)),
    "exp": OneNumber(lambda x: math.exp(x)),
    "ln": OneNumber(lambda x: math.log(x)),
    "log10": OneNumber(lambda x: math.log10(x)),
    "pi": Nullary(lambda: math.pi),
    "sin": OneNumber(sine),
    "cos": OneNumber(lambda x: sine(90 - x)),
    "tan": OneNumber(lambda x: math.sin(x * math.pi / 180) / math.cos(x * math.pi / 180)),
    "arctan": Several(1, 1, 2, lambda xs: arctan(xs) * 180 / math.pi),
    "radsin": OneNumber(lambda x: math.sin(x)),
    "radcos": OneNumber(lambda x: math.cos(x)),
    "radarctan": Several(1, 1, 2, arctan),
    "bitand": Several(0, 2, MANY, lambda xs: fold(xs, -1.0, lambda x, y: float(int(x) & int(y)))),
    "bitor": Several(0, 2, MANY, lambda xs: fold(xs, 0.0, lambda x, y: float(int(x) | int(y)))),
    "bitxor": Several(0, 2, MANY, lambda xs: fold(xs, 0.0, lambda x, y: float(int(x) ^ int(y)))),
    "bitnot": OneNumber(lambda x: float(~int(x))),
    "ashift": Binary(lambda x, places: shift(x, places, True)),
    "lshift": Binary(lambda x, places: shift(x, places, False)),
}
