"""How records print and hash, where what attrs would do is of little use."""

from collections.abc import Mapping
from typing import Any

import attrs

from ethfixtures.models.primitives import HexBytes


class Value:
    """A base for frozen attrs classes: bytes print as hex, and a mapping is no bar to hashing."""

    __slots__ = ()

    @classmethod
    def __attrs_init_subclass__(cls) -> None:
        # Each subclass gets methods of its own from attrs, so inheriting these would not do.
        for name, method in ("__repr__", _repr), ("_repr_pretty_", _pretty), ("__hash__", _hash):
            setattr(cls, name, method)


def hexed(value: object) -> object:
    """The same value, with bytes that print as hex."""
    if isinstance(value, Mapping):
        return {hexed(key): hexed(item) for key, item in value.items()}
    if type(value) is tuple:
        return tuple(map(hexed, value))
    return HexBytes(value) if type(value) is bytes else value


def shown(value: object) -> str:
    return repr(hexed(value))


def _printed(value: Any) -> list[tuple[str, object]]:
    names = (each.name for each in attrs.fields(type(value)) if each.repr)
    return [(name, hexed(getattr(value, name))) for name in names]


def _repr(value: Value) -> str:
    listed = ", ".join(f"{name}={held!r}" for name, held in _printed(value))
    return f"{type(value).__name__}({listed})"


def _pretty(value: Value, printer: Any, _: bool) -> None:
    """For Hypothesis and IPython. The first would walk the fields and pass `__repr__` over."""
    with printer.group(4, f"{type(value).__name__}(", ")"):
        for at, (name, held) in enumerate(_printed(value)):
            printer.text("," if at else "")
            printer.breakable(" " if at else "")
            printer.text(f"{name}=")
            printer.pretty(held)


def _hash(value: Any) -> int:
    """Equal records have equal scalars, and those are enough to tell most others apart."""
    held = (getattr(value, each.name) for each in attrs.fields(type(value)) if each.eq)
    return hash(tuple(each for each in held if isinstance(each, int | str | bytes)))
