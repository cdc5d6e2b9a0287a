"""How records compare, hash and print."""

from collections.abc import Callable, Mapping
from functools import cache
from operator import attrgetter
from typing import Any

import attrs

from ethfixtures.models.primitives import HexBytes


class Plain:
    """A base for frozen attrs classes, with the methods that attrs would compile for each.

    Compiling those for every class is a tenth of a short run.
    """

    __slots__ = ()

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        # attrs and Hypothesis go by what a class has itself, not by what it inherits.
        for name in ("__eq__", "__hash__", "__repr__", "_repr_pretty_"):
            if name not in vars(cls) and hasattr(cls, name):
                setattr(cls, name, getattr(cls, name))

    def __eq__(self: Any, other: object) -> bool:
        compared = _key(self.__class__, False)
        if type(other) is not type(self):
            return NotImplemented
        return compared(self) == compared(other)

    def __hash__(self: Any) -> int:
        return hash(_key(self.__class__, True)(self))

    def __repr__(self) -> str:
        listed = ", ".join(f"{name}={held!r}" for name, held in self._printed())
        return f"{type(self).__name__}({listed})"

    def _printed(self: Any) -> list[tuple[str, object]]:
        names = (each.name for each in attrs.fields(type(self)) if each.repr)
        return [(name, getattr(self, name)) for name in names]


@cache
def _key(record: Any, hashing: bool) -> Callable[[object], object]:
    fields = [it for it in attrs.fields(record) if it.eq and not (hashing and it.hash is False)]
    if not any(each.eq_key for each in fields):
        return attrgetter("__class__", *(each.name for each in fields))
    keys = [(each.name, each.eq_key or (lambda held: held)) for each in fields]
    return lambda value: tuple(key(getattr(value, name)) for name, key in keys)


class Value(Plain):
    """For what users see: bytes print as hex, and a mapping is no bar to hashing."""

    __slots__ = ()

    def __hash__(self: Any) -> int:
        """Equal records have equal scalars, and those are enough to tell most others apart."""
        held = (getattr(self, each.name) for each in attrs.fields(type(self)) if each.eq)
        return hash(tuple(each for each in held if isinstance(each, int | str | bytes)))

    def _printed(self) -> list[tuple[str, object]]:
        return [(name, hexed(held)) for name, held in super()._printed()]

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        """For Hypothesis and IPython. The first would walk the fields and pass `__repr__` over."""
        with printer.group(4, f"{type(self).__name__}(", ")"):
            for at, (name, held) in enumerate(self._printed()):
                printer.text("," if at else "")
                printer.breakable(" " if at else "")
                printer.text(f"{name}=")
                printer.pretty(held)


def hexed(value: object) -> object:
    """The same value, with bytes that print as hex."""
    if isinstance(value, Mapping):
        return {hexed(key): hexed(item) for key, item in value.items()}
    if type(value) is tuple:
        return tuple(map(hexed, value))
    return HexBytes(value) if type(value) is bytes else value


def shown(value: object) -> str:
    return repr(hexed(value))
