"""Random programs with functions, closures, loops and classes, for the interpreters that have the syntax of Lox."""

import random


class LoxProgram:
    """It always ends. `has_classes` is for `lox` itself, and otherwise there are `break` and `try`."""

    def __init__(self, seed, has_classes):
        self.random, self.has_classes = random.Random(seed), has_classes
        self.functions, self.methods, self.count = [], [], 0
        parts = ["var fuel = 0; var total = 0; fun same(x) { return x; } var kept = same;"]
        if has_classes:
            parts.append(self.classes())
        for number in range(3):
            params = [self.name() for _ in range(self.random.randrange(3))]
            self.functions.append((f"function_{number}", len(params)))  # So it may recurse.
            parts.append(f"fun function_{number}({', '.join(params)}) {self.function_body(params)}")
        calls = " ".join(f"fuel = 0; print {self.call(['i'], 1, each)};" for each in self.functions)
        parts.append(f"for (var i = 0; i < 6; i = i + 1) {{ {calls} print total; print kept(i); }}")
        self.source = "\n".join(parts)

    def name(self):
        self.count += 1
        return self.random.choice(["v", "a_longer_name_"]) + str(self.count)

    def classes(self):
        lines = ["class Base { init(x) { this.x = x; this.a_long_field = 1; } empty() {} me() { return this; }"]
        lines.append(f"work(y) {self.function_body(['y', 'this.x'])} }}")
        lines.append("class Derived < Base { init(x) { this.first = 0; super.init(x + 1); }")
        lines.append(
            f"work(y) {{ this.x = this.x + 1; return super.work(y) + {self.expression(['y', 'this.x'], 2)}; }} }}"
        )
        lines.append("var one = Base(1); var two = Derived(2); var three = Base(3); three.work = same;")
        lines.append("fun pick(n) { if (n < 1) return one; if (n < 3) return two; return three; }")
        self.methods = ["one", "two.me()", "pick({})", "Base({})", "Derived({})"]
        return "\n".join(lines)

    def function_body(self, names):
        names = list(names)
        body = self.statements(names, 3, False)
        return f"{{ fuel = fuel + 1; if (40 < fuel) return 1;\n{body} return {self.expression(names, 2)}; }}"

    def statements(self, names, depth, is_in_loop):
        return "".join(f"{self.statement(names, depth, is_in_loop)}\n" for _ in range(self.random.randint(1, 3)))

    def block(self, names, depth, is_in_loop):
        return f"{{\n{self.statements(list(names), depth - 1, is_in_loop)}}}"

    def statement(self, names, depth, is_in_loop):
        kinds = ["var", "var", "assign", "assign", "total", "return", "print"]
        kinds += ["if", "if", "for", "while", "closure", "block"] if depth else []
        if self.has_classes:
            kinds += ["method"] if self.methods else []
        else:
            kinds += ["break"] if is_in_loop else []
            kinds += ["try"] if depth else []
        value, new = self.expression(names, 2), self.name()
        match self.random.choice(kinds):
            case "var":
                names.append(new)
                return f"var {new} = {value};"
            case "assign":
                return f"{self.random.choice([*(x for x in names if not x.startswith('count')), 'total'])} = {value};"
            case "total":
                return f"total = total / 2 + {value};"
            case "print":
                return f"print {value};"
            case "return":
                return f"if ({self.test(names)}) return {value};"
            case "break":
                return f"if ({self.test(names)}) break;"
            case "if":
                otherwise = f" else {self.block(names, depth, is_in_loop)}" if self.random.random() < 0.5 else ""
                return f"if ({self.test(names)}) {self.block(names, depth, is_in_loop)}{otherwise}"
            case "for":
                n = f"count_{new}"
                return f"for (var {n} = 0; {n} < 3; {n} = {n} + 1) {self.block([*names, n], depth, True)}"
            case "while":
                return f"var {new} = 0; while (({new} = {new} + 1) < 3) {self.block(names, depth, True)}"
            case "closure":
                use = self.random.choice(
                    [f"kept = {new};", f"total = {new}({value});", f"if ({self.test(names)}) kept = {new};"]
                )
                own = [*(each for each in names if "." not in each), "q"]
                return f"fun {new}(q) {{ {self.statement(own, 0, False)} return {self.expression(own, 0)} + q; }} {use}"
            case "method":
                owner = self.owner(names, 1)
                return self.random.choice([f"{owner}.empty();", f"kept = {owner}.work;", f"{owner}.x = {value};"])
            case "try":
                return f"try {self.block(names, depth, is_in_loop)} finally {self.block(names, depth, is_in_loop)}"
        return self.block(names, depth, is_in_loop)

    def owner(self, names, depth):
        return self.random.choice(self.methods).format(self.expression(names, depth - 1))

    def test(self, names):
        test = f"{self.expression(names, 1)} {self.random.choice(['<', '<', '=='])} {self.expression(names, 0)}"
        return f"{test} {self.random.choice(['and', 'or'])} {self.test(names)}" if self.random.random() < 0.2 else test

    def call(self, names, depth, function):
        name, arity = function
        return f"{name}({', '.join(self.expression(names, depth - 1) for _ in range(arity))})"

    def expression(self, names, depth):
        roll = self.random.random()
        if depth <= 0 or roll < 0.3:
            return self.random.choice([*names, *names, "1", "2", "3", "total"])
        if roll < 0.45 and self.functions:
            return self.call(names, depth, self.random.choice(self.functions))
        if roll < 0.55 and self.methods:
            return self.owner(names, depth) + self.random.choice([".x", f".work({self.expression(names, depth - 1)})"])
        if roll < 0.56:  # It is not a number, so the run fails, but only late.
            return f"(fuel == 30 and same or {self.expression(names, depth - 1)})"
        if roll < 0.6:
            return f"same({self.expression(names, depth - 1)})"
        return (
            f"({self.expression(names, depth - 1)} {self.random.choice('+-+-*')} {self.expression(names, depth - 1)})"
        )
