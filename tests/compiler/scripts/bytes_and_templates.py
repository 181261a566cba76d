import hashlib
import re


def told(work):
    try:
        print(repr(work()))
    except Exception as error:
        print(type(error).__name__, error)


SAMPLES = [
    b"",
    b"a",
    b"\xff",
    b"a\x00b",
    b" \xe9t\xe9 \x1cx\xa0 \n",
    b"\xc3\xa9t\xc3\xa9 12 Abc,\x80\x80,\xf0",
    bytes(range(256)),
    b"123",
]
PARTS = [b"", b"a", b"\xe9", b"\x80", b",", b"\xc3\xa9", b"\xff\xf0 "]


def run(a):
    told(
        lambda: (
            a,
            len(a),
            list(a),
            a[::-1],
            a[1:-1],
            a[::3],
            a * 2,
            a.hex(),
            a.upper(),
            a.lower(),
            a.isdigit(),
            a.split(),
            a.split(None, 1),
            a.strip(),
            a.decode("latin-1"),
            bytes(a),
            bytearray(a),
            int.from_bytes(a[:9], "big"),
            sum(a),
            list(reversed(a)),
        )
    )
    told(lambda: a.decode())
    told(lambda: a[-1])
    told(lambda: a[2])
    told(lambda: int(a))
    told(lambda: a.decode("ascii", "replace"))
    told(
        lambda: (
            hashlib.md5(a).hexdigest(),
            hashlib.md5(a * 90).digest(),
            hashlib.sha1(a).hexdigest(),
            a.translate(bytes(range(255, -1, -1))),
            0x80 in a,
            a.count(128),
            a.find(233),
            "%s" % str(a),
        )
    )
    for p in PARTS:
        told(
            lambda: (
                p in a,
                a.find(p),
                a.rfind(p),
                a.find(p, 2),
                a.count(p),
                a.replace(p, b"\xfe-"),
                a.replace(p, b"", 1),
                a.startswith(p),
                a.endswith(p),
                a.strip(p),
                a.lstrip(p),
                a.rstrip(p),
                a + p,
                p + a,
                a < p,
                a == p,
                a >= p,
                p.join([a, a]),
            )
        )
        told(lambda: a.split(p))


for a in SAMPLES:
    run(a)
    run(bytearray(a))
print(
    {a: 1 for a in SAMPLES}[b"\xff"],
    len({*SAMPLES, *PARTS}),
    sorted(SAMPLES),
    hash(b"ab") == hash("ab"),
    "é€𝄞".encode(),
    "é".encode("latin-1"),
    "\ud800".encode("utf-8", "surrogatepass"),
    bytes.fromhex("ff00"),
    (258).to_bytes(2, "big"),
    re.findall(b"\xe9.", SAMPLES[4]),
    "%s" % (SAMPLES[2],),
    f"{SAMPLES[4]}",
    "{}".format(SAMPLES[4]),
)
b = bytearray(4)
b[1:3] = b"\xff\x01\x02"
b += b"\x90"
b.extend(b"\x80")
print(b, b.copy() == b, "abc".translate(bytes(range(256))))
PERCENT = [
    "",
    "é%s",
    "%d%%",
    "%5d|",
    "%05d",
    "%x",
    "%4x",
    "%.2d",
    "%.1f",
    "%07.2f",
    "%.f",
    "%f",
    "%1.1.1f",
    "%",
    "%3s",
    "%s %s",
    "%d %.1f",
    "%r",
    "%-3d|",
    "%00d",
    "%(a)s",
]
for template in PERCENT:
    for value in (-26, 2**70, 2.5, -0.0, float("inf"), float("nan"), "é"):
        told(lambda: template % value)
    told(lambda: template % (1, 2.5))
BRACED = [
    "",
    "é{}",
    "{} {}",
    "{1}{0:>5}",
    "{0}{}",
    "{}{0}",
    "{{}}",
    "{",
    "}",
    "{}}",
    "{{}",
    "{2}",
    "{10}",
    "{:}",
    "{!r}",
    "{0!r}",
    "{a}",
    "{:{}}",
    "{:05d}",
    "{1:d}",
    "{:.2f}",
    "{0.real}",
    "{0[0]}",
    "{:é^5}",
    "{} {} {}",
    "{:}}",
    "a}{",
]
for template in BRACED:
    told(lambda: template.format(-7, "é"))
    told(lambda: template.format(2.5))
    told(lambda: template.format(*[1, 2]))
for text in ("", "a,b,,c", "aaa", "é,€,,é", " a é  b ", "_a1", "1a", "a\x7f"):
    for part in ("", ",", "aa", "é", ",,"):
        told(lambda: (text.rfind(part), text.rfind(part, 2), text.rfind(part, -4, -1), text.rfind(part, 9)))
        told(lambda: (text.rsplit(part), text.rsplit(part, 1), text.partition(part), text.rpartition(part)))
    print(text.rsplit(), text.rsplit(None, 1), text.isidentifier(), text.isprintable())
    print((text * 50).translate({97: "xy", 44: None, 233: 65}))
for step in (None, 2, -1):
    for new in (b"", b"\xff", b"xy", b"xyz"):
        changed = bytearray(b"abcd")
        told(lambda: changed.__setitem__(slice(0, 3, step), new))
        del changed[slice(3, 4)]
        print(changed[slice(1, None)], changed.find(b"cd", 0, -1), changed.find(b"cd", -3), changed.find(b"d", 0, 0))


class Count(int):
    pass


for spec in ("s", ">4", "x", ".1f"):
    told(lambda: format(Count(3), spec))
