"""A Hypothesis strategy for programs. The grammar gives their shape, and a `Vocabulary` their tokens."""

from __future__ import annotations

from bisect import bisect
from typing import NamedTuple

from hypothesis import strategies as st
from hypothesis.extra.lark import from_lark

from ...grammar.grammar import Grammar
from ...grammar.tree import Node
from ..specimens import join_tokens, tree_of
from .skeleton import DEDENT, INDENT, LINE_END, STATEMENT_END, Skeleton
from .vocabulary import ALPHABET, TokenPool, Vocabulary, any_text

# No token holds these, so they can mark tokens off in the one string that `from_lark` gives.
TOKEN_END, SLOT_END = "\0", "\1"
FILLER = "filler"  # The slot of ignored text.
# Which pool a program's tokens come from, and whether it is then damaged, to compare syntax errors.
KINDS = (
    [(TokenPool.KNOWN, False)] * 3 + [(TokenPool.TAME, False)] * 2 + [(TokenPool.WILD, False), (TokenPool.TAME, True)]
)


class GeneratedProgram(NamedTuple):
    text: str
    tokens: list[tuple[str, str]]  # Each token's slot, then its text.
    is_damaged: bool = False


class ProgramGenerator:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        skeleton = Skeleton(grammar)
        self._slots = skeleton.slots
        self._gap = " " if grammar.ignores(" ") else ""
        ignored = [any_text(terminal) for terminal in grammar.terminals.values() if terminal.ignored]
        self._filler = st.one_of(st.just(""), *ignored)
        explicit = {slot: self._token(slot) for slot in skeleton.slots}
        texts = {
            STATEMENT_END: "\n" if grammar.ignores("\n") and not grammar.options.indent else "",
            LINE_END: "\n",
        }
        explicit |= {mark: st.just(_marked(mark, texts.get(mark, ""))) for mark in skeleton.marks}
        # Making this strategy is slow, so there is one, whose tokens follow the program that is being drawn.
        self._shapes = from_lark(skeleton.lark, explicit=explicit, alphabet=st.just(" "))
        self._drawing: tuple[Vocabulary, TokenPool]

    def strategy(self, vocabulary: Vocabulary) -> st.SearchStrategy[GeneratedProgram]:
        @st.composite
        def programs(draw: st.DrawFn) -> GeneratedProgram:
            pool, is_damaged = draw(st.sampled_from(KINDS))
            self._drawing = vocabulary, pool
            tokens = [piece.partition(SLOT_END)[::2] for piece in draw(self._shapes).split(TOKEN_END)]
            tokens = _indented(tokens) if self._grammar.options.indent else tokens
            text = self._join([text for _, text in tokens if text])
            if pool is TokenPool.WILD and not tree_of(self._grammar, text):  # A comment may have hidden a token.
                tokens = [(slot, text) for slot, text in tokens if slot != FILLER]
                text = self._join([text for _, text in tokens if text])
            return (
                GeneratedProgram(self._damage(draw, text), [], True) if is_damaged else GeneratedProgram(text, tokens)
            )

        return programs()

    def without_statement(self, text: str, offset: int) -> str:
        """A program less the outermost statement at an offset, or nothing if it has no others."""
        nodes = list(filter(None, [tree_of(self._grammar, text)]))
        while len(nodes) == 1:
            nodes = [child for child in nodes[0].children if isinstance(child, Node) and child.start >= 0]
        starts = [node.start for node in nodes]
        if not (at := bisect(starts, offset)):
            return ""
        if at < len(starts):
            return text[: starts[at - 1]] + text[starts[at] :]
        head = text[: starts[-1]].rstrip()
        return head if tree_of(self._grammar, head) else head[:-1]  # Less a separator.

    def _token(self, slot: str) -> st.SearchStrategy[str]:
        @st.composite
        def token(draw: st.DrawFn) -> str:
            vocabulary, pool = self._drawing
            terminal = self._slots[slot]
            text = draw(vocabulary.texts(slot, terminal, pool))
            if terminal.name in self._grammar.options.keywords and self._grammar.is_reserved(text):
                text += text[-1]
            marked = _marked(slot, text)
            return marked + _marked(FILLER, draw(self._filler)) if pool is TokenPool.WILD else marked

        return token()

    def _join(self, tokens: list[str]) -> str:
        """The first spacing that parses. With none, tokens run together; with too much, a token may not match."""
        spacings = [join_tokens(tokens, self._gap), self._gap.join(tokens), "".join(tokens)]
        parsing = (text for text in dict.fromkeys(spacings) if tree_of(self._grammar, text))
        return next(parsing, spacings[0]).rstrip("\n")

    def _damage(self, draw: st.DrawFn, text: str) -> str:
        literals = [terminal.literal for terminal in self._grammar.terminals.values() if terminal.literal]
        insertions = st.one_of(st.sampled_from(["", *literals]), st.text(ALPHABET, max_size=2))
        for _ in range(draw(st.integers(1, 2))):
            at = draw(st.integers(0, len(text)))
            text = text[:at] + draw(insertions) + text[at + draw(st.integers(0, 3)) :]
        return text.rstrip("\n")


def _indented(tokens: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Tokens with each line's end followed by the indent of the next line, and nothing else before its first token."""
    laid_out: list[tuple[str, str]] = []
    depth = 0
    for slot, text in tokens:
        depth += (slot == INDENT) - (slot == DEDENT)
        if slot in (INDENT, DEDENT, LINE_END) and laid_out and laid_out[-1][0] == LINE_END:
            laid_out.pop()
        if slot in (INDENT, DEDENT, LINE_END):
            laid_out.append((LINE_END, "\n" + "  " * depth))
        elif text:
            laid_out.append((slot, text))
    return laid_out


def _marked(slot: str, text: str) -> str:
    return f"{slot}{SLOT_END}{text}{TOKEN_END}"
