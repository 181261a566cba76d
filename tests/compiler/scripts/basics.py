def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


print(fib(20), 7 / 2, -7 // 2, 2**10, 2**-1, 7 % -3, 1e300 * 1e300, True + True)
squares = [n * n for n in range(10) if n % 2]
print(squares, sum(squares), squares[::-1], squares[1:3] + [0.5], max(squares), min(3, 2.5))
table = {}
for index, word in enumerate("the quick brown fox".split()):
    table[word] = index
print(table, sorted(table, key=len), list(table.items())[0], "fox" in table, table.get("dog"))
first, *middle, last = squares
print(first, middle, last, f"{first:>4}|{last!r}|{0.125:.2f}")
total = 0
while total < 100:
    total += 33
    if total == 66:
        continue
else:
    print("ended", total)
value = None
for each in (1, "two", 3.0, None, [4], (5,)):
    value = each
    print(value, type(value).__name__, isinstance(value, (int, float)), bool(value))
print(
    min(float("inf"), 9007199254740993),
    9007199254740993 > 9007199254740992.0,
    {1: 0, 2: 0}.keys() == {2: 0, 1: 0}.keys(),
)
pairs = zip([1, 2], "ab")
print(list(pairs), list(pairs), len(range(10**15)), 0 or "" or None, 1 and 2, 1 < 2 < 3 > 4)
print(["it's", 'a "b"', "both ' and \"", "\\ \n\r\t\x00\x7f", "é\n"])
print([int(2 ** (n - 1)) for n in range(3)], int((-1) ** -3), int(17**0.5), int(3**39))
print([("né€😀" * 3 + "palindrome")[start:stop][::-1] for start in (0, 3, 12) for stop in range(0, 23, 2)])
