"""Users write forks by hand, so a value that makes no sense is refused where it is written."""

from collections.abc import Hashable, Iterable
from typing import TypeVar, get_args, get_origin

from attrs import AttrsInstance, evolve, fields

Record = TypeVar("Record", bound=AttrsInstance)


def check_fields(record: AttrsInstance, owner: str) -> None:
    """Each field holds what its annotation says, and no number is negative."""
    for field in fields(type(record)):
        value, kind = getattr(record, field.name), field.type
        if type(value) is kind and (kind is not int or value >= 0):
            continue  # Every start checks each field of each built-in fork.
        if get_origin(kind) in (tuple, frozenset):
            kind = get_origin(kind)
        if kind is int or (kind == int | None and value is not None):
            if type(value) is not int or value < 0:
                raise ValueError(
                    f"{owner}: {field.name} must be an integer of 0 or more, not {value!r:.80}"
                )
        elif not isinstance(value, kind):
            wanted = " or ".join(each.__name__ for each in get_args(kind) or [kind])
            raise TypeError(f"{owner}: {field.name} must be a {wanted}, not {value!r:.80}")


def check_range(owner: str, name: str, value: object, least: int, most: int) -> None:
    if type(value) is not int or not least <= value <= most:
        raise ValueError(
            f"{owner}: {name} must be an integer from {least} to {most}, not {value!r:.80}"
        )


def check_function(owner: str, name: str, value: object, *, needed: bool = False) -> None:
    if (needed or value is not None) and not (callable(value) and isinstance(value, Hashable)):
        raise TypeError(f"{owner}: {name} must be a function, not {value!r:.80}")


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about a name that may be misspelt."""
    from difflib import get_close_matches

    spellings = {each.lower(): each for each in known}
    closest = get_close_matches(name[:80].lower(), spellings, n=1, cutoff=0.75)
    return f" (did you mean {spellings[closest[0]]}?)" if closest else ""


def require_known(names: Iterable[str], known: Iterable[str], complaint: str) -> None:
    allowed = set(known)
    for name in names:
        if name not in allowed:
            raise ValueError(f"{complaint} {name!r:.80}{suggestion(str(name), allowed)}")


def changed(record: Record, **changes: object) -> Record:
    """`attrs.evolve`, with a helpful error for a field that does not exist."""
    kind = type(record)
    require_known(changes, (field.name for field in fields(kind)), f"{kind.__name__} has no field")
    return evolve(record, **changes)  # type: ignore[misc]  # mypy wants one concrete class.
