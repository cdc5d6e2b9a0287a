from itertools import product
from math import gcd

import pytest
from py_ecc import optimized_bn128 as reference

from ethfixtures.evm.precompiles.bn254.parameters import ORDER, PRIME, SEED
from tests.precompiles.curves import bn254_g1, bn254_g2, encode_bn254, twist_point
from tests.precompiles.support import FALSE, TRUE, call, words

G1, G2 = bn254_g1(1), bn254_g2(1)
COFACTOR = int(2 * PRIME - ORDER)


@pytest.mark.parametrize("bad", [(1, 3), (0, 1), (PRIME + 1, 2), (1, PRIME + 2), (PRIME, PRIME)])
def test_a_bad_first_point_fails_every_call(bad):
    point = words(*bad)
    assert call("bn254_add", point + G1) is None
    assert call("bn254_add", G1 + point) is None
    assert call("bn254_multiply", point + words(0)) is None
    assert call("bn254_pairing", point + bytes(128)) is None


def test_scalars_whose_halves_meet_or_cancel():
    rotation = int(36 * SEED**3 + 18 * SEED**2 + 6 * SEED + 1)
    for a, b in product((-14, -6, -2, -1, 0, 1, 2, 6, 14), repeat=2):
        scalar = (a + b * rotation) % int(ORDER)
        assert call("bn254_multiply", G1 + words(scalar)) == bn254_g1(scalar)


def test_short_input_is_padded_and_surplus_ignored():
    assert call("bn254_add", b"") == bytes(64)
    assert call("bn254_add", G1 + G1 + b"surplus") == bn254_g1(2)
    assert call("bn254_multiply", G1 + b"\1") == bn254_g1(1 << 248)


@pytest.mark.parametrize(
    ("data", "output"),
    [
        (b"", TRUE),
        (G1 + bytes(128), TRUE),
        (bytes(64) + G2, TRUE),
        (G1 + G2, FALSE),
        (G1 + G2 + G1 + G2, FALSE),
        (G1 + G2 + bn254_g1(-1) + G2, TRUE),
        (G1 + G2 + G1 + bn254_g2(-1), TRUE),
        (G1 + G2 + b"\0", None),
        (bytes(191), None),
    ],
    ids=lambda value: value and len(value),
)
def test_pairing(data, output):
    assert call("bn254_pairing", data) == output


def test_pairing_over_more_than_one_batch():
    data = b"".join(G1 + bn254_g2(scalar) for scalar in range(2, 42))
    total = sum(range(2, 42))
    assert call("bn254_pairing", data + bn254_g1(-total) + G2) == TRUE
    assert call("bn254_pairing", data + bn254_g1(total) + G2) == FALSE


def test_a_bad_second_point_fails_whatever_it_is_paired_with():
    outside = twist_point(1)
    small = reference.multiply(outside, int(ORDER) * COFACTOR // 10069)
    assert not reference.is_inf(small)
    for bad in (
        G2[:-1] + b"\0",
        words(int.from_bytes(G2[:32]) + PRIME) + G2[32:],
        words(0, 1, 0, 2),  # On the curve rather than its twist.
        *map(encode_bn254, (outside, small, reference.add(small, reference.G2))),
    ):
        for data in (G1 + bad, bytes(64) + bad, G1 + bad + bn254_g1(-1) + bad):
            assert call("bn254_pairing", data) is None


def test_the_subgroup_check_admits_nothing_but_g2():
    # With ψ² = tψ - p, the check's map 6u + 2 + ψ - ψ² + ψ³ is a + bψ. The order of any point
    # that it sends to infinity divides its degree.
    trace = PRIME + 1 - ORDER
    a = 6 * SEED + 2 + PRIME - trace * PRIME
    b = 1 - trace + trace**2 - PRIME
    degree = a * a + a * b * trace + b * b * PRIME
    assert gcd(int(degree), COFACTOR * int(ORDER)) == ORDER
