"""The forms of action code that the property test builds from, by type.

In a form, `int` is a hole for any expression of that type and `&int` for a variable. `int @ str` is an expression that
may also use `$`, a new variable of the second type. T and U stand for any item type, K for any key, V for any value.
"""

import re
from itertools import product

PAIR = "tuple[int, str]"
ITEMS = ["int", "float", "str", "bool", PAIR, "list[int]"]
STAND_INS = {"T": ITEMS, "U": ["int", "str", PAIR], "K": ["int", "str", PAIR], "V": ["int", "str", "list[int]"]}

LITERALS = {
    "int": [*range(-4, 10), *range(4), 17, 64, 255, -100, 1000, 65_536],
    "float": [0.0, -0.0, 0.5, 1.0, 1.5, 2.5, -2.5, 0.1, 2.675, -7.25, 100.0, 1e-5, 1234567.891, 1e16],
    "str": ["", "a", "b", "ab", "aXbXa", "aaa", " a b\t", "12", "-7", "a,b,,c", "x\ny\r\nz", "héé", "日本語", "it's"],
    "bool": [True, False],
}
EDGES = {
    "int": [2**31, -(2**31), 2**32 + 1, 2**53 + 1, 2**62, 2**63 - 1, -(2**63), -(2**63) + 1],
    "float": [1e308, -1e308, 5e-324, 2.0**53, 2.0**63, -(2.0**63), 1e22, 1e-300, 0.30000000000000004],
    "str": ["\0", "ß", "😀a", "٣", "²", "a\u2028b", "\xa0a\x1f", '"\\', " 1_000 ", "+0x1F", "1e3", "inf", "ΑΣ", "\x7f"],
    "bool": [True],
}

# Holes that are filled from a list, so that they stay small or valid.
CHOICES = {
    "small": ["0", "1", "2", "3", "-1"],
    "index": ["0", "0", "1", "-1", "-1", "-2", "`int`"],
    "bound": ["", "", "1", "-1", "`int`", "`int`"],
    "step": ["", "-1", "2", "-2", "`int`"],
    "range": ["`int` % 7", "`int` % 5, `int` % 9", "`int` % 9, `small`, -2", "-3, `int` % 9, `int`"],
    "shift": ["0", "1", "5", "31", "62", "63", "64", "(`int` % 70 - 2)"],
    "order": ["<", "<=", ">", ">=", "==", "!="],
    "digits": ["'12'", "' -7 '", "'+1_0'", "'101'", "'007'", "`str`", "str(`int`)"],
    "int spec": [
        "d",
        "5",
        "<5",
        "^6",
        "05",
        "+d",
        "x",
        "#X",
        "#010b",
        "o",
        ",",
        "_",
        "08,",
        "*>7",
        "=+6",
        ".2f",
        "e",
        "_x",
        "c",
        "8.1%",
    ],
    "float spec": [
        ".2f",
        ".0f",
        "8.3f",
        "+08.2f",
        "e",
        ".1E",
        "g",
        ".3g",
        "#g",
        ",.1f",
        ".1%",
        "<9",
        ".3",
        "z.1f",
        "012,.2f",
        "é^9",
    ],
    "str spec": ["s", "5", ">5", "^6", "*<4", ".2", "é>6.1", "05"],
}

