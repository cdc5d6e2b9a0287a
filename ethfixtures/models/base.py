"""What every fixture has, and the two kinds that cannot be run."""

from typing import Annotated, ClassVar, Literal, NamedTuple

from attrs import field, frozen
from msgspec import Raw

from ethfixtures.models.layout import ATTACHED
from ethfixtures.models.value import Value

Place = Literal["member", "item", "file"]
"""Where a test stands in its file: in an object of named tests, in a list, or alone."""


class Origin(NamedTuple):
    """The JSON that a fixture was read from, for its spellings and unknown fields."""

    text: Raw
    place: Place


@frozen
class BaseFixture(Value):
    format: ClassVar[str]

    name: Annotated[str, ATTACHED] = ""
    """The test's key; its position in a file that is a list; empty for a whole file."""
    path: Annotated[str, ATTACHED] = ""
    unchecked: Annotated[tuple[str, ...], ATTACHED] = field(default=(), kw_only=True)
    """The JSON paths of fields that no model knows. They are kept, and never verified."""
    origin: Annotated[Origin | None, ATTACHED] = field(
        default=None, kw_only=True, eq=False, repr=False
    )


@frozen
class Malformed(BaseFixture):
    """A test, or a whole file, that cannot be read."""

    format: ClassVar[str] = "malformed"

    name: str
    path: str
    reason: str
    forks: tuple[str, ...] = field(default=(), kw_only=True)
    """Those that it names. If we know none, its shape may be right for them."""


@frozen
class Unsupported(BaseFixture):
    """Sound JSON that is not a test of a format that can be verified."""

    format: ClassVar[str] = "unsupported"

    name: str
    path: str
    reason: str
