import sys
from collections import Counter


def grown(cells, days):
    for _ in range(days):
        near = Counter((x + dx, y + dy) for x, y in cells for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy)
        cells = {cell for cell, count in near.items() if count == 3 or (count == 2 and cell in cells)}
    return len(cells)


def main(text):
    first, *lines = text.splitlines()
    spores = {tuple(map(int, line.split(","))) for line in lines}
    print(grown(spores, 1))
    print(grown(spores, int(first.split()[1])))


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        main(file.read())
