class Link:
    def __init__(self, item, following):
        self.item = item
        self.next = following


def reversed_onto(links, onto):
    while links is not None:
        following = links.next
        links.next = onto
        onto = links
        links = following
    return onto


def merged(a, b, before):
    done = None
    while a is not None and b is not None:
        if before(b.item, a.item):
            done, b = Link(b.item, done), b.next
        else:
            done, a = Link(a.item, done), a.next
    return reversed_onto(done, a or b)


def in_order(links, before):
    if links is None or links.next is None:
        return links
    a = b = None
    while links is not None:
        a, b, links = Link(links.item, b), a, links.next
    return merged(in_order(a, before), in_order(b, before), before)


def fold(links, step, value):
    while links is not None:
        value, links = step(value, links.item), links.next
    return value


def less(a, b):
    return a < b


def more(a, b):
    return a > b


def mark(text, item):
    return text + "*" if item < 3 else text


numbers, n = None, 0
for _ in range(2000):
    n += 617
    if n >= 1999:
        n -= 1999
    numbers = Link(n, numbers)
for _ in range(20):
    marks = fold(in_order(numbers, less), mark, "") + fold(in_order(numbers, more), mark, "-")
print(marks)
