"""Accounts, whole states, and the block that a transaction runs in."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Final

from attrs import evolve
from hypothesis import strategies as st

from ethfixtures.evm.delegation import delegation_to
from ethfixtures.evm.managers import AUTHORIZED, BLACKLISTED
from ethfixtures.forks.fork import ETHER, Consensus, Fork
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.state import Environment
from ethfixtures.strategies.cast import (
    AUTHORITY,
    BARE_STORAGE,
    COINBASE,
    PAYER,
    SENDER,
    Scope,
    scope_of,
)
from ethfixtures.strategies.grammar import SLOTS, grammar_of
from ethfixtures.strategies.values import resolved, weighted, words

BLOCK_GAS_LIMIT: Final = 30_000_000
MAX_BASE_FEE: Final = 1000

_balances = st.sampled_from([0, 1000, 1000, 1, ETHER])
_storages = st.dictionaries(st.sampled_from(SLOTS), st.sampled_from([1, 2, 2**256 - 1]), max_size=4)
slot_numbers = st.sampled_from([0, 1, 2**64 - 1])
base_fees = st.sampled_from([7, 8, MAX_BASE_FEE])


@st.composite
def accounts(draw: st.DrawFn, fork: Fork | str, *, avoid: Iterable[str] = ()) -> Account:
    """Contracts and plain accounts, empty ones included, with flags under StableNet."""
    scope = scope_of(fork, avoid)
    return draw(_bystanders(scope) | _contracts(scope, grammar_of(scope).programs))


@st.composite
def allocations(draw: st.DrawFn, fork: Fork | str, *, avoid: Iterable[str] = ()) -> Allocation:
    """A funded sender, up to three contracts that call each other, and accounts that they touch."""
    scope = scope_of(fork, avoid)
    grammar = grammar_of(scope)
    entry, *callees = scope.contracts
    # The first contract is what transactions call, so it is never blacklisted.
    state = {entry: evolve(draw(_contracts(scope, grammar.programs)), extra=0)}
    for address in callees:
        if (callee := draw(_contracts(scope, grammar.callees))).code:
            state[address] = callee
    state |= draw(st.dictionaries(st.sampled_from(scope.others), _bystanders(scope), max_size=4))
    for address in scope.unborn:  # Clients differ on a creation over bare storage (EIP-7610).
        if address in state:
            state[address] = evolve(state[address], storage={})
    if AUTHORITY in state:  # Transactions call it too.
        state[AUTHORITY] = evolve(state[AUTHORITY], extra=state[AUTHORITY].extra & ~BLACKLISTED)
    if scope.fork.follows_delegations and draw(st.booleans()):
        delegate = draw(st.sampled_from(scope.addresses))
        state[AUTHORITY] = Account(nonce=1, balance=draw(_balances), code=delegation_to(delegate))
    flags = draw(st.sampled_from([0, AUTHORIZED])) if scope.fork.stablenet else 0
    if scope.fork.delegates_fees:
        state[PAYER] = Account(balance=ETHER)
    return {**state, SENDER: Account(balance=1000 * ETHER, extra=flags)}


@st.composite
def environments(draw: st.DrawFn, fork: Fork | str) -> Environment:
    """The `env` of a state test, with the fields that this fork reads."""
    fork = resolved(fork)
    is_merged = fork.consensus is Consensus.BEACON
    # A random value selects the other of StableNet's two opcode tables.
    has_random = is_merged or (fork.after_merge is not None and draw(st.booleans()))
    return Environment(
        coinbase=draw(st.sampled_from([COINBASE] * 4 + [SENDER, scope_of(fork, ()).contracts[0]])),
        gas_limit=BLOCK_GAS_LIMIT,
        number=draw(st.sampled_from([1, 2, 256, 257, 258])),
        timestamp=1000,
        random=draw(words()) if has_random else None,
        difficulty=0 if is_merged else 2**17,
        base_fee=draw(base_fees) if fork.has_base_fee else None,
        excess_blob_gas=draw(st.sampled_from([0, 2**22, 2**24])) if fork.blobs else None,
        slot_number=draw(slot_numbers) if fork.has_slot_number else None,
    )


def _flags(scope: Scope) -> st.SearchStrategy[int]:
    flags = [0] * 5 + [AUTHORIZED, BLACKLISTED] if scope.fork.stablenet else [0]
    return st.sampled_from(flags)


@lru_cache(maxsize=128)
def _contracts(scope: Scope, codes: st.SearchStrategy[bytes]) -> st.SearchStrategy[Account]:
    nonces = st.sampled_from([1] * 14 + [0, 2**64 - 1])
    return st.builds(Account, nonces, _balances, codes, _storages, _flags(scope))


@lru_cache(maxsize=64)
def _bystanders(scope: Scope) -> st.SearchStrategy[Account]:
    plain = st.builds(Account, st.sampled_from([0, 0, 0, 1]), _balances, extra=_flags(scope))
    bare = st.builds(Account, balance=_balances, storage=st.just({0: 1}))
    return weighted((3, plain), (int(BARE_STORAGE not in scope.avoid), bare))
