"""The last step of shrinking a state test: below what the strategies can generate.

Hypothesis stops at whole statements, and always keeps the first contract. This drops accounts,
slots and single instructions.
"""

from collections.abc import Callable, Iterator

from attrs import evolve

from ethfixtures.drafts.disassembly import instructions
from ethfixtures.models.account import Account
from ethfixtures.models.state import StateTest

_MOST_TRIES = 2000


def minimized(test: StateTest, still_fails: Callable[[StateTest], bool]) -> StateTest:
    """A test from which no single cut keeps the failure. Its last success is with that test."""
    tries = 0
    while True:
        for smaller in _cuts(test):
            tries += 1
            if tries > _MOST_TRIES:
                return test
            if still_fails(smaller):
                test = smaller
                break
        else:
            return test


def _cuts(test: StateTest) -> Iterator[StateTest]:
    template = test.transaction
    if template.to in test.pre:  # Call a callee directly, without the contract that called it.
        rest = {key: each for key, each in test.pre.items() if key != template.to}
        for callee in (key for key, each in rest.items() if each.code):
            yield evolve(test, pre=rest, transaction=evolve(template, to=callee))
    for address, account in test.pre.items():
        if address != template.sender:
            yield evolve(test, pre={key: each for key, each in test.pre.items() if key != address})
            for smaller in _smaller_accounts(account):
                yield evolve(test, pre={**test.pre, address: smaller})
    if template.to is None:
        for code in _shorter_codes(template.data[0]):
            yield evolve(test, transaction=evolve(template, data=(code,)))


def _smaller_accounts(account: Account) -> Iterator[Account]:
    for slot in account.storage:
        kept = {key: value for key, value in account.storage.items() if key != slot}
        yield evolve(account, storage=kept)
    for code in _shorter_codes(account.code):
        yield evolve(account, code=code)


def _shorter_codes(code: bytes) -> Iterator[bytes]:
    """Without a run of instructions, the longest runs first."""
    parts = instructions(code)
    for length in (16, 8, 4, 3, 2, 1):
        for start in reversed(range(0, len(parts) - length + 1, max(length // 4, 1))):
            yield b"".join(parts[:start] + parts[start + length :])
