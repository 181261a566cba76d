"""How logo.lark reads a list as instructions.

The grammar finds only words and brackets, since a list may never be run, and only a procedure's definition says how
many inputs it takes. When a list is run, its words are split into tokens, which are parsed an instruction at a time:

    [fd :n*2 rt 90]   ->   fd :n * 2 rt 90   ->   fd(*(n, 2))   rt(90)

A *place* is the Block of a word in the program. A list that the program has computed has no places.
"""

from collections.abc import Callable
from typing import Any

from logo_library import MANY
from logo_values import Array, BadInput, Cell, List, Scopes, Value, after, list_of, member_at, numeral, shown

RANKS = {"=": 1, "<>": 1, "<": 1, "<=": 1, ">": 1, ">=": 1, "+": 2, "-": 2, "*": 3, "/": 3, "^": 4}
COMPARISON, TIGHTEST = 1, 4
SIGN = "unary -"
DEFINED = 0  # The target of a call to one of the program's own procedures.
TIGHT = ("sqrt", "sin", "cos", "random")  # Their input ends at a comparison, as in `if random 2 = 0 [...]`.

# Lists as they are written


class Written:
    """What stands between brackets or braces, with the bars and backslashes of its words. An array has an origin."""

    def __init__(self, parts: list["str | Written"], origin: int | None) -> None:
        self.parts = parts
        self.origin = origin


class Source:
    """A list's spot in the program: which part it is of which outer list."""

    def __init__(self, parts: list[str | Written], outer: "Source | None", index: int) -> None:
        self.parts = parts
        self.outer = outer
        self.index = index
        self.places: list[Any] = []  # One for each part. They are looked up when the list is first run.


def datum(written: Written, outer: Source, index: int) -> Value:
    source = Source(written.parts, outer, index)
    values = [
        unescaped(part) if isinstance(part, str) else datum(part, source, n) for n, part in enumerate(written.parts)
    ]
    return List(values[::-1], len(values), source) if written.origin is None else Array(values, written.origin)


def unescaped(word: str) -> str:
    if "|" not in word and "\\" not in word and "~" not in word:
        return word
    word = word.replace("~\n", "")
    letters, at = [], 0
    while at < len(word):
        if word[at] == "\\":
            at += 1
            letters.append(word[at : at + 1])
        elif word[at] != "|":
            letters.append(word[at])
        at += 1
    return "".join(letters)


def word_end(line: str, at: int, delimiters: str) -> int:
    """Where the next delimiter is that is neither between bars nor after a backslash."""
    in_bars = False
    while at < len(line) and (in_bars or line[at] not in delimiters):
        if line[at] == "|":
            in_bars = not in_bars
        at += 2 if line[at] == "\\" else 1
    return min(at, len(line))


def read_list(line: str) -> List:
    """The list that a line would be between brackets."""
    opened: list[list[Value]] = [[]]
    closers, at = "", 0
    while at < len(line):
        letter, end = line[at], at + 1
        if letter in "[{":
            opened.append([])
            closers += "]" if letter == "[" else "}"
        elif letter in "]}":
            if not closers.endswith(letter):
                raise BadInput(line)
            values, closers = opened.pop(), closers[:-1]
            opened[-1].append(list_of(values) if letter == "]" else Array(values, 1))
        elif letter not in " \t\n":
            end = word_end(line, at, " \t\n[]{}")
            opened[-1].append(unescaped(line[at:end]))
        at = end
    if closers:
        raise BadInput(line)
    return list_of(opened[0])


# Tokens and trees


class Node:
    place: Any


class Constant(Node):
    def __init__(self, value: Value, place: Any) -> None:
        self.value = value
        self.place = place


class ArrayLiteral(Node):
    """Unlike a constant, it gives a fresh copy each time."""

    def __init__(self, array: Array, place: Any) -> None:
        self.array = array
        self.place = place


class Variable(Node):
    def __init__(self, spelling: str, place: Any, is_marked: bool = True) -> None:
        self.spelling = spelling
        self.cell: Cell | None = None  # The parser finds it.
        self.place = place
        self.is_marked = is_marked  # Whether it has its colon. A word that names no procedure may do without.


class Call(Node):
    """As a token it is only a name, an operator or a parenthesis, and has no inputs yet."""

    def __init__(self, spelling: str, name: str, inputs: list[Node], place: Any) -> None:
        self.spelling = spelling
        self.name = name
        self.inputs = inputs
        self.place = place
        self.target = 0  # The index of the primitive that it calls.


class Refusal(Node):
    """An error that is raised when the run gets to it."""

    def __init__(self, code: int, message: str, place: Any) -> None:
        self.code = code
        self.message = message
        self.place = place


def is_bracketed(node: Node) -> bool:
    return isinstance(node, ArrayLiteral) or (isinstance(node, Constant) and isinstance(node.value, List))


