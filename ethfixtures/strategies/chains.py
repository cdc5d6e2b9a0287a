"""Short chains, as blockchain tests."""

from collections.abc import Iterable
from typing import NamedTuple

from hypothesis import strategies as st

from ethfixtures.chain.system import BEACON_ROOTS
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.protocol import Engine
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.models.account import Account
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.primitives import Address
from ethfixtures.strategies.cases import NAME
from ethfixtures.strategies.cast import COINBASE, Scope, scope_of
from ethfixtures.strategies.grammar import grammar_of
from ethfixtures.strategies.signed import transactions
from ethfixtures.strategies.values import few, words
from ethfixtures.strategies.worlds import BLOCK_GAS_LIMIT, allocations, base_fees, slot_numbers
from ethfixtures.verifiers.filling.api import fill
from ethfixtures.verifiers.filling.blockchain import draft_chain, with_slot_number
from ethfixtures.wire.block import Block, Withdrawal
from ethfixtures.wire.header import Header


class _Tip(NamedTuple):
    """A block that can be built on."""

    header: Header
    parent: Header | None
    nonce: int  # The sender's, after it.


@st.composite
def blockchain_tests(
    draw: st.DrawFn,
    fork: Fork | str,
    *,
    max_blocks: int = 4,
    branches: bool = False,
    avoid: Iterable[str] = (),
    engine: Engine | str | None = BUILT_IN,
) -> BlockchainTest:
    """Valid blocks with transactions, uncles and withdrawals, filled by `engine` unless None.

    With `branches`, a block may stand on any earlier one, so that the chain reorganises.
    """
    scope = scope_of(fork, avoid)
    if scope.fork.consensus is Consensus.WBFT:
        raise ValueError(f"for {scope.fork.name}, chains come from wbft_chains")
    is_listed = scope.fork.has_block_access_list
    pre = draw(allocations(scope.fork, avoid=scope.avoid))
    if is_listed:  # A list cannot show that an empty account is deleted, and EIP-7523 has none.
        pre = {key: each for key, each in pre.items() if each.nonce or each.balance or each.code}
    if is_listed and draw(st.booleans()):  # The list also shows what a system call does.
        pre = {**pre, Address(BEACON_ROOTS): Account(nonce=1, code=draw(grammar_of(scope).callees))}
    # Each of a block's three transactions may use up all the execution gas that it can have.
    gas_limit = max(BLOCK_GAS_LIMIT, 4 * (scope.fork.max_execution_gas or 0))
    genesis = Header(gas_limit=gas_limit, base_fee_per_gas=draw(base_fees))
    tips, blocks = [_Tip(genesis, None, 0)], []
    for position in range(draw(st.integers(1, max_blocks))):
        tip = draw(st.sampled_from(tips[::-1])) if branches else tips[-1]
        block = draw(_blocks(scope, tip, bytes([position % 256])))
        tips.append(_Tip(block.header, tip.header, tip.nonce + len(block.transactions)))
        blocks.append(block)
    test = draft_chain(NAME, genesis, pre, blocks)
    return test if engine is None else fill(test, scope.fork, engine=engine)


@st.composite
def _blocks(draw: st.DrawFn, scope: Scope, tip: _Tip, mark: bytes) -> Block:
    fork, everyone = scope.fork, st.sampled_from(scope.addresses)
    header = _child(tip.header, draw(st.sampled_from([12, 1, 9, 20, 1000])), mark).replace(
        coinbase=draw(st.just(COINBASE) | everyone),
        gas_limit=tip.header.gas_limit + draw(st.sampled_from([0, 10**6, -(10**6)])),
        mix_hash=draw(words()).to_bytes(32),
    )
    if fork.has_slot_number:
        header = with_slot_number(header, draw(slot_numbers))
    uncles = []
    if fork.consensus is Consensus.ETHASH and tip.parent is not None and draw(st.booleans()):
        uncles.append(_child(tip.parent, 1, b"uncle" + mark).replace(coinbase=draw(everyone)))
    payments = few(st.tuples(everyone, st.sampled_from([0, 1, 2**64 - 1])))
    return Block(
        header=header,
        transactions=tuple(
            draw(transactions(fork, nonce=tip.nonce + index, avoid=scope.avoid))
            for index in range(draw(st.integers(0, 3)))
        ),
        uncles=tuple(uncles),
        withdrawals=tuple(
            Withdrawal(index, 0, *payment)
            for index, payment in enumerate(draw(payments) if fork.has_withdrawals else ())
        ),
    )


def _child(parent: Header, seconds: int, mark: bytes) -> Header:
    """`mark` keeps two blocks on one parent apart."""
    return Header(
        parent_hash=parent.hash,
        gas_limit=BLOCK_GAS_LIMIT,
        timestamp=parent.timestamp + seconds,
        extra_data=mark,
    )
