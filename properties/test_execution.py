"""What holds for every transaction, whatever its code does."""

from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from ethfixtures import Account, Scheme, dumps, fork_named, loads
from ethfixtures.evm.environment import blob_base_fee
from ethfixtures.evm.trace_lines import TraceCollector
from ethfixtures.strategies import state_rules, state_tests
from ethfixtures.strategies.cast import COINBASE, SENDER
from ethfixtures.verifiers.filling.api import fill
from properties.support import ETHEREUM, NEWEST_FIRST, assert_passes, executed, on_any, times
from tests.state.reference import state_root

WRAPPER = bytes.fromhex("77" * 20)


@times(2)
@given(on_any(NEWEST_FIRST, state_tests))
def test_the_root_is_the_trie_package_s_under_every_variant_and_order(test):
    ((expected,),) = test.post.values()
    assert expected.exception is None
    assert expected.state_root == state_root(expected.state)
    assert_passes(evolve(test, pre=dict(reversed(test.pre.items()))), schemes=Scheme)
    assert loads(dumps(test)) == (test,)


@times(2)
@given(on_any(NEWEST_FIRST, state_tests))
def test_tracing_changes_no_result(test):
    plain, traced = executed(test), executed(test, tracer=TraceCollector())
    assert traced.world.root == plain.world.root
    assert (traced.gas_used, traced.logs, traced.output) == (
        plain.gas_used,
        plain.logs,
        plain.output,
    )
    assert bool(traced.error) == bool(plain.error)


@times(2)
@given(on_any(ETHEREUM, state_tests, avoid=["SELFDESTRUCT"]))
def test_value_is_conserved_but_for_burnt_fees(test):
    execution, fork = executed(test), fork_named(*test.post)
    burnt = execution.gas_used * (test.env.base_fee or 0)
    if hashes := test.transaction.blob_hashes:
        price = blob_base_fee(test.env.excess_blob_gas, fork.blobs.base_fee_update_fraction)
        burnt += len(hashes) * 2**17 * price
    before, after = test.pre.values(), execution.world.accounts().values()
    assert sum(each.balance for each in before) - burnt == sum(each.balance for each in after)


@times(2)
@given(on_any(NEWEST_FIRST, state_tests, engine=None), st.sampled_from(["60006000fd", "fe"]))
def test_a_revert_or_halt_takes_back_all_that_the_calls_did(test, ending):
    entry = next(iter(test.pre))
    call = f"{'6000' * 4}600173{entry.hex()}60025a04f1{ending}"
    # The touch of an empty RIPEMD-160 account is the one thing that outlives a revert.
    pre = {key: each for key, each in test.pre.items() if key not in ((3).to_bytes(20), COINBASE)}
    pre[WRAPPER] = Account(nonce=1, balance=1, code=bytes.fromhex(call))
    sent = evolve(test.transaction, to=WRAPPER, authorizations=None, gas_limit=(10**6,))
    env = evolve(test.env, coinbase=SENDER)
    execution = executed(fill(evolve(test, env=env, pre=pre, transaction=sent)))
    assert execution.error and not execution.rejected
    assert len(execution.logs) == bool(pre[SENDER].extra)  # StableNet logs an authorised sender.
    assert {**execution.world.accounts(), SENDER: pre[SENDER]} == pre


@times(3)
@given(st.sampled_from(NEWEST_FIRST), st.data())
def test_a_test_breaks_the_chosen_rule_alone_and_changes_nothing(fork, data):
    rule = data.draw(st.sampled_from(state_rules(fork)))
    test = data.draw(state_tests(fork, breaking=rule))
    execution = executed(test)
    assert execution.reasons == {rule}
    after = dict(test.pre)
    if execution.world.root != state_root(after) and fork_named(fork).rejection_touches_coinbase:
        assert after.pop(test.env.coinbase) == Account()  # go-stablenet's runner clears it.
    assert execution.world.root == state_root(after)
