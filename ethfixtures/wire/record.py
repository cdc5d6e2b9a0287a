"""Value semantics for native classes, which are far cheaper to build than attrs classes."""

# Compiled by mypyc.

from typing import Any, ClassVar, Self

from ethfixtures.models.value import shown


class Record:
    """Equality, hashing, repr, pickling and `replace`, from the names in `FIELDS`.

    A subclass takes each of its `FIELDS` as a keyword and stores it in a `Final` attribute.
    """

    FIELDS: ClassVar[tuple[str, ...]] = ()

    def as_dict(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.FIELDS}

    def replace(self, **changes: object) -> Self:
        """A copy with some fields changed."""
        copy: Self = _build(type(self), self.as_dict() | changes)
        return copy

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Record)
            and type(other) is type(self)
            and other.as_dict() == self.as_dict()
        )

    def __hash__(self) -> int:
        return hash(tuple(self.as_dict().values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={shown(value)}" for name, value in self.as_dict().items())
        return f"{type(self).__name__}({fields})"

    def __reduce__(self) -> tuple[object, ...]:
        return _build, (type(self), self.as_dict())


def _build(kind: type, fields: dict[str, object]) -> Any:
    return kind(**fields)
