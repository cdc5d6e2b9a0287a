"""What the verifiers know of a header follows from its two declarations."""

import pytest
from attrs import fields

from ethfixtures.models.converter import structure_strictly, unstructure
from ethfixtures.models.decoded import DecodedHeader
from ethfixtures.verifiers.claims.headers import compare_header, header_from, spell_out
from ethfixtures.wire.encoding import encode_list
from ethfixtures.wire.header import Header, decode_header, header_items

SIZES = {"coinbase": 20, "bloom": 256, "nonce": 8}
NUMBERS = {each.name for each in fields(DecodedHeader) if "int" in str(each.type)}
FULL = Header(
    **{
        name: at if claim.name in NUMBERS else bytes([at]) * SIZES.get(name, 32)
        for at, (name, claim) in enumerate(
            zip(Header.FIELDS, fields(DecodedHeader), strict=False), 1
        )
    }
)


def test_every_field_keeps_its_place_and_its_type_in_the_model():
    claimed = spell_out(FULL)
    assert header_from(claimed) == FULL == decode_header(encode_list(header_items(FULL)))
    assert structure_strictly(DecodedHeader, unstructure(claimed)) == claimed


@pytest.mark.parametrize("name", Header.FIELDS)
def test_a_wrong_field_is_told_under_its_key_in_the_fixture(name):
    value = getattr(FULL, name)
    other = FULL.replace(**{name: value + 1 if isinstance(value, int) else bytes(len(value))})
    written, changed = unstructure(spell_out(FULL)), unstructure(spell_out(other))
    found = compare_header("header", spell_out(FULL), other, other.hash)
    assert [each.claim for each in found] == [
        f"header.{key}" for key in written if written[key] != changed[key]
    ]