def literal(value: Value, place: Any) -> Node:
    return ArrayLiteral(value, place) if isinstance(value, Array) else Constant(value, place)


def symbol(spelling: str, place: Any) -> Call:
    return Call(spelling, spelling.lower(), [], place)


def operand(word: str, place: Any) -> Node:
    if word[0] == '"':
        return Constant(unescaped(word[1:]), place)
    if word[0] == ":":
        return Variable(unescaped(word[1:]), place)
    if word[0] == "?" and word[1:].isdigit():
        return Call(word, "?", [Constant(float(word[1:]), place)], place)
    value = None if word[0].isalpha() else numeral(unescaped(word))
    return symbol(unescaped(word), place) if value is None else Constant(value, place)


def split(word: str, place: Any, tokens: list[Node]) -> None:
    """Add the tokens of a word such as `(:n-1)*2`. A quoted word ends only at a parenthesis."""
    # In UCBLogo `^` is a letter, and `^test` is a name.
    if word.isalnum() or word.replace(".", "").isalnum() or word.strip("^").isalpha():
        tokens.append(operand(word, place))
        return
    at = 0
    while at < len(word):
        end = at + 2 if word[at : at + 2] in RANKS else at + 1
        if word[at:end] in RANKS or word[at] in "()":
            is_sign = at == 0 and word[0] == "-" and len(word) > 1  # So `5 -1` is two numbers.
            tokens.append(Call("-", SIGN, [], place) if is_sign else symbol(word[at:end], place))
        else:
            delimiters = "()" if word[at] == '"' else '()+-*/^=<>:"'
            end = word_end(word, end if word[at] in ':"' else at, delimiters)
            if word[end - 1] in "eE" and numeral(word[at:end] + word[end : end + 2]) is not None:
                end = word_end(word, end + 1, delimiters)  # The sign of an exponent, as in 1e-3.
            tokens.append(operand(word[at:end], place))
        at = end


def written_tokens(source: Source, start: int) -> list[Node]:
    """Those of a statement or a procedure."""
    tokens: list[Node] = []
    for n in range(start, len(source.parts)):
        part = source.parts[n]
        if isinstance(part, str):
            split(part, source.places[n], tokens)
        else:
            tokens.append(literal(datum(part, source, n), source.places[n]))
    return tokens


def list_tokens(values: List) -> list[Node]:
    tokens: list[Node] = []
    source = values.source
    for n in range(values.size):
        member, back = member_at(n, values), n - values.size  # The list may be only the end of its source.
        place = source.places[back] if source else None
        if isinstance(member, str):
            part = source.parts[back] if source else None
            split(part if isinstance(part, str) else member.replace("\\", "\\\\").replace("|", "\\|"), place, tokens)
        else:
            tokens.append(literal(member, place))
    return tokens


class Instruction:
    def __init__(self, node: Node, end: int, code: "Code", version: int) -> None:
        self.node = node
        self.end = end  # The index of the next token.
        self.is_before_stop = code.name_at(end) == "stop"
        self.version = version  # How many definitions had been made when it was parsed.


class Code:
    """Tokens, and the instruction that begins at each, if it has been run."""

    def __init__(self, tokens: list[Node]) -> None:
        self.tokens = tokens
        self.instructions: list[Instruction | None] = [None] * len(tokens)

    def name_at(self, at: int) -> str:
        token = self.tokens[at] if at < len(self.tokens) else None
        return token.name if isinstance(token, Call) else ""


def joined(lines: list[Code]) -> Code:
    return Code([token for line in lines for token in line.tokens])


class Signature:
    """What a name calls, and how many inputs that takes. Outside parentheses it takes the usual number."""

    def __init__(self, name: str, target: int, least: int, usual: int, most: int) -> None:
        self.name = name  # In full.
        self.target = target
        self.least = least
        self.usual = usual
        self.most = most

    def call(self, spelling: str, inputs: list[Node], place: Any) -> Call:
        call = Call(spelling, self.name, inputs, place)
        call.target = self.target
        return call


