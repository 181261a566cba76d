import sys
from functools import cache


def spellings(syllables, words):
    @cache
    def ways(word):
        if not word:
            return 1
        return sum(ways(word[len(each) :]) for each in syllables if word.startswith(each))

    return [ways(word) for word in words]


def main(text):
    first, rest = text.split(":")
    counts = spellings(first.split(", "), rest.split())
    print(sum(count > 0 for count in counts))
    print(sum(counts))


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        main(file.read())
