"""Shrinking the pre-state of a state test or a chain: its accounts, slots and code."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from attrs import evolve

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.primitives import Address
from ethfixtures.models.state import StateTest
from ethfixtures.suite.causes.parting import Recording
from ethfixtures.suite.shrinking.code import assembled, placed, pushed, shrink_code, word_of
from ethfixtures.suite.shrinking.flattening import Frame, frames_of, is_run_by, statements
from ethfixtures.suite.shrinking.search import Search, reduced
from ethfixtures.verifiers.explaining.replay import Replay

_MOST_FRAMES = 12
_SHORT_ADDRESSES = range(0xC0, 0x100)

_Install = Callable[[bytes], bool]
"""Puts code somewhere in the draft, and says whether that was taken."""


def _draft(search: Search) -> StateTest | BlockchainTest:
    assert isinstance(search.draft, StateTest | BlockchainTest)
    return search.draft


def _takes_accounts(search: Search, accounts: Allocation) -> bool:
    return search.takes(evolve(_draft(search), pre=accounts))


def _takes_account(search: Search, address: Address, **changes: Any) -> bool:
    accounts = _draft(search).pre
    return _takes_accounts(search, {**accounts, address: evolve(accounts[address], **changes)})


def drop_accounts(search: Search) -> None:
    reduced(list(_draft(search).pre.items()), lambda rest: _takes_accounts(search, dict(rest)))


def shrink_accounts(search: Search, fork: Fork) -> None:
    has_push0 = any(each.name == "PUSH0" for each in fork.opcodes)
    for address, account in _draft(search).pre.items():
        change = partial(_takes_account, search, address)
        reduced(list(account.storage.items()), lambda rest: change(storage=dict(rest)))  # noqa: B023
        shrink_code(account.code, lambda code: change(code=code), has_push0)  # noqa: B023
        change(balance=0)
    if isinstance(draft := search.draft, StateTest) and draft.transaction.to is None:
        shrink_code(draft.transaction.data[0], partial(_takes_initcode, search), has_push0)
    for address in _draft(search).pre:
        _shorten(search, address)


def _takes_initcode(search: Search, code: bytes) -> bool:
    draft = search.draft_as(StateTest)
    return search.takes(evolve(draft, transaction=evolve(draft.transaction, data=(code,))))


def _shorten(search: Search, address: Address) -> None:
    """Move an account that code names to an address of one byte."""
    draft, old = _draft(search), int.from_bytes(address)
    free = (Address(number.to_bytes(20)) for number in _SHORT_ADDRESSES)
    new = next((each for each in free if each not in draft.pre), None)
    if new is None or old < _SHORT_ADDRESSES.stop:
        return

    def renamed(account: Account) -> Account:
        parts = placed(account.code)
        if not any(word_of(each) == old for _, each in parts):
            return account
        short = pushed(new[-1], has_push0=False)
        moved = [(at, short if word_of(each) == old else each) for at, each in parts]
        return evolve(account, code=assembled(moved))

    accounts = {new if key == address else key: renamed(each) for key, each in draft.pre.items()}
    if list(accounts.values()) != list(draft.pre.values()):
        if isinstance(draft, StateTest) and draft.transaction.to == address:
            draft = evolve(draft, transaction=evolve(draft.transaction, to=new))
        search.takes(evolve(draft, pre=accounts))


def flatten(search: Search, fork: Fork) -> None:
    """Replace code by what it did. Each success changes the trace, so that is taken anew."""
    done: set[bytes] = set()
    for _ in range(_MOST_FRAMES):
        if not _flattened_one(search, fork, done):
            return


def _flattened_one(search: Search, fork: Fork, done: set[bytes]) -> bool:
    failure, draft = search.latest, _draft(search)
    replay = Replay(failure.test, failure.result, evolve(search.options, engine=BUILT_IN))
    recording = Recording(partial(replay.trace, None, None), wants_memory=True)
    steps, culprit = recording.steps, failure.culprit
    frames = frames_of(steps, recording.starts)

    def holder(frame: Frame) -> Address | None:
        holders = (key for key, each in draft.pre.items() if is_run_by(each.code, frame, steps))
        return next(holders, None)

    def installer(home: Address | None, **changes: Any) -> Iterator[_Install]:
        if home is not None:
            yield lambda code: _takes_account(search, home, code=code, **changes)

    def places(frame: Frame) -> Iterator[_Install]:
        """As the transaction's own code, which frees all that led there; or else where it is."""
        own, root = holder(frame), holder(frame.root or frame)
        if own and own != root:
            yield from installer(root, storage=draft.pre[own].storage)
        elif frame.root and not own:
            yield from installer(root)
        if root is None and isinstance(draft, StateTest) and draft.transaction.to is None:
            yield partial(_takes_initcode, search)
        if own and draft.pre[own].code not in done:
            yield from installer(own)

    # The culprit's frame, then those that were running or had just run, latest first.
    last = len(steps) if culprit is None else culprit
    frames.sort(
        key=lambda each: (last not in each.numbers, each.numbers[0] > last, -each.numbers[0])
    )
    for frame in frames[:_MOST_FRAMES]:
        for install in places(frame):
            for observed in (True, False):
                parts = statements(frame, steps, culprit, fork, observed=observed)
                if (code := b"".join(parts)) not in done and install(code):
                    kept = reduced(parts, lambda rest: install(b"".join(rest)))  # noqa: B023
                    done.update((code, b"".join(kept)))
                    return True
    return False