class Parser:
    def __init__(self, code: Code, at: int, look_up: Callable[[str], Signature | None], scopes: Scopes) -> None:
        self.code = code
        self.at = at
        self.look_up = look_up
        self.scopes = scopes

    def expression(self, floor: int) -> Node:
        """An operand, with any operators after it that rank above the floor."""
        return self.operations(self.operand(False), floor)

    def operations(self, left: Node, floor: int) -> Node:
        while RANKS.get(self.code.name_at(self.at), 0) > floor:
            operator = self.code.name_at(self.at)
            place = self.code.tokens[self.at].place if is_bracketed(left) else left.place  # It has to be a word's.
            self.at += 1
            if not self.has_operand():
                return Refusal(6, f"not enough inputs to {operator}", place)
            left = self.look_up(operator).call(operator, [left, self.expression(RANKS[operator])], place)
        return left

    def has_operand(self) -> bool:
        name = self.code.name_at(self.at)
        return self.at < len(self.code.tokens) and name != ")" and (name == "-" or name not in RANKS)

    def operand(self, in_parentheses: bool) -> Node:
        token = self.code.tokens[self.at]
        self.at += 1
        if not isinstance(token, Call):
            return self.variable(token) if isinstance(token, Variable) else token
        if token.inputs:
            return self.look_up(token.name).call(token.spelling, token.inputs, token.place)
        if token.name == ")":
            return Refusal(12, "unexpected ')'", token.place)
        if token.name == "(" or token.name == "-" or token.name == SIGN:
            if not self.has_operand():
                return Refusal(6, f"not enough inputs to {token.spelling}", token.place)
            return self.group(token) if token.name == "(" else self.negation(token)
        signature = self.look_up(token.name)
        if signature is None:
            return self.variable(Variable(token.spelling, token.place, False))
        return self.call(token, signature, in_parentheses)

    def variable(self, token: Variable) -> Variable:
        token.cell = self.scopes.cell(token.spelling.lower())
        return token

    def negation(self, sign: Call) -> Node:
        node = self.expression(TIGHTEST)
        value = node.value if isinstance(node, Constant) else None
        if isinstance(value, float):
            return Constant(-value, sign.place)
        return self.look_up(SIGN).call("-", [node], sign.place)

    def group(self, opening: Call) -> Node:
        node = self.operations(self.operand(True), 0)
        if self.code.name_at(self.at) == ")":
            self.at += 1
            return node
        if isinstance(node, Variable) and not node.is_marked:
            return Refusal(13, f"I don't know how to {node.spelling}", node.place)
        if isinstance(node, Refusal):
            return node
        return Refusal(8, "too much inside ()'s" if self.has_operand() else "')' not found", opening.place)

    def call(self, token: Call, signature: Signature, in_parentheses: bool) -> Node:
        inputs: list[Node] = []
        most = signature.most if in_parentheses else signature.usual
        while len(inputs) < most and self.has_operand():
            ends_at_bracket = signature.name in ("pick", "towards") or (signature.name == "ifelse" and len(inputs) > 0)
            floor = COMPARISON if signature.name in TIGHT else 0
            inputs.append(self.lone_constant(ends_at_bracket) or self.expression(floor))
        if (
            signature.name == "if"
            and len(inputs) == 2
            and self.has_operand()
            and is_bracketed(self.code.tokens[self.at])
        ):
            inputs.append(self.operand(False))
        if len(inputs) < (signature.least if in_parentheses else signature.usual):
            return Refusal(6, f"not enough inputs to {token.spelling}", token.place)
        return signature.call(token.spelling, inputs, token.place)

    def lone_constant(self, ends_at_bracket: bool) -> Constant | None:
        """A constant that is a whole input. In `pick [1 2] * 3`, the list is one."""
        token = self.code.tokens[self.at]
        if not isinstance(token, Constant):
            return None
        if self.code.name_at(self.at + 1) in RANKS and not (ends_at_bracket and is_bracketed(token)):
            return None
        self.at += 1
        return token


class Procedure:
    """One that the program defines. Its title is a list such as `[:a [:b 1] [:rest] 2]`."""

    def __init__(self, name: str, title: list[Value], body: Code, cell_for: Callable[[Value], Cell]) -> None:
        self.body = body
        self.inputs: list[Cell] = []  # Those that are required, then the optional ones.
        self.defaults: list[List] = []  # What gives each optional one its value.
        self.rest: Cell | None = None  # The list that takes any more.
        usual = 0
        for part in title:
            if not isinstance(part, List):
                if shown(part).isdigit():
                    usual = int(shown(part))
                else:
                    self.inputs.append(cell_for(part))
            elif part.size == 1:
                self.rest = cell_for(member_at(0, part))
            elif part.size > 1:
                self.inputs.append(cell_for(member_at(0, part)))
                self.defaults.append(after(1, part))
        least = len(self.inputs) - len(self.defaults)
        most = MANY if self.rest else len(self.inputs)
        self.signature = Signature(name, DEFINED, least, min(max(usual, least), most), most)


def split_title(source: Source, definition: str) -> tuple[list[Value], int]:
    """The name and the title of a definition, and how many of its parts they take.

    The body may begin on the same line, so a word with no colon is an input only if the procedure reads it with one.
    """
    title: list[Value] = []
    line = definition.partition("\n")[0].split()
    for n, part in enumerate(source.parts):
        if isinstance(part, Written):
            title.append(datum(part, source, n))
        elif n == 0 or part[0] in ':"' or part.isdigit() or (part in line and f":{part.lower()}" in definition.lower()):
            title.extend([unescaped(word) for word in part.split(":") if word])
        else:
            return title, n
    return title, len(source.parts)
