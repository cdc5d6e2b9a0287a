"""What an author wrote into a state test's `post`, which filling must not just replace."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Final

from ethfixtures.engines.protocol import Execution, world_of
from ethfixtures.models import document, scalars
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.primitives import Hash32
from ethfixtures.models.rejections import accepted_reasons
from ethfixtures.models.state import Expectation, StateTest
from ethfixtures.verifiers.claims.values import compare_accounts
from ethfixtures.verifiers.filling.errors import FillError
from ethfixtures.verifiers.filling.intent import (
    ANY_REASON,
    AccountIntent,
    CaseIndexes,
    Intent,
    Intents,
    read_intents,
)
from ethfixtures.verifiers.results import Mismatch

UNFILLED: Final = Hash32(bytes(32))


def stated_intents(test: StateTest) -> Intents:
    """Those of `_info`, and the exceptions and accounts of cases whose hash is still zero."""
    intents = read_intents(test.info)
    try:
        written = tuple(_unfilled_claims(test))
    except ValueError as error:
        raise FillError(f"expectException: {error}") from None
    return (*(intents or ()), *written) if written else intents


def _unfilled_claims(test: StateTest) -> Iterator[Intent]:
    """What is said under a draft's only fork is meant for any that it is filled for."""
    for fork, cases in test.post.items():
        for index, case in enumerate(cases):
            if case.state_root == UNFILLED and (case.exception or case.state):
                keys, at = _keys_written(test, fork, index), case.indexes
                yield Intent(
                    forks=fork if len(test.post) > 1 else None,
                    indexes=CaseIndexes(data=at.data, gas=at.gas, value=at.value),
                    exception=case.exception and _named(case.exception),
                    state={
                        address: _stated_fields(account, keys.get(address, set()))
                        for address, account in (case.state or {}).items()
                    },
                )


def _named(exception: str) -> str:
    return ANY_REASON if accepted_reasons(exception) is None else exception


def _keys_written(test: StateTest, fork: str, index: int) -> Mapping[bytes, set[str]]:
    """A model cannot tell a balance of 0 from none."""
    with suppress(LookupError, AttributeError):
        if test.origin is not None:
            state = document.decode(test.origin.text)["post"][fork][index]["state"]
            return {scalars.address(key): {*map(str.lower, it)} for key, it in state.items()}
    return {}


def _stated_fields(account: Account, keys: set[str]) -> AccountIntent:
    fields = {name: getattr(account, name) for name in ("nonce", "balance", "code", "extra")}
    stated = {name: held for name, held in fields.items() if held or name in keys}
    return AccountIntent(storage=account.storage, **stated)


def edited_claims(case: Expectation, execution: Execution, accounts: Allocation) -> list[Mismatch]:
    """A filled case's wrong claims that no filler made, since its own hash denies them."""
    if case.state_root == UNFILLED:
        return []
    is_same = case.state_root == execution.world.root
    if is_same and case.exception and not execution.rejected:
        return [Mismatch("expectException", case.exception, "no rejection")]
    if case.state is None or case.state == accounts or world_of(case.state).root == case.state_root:
        return []
    named = {address: each for address, each in accounts.items() if address in case.state}
    return list(compare_accounts("state", case.state, named))
