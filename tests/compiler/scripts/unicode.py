"""Text beyond ASCII, and numbers with more digits than a float holds."""

import random


def categories(text):
    tests = (text.isalpha(), text.isalnum(), text.isdecimal(), text.isdigit(), text.isnumeric(), text.isspace())
    return (*tests, text.islower(), text.isupper(), text.isprintable(), text.strip() == "")


codes = [*range(0x3100), *range(0x3100, 0x110000, 101)]
for start in range(0, len(codes), 1000):
    print(hash(tuple(categories(chr(code)) for code in codes[start : start + 1000])))
for text in ("", "ǅ", "ǅa", "Aǅ", "a1", "É1", "1 ", "½7", "²", "ªb", "\u3000é\x85", "é\u2028 ", "aé" * 9):
    print(categories(text), ascii(text.strip()))
print(b"\xb2".isdigit(), b"12".isdigit(), b"".isdigit(), (b"abcdefgh" * 2 + b"\xe9").decode("latin-1"))

text = "aé日😀b" * 20 + "plain"
for step in (-40, -7, -2, -1, 2, 5, 33):
    print([text[start:stop:step] for start in (None, 0, 4, -1, 200) for stop in (None, 0, 3, -6)])
print(text[::5][:7] == "aaaaaaa", text[:-6:-1] == "nialp", repr("it's\n"), repr("\"'\\\x7f"))

chance = random.Random(5)
for _ in range(300):
    digits = str(chance.randrange(10 ** chance.randrange(14, 22))).zfill(16)
    point = chance.randrange(len(digits) + 1)
    print(float(f"-{digits[:point]}.{digits[point:]}"))
print(
    [float(each) for each in ("9007199254740993", "9007199254740993.001", "4503599627370497.5", ".0000000000000000000")]
)