EXPRESSIONS = {
    "int": """
        `int` + `int`; `int` - `int`; `int` * `int`; `int` // `int`; `int` % `int`; `int` ** (`int` % 4); -`int`; +`int`
        `int` << `shift`; `int` >> `shift`; `int` & `int`; `int` | `int`; `int` ^ `int`; ~`int`; `bool` + `bool`
        abs(`int`); pow(`int`, `small`, `int`); pow(`int`, 2); gcd(`int`, `int`); lcm(`int`, `int`, `small`)
        round(`int`, -`small`); round(`float`); int(`float`); int(`bool`); int(`digits`); int(`digits`, 2)
        int(`str`, 16)
        floor(`float`); ceil(`float`); int(`int`); `int`.bit_count(); `int`.bit_length(); divmod(`int`, `int`)[1]
        `tuple[int, str]`[0]
        len(`str`); len(`list[T]`); len(`dict[K, V]`); len(`set[K]`); ord(`str`[`index`]); ord(`str`)
        `str`.count(`str`); `str`.find(`str`); `str`.find(`str`, `int`); `str`.count(`str`, `int`, `int`)
        `str`.index("a")
        `list[T]`.count(`T`); `list[T]`.index(`T`); `list[U]`.index(`U`, `int`, `int`)
        sum(`list[int]`); sum(`list[bool]`, 5); sum(`int @ T` for $ in `list[T]` if `bool @ T`); sum(`set[int]`)
        sum(len(str($)) for $ in `set[K]`)
        note(`int`); note(`int`); total; bump(); minus(b=`int`, a=`int`); minus(`int`); minus(*divmod(`int`, 3))
    """,
    "float": """
        `float` + `float`; `float` - `int`; `int` * `float`; `float` * `float`; `float` / `float`; `int` / `int`
        `float` // `float`; `float` % `float`; `float` % `int`; abs(`float`) ** `float`; `float` ** `small`; -`float`
        abs(`float`); round(`float`, `small`); float(`int`); float(`digits`); float(str(`float`)); sqrt(`float`)
        float(`float`); sin(`float`); cos(`int`); atan2(`float`, `float`); sum(`list[float]`, 0.0)
        divmod(`float`, `int`)[0]
    """,
    "bool": """
        `T` `order` `T`; `int` `order` `float`; `int` < `int` <= `int`; `list[T]` `order` `list[T]`; not `T`
        `dict[K, V]` == `dict[K, V]`; `set[K]` `order` `set[K]`; `set[int]` <= `set[int]` >= `set[int]`
        `bool` & `bool`; `bool` | `bool`; `bool` ^ `bool`; bool(`T` and `str` or `dict[K, V]`); bool(`set[K]`)
        `T` in `list[T]`; `K` not in `dict[K, V]`; `K` in `set[K]`; `str` in `str`; `int` in range(`range`)
        `int` in (1, 2, 3); `str` in (`str`, `str`); `V` in `dict[K, V]`.values()
        `str`.startswith(`str`); `str`.endswith(`str`, `int`, `int`); `str`.startswith((`str`, "a"))
        `str`.isalpha(); `str`.isdigit(); any(`list[T]`); all(`bool @ T` for $ in `list[T]`)
        any(`int @ str` for $ in `str`)
    """,
    "str": """
        `str` + `str`; `str` * `small`; `small` * `str`; `str`[`index`]; `str`[`bound`:`bound`]
        `str`[`bound`:`bound`:`step`]
        `str`.lower(); `str`.upper(); `str`.strip(); `str`.strip(`str`); `str`.replace(`str`, `str`)
        `str`.replace(`str`, `str`, `small`); `str`.join(`list[str]`); "-".join(`str @ T` for $ in `list[T]`)
        "".join(reversed(`str`)); chr(`int`); chr(97 + `int` % 200); max(`str`); `tuple[int, str]`[-1]
        str(`T`); str(`list[T]`); str(`dict[K, V]`); f"<{`&T`}|{`&T`!r}>"; f"{`&str`!a}"; f"{`&bool`:>6}"
        f"{`&int`:`int spec`}"; f"{`&float`:`float spec`}"; f"{`&str`:`str spec`}"; f"{`&int`:>{`&int` % 9}}"
    """,
    PAIR: "(`int`, `str`); (`int`,) + (`str`,); (`str`, `int`)[::-1]; (*`tuple[int, str]`, `float`)[:2]",
    "T": """
        `T` if `bool` else `T`; `T` and `T`; `T` or `T`; `list[T]`[`index`]; `&list[T]`.pop(); `&list[T]`.pop(`index`)
        min(`T`, `T`); max(`T`, `T`, `T`); min(`list[T]`); max(`list[T]`, key=lambda $: `U @ T`)
        min(`list[T]`, default=`&T`); (`T`, `T`)[note(`index`)]
    """,
    "K": "max(`dict[K, V]`); min(`set[K]`); max(`&dict[K, int]`, key=lambda $: `int @ K`)",
    "V": """
        `dict[K, V]`[`K`]; `dict[K, V]`.get(`K`, `V`); `&dict[K, V]`.pop(`K`, `V`); `&dict[K, V]`.pop(`K`)
        `&dict[K, V]`.setdefault(`K`, `V`)
    """,
    "list[T]": """
        [`T`]; [`T`, `T`, `T`]; [*`list[T]`, `T`]; `list[T]` + `list[T]`; `list[T]` * `small`; `list[T]`.copy()
        `list[T]`[`bound`:`bound`]; `list[T]`[`bound`:`bound`:`step`]; list(reversed(`list[T]`)); `list[T]` or `list[T]`
        sorted(`list[T]`); sorted(`list[T]`, key=lambda $: `U @ T`, reverse=`&bool`); sorted(`list[T]`, reverse=True)
        [`T @ U` for $ in `list[U]` if `bool @ U`]; [`T @ int` for _ in range(2) for $ in range(`range`)]
    """,
    "list[K]": "sorted(`set[K]`); list(`dict[K, V]`); list(`dict[K, V]`.keys()); list(reversed(`dict[K, V]`))",
    "list[V]": "list(`dict[K, V]`.values())",
    "list[int]": """
        list(range(`range`)); list(reversed(range(`range`))); sum(`list[list[int]]`, [0]); list(`str`.encode())
    """,
    "list[str]": """
        list(`str`); `str`.split(); `str`.split(`str`); `str`.split(",", `small`); `str`.split(None, 1)
        `str`.splitlines(); `str`.splitlines(True); sorted(`list[str]`, key=len)
    """,
    f"list[{PAIR}]": """
        list(enumerate(`str`)); list(enumerate(`list[str]`, `int`)); list(zip(`list[int]`, `list[str]`))
        list(`dict[int, str]`.items()); sorted(`dict[int, str]`.items()); list(zip(range(`range`), reversed(`str`)))
    """,
    "list[list[int]]": "[list($) for $ in zip(*`list[list[int]]`)]",
    "dict[K, V]": """
        {`K`: `V`}; {`K`: `V`, `K`: `V`}; `dict[K, V]`.copy(); {$: `V @ K` for $ in `list[K]`}
        dict(zip(`list[K]`, `list[V]`)); {**`dict[K, V]`, **`dict[K, V]`}
    """,
    "set[K]": """
        {`K`, `K`}; set(`list[K]`); set(`dict[K, V]`); {`K @ U` for $ in `list[U]`}; `set[K]`.copy(); {*`set[K]`, `K`}
        `set[K]` | `set[K]`; `set[K]` & `set[K]`; `set[K]` - `set[K]`; `set[K]` ^ `set[K]`
    """,
}

