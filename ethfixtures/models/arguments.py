"""The error for a public function's argument of the wrong kind."""

from types import UnionType


def require(name: str, value: object, kind: type | UnionType, wanted: str) -> None:
    if not isinstance(value, kind):
        found = f"{value!r:.80}" if isinstance(value, str | int | None) else type(value).__name__
        raise TypeError(f"{name} must be {wanted}, not {found}")
