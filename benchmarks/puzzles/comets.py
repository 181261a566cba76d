import sys
from dataclasses import dataclass
from itertools import combinations


@dataclass
class Comet:
    x: int
    y: int
    dx: int = 0
    dy: int = 0

    def pull(self, other):
        self.dx += (other.x > self.x) - (other.x < self.x)
        self.dy += (other.y > self.y) - (other.y < self.y)

    def move(self):
        self.x += self.dx
        self.y += self.dy


def fly(comets, ticks):
    for _ in range(ticks):
        for one, other in combinations(comets, 2):
            one.pull(other)
            other.pull(one)
        for comet in comets:
            comet.move()


def main(text):
    comets = []
    for line in text.splitlines():
        verb, _, numbers = line.split()
        if verb == "comet":
            comets.append(Comet(*map(int, numbers.split(","))))
        else:
            fly(comets, int(numbers))
    print(sum(abs(comet.x) + abs(comet.y) for comet in comets))
    print(max(abs(comet.dx) + abs(comet.dy) for comet in comets))


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        main(file.read())
