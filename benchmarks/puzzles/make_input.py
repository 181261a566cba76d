"""Write an input for a puzzle. The work that it asks for grows with `--scale`."""

import argparse
import random
import string


def tolls(rng, scale):
    side = round(20 * scale**0.5)
    return ["".join(rng.choices("123456789", k=side)) for _ in range(side)]


def spores(rng, scale):
    return [f"wait {4 * scale} days", *(f"{rng.randrange(70)},{rng.randrange(70)}" for _ in range(1500))]


def cards(rng, scale):
    return [f"{rng.randrange(100, 500)} players with {rng.randrange(5000, 9000) * scale} cards" for _ in range(8)]


def spelling(rng, scale):
    def word(length):
        return "".join(rng.choices("aeklm", k=length))

    syllables = dict.fromkeys(word(rng.randrange(2, 5)) for _ in range(200))
    return [", ".join(syllables) + ":", *(word(rng.randrange(30, 50)) for _ in range(30 * scale))]


def comets(rng, scale):
    return [*(f"comet at {rng.randint(-50, 50)},{rng.randint(-50, 50)}" for _ in range(12)), f"fly for {200 * scale}"]


def ledger(rng, scale):
    names = ["".join(rng.choices(string.ascii_lowercase, k=6)).title() for _ in range(50 * scale)]
    verbs = ("earns" if rng.random() < 0.2 else f"pays {rng.choice(names)}" for _ in range(1000 * scale))
    return [f"{rng.choice(names)} {verb} {rng.randrange(1000)}" for verb in verbs]


MAKERS = {f.__name__: f for f in (tolls, spores, cards, spelling, comets, ledger)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("puzzle", choices=sorted(MAKERS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=int, default=1)
    args = parser.parse_args()
    print("\n".join(MAKERS[args.puzzle](random.Random(args.seed), args.scale)))
