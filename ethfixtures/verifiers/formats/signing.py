"""Tests of keys and signatures."""

from ethfixtures.models.signing import KeyAddressTest, SigningTest
from ethfixtures.verifiers.claims.values import compare, show
from ethfixtures.verifiers.results import Mismatch, Status, Verdict
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.signing import address_of, is_secret_key, recover_address, recover_sender
from ethfixtures.wire.transaction import Transaction, encode_transaction
from ethfixtures.wire.transaction_decoding import decode_transaction


def verify_signing(test: SigningTest) -> Verdict:
    """`txtest.json`: a legacy transaction, before and after it is signed."""
    if not is_secret_key(test.key):
        return Verdict(status=Status.MALFORMED, reason="key: not a secp256k1 secret key")
    unsigned = Transaction(
        nonce=test.nonce,
        max_fee_per_gas=test.gas_price,
        max_priority_fee_per_gas=test.gas_price,
        gas_limit=test.gas_limit,
        to=test.to,
        value=test.value,
        data=test.data,
    )
    encoding = compare("unsigned", test.unsigned, encode_transaction(unsigned))
    return Verdict(mismatches=encoding + _compare_signed(test, unsigned))


def _compare_signed(test: SigningTest, unsigned: Transaction) -> tuple[Mismatch, ...]:
    """Any valid signature will do: the published ones predate EIP-2, and one has a high `s`."""
    try:
        signed = decode_transaction(test.signed)
    except DecodeError as error:
        return (Mismatch("signed", "a transaction", str(error)),)
    rebuilt = encode_transaction(unsigned.replace(v=signed.v, r=signed.r, s=signed.s))
    signer = compare("signed (its sender)", address_of(test.key), recover_sender(signed))
    return compare("signed", test.signed, rebuilt) + signer


def verify_key_address(test: KeyAddressTest) -> Verdict:
    """`keyaddrtest.json`: from a seed to a key, its address and a signature."""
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
