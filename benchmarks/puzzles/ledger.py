import sys
from collections import Counter, defaultdict


def main(text):
    balances, refusals = defaultdict(int), Counter()
    for line in text.splitlines():
        name, verb, *others = line.split()
        amount = int(others[-1])
        if verb == "earns":
            balances[name] += amount
        elif balances[name] < amount:
            refusals[name] += 1
        else:
            balances[name] -= amount
            balances[others[0]] += amount
    print(max(balances, key=lambda name: (balances[name], name)))
    print(sum(count * count for count in refusals.values()))


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        main(file.read())
