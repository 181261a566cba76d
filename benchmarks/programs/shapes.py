class Number:
    def __init__(self, n):
        self.n = n

    def value(self, x):
        return self.n

    def size(self):
        return 1


class Unknown:
    def value(self, x):
        return x

    def size(self):
        return 1


class Pair:
    def __init__(self, a, b):
        self.a = a
        self.b = b

    def size(self):
        return 1 + self.a.size() + self.b.size()


class Sum(Pair):
    def value(self, x):
        return self.a.value(x) + self.b.value(x)


class Difference(Pair):
    def value(self, x):
        return self.a.value(x) - self.b.value(x)


class Mean(Pair):
    def value(self, x):
        return (self.a.value(x) + self.b.value(x)) / 2


class Least(Pair):
    def value(self, x):
        a, b = self.a.value(x), self.b.value(x)
        return a if a < b else b


class Most(Pair):
    def value(self, x):
        a, b = self.a.value(x), self.b.value(x)
        return a if a > b else b


turn = 0


def grow(depth):
    global turn
    turn += 3
    if turn >= 7:
        turn -= 7
    if depth == 0:
        return Unknown() if turn < 3 else Number(turn)
    kind = Difference if turn == 1 else Mean if turn == 2 else Least if turn == 3 else Most if turn == 4 else Sum
    return kind(grow(depth - 1), grow(depth - 1))


for _ in range(400):
    formula = grow(10)
print(sum(formula.size() for _ in range(800)))
print("true" if sum(formula.value(x * 1024) for x in range(1500)) > 0 else "false")
