"""From a file's bytes to fixtures, one test at a time. Bad input gives values, not exceptions."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Final

from msgspec import Raw

from ethfixtures.models import document, scalars
from ethfixtures.models.base import Malformed, Origin, Place, Unsupported
from ethfixtures.models.converter import structure
from ethfixtures.models.detection import (
    GROUP,
    Kind,
    foreign_format,
    forks_named,
    kind_of_file,
    kind_of_test,
    model_of,
)

if TYPE_CHECKING:
    from ethfixtures.models.engine import PreAllocGroup
    from ethfixtures.models.fixture import Fixture

_UNKNOWN: Final = "JSON of no known fixture format"
_COPY_LIMIT: Final = 1 << 24


def read_fixtures(
    content: bytes,
    path: str = "",
    wanted: Callable[[str], bool] | None = None,
    ruled_out: Callable[[str, Raw], bool] | None = None,
) -> Iterator["Fixture"]:
    """The tests whose names are wanted, in file order. A whole file's fault is always given.

    `ruled_out` gets a name and its text, and may pass over what it sees to be a test.
    """
    try:
        whole, parts, is_list = document.split(content)
        if not parts:
            raise ValueError("the file holds no tests")
    except ValueError as error:
        yield Malformed("", path, str(error), origin=Origin(Raw(content), "file"))
        return
    tests = dict(parts)
    if kind := kind_of_file(tests):
        if kind.reason or wanted is None or wanted(""):
            yield _read_test("", path, Origin(whole, "file"), kind)
        return
    place: Place = "item" if is_list else "member"
    repeats = Counter(name for name, _ in parts) if len(tests) < len(parts) else None
    holds_tests = False
    for name, part in tests.items():
        if wanted is not None and not wanted(name):
            continue
        if ruled_out is not None and not repeats and ruled_out(name, part):
            holds_tests = True
            continue
        # A copy lets a fixture outlive the rest of its file; a huge one would double the memory.
        origin = Origin(part.copy() if len(part) < _COPY_LIMIT else part, place)
        fixture = _read_test(name, path, origin)
        in_doubt = not holds_tests and isinstance(fixture, Malformed | Unsupported)
        if in_doubt and (reason := _what_else(list(tests.values()))):
            yield Unsupported("", path, reason, origin=Origin(whole, "file"))
            return
        holds_tests = True
        if repeats and repeats[name] > 1:
            reason = f"the test name is repeated: {repeats[name]} tests in the file have it"
            fixture = Malformed(name, path, reason, origin=origin)
        yield fixture


def read_group(content: bytes, name: str, path: str) -> "PreAllocGroup | Malformed":
    """A file of `pre_alloc/`."""
    try:
        origin = Origin(document.split(content).whole, "file")
    except ValueError as error:
        return Malformed(name, path, str(error))
    group: PreAllocGroup | Malformed = _read_test(name, path, origin, GROUP)
    return group


def _read_test(name: str, path: str, origin: Origin, kind: Kind | None = None) -> Any:
    """One test, of the given kind or else of the kind that it appears to be."""
    try:
        test = scalars.members(document.decode(origin.text))
        kind = kind or kind_of_test(test)
        if kind is None or kind.reason:
            return Unsupported(name, path, kind.reason if kind else _UNKNOWN, origin=origin)
        document.refuse_repeated_keys(origin.text, test)
        return _modelled(kind, test, name, path, origin)
    except RecursionError:
        return Malformed(name, path, document.TOO_DEEP, origin=origin)
    except ValueError as error:
        return Malformed(name, path, str(error), origin=origin)


def _modelled(kind: Kind, test: dict[str, Any], name: str, path: str, origin: Origin) -> Any:
    try:
        fixture, unknown = structure(model_of(kind), test)
    except ValueError as error:
        if other := foreign_format(test):
            return Unsupported(name, path, f"the unknown format {other!r:.80}", origin=origin)
        return Malformed(name, path, str(error), forks=forks_named(test), origin=origin)
    # Nobody has seen the model yet, and `evolve` would build it a second time.
    attach = object.__setattr__
    attach(fixture, "name", name)
    attach(fixture, "path", path)
    attach(fixture, "origin", origin)
    attach(fixture, "unchecked", tuple(unknown))
    return fixture


def _what_else(parts: list[Raw]) -> str | None:
    """What a file is, if no part of it can be a test. It then gets one result, not many."""
    reason = None
    for part in parts:
        try:
            value = document.decode(part)
        except (ValueError, RecursionError):
            return None
        if isinstance(value, dict) and (kind := kind_of_test(value)):
            if kind.model:
                return None
            reason = reason or kind.reason
    return reason or _UNKNOWN
