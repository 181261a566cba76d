"""What random arithmetic is made of. The holes are as in `program_forms.py`."""

SIZES = [1, 3, 8, 31, 32, 33, 59, 60, 61, 62, 63, 64, 65, 128, 200]
PRELUDE = """
from math import gcd
saved = 0
class Box:
    def __init__(self, held): self.held = held
def same(value): return value
def turned(word, by): return (word << by | word >> (64 - by)) & 2**64 - 1
"""
FUNCTION = """
def $(a, b):
    global saved
    x, y, w, saved, box, seen = a, b, a & `mask`, 0, Box(b & `mask`), []
    def steps():
        word = a & `mask`
        for i in range(2):
            word = (word * `number` + i) & `mask`
            yield word
    for i, z in enumerate(steps()):
        `statement`
        `statement`
        `statement`
        `statement`
    return x, y, w, saved, box.held, seen
"""
FORMS = {
    "statement": """x = `int` % (2**300 + 1) ; y = `masked` ; w = `masked` ; w ^= w >> `shift` ; w = `masked` | w
        saved = `masked` ; box.held = `masked` ; seen.append(`int`) ; seen.append(`int` `sign` `int`)
        y, w = w, `masked` ; if `masked` `sign` w: y += 1 ; seen.append(hash((`int`, w)))""",
    "leaf": "a ; b ; x ; y ; w ; w ; z ; i ; saved ; box.held ; len(seen) ; `number` ; `number` ; 1 ; (a < b)",
    "int": """`int` + `int` ; `int` - `int` ; `int` * `int` ; `int` & `int` ; `int` | `int` ; `int` ^ `int` ; -`int`
        ~`int` ; `int` << `shift` ; `int` >> `shift` ; `int` // (`int` or 3) ; `int` % (`int` or 3) ; abs(`int`)
        `int` * `int` % (`number` or 5) ; `masked` ; `masked` ; `masked` ; min(`int`, `int`) ; gcd(`int`, `int`)
        `int` if `int` `sign` `int` else `int` ; same(`int`) ; turned(`masked`, 7) ; int(`masked` * 0.5)""",
    "masked": "`int` & `mask` ; `mask` & `int` ; `int` % (`mask` + 1) ; `int` * `int` % (`mask` + 1)",
    "mask": "255 ; (2**32 - 1) ; (2**33 - 1) ; (2**61 - 1) ; (2**63 - 1) ; (2**64 - 1) ; (2**64 - 1) ; (255 << 56)",
    "shift": "0 ; 1 ; 13 ; 32 ; 61 ; 63 ; 64 ; 70 ; i ; (w & 127)",
    "sign": "< ; <= ; == ; != ; > ; >=",
}
