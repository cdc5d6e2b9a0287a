"""Input that precompiles and native managers accept, and near misses. Random bytes never pass."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from hashlib import sha256

from cryptography.hazmat.primitives.asymmetric.ec import SECP256R1, derive_private_key
from hypothesis import strategies as st

from ethfixtures.evm.managers import signatures
from ethfixtures.evm.precompiles.bls12_points import G1Point, G2Point, Scalar
from ethfixtures.evm.precompiles.bls_signatures import SIGNING_DOMAIN
from ethfixtures.evm.precompiles.routines import run
from ethfixtures.forks.precompiles import Precompile
from ethfixtures.models.primitives import HexBytes
from ethfixtures.strategies.cast import SENDER_KEY, family
from ethfixtures.strategies.values import hashes, sized, weighted, words
from ethfixtures.strategies.wire import damaged
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.signing import sign_digest

_BN254_G2 = (  # EIP-197's generator.
    0x198E9393920D483A7260BFB731FB5D25F1AA493335A9E71297E485B7AEF312C2,
    0x1800DEEF121F1E76426A00665E5C4479674322D4F75EDADD46DEBD5CD992F6ED,
    0x090689D0585FF075EC9E99AD690C3395BC4B313370B38EF355ACDADCD122975B,
    0x12C85EA5DB8C6DEB4AAB71808DCB408FE3D1E7690C43D37B4CE6CC0166FA7DAA,
)
_BN254_ORDER = 0x30644E72E131A029B85045B68181585D2833E84879B9709143E1F593F0000001


def _packed(*numbers: int, size: int = 32) -> bytes:
    return b"".join(number.to_bytes(size) for number in numbers)


def _row(*parts: st.SearchStrategy[bytes]) -> st.SearchStrategy[bytes]:
    return st.tuples(*parts).map(b"".join)


def _rows(*parts: st.SearchStrategy[bytes], least: int = 1) -> st.SearchStrategy[bytes]:
    return st.lists(_row(*parts), min_size=least, max_size=2).map(b"".join)


@cache
def _output(name: str, data: bytes) -> bytes:
    return run(Precompile(0, name), data) or b""


def _signature(digest: bytes) -> bytes:
    parity, r, s = sign_digest(digest, SENDER_KEY)
    return digest + _packed(27 + parity, r, s)


def _powers(base: bytes, exponent: bytes, modulus: bytes) -> bytes:
    return _packed(len(base), len(exponent), len(modulus)) + base + exponent + modulus


def _opening(z: int, y: int) -> bytes:
    """Of a constant polynomial, whose proof is the point at infinity."""
    commitment = bytes((G1Point() * Scalar(y)).to_compressed_bytes())
    proof = bytes(G1Point.identity().to_compressed_bytes())
    return b"\x01" + sha256(commitment).digest()[1:] + _packed(z, y) + commitment + proof


def _p256_signature(digest: bytes, key: int) -> bytes:
    """The key serves as the nonce too, since nothing here is secret."""
    curve = SECP256R1()
    point = derive_private_key(key, curve).public_key().public_numbers()
    s = (int.from_bytes(digest) + point.x * key) * pow(key, -1, curve.group_order)
    return digest + _packed(point.x, s % curve.group_order, point.x, point.y)


def _possession(secret: int, signer: int) -> bytes:
    key = bytes((G1Point() * Scalar(secret)).to_compressed_bytes())
    proof = G2Point.hash_to_curve(key, SIGNING_DOMAIN) * Scalar(signer)
    return key + bytes(proof.to_compressed_bytes())


def _points(size: int, make: Callable[[int], bytes]) -> st.SearchStrategy[bytes]:
    """Infinity, and a few points that often meet themselves."""
    return st.integers(0, 3).map(lambda number: make(number) if number else bytes(size))


_word = words().map(_packed)
_small = st.integers(1, 3)
_operand = st.binary(max_size=2) | st.binary(max_size=70)
_field = words().map(lambda number: _packed(number, size=64))
_bn254_g1 = st.sampled_from([0, 1, 2, _BN254_ORDER - 1]).map(
    lambda factor: _output("bn254_multiply", _packed(1, 2, factor))
)
_bn254_g2 = st.sampled_from([bytes(128), _packed(*_BN254_G2)])
_bls12_g1 = _points(128, lambda seed: _output("bls12_map_to_g1", _packed(seed, size=64)))
_bls12_g2 = _points(256, lambda seed: _output("bls12_map_to_g2", _packed(seed, 0, size=64)))

_ACCEPTED: Mapping[str, st.SearchStrategy[bytes]] = {
    "ecrecover": hashes.map(_signature),
    "modexp": st.builds(_powers, _operand, _operand, _operand),
    "bn254_add": _row(_bn254_g1, _bn254_g1),
    "bn254_multiply": _row(_bn254_g1, _word),
    "bn254_pairing": _rows(_bn254_g1, _bn254_g2, least=0),
    "blake2f": _row(
        st.integers(0, 13).map(lambda rounds: rounds.to_bytes(4)),
        sized(16).map(lambda block: block * 13),
        st.sampled_from([b"\0", b"\1"]),
    ),
    "point_evaluation": st.builds(_opening, words(), st.integers(0, 3)),
    "bls12_g1_add": _row(_bls12_g1, _bls12_g1),
    "bls12_g1_msm": _rows(_bls12_g1, _word),
    "bls12_g2_add": _row(_bls12_g2, _bls12_g2),
    "bls12_g2_msm": _rows(_bls12_g2, _word),
    "bls12_pairing": _rows(_bls12_g1, _bls12_g2),
    "bls12_map_to_g1": _field,
    "bls12_map_to_g2": _row(_field, _field),
    "p256_verify": st.builds(_p256_signature, hashes, _small),
    "bls_possession": st.builds(_possession, _small, _small),
}


def precompile_inputs(name: str) -> st.SearchStrategy[bytes]:
    """Input for a precompile such as `modexp`: sound three times in four, and else damaged."""
    return _sometimes_damaged(_ACCEPTED.get(family(name), st.binary(max_size=70))).map(HexBytes)


def manager_inputs(manager: bytes, addresses: Sequence[bytes]) -> st.SearchStrategy[bytes]:
    """Calls of the methods of one of StableNet's native managers, about these accounts."""
    arguments = {
        "address": st.sampled_from([bytes(12) + address for address in addresses]),
        "uint256": st.sampled_from([0, 1, 1000, 2**128]).map(_packed),
    }
    calls = [
        _row(
            st.just(keccak(method.encode())[:4]),
            *(arguments[kind] for kind in method[:-1].partition("(")[2].split(",")),
        )
        for method in signatures(manager)
    ]
    return _sometimes_damaged(st.one_of(calls))


def _sometimes_damaged(inputs: st.SearchStrategy[bytes]) -> st.SearchStrategy[bytes]:
    return weighted((3, inputs), (1, damaged(inputs)))
