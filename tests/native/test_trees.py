"""`Language.parse` gives the same tree, or the same error, once the language has been compiled."""

import random

import pytest

import aocdsl
from aocdsl.api import loaded_of
from aocdsl.grammar.lark_tree import Node, as_lark
from aocdsl.native.trees import TOKEN_FIELDS
from aocdsl.support.source import Source

SHAPES = r"""
?start: item+ | "!" WORD
?item: "(" _items ")" -> group | marked | "<" empty [WORD] ">" -> maybe | "{" item "}" | TEXT | WORD | _NL
_items: item "," _items | item
!marked: "," WORD "!"
empty:
WORD: /\w+/
TEXT: /"[^"]*"/
_NL: /\n/
%ignore " "
"""
BLOCKS = r"""
//@ indent NL INDENT DEDENT
start: line*
line: WORD NL [INDENT line+ DEDENT]
WORD: /\w+/
NL: /(\n *)+/
%declare INDENT DEDENT
%ignore " "
"""
CASES = [
    (SHAPES, ["a", "é", "(a, ñ, b)", ",x!", "<>", "< b >", "{ c }", '"𝄞\n\ud800"', " ", "\n", "!", "(", "?"]),
    (BLOCKS, ["a\n", "é\n", "  b\n", "  ñ\n", "    c\n", "\n", " d", "e"]),
]


def described(parse):
    try:
        return [
            (depth, type(each), *(vars(each) | {"children": None}).items())
            if isinstance(each, Node)
            else (depth, type(each), str(each), *(getattr(each, field) for field in TOKEN_FIELDS))
            for depth, each in parse().walk()
        ]
    except aocdsl.ParseError as error:
        return str(error)


@pytest.mark.parametrize(("grammar", "pieces"), CASES, ids=["shapes", "blocks"])
def test_the_native_parser_gives_the_vms_tree(grammar, pieces, monkeypatch):
    language, choose = aocdsl.loads(grammar), random.Random(1)
    loaded, parse, parsed = loaded_of(language), loaded_of(language).parse, 0
    language.run("a", engine="native")
    for text in ("".join(choose.choices(pieces, k=choose.randrange(6))) for _ in range(80)):
        source = Source.of(text, "<program>")
        expected = described(lambda source=source: as_lark(parse(source), source.text))
        with monkeypatch.context() as patch:
            if not isinstance(expected, str):
                patch.setattr(loaded, "parse", None)  # So the VM's parser cannot have given it.
                parsed += 1
            assert described(lambda text=text: language.parse(text)) == expected
    assert parsed > 15


def test_a_tree_may_be_deep():
    language = aocdsl.loads(SHAPES)
    language.run("a", engine="native")
    assert max(depth for depth, _ in language.parse("(" * 50_000 + "a" + ")" * 50_000).walk()) == 50_001
