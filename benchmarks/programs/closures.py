def counter(count, step):
    def following():
        nonlocal count
        count += step
        return count

    return following


def both(first, second):
    return lambda: first() + second()


def main():
    total = 0
    for number in range(400_000):
        add = both(counter(number, 1), counter(0, 2))
        total += add() + add() + add()
    print(total)


main()
