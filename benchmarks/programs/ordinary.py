"""Small programs with objects and floats. Each prints its name, its answer and its time."""

import math
import time
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple


class Body:
    def __init__(self, x, y, vx, vy, mass):
        self.x, self.y, self.vx, self.vy, self.mass = x, y, vx, vy, mass


def orbits():
    bodies = [Body(math.cos(i) * i, math.sin(i) * i, 0.1 * i, -0.1, 1.0 + i) for i in range(6)]
    dt = 0.001
    for _ in range(1500):
        for i, a in enumerate(bodies):
            for b in bodies[i + 1 :]:
                dx, dy = a.x - b.x, a.y - b.y
                pull = dt / (dx * dx + dy * dy + 0.01) ** 1.5
                a.vx -= dx * b.mass * pull
                a.vy -= dy * b.mass * pull
                b.vx += dx * a.mass * pull
                b.vy += dy * a.mass * pull
        for body in bodies:
            body.x += body.vx * dt
            body.y += body.vy * dt
    return round(sum(body.x for body in bodies), 6)


class Vector:
    def __init__(self, x, y):
        self.x = x
        self.y = y

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def scaled(self, factor):
        return Vector(self.x * factor, self.y * factor)

    def dot(self, other):
        return self.x * other.x + self.y * other.y

    def length(self):
        return math.sqrt(self.dot(self))


def vectors():
    place, speed, far = Vector(1.0, 0.0), Vector(0.0, 1.0), 0.0
    for _ in range(8000):
        speed = speed + place.scaled(-0.01 / place.length() ** 3)
        place = place + speed.scaled(0.01)
        far = max(far, place.length())
    return round(far, 6)


def mandelbrot():
    inside = 0
    for row in range(50):
        for column in range(80):
            cx, cy = column * 0.035 - 2.0, row * 0.04 - 1.0
            x = y = 0.0
            n = 0
            while n < 60 and x * x + y * y <= 4.0:
                x, y = x * x - y * y + cx, 2 * x * y + cy
                n += 1
            inside += n == 60
    return inside


def integral(function, start, end, steps):
    width, total = (end - start) / steps, 0.0
    for i in range(steps):
        total += function(start + i * width) * width
    return total


def integrals():
    return round(integral(math.sin, 0.0, 3.0, 100_000) + integral(lambda x: x * x, 0.0, 1.0, 100_000), 6)


def int_times_float():
    rate, total = 0.25, 0.0
    for count in range(400_000):
        total += count * rate
    return total


def matrices():
    size = 40
    a = [[(i * j) % 7 / 3 for j in range(size)] for i in range(size)]
    product = [[0.0] * size for _ in range(size)]
    for _ in range(3):
        for i in range(size):
            for j in range(size):
                for k in range(size):
                    product[i][j] += a[i][k] * a[k][j]
    return round(sum(map(sum, product)), 3)


class Bag:
    def __init__(self, items):
        self.items = items


def membership():
    bag, found = Bag([3, 5, 8, 13]), 0
    for n in range(200_000):
        x = n % 16
        if x in bag.items:
            found += 1
    return found


class Tree:
    def __init__(self, key):
        self.key, self.left, self.right = key, None, None

    def insert(self, key):
        if key < self.key:
            if self.left is None:
                self.left = Tree(key)
            else:
                self.left.insert(key)
        elif self.right is None:
            self.right = Tree(key)
        else:
            self.right.insert(key)

    def height(self):
        return 1 + max(child.height() if child else 0 for child in (self.left, self.right))


def trees():
    root = Tree(5000)
    for n in range(8000):
        root.insert(n * 7919 % 10007)
    return root.height()


@dataclass
class Item:
    name: str
    price: float
    count: int

    def cost(self):
        return self.price * self.count


class Basket:
    def __init__(self):
        self.items, self.names, self.discount = [], set(), 0.0

    def put(self, item):
        if item.name not in self.names:
            self.names.add(item.name)
            self.items.append(item)

    def total(self):
        return sum(item.cost() for item in self.items) * (1 - self.discount)


def baskets():
    takings, best = 0.0, 0.0
    for n in range(2500):
        basket = Basket()
        for k in range(10):
            basket.put(Item(f"item{n * k % 12}", 0.5 + k, 1 + n % 3))
        total = basket.total()
        takings += total
        if total > best:
            best = total
    return round(takings + best, 3)


class Grid:
    def __init__(self, size):
        self.size = size
        self.walls = {(x, y) for x in range(size) for y in range(size) if (x * 7 + y * 3) % 11 == 0}

    def is_open(self, x, y):
        return 0 <= x < self.size and 0 <= y < self.size and (x, y) not in self.walls

    def neighbours(self, place):
        x, y = place
        return [(x + dx, y + dy) for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0)) if self.is_open(x + dx, y + dy)]


def maze():
    grid, distances, queue = Grid(100), {(1, 0): 0}, deque([(1, 0)])
    while queue:
        place = queue.popleft()
        for other in grid.neighbours(place):
            if other not in distances:
                distances[other] = distances[place] + 1
                queue.append(other)
    return max(distances.values())


class Particle:
    def __init__(self, place, speed):
        self.place, self.speed, self.bounces = place, speed, 0

    def move(self, box, dt):
        self.place += self.speed * dt
        if self.place < box.low or self.place > box.high:
            self.speed = -self.speed * box.bounce
            self.bounces += 1


@dataclass
class Box:
    low: float
    high: float
    bounce: float


def particles():
    box, swarm = Box(0.0, 10.0, 1.0), [Particle(n % 10 + 0.5, n / 7) for n in range(100)]
    for _ in range(1000):
        for particle in swarm:
            particle.move(box, 0.05)
    return sum(particle.bounces for particle in swarm)


class Shape:
    def __init__(self, scale):
        self.scale = scale

    @property
    def size(self):
        return self.area() * self.scale


class Circle(Shape):
    def __init__(self, scale, radius):
        super().__init__(scale)
        self.radius = radius

    def area(self):
        return math.pi * self.radius * self.radius


class Square(Shape):
    def area(self):
        return self.scale * self.scale


def shapes():
    drawn, total = [Circle(1.5, n) if n % 2 else Square(n / 4) for n in range(100)], 0.0
    for _ in range(500):
        for shape in drawn:
            total += shape.size * shape.scale
    return round(total, 3)


class Point(NamedTuple):
    x: float
    y: float


def nearest():
    points, least = sorted((Point(n * 37 % 101 / 3, n * 53 % 103 / 3) for n in range(250)), key=lambda p: p.y), math.inf
    for a in points:
        for b in points:
            distance = (a.x - b.x) * (a.x - b.x) + a.y * a.y + b.y * b.y - 2 * a.y * b.y
            if a is not b and distance < least:
                least = distance
    return round(least, 6)


def records():
    rows = [{"name": f"row{n}", "price": n / 8, "count": n % 5, "tags": ["new", f"t{n % 3}"]} for n in range(100)]
    total, wanted = 0.0, "t1"
    for _ in range(800):
        for row in rows:
            if wanted in row["tags"] or row["price"] > row["count"]:
                total += row["price"] * row["count"]
    return total


for program in (
    *(orbits, vectors, mandelbrot, integrals, int_times_float, matrices),
    *(membership, trees, baskets, maze, particles, shapes, nearest, records),
):
    began = time.perf_counter()  # The process's CPU clock is coarse while the VM has a timer set.
    answer = program()
    print(program.__name__, answer, time.perf_counter() - began)
