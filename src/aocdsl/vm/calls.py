"""The closures that call an action. Each form of call gets a class of its own, written out so that it needs no loop.

For `add(x, y)` with a node and a token as its children, that comes to:

    def run(self):                           def make(c, at, node):
        v0 = self.s0.run()                       self = new(ActionCall)
        meter.at = self.at                       self.s0, self.s1, self.at = c[0], int(c[1].value), at
        return a7(v0, self.s1)                   return self
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from types import CodeType
from typing import Any, ClassVar, Literal, NamedTuple

from .closures import CLOSURE_FILE, VALUE, VOID, Closure, SourceWriter


class CallStage(NamedTuple):
    """An argument (a constant, a list to copy, a closure's value or a default), or a closure to run between two."""

    kind: Literal["constant", "copied", "computed", "default", "effect"]
    content: str  # An expression that makes it of the node's children, `c`; or the index of a default.
    name: str = ""  # Of an argument that is passed by name.


class Form(NamedTuple):
    """All that the code for a call depends on. Calls of the same form share a class."""

    action: str  # Its name in the visitor's namespace.
    stages: tuple[CallStage, ...]
    gives_value: bool
    has_place: bool
    is_counted: bool
    is_watched: bool

    def write(self, writer: SourceWriter, slot: Callable[[str], str], value_of: Callable[[str], str]) -> str:
        """Write the stages, and give the call. `slot` spells what is in a slot, and `value_of` runs that."""
        arguments = []
        for number, (kind, content, name) in enumerate(self.stages):
            if kind == "default":
                value = f"{self.action}.__defaults__[{content}]"
            elif kind == "copied":
                value = f"[*{slot(f's{number}')}]"
            else:
                value = (slot if kind == "constant" else value_of)(f"s{number}")
            if kind != "effect":
                arguments.append(f"{name}={value}" if name else value)
        listed = ", ".join(arguments)
        if self.has_place:
            writer.lines.append(f"meter.at = {slot('at')}")
        if self.is_counted:
            writer.lines.append("meter.tick()")
        if self.is_watched:
            writer.lines.append(f"if meter.actions >= meter.watched_from: tell({slot('node')}, {listed})")
            writer.lines.append(f"meter.actions += 1; meter.last = {slot('node')}")
        return f"{self.action}({listed})"


class ActionCall(Closure):
    __slots__ = ()
    form: ClassVar[Form]

    def write(self, writer: SourceWriter) -> str:
        def slot(name: str) -> str:
            return writer.constant(getattr(self, name))

        return writer.keep(self.form.write(writer, slot, lambda name: writer.value_of(getattr(self, name))))


MAKE = """
def make(c, at, node):
    try:
        {filling}
    except ValueError:
        return unreadable(c, at, node)
    {finishing}
"""
CLASS = """
class CallOfForm(ActionCall):
    __slots__, type, form = {slots}, {kind!r}, its_form
    def run(self):
        {running}
"""


def maker(form: Form, is_eager: bool, namespace: dict[str, Any], unreadable: Any) -> Callable[..., Closure]:
    """What makes a node's closure of its children. If it `is_eager`, it calls the action there and then."""
    found: dict[str, Any] = {}
    exec(_code_of(form, is_eager), namespace, found)
    return found["define"](form, unreadable)  # type: ignore[no-any-return]


@lru_cache(4096)
def _code_of(form: Form, is_eager: bool) -> CodeType:
    text = _eager_text(form) if is_eager else _lazy_text(form)
    text = "def define(its_form, unreadable):" + text.replace("\n", "\n    ") + "return make"
    return compile(text, CLOSURE_FILE, "exec")


def _lazy_text(form: Form) -> str:
    writer = SourceWriter()
    call = form.write(writer, "self.{}".format, lambda name: writer.keep(f"self.{name}.run()"))
    slots = {
        f"s{n}": f"tuple({each.content})" if each.kind == "copied" else each.content
        for n, each in enumerate(form.stages)
        if each.kind != "default"
    }
    slots |= {"at": "at"} if form.has_place else {}
    slots |= {"node": "node"} if form.is_watched else {}
    heights = [f"self.s{n}.height" for n, stage in enumerate(form.stages) if stage.kind in ("computed", "effect")]
    if heights:
        slots["height"] = f"1 + max({', '.join(heights)})" if heights[1:] else f"1 + {heights[0]}"
    filling = "; ".join(["self = new(CallOfForm)", *(f"self.{name} = {content}" for name, content in slots.items())])
    running = "\n        ".join([*writer.lines, f"return {call}"])
    made = CLASS.format(slots=tuple(slots), kind=VALUE if form.gives_value else VOID, running=running)
    return made + MAKE.format(filling=filling, finishing="return self")


def _eager_text(form: Form) -> str:
    """The children's actions have been called already, and a list is made afresh for each node."""
    kept = (stage for stage in form.stages if stage.kind != "effect")
    stages = tuple(stage._replace(kind="constant") if stage.kind == "copied" else stage for stage in kept)
    writer = SourceWriter()
    call = form._replace(stages=stages).write(writer, str, lambda name: writer.keep(f"{name}.run()"))
    filling = "; ".join(f"s{number} = {stage.content}" for number, stage in enumerate(stages)) or "pass"
    giving = [f"return Constant({call})"] if form.gives_value else [call, "return NOTHING"]
    return MAKE.format(filling=filling, finishing="\n    ".join([*writer.lines, *giving]))
