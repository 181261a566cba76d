"""A loop goes on over a dict that has lost keys and gained as many, for as long as CPython's own table allows."""

from collections import Counter, defaultdict


def move_to_end(table, key):
    table[key] = table.pop(key)


def try_with(table, key):
    table[key] = 1
    del table[key]


def walk(table):
    for key in table:
        try_with(table, "spare")
        print(key)
    try:
        for key, _ in table.items():
            move_to_end(table, key)
            print(key)
            if key == "z":
                break
    except RuntimeError as error:
        print(error)


for letters in ("ab", "abcde"):
    walk(dict.fromkeys(letters, 1))
    walk(Counter(letters))
    walk(defaultdict(int, Counter(letters)))
