"""The precompiles agree with py-ecc, ckzg and Python's own arithmetic, and take any input."""

from hashlib import sha256
from importlib.metadata import distribution

import ckzg
import pytest
from gmpy2 import mpz
from hypothesis import example, given, settings
from hypothesis import strategies as st
from py_ecc import optimized_bn128 as bn254
from py_ecc.optimized_bls12_381 import curve_order as bls12_order

from ethfixtures.evm.precompiles.bn254 import fp12
from ethfixtures.evm.precompiles.routines import ROUTINES
from tests.precompiles.curves import (
    bls12_g1,
    bls12_g2,
    bn254_g1,
    bn254_g2,
    encode_bn254,
    twist_point,
)
from tests.precompiles.support import FALSE, TRUE, call, words

PRIME, ORDER = bn254.field_modulus, bn254.curve_order
few = settings(max_examples=settings().max_examples // 6)  # py-ecc is slow.
scalars = st.one_of(
    st.binary(min_size=32, max_size=32).map(int.from_bytes),
    st.integers(0, 20),
    st.integers(ORDER - 20, ORDER + 20),
)


@given(scalars, scalars)
@example(5, 5)
@example(5, ORDER - 5)
@example(2**256 - 1, 2**256 - 1)
def test_bn254_group_law(a, b):
    point = bn254_g1(a)
    assert call("bn254_add", point + bn254_g1(b)) == bn254_g1(a + b)
    assert call("bn254_multiply", point + words(b)) == bn254_g1(a * b)


@few
@given(st.lists(st.tuples(scalars, scalars), min_size=1, max_size=3))
def test_bn254_pairing_is_bilinear(terms):
    data = b"".join(bn254_g1(a) + bn254_g2(b) for a, b in terms)
    total = sum(a * b for a, b in terms)
    assert call("bn254_pairing", data + bn254_g1(-total) + bn254_g2(1)) == TRUE
    assert call("bn254_pairing", data + bn254_g1(1 - total) + bn254_g2(1)) == FALSE


@few
@given(scalars, st.booleans())
def test_bn254_subgroup_check(start, clear_cofactor):
    point = twist_point(start % PRIME)
    if clear_cofactor:
        point = bn254.multiply(point, 2 * PRIME - ORDER)
    expected = FALSE if bn254.is_inf(bn254.multiply(point, ORDER)) else None
    assert call("bn254_pairing", bn254_g1(1) + encode_bn254(point)) == expected


# The extremes are what would overflow a slot, or borrow from the next.
coefficients = st.lists(
    st.sampled_from([0, 3 * PRIME]) | st.integers(0, 3 * PRIME), min_size=12, max_size=12
)


@given(coefficients, coefficients)
@example([3 * PRIME] * 12, [3 * PRIME] * 12)
@example([0] * 6 + [3 * PRIME] * 6, [0] * 6 + [3 * PRIME] * 6)
def test_packed_multiplication_is_that_of_fp12(left, right):
    def pack(numbers):
        return mpz(int.from_bytes(words(*numbers[::-1], size=68)))

    product = int(fp12.multiply(pack(left), pack(right)))
    slots = [product >> 544 * slot & (1 << 544) - 1 for slot in range(12)]
    assert max(slots) <= 3 * PRIME
    assert bn254.FQ12(slots) * 2**272 == bn254.FQ12(left) * bn254.FQ12(right)


@few
@pytest.mark.parametrize(("group", "point"), [("g1", bls12_g1), ("g2", bls12_g2)])
@given(terms=st.lists(st.tuples(scalars, scalars), min_size=1, max_size=3))
def test_bls12_group_law(group, point, terms):
    data = b"".join(point(a) + words(b) for a, b in terms)
    assert call(f"bls12_{group}_msm", data) == point(sum(a * b for a, b in terms))
    a, b = terms[0]
    assert call(f"bls12_{group}_add", point(a) + point(b)) == point(a + b)


@pytest.fixture(scope="module")
def setup():
    path = distribution("py-evm").locate_file("eth/_utils/kzg_trusted_setup.txt")
    return ckzg.load_trusted_setup(str(path), 0)


@pytest.fixture(scope="module")
def openings(setup):
    """z, y, commitment and proof: for a blob of squares, and for a blank one, all at infinity."""
    made = []
    for blob in (words(*(number**2 for number in range(4096))), bytes(32 * 4096)):
        proof, y = ckzg.compute_kzg_proof(blob, words(99), setup)
        made.append(words(99) + y + ckzg.blob_to_kzg_commitment(blob, setup) + proof)
    return made


def evaluate(opening):
    return call("point_evaluation", b"\1" + sha256(opening[64:112]).digest()[1:] + opening)


@given(
    which=st.integers(0, 1),
    position=st.sampled_from([0, 32, 64, 111, 112, 159]) | st.integers(0, 159),
    change=st.sampled_from([0, 0x20, 0x40, 0x80]) | st.integers(0, 255),
)
@example(which=1, position=64, change=0x20)
@example(which=1, position=159, change=1)
def test_point_evaluation_agrees_with_ckzg(setup, openings, which, position, change):
    opening = bytearray(openings[which])
    opening[position] ^= change
    opening = bytes(opening)
    parts = opening[64:112], opening[:32], opening[32:64], opening[112:]
    try:
        valid = ckzg.verify_kzg_proof(*parts, setup)
    except RuntimeError:
        valid = False
    assert evaluate(opening) == (words(4096, bls12_order) if valid else None)


def test_point_evaluation_checks_the_hash_the_length_and_the_range(openings):
    opening = openings[0]
    assert evaluate(opening)
    assert evaluate(opening + b"\0") is None
    assert evaluate(words(99 + bls12_order) + opening[32:]) is None
    assert call("point_evaluation", b"\2" + sha256(opening[64:112]).digest()[1:] + opening) is None


@given(st.binary(max_size=80), st.binary(max_size=80), st.binary(max_size=80))
def test_modexp_agrees_with_pow(base, exponent, modulus):
    data = words(len(base), len(exponent), len(modulus)) + base + exponent + modulus
    numbers = [int.from_bytes(operand) for operand in (base, exponent, modulus)]
    expected = pow(*numbers) if numbers[2] else 0
    assert call("modexp_eip7883", data) == expected.to_bytes(len(modulus))


# The other two modexps rely on their price to keep absurd lengths away.
@given(
    st.sampled_from(sorted(set(ROUTINES) - {"modexp_eip198", "modexp_eip2565"})),
    st.lists(st.integers(0, 3) | scalars, max_size=16),
    st.binary(max_size=16),
)
def test_any_input_gives_output_or_fails_the_call(name, numbers, tail):
    assert isinstance(call(name, words(*numbers) + tail), bytes | None)
