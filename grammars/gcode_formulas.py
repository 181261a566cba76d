"""The expressions and parameters of gcode.lark, as LinuxCNC has them.

A value that the file does not give is `nan`. It spreads through arithmetic, so it matters only if it is used.
"""

from math import acos, asin, atan2, cos, degrees, exp, floor, isfinite, log, nan, pow, radians, sin, sqrt, tan

LOCALS = 30  # The parameters from #1 to this one belong to a call.
USERS = 5000  # Those above this one belong to the machine.
TOLERANCE = 0.0001  # Numbers that are closer than this are equal.


class Formula:
    """An operator with its operands. A leaf is a `number`, or has a `name`."""

    def __init__(self, operator: str, operands: list["Formula"], number: float = 0.0, name: str = "") -> None:
        self.operator = operator
        self.operands = operands
        self.number = number
        self.name = name


class Parameters:
    def __init__(self) -> None:
        self.globals: dict[str, float] = {}
        self.scopes: list[dict[str, float]] = [{}]  # The locals of the main program, and of each open call.
        self.unknown = ""  # The latest thing that had no value.

    def enter(self, arguments: list[float]) -> None:
        self.scopes.append({str(index + 1): number for index, number in enumerate(arguments)})

    def leave(self) -> None:
        self.scopes.pop()

    def scope_of(self, name: str) -> dict[str, float]:
        is_global = int(name) > LOCALS if name.isdigit() else name.startswith("<_")
        return self.globals if is_global else self.scopes[-1]

    def name_of(self, parameter: Formula) -> str:
        """Such as `<depth>`, or `7` for `#7` and for `#[3 + 4]`. It is empty if there is no such parameter."""
        if parameter.name:
            return parameter.name
        index = self.evaluate(parameter.operands[0])
        return str(floor(index + 0.5)) if 0.5 < index < 1e9 else ""

    def assign(self, assignments: list[Formula]) -> bool:
        """All of a line's values are worked out before any is set. The answer is whether the file may set them."""
        pairs = [(self.name_of(each.operands[0]), self.evaluate(each)) for each in assignments]
        for name, number in pairs:
            if not is_users(name):
                return False
            self.scope_of(name)[name] = number
        return True

    def evaluate(self, formula: Formula) -> float:
        operator, operands = formula.operator, formula.operands
        if operator == "number":
            return formula.number
        if operator == "template":
            return self.lack(formula.name)
        if operator == "#":
            return self.read(self.name_of(formula))
        if operator == "=":
            return self.evaluate(operands[1])
        if operator == "EXISTS":
            name = self.name_of(operands[0])
            return float(name.isdigit() or name in self.scope_of(name))
        x = self.evaluate(operands[0])
        y = self.evaluate(operands[1]) if len(operands) == 2 else 0.0
        if not isfinite(x + y):
            return nan
        number = binary(operator, x, y) if len(operands) == 2 else unary(operator, x)
        return number if isfinite(number) else self.lack(f"the result of {operator}")

    def read(self, name: str) -> float:
        scope = self.scope_of(name)
        if name in scope:
            return scope[name]
        return 0.0 if name.isdigit() and is_users(name) else self.lack(f"#{name}")

    def lack(self, what: str) -> float:
        self.unknown = what
        return nan


def is_users(name: str) -> bool:
    return int(name) <= USERS if name.isdigit() else name != ""


def unary(operator: str, x: float) -> float:
    """Angles are in degrees."""
    match operator:
        case "+":
            return x
        case "-":
            return -x
        case "ABS":
            return abs(x)
        case "FIX":
            return x // 1
        case "FUP":
            return -(-x // 1)
        case "ROUND":
            return (x + 0.5) // 1 if x > 0 else -((0.5 - x) // 1)
        case "SIN":
            return sin(radians(x))
        case "COS":
            return cos(radians(x))
        case "TAN":
            return tan(radians(x))
        case "ASIN" if abs(x) <= 1:
            return degrees(asin(x))
        case "ACOS" if abs(x) <= 1:
            return degrees(acos(x))
        case "SQRT" if x >= 0:
            return sqrt(x)
        case "LN" if x > 0:
            return log(x)
        case "EXP" if x < 700:
            return exp(x)
    return nan


def binary(operator: str, x: float, y: float) -> float:
    match operator:
        case "+":
            return x + y
        case "-":
            return x - y
        case "*":
            return x * y
        case "/" if y != 0:
            return x / y
        case "MOD" if y != 0:
            return x % abs(y)
        case "**" if has_power(x, y):
            return pow(x, y)
        case "ATAN":
            return degrees(atan2(x, y))
        case "EQ" | "NE":
            return float((abs(x - y) < TOLERANCE) == (operator == "EQ"))
        case "GT":
            return float(x > y)
        case "GE":
            return float(x >= y)
        case "LT":
            return float(x < y)
        case "LE":
            return float(x <= y)
        case "AND":
            return float(x != 0 and y != 0)
        case "OR":
            return float(x != 0 or y != 0)
        case "XOR":
            return float((x != 0) != (y != 0))
    return nan


def has_power(x: float, y: float) -> bool:
    """Whether `x ** y` is a real number that a float can hold."""
    if x == 0:
        return y >= 0
    return (x > 0 or y % 1 == 0) and y * log(abs(x)) < 700
