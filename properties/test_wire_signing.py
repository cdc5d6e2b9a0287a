"""Whoever signs is recovered, and nobody else."""

import pytest
from eth_keys import KeyAPI
from eth_keys.backends import NativeECCBackend
from eth_keys.exceptions import BadSignature
from hypothesis import assume, given
from hypothesis import strategies as st

from ethfixtures import fork_named
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.strategies import transaction_rules, transactions, wire
from ethfixtures.strategies.cast import SENDER
from ethfixtures.wire.signing import (
    SECP256K1_ORDER,
    address_of,
    recover_address,
    recover_authority,
    recover_fee_payer,
    recover_sender,
    sign_as_fee_payer,
    sign_authorization,
    sign_transaction,
)
from ethfixtures.wire.transaction import FEE_DELEGATED, encode_transaction
from ethfixtures.wire.transaction_decoding import decode_transaction
from properties.support import NEWEST_FIRST

# The pure-Python back end shares no code with coincurve.
REFERENCE = KeyAPI(NativeECCBackend)
scalars = st.integers(1, SECP256K1_ORDER - 1)


def over_the_wire(tx):
    return decode_transaction(encode_transaction(tx))


@pytest.mark.parametrize("kind", wire.TYPES)
@given(data=st.data(), key=wire.secret_keys)
def test_the_sender_is_recovered(kind, data, key):
    tx = sign_transaction(data.draw(wire.transactions([kind])), key)
    assert recover_sender(over_the_wire(tx)) == address_of(key)


@given(wire.transactions([FEE_DELEGATED]), wire.secret_keys, wire.secret_keys)
def test_the_fee_payer_is_recovered_and_leaves_the_sender_alone(tx, sender, payer):
    tx = over_the_wire(sign_as_fee_payer(sign_transaction(tx, sender), payer))
    assert recover_fee_payer(tx) == tx.fee_payer == address_of(payer)
    assert recover_sender(tx) == address_of(sender)
    assert recover_fee_payer(tx.replace(s=tx.s ^ 1)) != address_of(payer)


@given(wire.authorizations, wire.secret_keys)
def test_an_authority_is_recovered_only_with_a_low_s(authorization, key):
    signed = sign_authorization(authorization, key)
    assert recover_authority(signed) == address_of(key)
    mirrored = signed.replace(y_parity=1 - signed.y_parity, s=SECP256K1_ORDER - signed.s)
    assert recover_authority(mirrored) is None


@given(
    wire.transactions(),
    wire.secret_keys,
    st.sampled_from(["v", "r", "s", "nonce", "gas_limit", "value", "max_fee_per_gas"]),
    st.integers(0, 63),
)
def test_a_changed_signature_or_field_never_gives_the_same_sender(tx, key, field, bit):
    tx = sign_transaction(tx, key)
    changed = tx.replace(**{field: getattr(tx, field) ^ 1 << bit})
    assert recover_sender(over_the_wire(changed)) != address_of(key)


@given(wire.hashes, st.integers(0, 1), scalars, scalars)
def test_recovery_equals_eth_keys(digest, y_parity, r, s):
    try:
        key = REFERENCE.ecdsa_recover(digest, REFERENCE.Signature(vrs=(y_parity, r, s)))
    except BadSignature:
        assert recover_address(digest, y_parity, r, s) is None
    else:
        assume(any(key.to_bytes()))  # eth-keys gives the point at infinity as a key of zeros.
        assert recover_address(digest, y_parity, r, s) == key.to_canonical_address()


@given(wire.secret_keys)
def test_addresses_equal_eth_keys(key):
    assert address_of(key) == REFERENCE.PrivateKey(key).public_key.to_canonical_address()


@given(st.sampled_from(NEWEST_FIRST), st.data())
def test_a_generated_transaction_breaks_the_chosen_rule_and_no_other(fork, data):
    rule = data.draw(st.sampled_from([None, *transaction_rules(fork)]))
    raw = encode_transaction(data.draw(transactions(fork, breaking=rule)))
    judgement = BUILT_IN.judge_transaction(raw, fork_named(fork), 1)
    assert judgement.reasons == {rule} - {None}
    assert judgement.sender == (None if rule else SENDER)
