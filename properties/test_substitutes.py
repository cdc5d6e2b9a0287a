"""Each substitute equals the library that it stands in for, wherever that is installed."""

from importlib import import_module

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ethfixtures.evm.build import COMPILED
from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.evm.precompiles import blake2_substitute, bls12_substitute
from ethfixtures.evm.precompiles.bls12 import decompress
from ethfixtures.wire import keccak_substitute, secp256k1_substitute
from ethfixtures.wire.signing import SECP256K1_ORDER

few = settings(max_examples=max(settings().max_examples // 10, 3))  # py-ecc is slow.
MODULUS, ORDER = bls12_substitute.curve.field_modulus, bls12_substitute.curve.curve_order


def exactly(size):
    return st.binary(min_size=size, max_size=size)


def near(*edges, size=32):
    numbers = [st.integers(max(edge - 3, 0), edge + 3) for edge in edges]
    return exactly(size) | st.one_of(numbers).map(lambda number: number.to_bytes(size))


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except ValueError:
        return "refused"


@given(st.integers(0, 300).flatmap(exactly), st.sampled_from(["keccak_256", "keccak_512"]))
def test_keccak(data, name):
    usual = pytest.importorskip("sha3")
    assert getattr(keccak_substitute, name)(data).digest() == getattr(usual, name)(data).digest()


@given(st.integers(0, 45), exactly(208), st.booleans())
@example(20_000, b"\xff" * 208, True)
@example(11, (bytes(7) + b"\x80") * 26, False)
def test_blake2(rounds, words, is_final):
    usual = pytest.importorskip("blake2b")
    data = rounds.to_bytes(4) + words + bytes([is_final])
    assert blake2_substitute.decode_and_compress(data) == bytes(usual.decode_and_compress(data))


@pytest.mark.skipif(COMPILED, reason="the compiled build has no such limit")
def test_pure_blake2_refuses_hours_of_rounds():
    with pytest.raises(LimitExceededError, match="4294967295 rounds"):
        blake2_substitute.decode_and_compress(b"\xff" * 4 + bytes(209))


def usual_secp256k1():
    pytest.importorskip("coincurve")
    return import_module("ethfixtures.wire.secp256k1")


scalars = near(1, SECP256K1_ORDER // 2, SECP256K1_ORDER - 1).filter(
    lambda scalar: 0 < int.from_bytes(scalar) < SECP256K1_ORDER
)
GENERATOR_X = bytes.fromhex("79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798")


@given(near(0, SECP256K1_ORDER), scalars, scalars, st.integers(0, 1))
@example((1).to_bytes(32), GENERATOR_X, (1).to_bytes(32), 0)  # The key would be at infinity.
def test_recovery(digest, r, s, y_parity):
    arguments = digest, r + s + bytes([y_parity])
    expected = outcome(usual_secp256k1().recover_key, *arguments)
    assert outcome(secp256k1_substitute.recover_key, *arguments) == expected


@given(near(0, SECP256K1_ORDER), scalars)
def test_signing(digest, key):
    usual = usual_secp256k1()
    assert secp256k1_substitute.sign(digest, key) == usual.sign(digest, key)
    assert secp256k1_substitute.public_key(key) == usual.public_key(key)


def assert_same_on_bls12(work):
    usual = pytest.importorskip("py_arkworks_bls12381")
    assert outcome(work, bls12_substitute) == outcome(work, usual)


groups = pytest.mark.parametrize(("group", "degree"), [("G1Point", 1), ("G2Point", 2)])
elements = near(0, MODULUS, size=48) | st.integers(0, MODULUS - 1).map(lambda n: n.to_bytes(48))


@groups
@few
@given(a=near(0, ORDER), b=near(0, ORDER))
@example(a=bytes(32), b=bytes(32))
@example(a=(5).to_bytes(32), b=(5).to_bytes(32))
def test_bls12_group_law(group, degree, a, b):
    def work(library):
        kind, scalar = getattr(library, group), library.Scalar.from_be_bytes_mod_order
        left, right = kind() * scalar(a), kind() * scalar(b)
        total = kind.multiexp_unchecked([left, right], [scalar(b), -library.Scalar(2)])
        points = [left + right, left - right, -left, total]
        forms = [(point.to_xy_bytes_be(), point.to_compressed_bytes()) for point in points]
        back = kind.from_xy_bytes_be(forms[0][0]), kind.from_compressed_bytes(forms[0][1])
        return forms, back == (points[0],) * 2, left == right, left == kind.identity()

    assert_same_on_bls12(work)
    assert_same_on_bls12(lambda library: int(library.Scalar.from_be_bytes(a)))


@groups
@few
@given(numbers=st.lists(elements, min_size=4, max_size=4), flags=st.integers(0, 7))
@example(numbers=[bytes(48), (2).to_bytes(48)] * 2, flags=4)  # (0, 2) has order 3 in G1.
@example(numbers=[bytes(48)] * 4, flags=6)
@example(numbers=[bytes(48)] * 4, flags=7)
def test_bls12_decoding(group, degree, numbers, flags):
    x, xy = b"".join(numbers[:degree]), b"".join(numbers[: 2 * degree])
    mapping = "map_from_fp_be" if degree == 1 else "map_from_fp2_be"
    readers = [(mapping, x), ("from_xy_bytes_be", xy), ("from_xy_bytes_unchecked_be", xy)]
    for name, data in [*readers, *((name, data[1:]) for name, data in readers)]:
        assert_same_on_bls12(
            lambda library, name=name, data=data: getattr(getattr(library, group), name)(
                data
            ).to_xy_bytes_be()
        )
    flagged = bytes([flags << 5 | x[0] & 31]) + x[1:]
    assert_same_on_bls12(
        lambda library: decompress(getattr(library, group), flagged).to_xy_bytes_be()
    )


@settings(max_examples=max(few.max_examples // 3, 2))
@given(st.binary(max_size=40), st.integers(0, 2**64), st.booleans())
@example(b"", 7, True)
@example(b"", 7, False)
def test_bls12_signatures(message, secret, is_honest):
    def work(library):
        hashed = library.G2Point.hash_to_curve(message, b"domain")
        key = library.G1Point() * library.Scalar(secret)
        signature = hashed * library.Scalar(secret if is_honest else secret + 1)
        holds = library.GT.pairing_check([key, -library.G1Point()], [hashed, signature])
        assert holds == is_honest
        return signature.to_compressed_bytes()

    assert_same_on_bls12(work)
