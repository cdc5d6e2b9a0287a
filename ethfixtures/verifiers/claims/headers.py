"""Holding a header that a fixture spells out against the one in its RLP."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from ethfixtures.models.decoded import DecodedHeader
from ethfixtures.models.keys import keys_of
from ethfixtures.models.primitives import Hash32
from ethfixtures.verifiers.claims.values import compare
from ethfixtures.verifiers.results import Mismatch
from ethfixtures.wire.header import Header, encode_header

# The model declares the fields of `Header.FIELDS` in the same order, and then `hash`.
_NAMES = {each.key: each.name for each in keys_of(DecodedHeader).fields if each.name != "hash"}
_claimed_values = attrgetter(*_NAMES.values())
_real_values = attrgetter(*Header.FIELDS)


def header_from(claimed: object, **given: Any) -> Header:
    """From a `DecodedHeader`, or any model with some of its fields. The rest are defaults."""
    values = [getattr(claimed, name, None) for name in _NAMES.values()]
    pairs = zip(Header.FIELDS, values, strict=True)
    return Header(**{name: value for name, value in pairs if value is not None} | given)


def spell_out(header: Header, block_hash: bytes | None = None) -> DecodedHeader:
    """`block_hash` is for a consensus whose blocks do not go by their header's own."""
    values = dict(zip(_NAMES.values(), _real_values(header), strict=True))
    return DecodedHeader(**values, hash=Hash32(block_hash or header.hash))


def compare_header(
    where: str, claimed: DecodedHeader, found: Header, found_hash: bytes
) -> Iterator[Mismatch]:
    expected, real = _claimed_values(claimed), _real_values(found)
    # An invalid header that leaves out a field decodes with the next one in its place.
    if expected != real and encode_header(header_from(claimed)) != encode_header(found):
        for key, left, right in zip(_NAMES, expected, real, strict=True):
            yield from compare(f"{where}.{key}", left, right)
    yield from compare(f"{where}.hash", claimed.hash, found_hash)
