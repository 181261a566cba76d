"""Time reading in this process: `values` beside `json.loads`, or `trees` beside stock Lark. Prints a row a line."""

import json
import random
import sys
import time
from functools import partial
from pathlib import Path

import lark

import aocdsl

ROOT = Path(__file__).parents[2]
DOCUMENTS = Path(__file__).with_name("documents.lark")
chance = random.Random(1)


def word():
    return "".join(chance.choices("abcdefghijklmnop", k=chance.randint(3, 14)))


def record(number):
    note = 'a "quoted" note' if number % 50 == 0 else word()
    place = {"street": word(), "postcode": chance.randint(1000, 99999)}
    counts = {"id": number, "score": round(chance.uniform(0, 100), 3), "is_active": number % 2 == 0, "parent": None}
    return counts | {"name": f"{word()} {word()}", "tags": [word(), word(), word()], "address": place, "note": note}


def compare(label, text, mine, theirs):
    assert mine(text) == theirs(text), label
    times = {mine: [], theirs: []}
    while len(times[mine]) < 3 or sum(times[theirs]) < 0.3:
        for read, taken in times.items():
            began = time.perf_counter()
            kept = read(text)  # Freeing it is not timed.
            taken.append(time.perf_counter() - began)
            del kept
    print(label, len(text), min(times[mine]), min(times[theirs]))


def values():
    run = partial(aocdsl.load(DOCUMENTS).run, engine="native")
    documents = {
        "records": [record(number) for number in range(46_000)],
        "numbers": [[chance.uniform(-180, 180), chance.randrange(10**6)] for _ in range(335_000)],
        "escapes": [f"{word()}\n{word()}" for _ in range(435_000)],
    }
    for label in list(documents):
        documents[label] = json.dumps(documents[label])
    for label, text in documents.items():
        compare(label, text, lambda text: run(text).results["data"], json.loads)


def trees():
    records, lox = [record(number) for number in range(1000)], (ROOT / "examples" / "lox.txt").read_text()
    for path, texts in {
        DOCUMENTS: [json.dumps(records[0]), json.dumps(records)],
        ROOT / "grammars" / "screen.lark": ["rect 3x2", (ROOT / "examples" / "screen.txt").read_text()],
        ROOT / "grammars" / "lox.lark": [lox, lox * 300],
    }.items():
        language, stock = aocdsl.load(path), lark.Lark.open(path, parser="lalr", maybe_placeholders=False)
        language.run(texts[0], engine="native")
        for text in texts:
            compare(path.stem, text.strip(), language.parse, stock.parse)


{"values": values, "trees": trees}[sys.argv[1]]()
