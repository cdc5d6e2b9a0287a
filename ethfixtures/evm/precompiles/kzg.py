"""The point evaluation precompile (EIP-4844)."""

from hashlib import sha256
from typing import Final

from ethfixtures.evm.precompiles.bls12 import decompress
from ethfixtures.evm.precompiles.bls12_points import GT, G1Point, G2Point, Scalar
from ethfixtures.evm.precompiles.words import failing_on_bad_input

_FIELD_ELEMENTS_PER_BLOB: Final = 4096
_BLS_MODULUS: Final = int(-Scalar(1)) + 1
_OUTPUT: Final = _FIELD_ELEMENTS_PER_BLOB.to_bytes(32) + _BLS_MODULUS.to_bytes(32)

# The ceremony's secret s times the generator of G2: all of the trusted setup that checking needs.
_SECRET_IN_G2: Final = G2Point.from_compressed_bytes(
    bytes.fromhex(
        "b5bfd7dd8cdeb128843bc287230af38926187075cbfbefa81009a2ce615ac53d"
        "2914e5870cb452d2afaaab24f3499f72185cbfee53492714734429b7b38608e2"
        "3926c911cceceac9a36851477ba4c60b087041de621000edc98edada20c1def2"
    )
)


@failing_on_bad_input
def evaluate_point(data: bytes) -> bytes:
    """Takes versioned hash, z, y, commitment and proof; succeeds if the polynomial is y at z."""
    if len(data) != 192 or data[:32] != b"\x01" + sha256(data[96:144]).digest()[1:]:
        raise ValueError("the input does not hold a commitment and its versioned hash")
    z, y = Scalar.from_be_bytes(data[32:64]), Scalar.from_be_bytes(data[64:96])
    commitment, proof = decompress(G1Point, data[96:144]), decompress(G1Point, data[144:])
    # commitment - y = proof * (s - z), with z moved over to G1, where multiplying is cheaper.
    shifted = commitment - G1Point() * y + proof * z
    if not GT.pairing_check([-shifted, proof], [G2Point(), _SECRET_IN_G2]):
        raise ValueError("the proof is wrong")
    return _OUTPUT
