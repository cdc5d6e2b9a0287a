"""`keyaddrtest.json`: from a seed to a key, its address and a signature."""

from collections.abc import Sequence

from ethfixtures.models.signing import KeyAddressTest
from ethfixtures.verifiers.claims import compare, show
from ethfixtures.verifiers.dispatch import Check
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Mismatch, Verdict
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.signing import address_of, recover_address

STORES_STATE = False


def cases(test: KeyAddressTest) -> Sequence[Case]:
    return (Case(),)


def checker(test: KeyAddressTest, options: Options) -> Check:
    return lambda case, scheme: verify_key_address(test)


def verify_key_address(test: KeyAddressTest) -> Verdict:
    key = keccak(test.seed.encode())
    address = address_of(key)
    mismatches = compare("key", test.key, key) + compare("addr", test.address, address)
    # A key has many valid signatures for one message, so this one is recovered, not made again.
    signature = test.signature
    signer = recover_address(keccak(b""), signature.v - 27, signature.r, signature.s)
    if signer != address:
        expected = f"a signature by {show(address)}"
        mismatches += (Mismatch("sig_of_emptystring", expected, f"one by {show(signer)}"),)
    return Verdict(mismatches=mismatches)
