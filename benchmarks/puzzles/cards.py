import sys
from collections import defaultdict, deque


def best_score(players, cards):
    ring, points = deque([0]), defaultdict(int)
    for card in range(1, cards + 1):
        if card % 19 == 0:
            ring.rotate(5)
            points[card % players] += card + ring.pop()
        else:
            ring.rotate(-2)
            ring.append(card)
    return max(points.values())


def main(text):
    games = [line.split() for line in text.splitlines()]
    scores = [best_score(int(words[0]), int(words[3])) for words in games]
    print(scores[0])
    print(sum(scores))


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        main(file.read())
