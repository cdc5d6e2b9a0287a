"""`txtest.json`: a legacy transaction, before and after it is signed."""

from collections.abc import Sequence

from ethfixtures.models.signing import SigningTest
from ethfixtures.verifiers.claims import compare
from ethfixtures.verifiers.dispatch import Check
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Mismatch, Status, Verdict
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.signing import address_of, is_secret_key, recover_sender
from ethfixtures.wire.transaction import Transaction, encode_transaction
from ethfixtures.wire.transaction_decoding import decode_transaction

STORES_STATE = False


def cases(test: SigningTest) -> Sequence[Case]:
    return (Case(),)


def checker(test: SigningTest, options: Options) -> Check:
    return lambda case, scheme: verify_signing(test)


def verify_signing(test: SigningTest) -> Verdict:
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
