"""Special methods as the runtime's containers call them, with their arguments by address."""

from __future__ import annotations

from ..typed import nodes as tree
from ..typed.primitives import Effect, Primitive
from ..typed.types import AbstractValue, of, only
from .builder import INTEGER, Builder
from .instructions import Constant, Procedure, Register, c_type
from .lines import GET_LINES, SET_LINES
from .module import Module

MEMBERS = {"__eq__": "equal", "__lt__": "less", "__hash__": "hash", "__repr__": "repr", "snapshot": "snapshot"}
MEMBERS |= {"__python__": "python", "constant": "python", "__call__": "call"}
ADDRESS = c_type("const Word *")
READ = Primitive("_read(address: address) -> any", "*({type} *){0}", Effect.LENDS)
AS_WORD = Primitive("_as_word(value: any) -> int", "(Int){0}", Effect.TAKES_FIRST)
FINGERPRINT = Primitive("_fingerprint(value: any) -> None", "fingerprint")
BEGIN_HOOK = Primitive("_begin_hook() -> guard", "begin_hook")
END_HOOK = Primitive("_end_hook(guard: guard) -> None", "end_hook")


def build_hooks(module: Module) -> None:
    for (abstract, name), function in module.program.hooks.items():
        if name in MEMBERS:
            module.hooks.setdefault(abstract, {})[MEMBERS[name]] = module.entry(_hook(module, abstract, name, function))


def _hook(module: Module, abstract: AbstractValue, name: str, function: tree.Function) -> Procedure:
    params = [Register(ADDRESS, "value"), Register(ADDRESS, "other")]
    builder = Builder(Procedure(name, params, INTEGER, linkage="static", is_library=True))
    args = [builder.apply(READ, each, gives=of(abstract)) for each in params[: len(function.params)]]
    effects = module.effects.of_calling(function)._replace(may_raise=False)
    lines, guard = builder.apply(GET_LINES, gives=INTEGER), builder.apply(BEGIN_HOOK, gives=c_type("Guard *"))
    result = builder.call(module.entry(module.procedures[function]), args, effects)
    builder.apply(END_HOOK, guard)
    builder.apply(SET_LINES, lines)
    if name == "snapshot":
        builder.apply(FINGERPRINT, result)
        builder.return_(Constant(INTEGER, 0))
    elif only(result.type):
        builder.return_(builder.apply(AS_WORD, result, gives=INTEGER))
    builder.end("unreachable")
    return builder.procedure
