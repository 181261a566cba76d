"""Enough questions that the later ones are direct calls of Python."""

import hashlib
import math
import random

for turn in range(120):
    x, word = turn / 7 - 3, "Ωé1 ǆß"[turn % 6 :] * (turn % 3 * 40 + 1)
    print(word.title(), word.upper(), word.split()[:2], [(each.isalpha(), each.isupper()) for each in word[:6]])
    print(
        word.encode()[:9], word.encode().decode() == word, (2 + turn * 1j) ** 0.5, pow(2**70 + 2 * turn + 1, -1, 2**71)
    )
    print(math.sinh(x), math.cosh(x), math.expm1(x), math.erf(x), math.modf(x), math.fsum([x, 0.1]), math.hypot(x, 1))
    print(random.Random(turn).random(), [each % (turn, [x, None]) for each in ("%x %s", "%3d%r")])
    try:
        print(math.log1p(x), math.gamma(x), math.gamma(-turn))
    except ValueError as error:
        print(error)
print([math.modf(each) for each in (-0.0, -2.0, 3, math.inf, -math.inf, math.nan)], math.log1p(-0.0))
print([random.Random(seed).getrandbits(bits) for seed in (0, 2**32 - 1, 2**32, -5) for bits in (0, 5, 32, 64, 100)])
for text in ("", "61", "c3a9", "e282ac", "f09f9880", "c3", "80", "c080", "eda080", "e08080", "c361", "e282"):
    data = bytes.fromhex(text)
    print(data.decode("utf-8", "replace"), data.decode("latin-1"), hashlib.md5(data * 300).hexdigest())

for text in [
    "ǆa ǅb ßx",
    "ΟΔΟΣ ΣΑΣ",
    "élan\xa0vital\u2003“ça” \x85va\u3000ー",
    "ıİſÿµ",
    "o'neil 3rd\0x",
    "𐐨𐐀 日本a",
    "\udc80é",
]:
    print(ascii([text.lower(), text.upper(), text.title(), text.split(), text.split(None, 1)]))
print(
    b"\x00\xff\x1a".hex(),
    bytearray(range(9)).hex(),
    bytes.fromhex("00 ff1a"),
    "é".encode("utf-16"),
    b"a\xc2\xa0b".split(),
)
