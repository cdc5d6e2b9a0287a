"""How records print and hash, where what attrs would do is of little use."""

from collections.abc import Mapping

import attrs


class Value:
    """A base for frozen attrs classes: bytes print as hex, and a mapping is no bar to hashing."""

    __slots__ = ()

    @classmethod
    def __attrs_init_subclass__(cls) -> None:
        # Each subclass gets methods of its own from attrs, so inheriting these would not do.
        for name, method in ("__repr__", shown), ("__hash__", _hash):
            setattr(cls, name, method)


def shown(value: object) -> str:
    """Like `repr`, but with bytes as fixtures write them."""
    if isinstance(value, bytes):
        return f"0x{value.hex()}"
    if isinstance(value, Value):
        names = (each.name for each in _fields(value) if each.repr)
        listed = ", ".join(f"{name}={shown(getattr(value, name))}" for name in names)
        return f"{type(value).__name__}({listed})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{shown(key)}: {shown(item)}" for key, item in value.items()) + "}"
    if type(value) is tuple:
        return f"({', '.join(map(shown, value))}{',' * (len(value) == 1)})"
    return repr(value)


def _hash(value: Value) -> int:
    """Equal records have equal scalars, and those are enough to tell most others apart."""
    held = (getattr(value, each.name) for each in _fields(value) if each.eq)
    return hash(tuple(each for each in held if isinstance(each, int | str | bytes)))


def _fields(value: Value) -> "tuple[attrs.Attribute[object], ...]":
    kind = type(value)
    return tuple(attrs.fields(kind)) if attrs.has(kind) else ()
