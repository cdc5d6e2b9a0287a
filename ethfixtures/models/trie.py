"""Trie tests: roots, the order of keys, and the hex-prefix encoding of paths."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, TypeAlias

from attrs import field, frozen

from ethfixtures.models import scalars
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.layout import QUIET, Info, Key, Number, Row, Spelling
from ethfixtures.models.primitives import Hash32, Json
from ethfixtures.models.value import Value

Write: TypeAlias = tuple[bytes, bytes | None]
"""A key and its new value. None deletes the key."""

Entries: TypeAlias = tuple[Write, ...] | Mapping[bytes, bytes | None]


def _read_string(value: object, _: object = None) -> bytes:
    spelled = scalars.text(value)
    return scalars.data(spelled) if spelled.startswith("0x") else spelled.encode()


def _read_write(pair: object) -> Write:
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise scalars.unexpected("a list of a key and a value", pair)
    key, value = pair
    return _read_string(key), None if value is None else _read_string(value)


def _read_entries(value: object, _: object) -> Entries:
    if not isinstance(value, dict):
        return tuple(map(_read_write, scalars.items(value)))
    return scalars.distinct(dict(map(_read_write, value.items())), value, _read_string)


def _write_entries(entries: Entries) -> Json:
    pairs = [
        (scalars.prefixed_hex(key), None if value is None else scalars.prefixed_hex(value))
        for key, value in (entries if isinstance(entries, tuple) else entries.items())
    ]
    return pairs if isinstance(entries, tuple) else dict(pairs)


_String = Annotated[bytes, Spelling(_read_string, scalars.prefixed_hex)]


@frozen(kw_only=True)
class TrieTest(BaseFixture):
    """Only the file's name says whether keys are hashed first: it then has `secure` in it."""

    format: ClassVar[str] = "trie"

    entries: Annotated[Entries, Key("in"), Spelling(_read_entries, _write_entries)]
    """A tuple is applied in order; a mapping gives the same root in any order."""
    root: Hash32
    hex_encoded: Annotated[bool, QUIET] = False
    info: Info = field(factory=dict)

    def writes(self) -> tuple[Write, ...]:
        return self.entries if isinstance(self.entries, tuple) else tuple(self.entries.items())


@frozen
class Neighbours(Value, Row):
    """The keys on either side of `key`; empty where there is none."""

    key: _String
    previous: _String
    next: _String


@frozen(kw_only=True)
class TrieOrderTest(BaseFixture):
    format: ClassVar[str] = "trie_order"

    keys: Annotated[tuple[_String, ...], Key("in")]
    probes: Annotated[tuple[Neighbours, ...], Key("tests")]
    info: Info = field(factory=dict)


@frozen(kw_only=True)
class HexPrefixTest(BaseFixture):
    format: ClassVar[str] = "hex_prefix"

    nibbles: Annotated[tuple[Number, ...], Key("seq")]
    is_leaf: Annotated[bool, Key("term")]
    encoded: Annotated[bytes, Key("out")]
    info: Info = field(factory=dict)
