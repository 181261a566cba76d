"""A job's program, held in the cheapest way that will serve: as a tree, as a closure, or as nothing but its text.

A large program whose language has no use for a node twice is run as it is parsed. Such a run speculates that the
syntax is right, which is checked before the run can be seen from outside.
"""

from __future__ import annotations

from functools import partial
from typing import Any

from ..grammar import syntax_errors
from ..grammar.builders import thrifty_maker
from ..grammar.tree import Node
from ..job.job import Job
from ..language.spec import Spec
from .visitor import Visitor

LARGE_BYTES = 50_000
MOST_EAGER_RUNS = 3  # After that many, a closure is likely to pay.


class ParsedProgram:
    def __init__(self, spec: Spec, job: Job, visitor: Visitor, is_watched: bool) -> None:
        self._grammar, self._spec, self._job, self._visitor = spec.grammar, spec, job, visitor
        self._is_watched = is_watched
        self._needs_tree = bool(is_watched or spec.uses_pc or spec.before.actions or "@here" in spec.mentions)
        can_be_eager = not (self._needs_tree or spec.has_blocks or spec.on.unfinished or spec.grammar.why_earley)
        self._eager_runs_left = MOST_EAGER_RUNS if can_be_eager and job.source.size > LARGE_BYTES else 0
        if self.is_eager:  # The text is all that it holds, and no more state than a tree is.
            job.tree_bytes = max(job.tree_bytes, 2 * job.source.size)
        self._text: str | None = None  # With the ending that parses, once it is known to.
        self.is_speculating = False  # Whether a run is under way that has not been checked.
        self.gives_value = bool(spec.value_origins)  # Whether it runs as a whole, which gives the value of `start`.
        self.root: Node | None = None
        self._running_root: Node | None = None  # The same, or one with no more than a run needs.
        self.statements: list[Any] | None = None  # Nodes and tokens, or one closure.

    @property
    def is_eager(self) -> bool:
        return self._eager_runs_left > 0

    @property
    def is_checked(self) -> bool:
        return self._text is not None or self.statements is not None

    @property
    def allows_speculation(self) -> bool:
        """Only a run that reaches nothing but the terminal can be taken back."""
        return self.is_eager and not self.is_checked and self._spec.is_sealed

    def settle(self) -> None:
        """Check the syntax now, if a run is speculating on it."""
        if self.is_speculating:
            self.is_speculating = False
            self.check()

    def tree(self) -> Node:
        self.root = self.root or syntax_errors.parse(self._grammar, self._job.source)
        return self.root

    def prepare(self) -> None:
        """Raise any syntax error, and make all that the next run needs."""
        if self.is_eager:
            self.check()
        elif self.statements is None and self._needs_tree:
            self._running_root = self.tree() if self._is_watched else self._thrifty_tree()
            self.gives_value = self.gives_value and not self._is_watched and self._has_value(self._running_root)
            self.statements = [self._running_root] if self.gives_value else self._spec.statements(self._running_root)
        elif self.statements is None:
            self.statements = [syntax_errors.read(self._grammar, self._job.source, self._visitor.compile_text)]

    def parts_to_check(self) -> list[Node]:
        """What the first pass visits. Each part's closure can be dropped before the next is made."""
        root = self._running_root
        if root is None or not self._spec.before.actions:
            return []
        is_whole = root.production.key in self._spec.before.actions
        parts = [each for each in root.children if isinstance(each, Node)]
        return [root] if is_whole or any(each.start < 0 for each in parts) else parts

    def check(self) -> None:
        if not self.is_checked:
            self._text = syntax_errors.check(self._grammar, self._job.source)

    def run_eagerly(self) -> Any:
        """Give the value of `start`. Unless the program has been checked, this may raise Mismatch."""
        text = self._text or self._job.source.text + self._grammar.endings[0]
        outcome = self._visitor.compile_text(text, is_eager=True)
        self._text, self._eager_runs_left = text, self._eager_runs_left - 1
        return outcome.run()

    def _has_value(self, root: Node) -> bool:
        """A node with no action has a value if just one of its children has."""
        actions = self._spec.on.actions
        counts, pending = [0], [iter([root])]  # For each node that is open: the children with a value, and the rest.
        while True:
            child = next(pending[-1], None)
            if child is None:
                pending.pop()
                has_value = counts.pop() == 1
                if not pending:
                    return has_value
                counts[-1] += has_value
            elif not isinstance(child, Node):
                counts[-1] += 1
            elif action := actions.get(child.production.key):
                counts[-1] += action.signature.gives_value
            else:
                counts.append(0)
                pending.append(iter(child.children))

    def _thrifty_tree(self) -> Node:
        """An action's tokens need no position, since their faults are reported at its node."""
        parse = partial(self._grammar.parse, maker=thrifty_maker(self._spec.on.actions))
        return syntax_errors.read(self._grammar, self._job.source, parse)
