"""The block access list, and the two kinds of gas."""

import rlp
from attrs import evolve
from hypothesis import given

from ethfixtures import Account, Scheme, block_access_lists, converter, fork_named
from ethfixtures.chain.intrinsic import LeastGas
from ethfixtures.chain.transaction import Room, apply_transaction
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.evm.rules import SYSTEM_ADDRESS
from ethfixtures.models.access_list import BlockAccessList
from ethfixtures.state.database import open_database
from ethfixtures.state.journal import State
from ethfixtures.strategies import allocations, blockchain_tests, transactions
from ethfixtures.strategies.cast import SENDER
from ethfixtures.wire.access_list import decode_access_list, encode_access_list
from properties.support import times

AMSTERDAM = fork_named("Amsterdam")
PRICES = AMSTERDAM.state_gas
# A list cannot show the storage that a creation wipes.
CHAINS = blockchain_tests(AMSTERDAM, avoid=["bare_storage"])


def applied(account, access):
    fields = {
        "nonce": access.nonce_changes,
        "balance": access.balance_changes,
        "code": access.code_changes,
    }
    slots = account.storage | {each.slot: each.changes[-1].value for each in access.storage_changes}
    latest = {name: changes[-1].value for name, changes in fields.items() if changes}
    return evolve(account, storage={slot: word for slot, word in slots.items() if word}, **latest)


@given(CHAINS)
def test_the_lists_lead_from_the_pre_state_to_the_post_state(test):
    state = dict(test.pre)
    for accounts in block_access_lists(test):
        for access in accounts:
            state[access.address] = applied(state.get(access.address, Account()), access)
    assert {key: each for key, each in state.items() if each != Account()} == test.post_state


@times(0.5)
@given(CHAINS)
def test_the_list_owes_nothing_to_the_storage_variant(test):
    stated = tuple(block.access_list for block in test.blocks)
    assert [block_access_lists(test, scheme=scheme) for scheme in Scheme] == [stated] * 4


@times(0.5)
@given(CHAINS)
def test_the_list_survives_json_and_rlp(test):
    for accounts in block_access_lists(test):
        data = converter.unstructure(accounts, BlockAccessList)
        assert converter.structure(data, BlockAccessList) == accounts
        encoded = encode_access_list(accounts)
        assert decode_access_list(encoded) == accounts
        assert [row[0] for row in rlp.decode(encoded)] == [each.address for each in accounts]


@times(2)
@given(allocations(AMSTERDAM, avoid=["SELFDESTRUCT", "bare_storage"]), transactions(AMSTERDAM))
def test_the_two_sums_and_the_payment_add_up(pre, transaction):
    coinbase = b"\xcb" * 20
    block = BlockEnvironment(
        chain_id=1,
        coinbase=coinbase,
        number=1,
        timestamp=1,
        gas_limit=10**8,
        difficulty=0,
        block_hash=lambda number: bytes(32),
        base_fee=7,
    )
    state, room = State(open_database(pre, Scheme.HASH_TRIE), True), Room(block, AMSTERDAM)
    outcome = apply_transaction(state, transaction, SENDER, block, AMSTERDAM, room)
    execution, growth = 10**8 - room.execution_gas, 10**8 - room.state_gas
    floor, paid = LeastGas(transaction, SENDER, AMSTERDAM).floor, outcome.gas_used
    assert not outcome.faults and floor <= execution <= 2**24

    # The sender pays for both sums, less a refund of at most a fifth. The floor may raise either.
    assert floor <= paid <= min(execution + growth, transaction.gas_limit)
    if execution > floor:
        assert paid >= (execution + growth) - (execution + growth) // 5

    changes = outcome.footprint.changes
    gains = {x.address: x.after - x.before for x in changes if x.field == "balance"}
    price = min(transaction.max_priority_fee_per_gas + 7, transaction.max_fee_per_gas)
    moved = sum(
        int.from_bytes(log.data) * ((log.topics[2][12:] == SENDER) - (log.topics[1][12:] == SENDER))
        for log in outcome.logs
        if log.address == SYSTEM_ADDRESS
    )
    blob_fee = len(transaction.blob_hashes) * 2**17
    assert gains[SENDER] == moved - paid * price - blob_fee
    assert gains.get(coinbase, 0) == paid * (price - 7)

    # State gas pays for what has grown, and for nothing else but what was destroyed or cleared.
    state.commit()
    post = state.database.accounts()
    born = sum(pre.get(key, Account()) == Account() != each for key, each in post.items())
    slots = sum(x.field == "storage" and x.before == 0 for x in changes)
    code = sum(len(x.after) for x in changes if x.field == "code" and not x.before)
    grown = born * PRICES.new_account + slots * PRICES.new_slot + code * PRICES.code_byte
    grown -= PRICES.new_account * (coinbase in post)
    assert growth == grown or (growth > grown and transaction.authorizations)
