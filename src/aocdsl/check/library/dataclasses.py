"""The checker writes a dataclass's methods itself, in `lowering/synthesis.py`."""


def dataclass(cls=None, **options):
    ops.obstacle("dataclass is compiled only as a decorator")


def field(**options):
    ops.obstacle("field() is compiled only in a dataclass")


def replace(instance, /, **changes):
    ops.obstacle("dataclasses.replace is not compiled")
