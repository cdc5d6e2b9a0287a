"""`loads` and `dumps`: between JSON text and fixtures, without loss."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Final

import attrs
import msgspec

from ethfixtures.models import document
from ethfixtures.models.arguments import require
from ethfixtures.models.base import BaseFixture, Malformed, Unsupported
from ethfixtures.models.converter import make_converter, structure, unstructure
from ethfixtures.models.keys import keys_of
from ethfixtures.models.reading import read_fixtures

if TYPE_CHECKING:
    from ethfixtures.models.fixture import Fixture

_INDENT: Final = " " * 4

converter: Final = make_converter()
"""For users. The loader has its own, so a hook that they register changes no verdict."""


def loads(text: str | bytes, *, path: str = "") -> tuple["Fixture", ...]:
    """Every test in the text of one file. What cannot be read is `Malformed` or `Unsupported`."""
    require("text", text, str | bytes, "the text of a file (`load` takes a path)")
    require("path", path, str, "a string")
    content = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    return tuple(read_fixtures(content, path))


def dumps(fixtures: "Fixture | Iterable[Fixture]") -> str:
    """The text of a file that holds these fixtures.

    What was loaded keeps its spelling and its unknown fields. What is new or changed is spelled
    as execution-spec-tests does it.
    """
    tests = list(fixtures) if isinstance(fixtures, Iterable) else [fixtures]
    for test in tests:
        require("each fixture", test, BaseFixture, "a test, as `load` gives")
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
        original = document.decode(test.origin.text)
        written = _edited(test, structure(type(test), original)[0], original)
    return _format(written).replace("\n", "\n" + indent)


def _edited(new: object, old: object, original: object) -> object:
    """The JSON that `old` was read from, with only the fields in which `new` differs rewritten."""
    model: type = type(new)
    keys = keys_of(model)
    members = dict(keys.members(original))
    for field in keys.fields:
        held, before = getattr(new, field.name), getattr(old, field.name)
        if held == before:
            continue
        owned = keys.owned(field, members)
        written: Any = {}
        if field.is_spread(owned):
            written = _merged(held, before, unstructure(held, field.type), owned) or {}
        elif held is not None or not field.omits(held):
            is_named_row = keys.is_row and isinstance(original, dict) and field.aliases
            usual = field.aliases[0] if is_named_row else field.key
            key, item = next(iter(owned.items()), (usual, None))
            written = {key: _merged(held, before, unstructure(held, field.type), item)}
        members = {key: item for key, item in members.items() if key not in owned or key in written}
        members |= written
    return keys.joined(members)


def _merged(new: Any, old: Any, fresh: Any, original: Any) -> Any:
    """`fresh`, the JSON of `new`, with the original in each place where `old` is the same."""
    if original is None:
        return fresh
    if new == old:
        return original
    if attrs.has(type(new)) and type(old) is type(new):
        return _edited(new, old, original)
    if isinstance(new, Mapping) and isinstance(old, Mapping):
        spellings = dict(zip(old, original, strict=True))
        written = {}
        for key, (usual, item) in zip(new, fresh.items(), strict=True):
            spelled = spellings.get(key, usual)
            written[spelled] = _merged(new[key], old.get(key), item, original.get(spelled))
        return written
    if isinstance(new, tuple) and isinstance(old, tuple):
        # An only item may stand without a list.
        items, originals = ([it] if isinstance(it, dict) else list(it) for it in (fresh, original))
        merged = list(map(_merged, new, old, items, originals)) + items[len(old) :]
        return merged[0] if isinstance(original, dict) and len(merged) == 1 else merged
    return fresh