STATEMENTS = """
    `&int` += `int`; `&int` //= `int`; `&int` ^= `int`; `&float` *= `float`; `&str` += `str`[:9]; total += `int`
    `&T` = `T`; `&list[T]` = `&list[T]`; `&dict[K, V]` = `dict[K, V]`; `&set[K]` = `set[K]`; `&int` = `&int` = `int`
    `&T`, `&U` = `T`, `U`; `&int`, `&str` = `tuple[int, str]`; `&T`, `&T` = `list[T]`; `&str`, `&str` = `str`
    `&T`, *`&list[T]` = `list[T]`; *`&list[T]`, `&T` = `list[T]`; `&int`, (`&int`, `&str`) = `int`, `tuple[int, str]`
    `&list[T]`[`index`] = `T`; `&list[int]`[`index`] += `int`; `&list[T]`[0], `&list[T]`[-1] = `T`, `T`
    `&list[T]`[`bound`:`bound`] = `list[T]`; `&list[T]`[::`step`] = `list[T]`; del `&list[T]`[`bound`:`bound`:`step`]
    del `&list[T]`[`index`]; `&list[T]` += `list[T]`; `&list[T]` *= `small`; `&list[list[int]]`[`index`] += `list[int]`
    `list[T]`.append(`T`); `&list[T]`.append(`T`); `&list[T]`.extend(`list[T]`); `&list[T]`.insert(`int`, `T`)
    `&list[T]`.remove(`T`); `&list[T]`.reverse(); `&list[T]`.sort(); `&list[T]`.clear(); `&list[str]`.sort(key=len)
    `&dict[K, V]`[`K`] = `V`; `&dict[K, int]`[`K`] -= `int`; del `&dict[K, V]`[`K`]; `&dict[K, V]`.clear()
    `&dict[K, V]`.pop(`K`, `V`); `&dict[K, list[int]]`.setdefault(`K`, []).append(`int`)
    `&set[K]`.add(`K`); `&set[K]`.discard(`K`); `&set[K]`.remove(`K`); `&set[K]`.clear()
    `&set[K]` |= `set[K]`; `&set[K]` -= `set[K]`; `&set[K]` &= `set[K]`; `bool` and note(`int`); pass
"""

LOOPS = """
    while `bool`; for `&int` in range(`range`); for `&T` in `list[T]`; for `&T` in `&list[T]`; for `&str` in `str`
    for `&T` in reversed(`&list[T]`); for `&int`, `&T` in enumerate(`list[T]`); for `&K` in `&dict[K, V]`
    for `&T`, `&U` in zip(`list[T]`, `list[U]`); for `&K`, `&V` in `dict[K, V]`.items(); for `&K` in sorted(`set[K]`)
    for `&V` in `&dict[K, V]`.values(); for `&int`, `&str` in `list[tuple[int, str]]`; for `&int` in range(`&int`)
    for `&T` in (`T @ U` for $ in `list[U]` if `bool @ U`)
"""


def instances(*texts):
    """Each way to put types in the place of the letters that stand for them."""
    letters = sorted(set(re.findall(r"\b[TUKV]\b", " ".join(texts))))
    for types in product(*(STAND_INS[letter] for letter in letters)):
        chosen = dict(zip(letters, types, strict=True))
        yield [re.sub(r"\b[TUKV]\b", lambda found, chosen=chosen: chosen[found[0]], text) for text in texts]


def forms(text):
    return [form.strip() for form in re.split(r"[;\n]", text) if form.strip()]
