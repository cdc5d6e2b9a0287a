import hashlib
import struct
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.hashes import SHA256
from eth_keys import keys

from ethfixtures.evm.precompiles.routines import ROUTINES, price, run, run_own
from ethfixtures.forks import precompiles
from ethfixtures.forks.precompiles import Precompile
from tests.precompiles.support import TRUE, call, words

BUILT_IN = [
    precompile
    for value in vars(precompiles).values()
    for precompile in (value if isinstance(value, tuple) else [value])
    if isinstance(precompile, Precompile)
]
LATEST = {precompile.name: precompile for precompile in BUILT_IN}
DIGEST = hashlib.sha256(b"message").digest()


def test_every_listed_precompile_has_a_routine():
    assert set(LATEST) == set(ROUTINES)


@pytest.mark.parametrize(
    ("name", "size", "gas"),
    [
        ("ecrecover", 500, 3000),
        ("sha256", 0, 60),
        ("sha256", 33, 84),
        ("ripemd160", 32, 720),
        ("identity", 65, 24),
        ("bn254_pairing", 0, 45_000),
        ("bn254_pairing", 2 * 192 + 191, 113_000),
        ("blake2f", 213, 0x01010101),
        ("blake2f", 214, 0),
        ("bls12_g1_msm", 159, 0),
        ("bls12_g1_msm", 160, 12_000),
        ("bls12_g1_msm", 2 * 160, 22_776),
        ("bls12_g1_msm", 200 * 160, 200 * 12 * 519),
        ("bls12_g2_msm", 2 * 288, 45_000),
        ("bls12_g2_msm", 129 * 288, 1_520_910),
        ("bls12_pairing", 2 * 384, 102_900),
    ],
)
def test_price(name, size, gas):
    assert price(LATEST[name], b"\1" * size) == gas


def test_a_users_routine_is_priced_by_words_whatever_its_name():
    own = Precompile(9, "blake2f", 10, 2, run=lambda data: data[::-1] or None)
    assert price(own, bytes(33)) == 14
    assert [run_own(own, data, None) for data in (b"ab", b"")] == [b"ba", None]


def test_a_users_price_applies_to_a_built_in_routine():
    own = Precompile(4, "identity", price=len)
    assert (price(own, b"abc"), run(own, b"abc")) == (3, b"abc")


def test_an_unknown_routine_is_named():
    with pytest.raises(ValueError, match="'sha512'"):
        call("sha512", b"")


def test_pricing_and_small_work_load_no_curve_library():
    script = """
import sys
from ethfixtures.evm.precompiles.routines import ROUTINES, Precompile, price, run
for name in ROUTINES:
    price(Precompile(0, name), bytes(400))
run(Precompile(0, "modexp_eip198"), (1).to_bytes(32) * 3 + b"abc")
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"gmpy2", "py_arkworks_bls12381", "cryptography", "blake2b"} & set(loaded)


def test_ripemd160():
    assert call("ripemd160", b"") == words(0x9C1185A5C5E9FC54612808977EE8F548B2258D31)


def test_ecrecover():
    key = keys.PrivateKey(words(7))
    parity, r, s = key.sign_msg_hash(DIGEST).vrs
    order = 2**256 - 0x14551231950B75FC4402DA1732FC9BEBF
    signer = key.public_key.to_canonical_address().rjust(32, b"\0")
    assert call("ecrecover", DIGEST + words(27 + parity, r, s) + b"surplus") == signer
    assert call("ecrecover", DIGEST + words(28 - parity, r, order - s)) == signer
    for bad in ((parity, r, s), (29, r, s), (283, r, s), (27, 0, s), (27, r, order), (27, 5, s)):
        assert call("ecrecover", DIGEST + words(*bad)) == b""
    assert call("ecrecover", b"") == b""


def test_blake2f_makes_the_hash_of_one_block():
    roots = (
        0x6A09E667F3BCC908 ^ 0x01010040,
        *(0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1, 0x510E527FADE682D1),
        *(0x9B05688C2B3E6C1F, 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179),
    )
    data = (12).to_bytes(4) + struct.pack("<8Q128s2Q", *roots, b"message", 7, 0)
    assert call("blake2f", data + b"\1") == hashlib.blake2b(b"message").digest()
    assert [call("blake2f", data + end) for end in (b"", b"\2", b"\1\1")] == [None] * 3


def test_p256():
    key = ec.derive_private_key(7, ec.SECP256R1())
    r, s = utils.decode_dss_signature(key.sign(b"message", ec.ECDSA(SHA256())))
    point = key.public_key().public_numbers()
    x, y = point.x, point.y
    order = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
    assert call("p256_verify", DIGEST + words(r, s, x, y)) == TRUE
    assert call("p256_verify", DIGEST + words(r, order - s, x, y)) == TRUE
    for bad in ((s, r, x, y), (0, s, x, y), (r, order, x, y), (r, s, x, y + 1), (r, s, 0, 0)):
        assert call("p256_verify", DIGEST + words(*bad)) == b""
    assert call("p256_verify", DIGEST + words(r, s, x, y) + b"\0") == b""
