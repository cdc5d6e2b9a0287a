import pytest
from py_ecc.optimized_bls12_381 import field_modulus

from tests.precompiles.curves import bls12_g1, bls12_g2
from tests.precompiles.support import FALSE, TRUE, call, words

G1, G2 = bls12_g1(1), bls12_g2(1)
ORDER_THREE = words(0, 2, size=64)  # On the curve, outside the subgroup.
VALID = {
    "bls12_g1_add": G1 + G1,
    "bls12_g2_add": G2 + G2,
    "bls12_g1_msm": G1 + words(2),
    "bls12_g2_msm": G2 + words(2),
    "bls12_pairing": G1 + G2,
    "bls12_map_to_g1": words(1, size=64),
    "bls12_map_to_g2": words(1, 2, size=64),
}


@pytest.mark.parametrize(("name", "data"), VALID.items(), ids=VALID)
def test_bad_input_fails(name, data):
    assert call(name, data)
    first = int.from_bytes(data[:64])
    # The library's own encoding keeps flags in the top three of an element's 384 bits.
    for excess in (field_modulus, 1 << 381, 1 << 382, 1 << 383, 1 << 384, 1 << 511):
        assert call(name, words(first + excess, size=64) + data[64:]) is None
    for size in range(len(data) + 130):
        if size != len(data):
            assert call(name, (data + bytes(130))[:size]) is None


@pytest.mark.parametrize("flag", [1 << 381, 1 << 382, 1 << 383])
def test_no_coordinate_may_carry_a_flag(flag):
    for name, point in (("bls12_g1_add", G1), ("bls12_g2_add", G2)):
        for base in (point, bytes(len(point))):
            for shift in range(0, 8 * len(point), 512):
                flagged = (int.from_bytes(base) + (flag << shift)).to_bytes(len(point))
                assert call(name, flagged + point) is None


def test_only_addition_takes_a_point_outside_the_subgroup():
    assert call("bls12_g1_add", ORDER_THREE * 2) == words(0, field_modulus - 2, size=64)
    assert call("bls12_g1_msm", ORDER_THREE + words(0)) is None
    assert call("bls12_pairing", ORDER_THREE + bytes(256)) is None
    assert call("bls12_g1_add", words(0, 3, size=64) + G1) is None


def test_pairing():
    assert call("bls12_pairing", bls12_g1(6) + G2 + bls12_g1(-2) + bls12_g2(3)) == TRUE
    assert call("bls12_pairing", bls12_g1(6) + G2 + bls12_g1(-2) + bls12_g2(4)) == FALSE
    assert call("bls12_pairing", bytes(128) + G2 + G1 + bytes(256)) == TRUE
