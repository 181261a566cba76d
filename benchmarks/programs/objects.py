class Leaf:
    def __init__(self, weight):
        self.weight = weight

    def total(self):
        return self.weight


class Branch(Leaf):
    def __init__(self, weight, left, right):
        super().__init__(weight)
        self.left = left
        self.right = right

    def total(self):
        return self.weight + self.left.total() + self.right.total()


def grow(depth):
    if depth == 0:
        return Leaf(1)
    return Branch(depth, grow(depth - 1), grow(depth - 1))


def main():
    total = 0
    for _ in range(600):
        tree = grow(10)
        total += tree.total() + tree.left.total()
    print(total)


main()
