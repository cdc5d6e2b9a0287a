"""Annotations that tie a model's fields to JSON. `converter` turns them into hooks.

Without one, a field's key is its name in camel case, and its spelling follows from its type.
"""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Final, TypeVar, get_args, get_origin

from ethfixtures.models import scalars
from ethfixtures.models.primitives import Address, Json

Mark = TypeVar("Mark")


class Key:
    """The JSON key of a field, then those that other dialects use for it."""

    def __init__(self, *names: str) -> None:
        self.names: Final = names


class Rest:
    """A field made of members of its parent's object: the `known`, and any other that it `takes`.

    Where some are known, the others are kept but count as unknown keys.
    """

    def __init__(self, *known: str, takes: Callable[[str, object], bool] | None = None) -> None:
        self.known: Final = known
        self.takes: Final = takes


class Spelling:
    """How a value is read from any dialect, and written in today's."""

    def __init__(self, read: scalars.Reader, write: Callable[[Any], Json]) -> None:
        self.read: Final = read
        self.write: Final = write


class Row:
    """A base for a model that is written as a list of its fields. The last may be left out."""

    __slots__ = ()


def marks(annotation: object) -> tuple[object, ...]:
    return get_args(annotation)[1:] if get_origin(annotation) is Annotated else ()


def mark_of(kind: type[Mark], annotation: object) -> Mark | None:
    return next((mark for mark in marks(annotation) if isinstance(mark, kind)), None)


ATTACHED: Final = "supplied by the loader, and not in the JSON"
QUIET: Final = "left out when it has its default"
REPEATED: Final = "often the same as in the test before, and then not read again"
SHARED: Final = "a mapping that models may have in common, and that is therefore read-only"
EXPLICIT: Final = "written even when it is None"
ONE_OR_MANY: Final = "a list whose only item may stand alone"

Word = Annotated[int, Spelling(scalars.word, scalars.padded_hex)]
"""A quantity that must fit 256 bits. A plain `int` may be of any size."""

Slot = Annotated[int, Spelling(scalars.slot, scalars.padded_hex)]
"""A storage key or value, which is hex even without `0x`."""

FullWord = Annotated[int, Spelling(scalars.word, "0x{:064x}".format)]
RpcQuantity = Annotated[int, Spelling(scalars.quantity, hex)]
Number = Annotated[int, Spelling(scalars.quantity, int)]
Decimal = Annotated[int, Spelling(scalars.signed, str)]
Recipient = Annotated[
    Address | None,
    Spelling(scalars.recipient, lambda to: "" if to is None else scalars.prefixed_hex(to)),
    EXPLICIT,
]
ExceptionName = Annotated[str | None, Spelling(scalars.optional_text, str)]
Info = Annotated[Mapping[str, Json], Key("_info"), Spelling(scalars.members, dict), QUIET]
