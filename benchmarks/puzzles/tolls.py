import sys
from heapq import heappop, heappush


def cheapest(rows, turn_cost):
    goal = (len(rows[0]) - 1, len(rows) - 1)
    queue, seen = [(0, 0, 0, 1, 0)], set()
    while queue:
        cost, x, y, dx, dy = heappop(queue)
        if (x, y) == goal:
            return cost
        if (x, y, dx, dy) in seen:
            continue
        seen.add((x, y, dx, dy))
        for ex, ey, extra in ((dx, dy, 0), (dy, -dx, turn_cost), (-dy, dx, turn_cost)):
            nx, ny = x + ex, y + ey
            if 0 <= nx <= goal[0] and 0 <= ny <= goal[1]:
                heappush(queue, (cost + extra + rows[ny][nx], nx, ny, ex, ey))


def main(text):
    rows = [[int(digit) for digit in line] for line in text.split()]
    print(cheapest(rows, 0))
    print(cheapest(rows, 7))


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        main(file.read())
