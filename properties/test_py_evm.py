"""The built-in engine agrees with py-evm, outside py-evm's faults."""

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from ethfixtures import Rejection, fork_named
from ethfixtures.drafts import Code, op, push
from ethfixtures.engines.registry import engine_named
from ethfixtures.strategies import (
    blockchain_tests,
    state_rules,
    state_tests,
    transactions,
    words,
)
from ethfixtures.strategies.cast import SENDER
from ethfixtures.strategies.idioms import CONTEXT, HALF_THE_GAS, visit
from ethfixtures.verifiers.filling.api import fill
from ethfixtures.wire.transaction import encode_transaction
from properties.support import ETHEREUM, assert_passes, on_any, times

pytestmark = pytest.mark.filterwarnings("ignore:SELFDESTRUCT opcode")

PY_EVM = engine_named("py-evm")
FORKS = [name for name in ETHEREUM if name not in ("Osaka", "Amsterdam")]
AVOID = (
    "bare_storage",  # It lacks EIP-7610.
    "modexp",  # It takes an empty base to the power of zero for zero.
    # These are right but take seconds. test_precompiles.py holds them against py-ecc and ckzg.
    *("bn254_pairing", "point_evaluation", "bls12_pairing", "bls12_g1_msm", "bls12_g2_msm"),
)
# It runs some or all of the transactions that break these.
UNENFORCED = {
    Rejection.INVALID_CHAINID,
    Rejection.SENDER_NOT_EOA,
    Rejection.PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS,
    Rejection.INSUFFICIENT_ACCOUNT_FUNDS,
    Rejection.INTRINSIC_GAS_TOO_LOW,
    Rejection.INTRINSIC_GAS_BELOW_FLOOR_GAS_COST,
}


def running(test, code):
    """The test with this code in the contract that it calls, and gas to spare."""
    entry = next(iter(test.pre))
    pre = {**test.pre, entry: evolve(test.pre[entry], code=code)}
    sent = evolve(test.transaction, to=entry, gas_limit=(5 * 10**6,))
    return fill(evolve(test, pre=pre, transaction=sent))


@times(8)
@given(on_any(["Prague"] * 5 + FORKS, state_tests, avoid=AVOID))
def test_valid_transactions(test):
    assert_passes(test, engine=PY_EVM)


@given(st.sampled_from(FORKS), st.data())
def test_invalid_transactions(fork, data):
    rule = data.draw(
        st.sampled_from([each for each in state_rules(fork) if each not in UNENFORCED])
    )
    assert_passes(data.draw(state_tests(fork, breaking=rule, avoid=AVOID)), engine=PY_EVM)


@times(2)
@given(st.data(), st.lists(words(), min_size=3, max_size=3))
def test_all_arithmetic_on_the_same_operands(data, operands):
    pushes = Code(*map(push, operands))
    arithmetic = [each for each in fork_named("Prague").opcodes if 0 < each.byte < 0x20]
    code = Code(*(op.SSTORE(each.byte, pushes + bytes([each.byte])) for each in arithmetic))
    test = data.draw(state_tests("Prague", avoid=AVOID, engine=None))
    assert_passes(running(test, bytes(code)), engine=PY_EVM)


@given(st.sampled_from(FORKS), st.data())
def test_every_kind_of_call_to_one_program(fork, data):
    test = data.draw(state_tests(fork, avoid=AVOID, engine=None))
    entry = test.pre[next(iter(test.pre))]
    callee = evolve(entry, code=bytes(op.MSTORE(0, CONTEXT) + op.RETURN(0, 32)))
    pre = {**test.pre, (0xE1).to_bytes(20): callee, (0xE2).to_bytes(20): entry}
    gas = data.draw(st.sampled_from([HALF_THE_GAS, op.GAS]))
    calls = [
        visit(each, gas, push(address), push(1))
        for address in (0xE1, 0xE2)
        for each in fork_named(fork).opcodes
        if each.pops in (6, 7) and each.pushes == 1
    ]
    code = Code(*(op.LOG1(0, 32, call) for call in calls))
    assert_passes(running(evolve(test, pre=pre), bytes(code)), engine=PY_EVM)


@times(0.5)
@given(on_any(FORKS, blockchain_tests, avoid=AVOID))
def test_chains(test):
    assert_passes(test, engine=PY_EVM)


@given(on_any(FORKS, lambda fork: st.tuples(st.just(fork_named(fork)), transactions(fork))))
def test_signed_transactions_have_the_sender_that_signed(drawn):
    fork, transaction = drawn
    assert PY_EVM.judge_transaction(encode_transaction(transaction), fork, 1).sender == SENDER
