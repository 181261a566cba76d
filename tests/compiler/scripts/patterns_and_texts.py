import ast
import cmath
import graphlib
import hashlib
import io
import json
import pprint
import queue
import re
import statistics
import textwrap


def attempt(function):
    try:
        print(function())
    except Exception as error:
        print(type(error).__name__, error)


pair = re.compile(r"(?P<key>\w+)=(?P<value>\d+)?", re.I | re.M)
found = pair.search("  é=12 b=")
print(found, pair, found.span(), found.span("value"), found[1], found.group(1, 2), found.groupdict(), found.lastgroup)
print(found.string, found.re.pattern, found.lastindex, found.expand(r"\2:\1"), found.pos, pair.groups, pair.flags)
print([each.groups("-") for each in pair.finditer("a=1 b= c=3", 2)], pair.match("a=1", endpos=2), pair.fullmatch("!"))
print(
    re.findall(r"-?\d+", "1, -2"),
    pair.findall("a=1 b="),
    re.split(r"(,)|;", "a,b;c"),
    re.split(",", "a,b,c", maxsplit=1),
)
print(re.sub(r"\d", lambda digit: str(int(digit[0]) * 2), "a4b5"), re.subn("a", r"[\g<0>]", "banana", count=2))
print(len(re.match("(a+)", "a" * 500).group(1)), re.escape("a.b"), re.findall(rb"\d", b"a1"), re.I, ~re.S & re.I)
print(isinstance(found, re.Match), pair == re.compile(pair), dict(pair.groupindex), pair.match(string="a="))
for faulty in (
    lambda: re.compile("("),
    lambda: found.group(7),
    lambda: re.match("a", [1]),
    lambda: re.match([1], "a"),
    lambda: re.sub("a", lambda _: [1], "a"),
    lambda: re.match("a", b"a"),
    lambda: json.loads("{"),
    lambda: [json.loads(text) for text in (r'"a\n\u00e9\ud834\udd1e"', '"a" ', ' "b"', '""')],
    lambda: json.loads('"a" 1'),
    lambda: json.loads(r'"a\q"'),
    lambda: json.loads('"a\tb"', strict=False),
    lambda: json.dumps({(1, 2): 3}),
    lambda: hashlib.md5("text"),
    lambda: statistics.median([]),
):
    attempt(faulty)

numbers = [3, 1, 2, 2]
data = json.loads('{"a": [1, 2.5, null]}')
data["a"].append(4)
print(json.dumps(data, indent=1), json.dumps(numbers), ast.literal_eval("(1, {2})"), cmath.sqrt(-4), cmath.polar(1j))
print(statistics.median(numbers), statistics.mean(each for each in numbers), statistics.mode(numbers), numbers)
print(textwrap.wrap("one two three", width=7), pprint.pformat({"b": numbers, "a": 1}, width=10))
running = hashlib.sha256()
running.update(bytearray(b"\xff"))
print(running.copy().hexdigest(), running.digest(), running.name, hashlib.sha1(b"").digest_size)
digest = hashlib.md5(hashlib.sha1(b"a").digest())
print(digest.hexdigest(), digest.name, hashlib.sha256("é".encode()).hexdigest(), hashlib.new("md5", b"").hexdigest())

sorter, waiting = graphlib.TopologicalSorter({2: [1]}), queue.Queue(1)
for step in (
    *(sorter.get_ready, sorter.prepare, lambda: sorter.add(3), lambda: sorter.done(1), sorter.get_ready),
    *(sorter.prepare, lambda: sorter.done(1, 1), lambda: sorter.done(9), lambda: io.StringIO().seek(-1)),
    *(lambda: waiting.get(timeout=0.001), lambda: waiting.get(timeout=-1), lambda: waiting.put(1)),
    lambda: waiting.put(2, timeout=0),
):
    attempt(step)
