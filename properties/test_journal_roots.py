"""Writes, reverts and commits through the journal give one root under all four variants."""

from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from ethfixtures.models.account import Account
from ethfixtures.state.database import open_database
from ethfixtures.state.journal import State
from ethfixtures.state.scheme import Scheme
from ethfixtures.wire.receipt import Log
from tests.state.reference import state_root, without_zeros

PRE = {
    b"\x01" * 20: Account(nonce=1, balance=5, code=b"\x00", storage={0: 1, 1: 2}),
    b"\x02" * 20: Account(storage={2: 1}),
}
small = st.integers(0, 2)
writes = st.tuples(
    st.sampled_from(["store", "store", "credit", "set_code", "create", "destruct"]),
    st.sampled_from([*PRE, b"\x03" * 20]),
    small,
    small,
)
# A frame is its steps, which may be frames too, and whether it reverts.
frames = st.recursive(
    writes, lambda steps: st.tuples(st.lists(steps, max_size=4), st.booleans()), max_leaves=8
)
blocks = st.lists(st.lists(st.lists(frames, max_size=4), max_size=3), max_size=4)


def play(state, step, world):
    """Apply a step to the journal and to `world`: the accounts, and those that self-destructed."""
    if len(step) == 2:
        steps, reverts = step
        checkpoint, inner = state.checkpoint(), world
        for each in steps:
            inner = play(state, each, inner)
        if reverts:
            state.revert(checkpoint)
        return world if reverts else inner
    kind, address, slot, value = step
    accounts, destructed = world
    live, old = state.account(address), accounts.get(address, Account())
    if kind == "store":
        state.credit(live, 0)  # Only an account that exists runs code.
        state.store(live, slot, value)
        new = without_zeros(evolve(old, storage=old.storage | {slot: value}))
    elif kind == "credit":
        state.credit(live, value)
        new = evolve(old, balance=old.balance + value)
    elif kind == "set_code":
        state.set_code(live, bytes(value))
        new = evolve(old, code=bytes(value))
    elif kind == "create":
        state.create_contract(live)
        new = Account(balance=old.balance)
    else:
        state.destruct(live)
        new, destructed = evolve(old, balance=0), destructed | {address}
    return accounts | {address: new}, destructed


@given(blocks)
def test_every_variant_gives_the_reference_root(blocks):
    for scheme in Scheme:
        database, expected = open_database(PRE, scheme), PRE
        state = State(database)
        for block in blocks:
            for transaction in block:
                accounts, destructed = play(state, (transaction, False), (expected, frozenset()))
                expected = {key: held for key, held in accounts.items() if key not in destructed}
                state.end_transaction(False)
            assert state.commit() == state_root(expected)
            assert database.accounts() == expected
            database.check_snapshot()


CHANGES = {
    "store": State.store,
    "transient": State.store_transient,
    "nonce": lambda state, account, slot, value: state.set_nonce(account, value),
    "flags": lambda state, account, slot, value: state.set_extra(account, value),
    "warm": lambda state, account, slot, value: state.warm(account),
    "warm slot": lambda state, account, slot, value: state.warm_slot(account, slot),
    "log": lambda state, account, slot, value: state.logs.append(Log(account.address, (), b"")),
    "refund": lambda state, account, slot, value: setattr(state, "refund", value),
}
changes = st.lists(st.tuples(st.sampled_from(list(CHANGES)), st.sampled_from([*PRE]), small, small))


def observed(state):
    """All that code can learn, of what no root shows too."""
    accounts = [
        (
            each.nonce,
            each.extra,
            each.warm,
            slot in each.warm_slots,
            state.load(each, slot),
            each.transient.get(slot, 0),
        )
        for each in map(state.account, PRE)
        for slot in range(3)
    ]
    return accounts, list(state.logs), state.refund


@given(st.lists(changes, min_size=1, max_size=4))
def test_each_revert_restores_what_its_checkpoint_saw(frames):
    state, marks = State(open_database(PRE, Scheme.HASH_TRIE)), []
    for frame in frames:
        marks.append((state.checkpoint(), observed(state)))
        for kind, address, slot, value in frame:
            CHANGES[kind](state, state.account(address), slot, value)
    for checkpoint, seen in reversed(marks):
        state.revert(checkpoint)
        assert observed(state) == seen
