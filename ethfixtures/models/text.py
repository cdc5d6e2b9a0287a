"""`loads` and `dumps`: between JSON text and fixtures, without loss."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Final

import msgspec

from ethfixtures.models import document
from ethfixtures.models.base import BaseFixture, Malformed, Unsupported
from ethfixtures.models.converter import unstructure
from ethfixtures.models.reading import read_fixtures

if TYPE_CHECKING:
    from ethfixtures.models.fixture import Fixture

_INDENT: Final = " " * 4


def loads(text: str | bytes, *, path: str = "") -> tuple["Fixture", ...]:
    """Every test in the text of one file. What cannot be read is `Malformed` or `Unsupported`."""
    content = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    return tuple(read_fixtures(content, path))


def dumps(fixtures: "Fixture | Iterable[Fixture]") -> str:
    """The text of a file that holds these fixtures.

    What was loaded keeps its spelling and its unknown fields. What is new or changed is spelled
    as execution-spec-tests does it.
    """
    tests = [fixtures] if isinstance(fixtures, BaseFixture) else list(fixtures)
    places = {test.origin.place if test.origin else "member" for test in tests}
    if places == {"file"} and len(tests) == 1 and not tests[0].name:
        return _body(tests[0], "").rstrip("\n") + "\n"
    if places == {"item"}:
        return _enclose("[", [_body(test, _INDENT) for test in tests], "]")
    for name, count in Counter(test.name for test in tests).items():
        if count > 1:
            raise ValueError(f"{count} fixtures are named {name!r}; a file can hold only one")
    return _enclose("{", [f"{_format(test.name)}: {_body(test, _INDENT)}" for test in tests], "}")


def _enclose(opening: str, entries: list[str], closing: str) -> str:
    lines = ",\n".join(_INDENT + entry for entry in entries)
    return f"{opening}\n{lines}\n{closing}\n"


def _format(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=len(_INDENT)).decode()


def _body(test: "Fixture", indent: str) -> str:
    if isinstance(test, Malformed | Unsupported):
        if test.origin is None:
            raise ValueError(f"{test.path} has no text to write: {test.reason}")
        return str(test.origin.text, "utf-8", "replace")
    if test.origin is None:
        written = unstructure(test)
    else:
        written = unstructure(test, document.decode(test.origin.text))
    return _format(written).replace("\n", "\n" + indent)
