"""Searches whose states are tuples and frozensets, and loops over itertools. Each prints its name, answer and time."""

import time
from collections import Counter, deque
from functools import cache
from heapq import heappop, heappush
from itertools import combinations, pairwise, permutations, product

STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


def noise(x, y):
    return (x * x * 7 + y * 13 + x * y) % 101


def maze():
    """Breadth first over pairs."""
    total = 0
    for level in range(12):
        walls = {(x, y) for x in range(80) for y in range(80) if noise(x + level, y) < 12}
        queue, seen = deque([((0, 0), 0)]), {(0, 0)}
        while queue:
            (x, y), distance = queue.popleft()
            total += distance
            for place in ((x + dx, y + dy) for dx, dy in STEPS):
                if all(0 <= each < 80 for each in place) and place not in walls and place not in seen:
                    seen.add(place)
                    queue.append((place, distance + 1))
    return total


def turns():
    """Dijkstra's search over nested tuples, where a walk may not go straight for long."""
    tolls = {(x, y): noise(x, y) % 9 + 1 for x in range(60) for y in range(60)}
    heap, settled = [(0, (0, 0), (0, 0), 0)], {}
    while heap:
        cost, place, heading, run = heappop(heap)
        if (place, heading, run) in settled:
            continue
        settled[place, heading, run] = cost
        for step in STEPS:
            ahead = place[0] + step[0], place[1] + step[1]
            if ahead in tolls and step != (-heading[0], -heading[1]) and (step != heading or run < 3):
                heappush(heap, (cost + tolls[ahead], ahead, step, run + 1 if step == heading else 1))
    return max(settled.values())


def tiles():
    """Every position of a sliding puzzle, each a tuple made from a list."""
    start = tuple(range(9))
    distances, queue = {start: 0}, deque([start])
    while queue:
        board = queue.popleft()
        gap = board.index(0)
        for dx, dy in STEPS:
            if 0 <= gap % 3 + dx < 3 and 0 <= gap // 3 + dy < 3:
                moved = list(board)
                moved[gap], moved[gap + dx + 3 * dy] = moved[gap + dx + 3 * dy], 0
                if (after := tuple(moved)) not in distances:
                    distances[after] = distances[board] + 1
                    queue.append(after)
    return max(distances.values())


def errands():
    """Dijkstra's search over a place and the frozenset of those visited."""
    shops = "abcdefghijkl"
    roads = {(a, b): noise(ord(a), ord(b)) + 1 for a in "@" + shops for b in shops}
    heap, seen, pushes = [(0, 0, "@", frozenset())], set(), 0
    while heap:
        cost, _, here, visited = heappop(heap)
        if (here, visited) not in seen:
            seen.add((here, visited))
            for shop in shops:
                if shop not in visited:
                    pushes += 1
                    heappush(heap, (cost + roads[here, shop], pushes, shop, visited | {shop}))
    return cost


@cache
def best_harvest(hours, here, fields):
    gains = (
        (field + 1) * left + best_harvest(left, field, fields - {field})
        for field in fields
        if (left := hours - noise(here, field) % 5 - 2) > 0
    )
    return max(gains, default=0)


def harvest():
    """Memoised recursion over the frozenset of what is left."""
    return best_harvest(22, 0, frozenset(range(13)))


def tour():
    towns = ["Ashford", "Brightwater", "Cold Harbour", "Dale", "Elmstead", "Fen", "Greystones", "Hythe", "Ives"]
    roads = {(a, b): noise(len(a) + ord(a[0]), ord(b[0])) for a in towns for b in towns}
    return min(sum(roads[leg] for leg in pairwise(route)) for route in permutations(towns))


def parcels():
    weights = [noise(n, 3) + 1 for n in range(26)]
    return sum(sum(load) == 300 for count in range(1, 8) for load in combinations(weights, count))


def signs():
    reached = 0
    for operators in product("+-*", repeat=11):
        total = 1
        for operator, number in zip(operators, range(2, 13), strict=False):
            total = total + number if operator == "+" else total - number if operator == "-" else total * number
        reached += total % 7 == 0
    return reached


def crystals():
    """A cellular automaton in four dimensions."""
    cells = {(x, y, 0, 0) for x in range(8) for y in range(8) if noise(x, y) < 45}
    for _ in range(5):
        near = Counter(
            tuple(a + b for a, b in zip(cell, offset, strict=False))
            for cell in cells
            for offset in product((-1, 0, 1), repeat=4)
            if any(offset)
        )
        cells = {cell for cell, count in near.items() if count == 3 or (count == 2 and cell in cells)}
    return len(cells)


def shares(total, people):
    if people == 1:
        yield (total,)
    else:
        for first in range(total + 1):
            for rest in shares(total - first, people - 1):
                yield (first, *rest)


def splits():
    """A recursive generator."""
    return max(sum(share * (3 - n) % 11 for n, share in enumerate(split)) for split in shares(90, 4))


for search in (maze, turns, tiles, errands, harvest, tour, parcels, signs, crystals, splits):
    began = time.process_time()
    answer = search()
    print(search.__name__, answer, time.process_time() - began)
