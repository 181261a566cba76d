"""Making a run's variables as good as new between two calls of a `Program`."""

from __future__ import annotations

import ast
from enum import EnumType
from itertools import chain
from operator import is_
from typing import Any

from ..job.objects.graph import ATOMS
from ..language.module import DEFINITIONS
from ..language.scopes import bound_names, module_names
from ..language.spec import Spec
from ..language.syntax_trees import all_nodes, defaults_of
from .compiled import compiled
from .digits import DigitsNeeded
from .inlining import Inliner

WITH_SURROUNDINGS = {"atexit", "decimal", "threading"}


class Renewal:
    """What a reusable machine has to run, reset or check around each call. It is worked out once for a language."""

    def __init__(self, spec: Spec, counts_steps: bool) -> None:
        code, module, renewed = compiled(spec, counts_steps), spec.module, spec.mutability.renewed
        self.inliner = Inliner(code.action_trees)
        self.top_level = code.statements(renewed) if renewed else None
        kept = bound_names(node for node in module.statements if node not in renewed)
        assigned = bound_names(node for node in renewed if isinstance(node, ast.Assign | DEFINITIONS))
        actions = [*module.actions.values(), *module.befores.values()]
        variables = module_names(module.statements, actions)
        # Deleting a name would make CPython look all the others up afresh, so it is done only where that can show.
        self.deleted = sorted(variables - kept - assigned - module.states.keys() - spec.params.keys())
        constants = {name: node.value for name, node in module.states.items() if isinstance(node, ast.Constant)}
        defaults = {name: default for name, (_, default) in spec.params.items() if type(default) in ATOMS}
        # The variables between two calls, when they hold nothing of the last one's.
        self.idle_values: dict[str, Any] = dict.fromkeys([*assigned, *module.states, *spec.params]) | defaults
        self.idle_values |= {} if renewed else constants
        self.copied_params = [name for name in spec.params if name not in defaults]
        self.states = [(name, code.states[name]) for name in module.states if name not in constants or renewed]
        values = (value for node in actions for value in defaults_of(node).values())
        self.has_defaults = not all(isinstance(value, ast.Constant) for value in values)
        texts = [each.reader.source.text for each in spec.all_modules]
        # Random numbers that nothing has seeded may as well go on from the last call's.
        self.is_seeded = "random" in spec.imports and any("seed" in text or "setstate" in text for text in texts)
        self.needs_streams = bool({"@output", "repeat", "input"} & spec.mentions) or any("stdin" in t for t in texts)
        self.modules = list(spec.modules) if spec.mutability.has_changing_modules else []
        self.defines_classes = bool(self.modules) or any(isinstance(node, ast.ClassDef) for node in all_nodes(renewed))
        self.modifiable = spec.mutability.modifiable
        self.needs_cleanup = any([self.has_defaults, self.modifiable, self.deleted, self.is_seeded, self.modules])
        counts_loops = counts_steps and (spec.backends or not spec.is_harmless)
        self.needs_surroundings = bool(self.needs_streams or counts_loops or WITH_SURROUNDINGS & spec.imports)
        self.digits = DigitsNeeded(spec)


class Attributes:
    """The attributes of some defs, classes and enum members, saved to tell whether a call has set any."""

    def __init__(self, owners: list[Any]) -> None:
        enums: list[Any] = [owner for owner in owners if isinstance(owner, EnumType)]
        members = [each for enum in enums for each in enum.__members__.values()]
        self._views = [vars(each).values() for each in (*owners, *members)]
        self._values = list(chain.from_iterable(self._views))

    def have_changed(self) -> bool:
        now = list(chain.from_iterable(self._views))
        return len(now) != len(self._values) or not all(map(is_, now, self._values))
