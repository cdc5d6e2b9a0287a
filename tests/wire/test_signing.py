import pytest

from ethfixtures.wire.addresses import create2_address
from ethfixtures.wire.signing import SECP256K1_ORDER, address_of, recover_address, sign_digest

DIGEST = b"\x11" * 32
KEY = b"\x22" * 32


def test_a_high_s_recovers_the_same_address():
    y_parity, r, s = sign_digest(DIGEST, KEY)
    assert recover_address(DIGEST, 1 - y_parity, r, SECP256K1_ORDER - s) == address_of(KEY)


@pytest.mark.parametrize(
    "signature",
    [(2, 2, 1), (-1, 1, 1), (0, 0, 1), (0, 1, 0), (0, SECP256K1_ORDER, 1), (0, 1, 2**256)],
)
def test_values_out_of_range_recover_nothing(signature):
    assert recover_address(DIGEST, *signature) is None


@pytest.mark.parametrize("key", [b"\1", bytes(32), SECP256K1_ORDER.to_bytes(32, "big")])
def test_a_key_out_of_range_is_refused(key):
    with pytest.raises(ValueError, match="a secret key is 32 bytes"):
        address_of(key)


def test_create2_gives_the_first_example_of_eip_1014():
    assert create2_address(bytes(20), 0, b"\0").hex() == "4d1a2e2bb4f88f0250f26ffff098b0b30b26bf38"
