"""From a case that an engine fails to the smallest test that it fails for the same cause."""

from contextlib import suppress
from math import inf
from typing import NamedTuple

from attrs import evolve

from ethfixtures.drafts.disassembly import disassemble
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.fork import Fork
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.primitives import Json
from ethfixtures.models.state import Indexes, StateTest
from ethfixtures.models.transaction import TransactionTest
from ethfixtures.suite.causes.describing import size_of
from ethfixtures.suite.shrinking.accounts import drop_accounts, flatten, shrink_accounts
from ethfixtures.suite.shrinking.search import (
    Failure,
    OutOfTimeError,
    Pair,
    Search,
    Test,
    Trials,
    draft_of,
)
from ethfixtures.suite.shrinking.transactions import (
    sent_in,
    shrink_chain,
    shrink_encoding,
    shrink_transaction,
)
from ethfixtures.verifiers.filling.spelling import engine_label
from ethfixtures.verifiers.results import Case


class CannotShrinkError(ValueError):
    """The case gives no failure to start from."""


class Shrunk(NamedTuple):
    failure: Failure
    tries: int
    is_finished: bool  # Else the time ran out.


def sole_case(fixture: BaseFixture, case: Case) -> Test:
    """The test with this case alone."""
    if not isinstance(fixture, Test):
        why = getattr(fixture, "reason", "") or f"{fixture.format} tests cannot be shrunk"
        raise CannotShrinkError(why)
    if isinstance(fixture, TransactionTest):
        own = {fork: each for fork, each in fixture.results.items() if fork == case.fork}
        older = {fork: each for fork, each in fixture.legacy_results.items() if fork == case.fork}
        return evolve(fixture, results=own, legacy_results=older, origin=None)
    if not isinstance(fixture, StateTest):
        return fixture
    expectation = fixture.post[case.fork][case.index or 0]
    template, at = fixture.transaction, expectation.indexes
    variant = evolve(
        template,
        data=template.data[at.data : at.data + 1],
        gas_limit=template.gas_limit[at.gas : at.gas + 1],
        value=template.value[at.value : at.value + 1],
        access_lists=template.access_lists and template.access_lists[at.data : at.data + 1],
    )
    post = {case.fork: (evolve(expectation, indexes=Indexes()),)}
    return evolve(fixture, transaction=variant, post=post, origin=None)


def shrunk(test: Test, trials: Trials, seconds: float = inf) -> Shrunk:
    """`test` has one case. The result expects what the reference computes."""
    search = _started(test, trials, seconds)
    is_finished = False
    with suppress(OutOfTimeError):
        size = inf
        while size > (size := size_of(search.smallest.test)):
            _shrink_once(search)
        is_finished = True
    return Shrunk(explained(search.smallest, trials.pair), search.tries, is_finished)


def _started(test: Test, trials: Trials, seconds: float) -> Search:
    pair = trials.pair
    engine, reference = pair.options.engine.name, pair.reference.name
    if (stated := trials.failure(test)) is None:
        raise CannotShrinkError(f"{engine} does not fail the case")
    why = f"{engine} does not fail it for the same cause once {reference} has filled it"
    # A published test may follow either rule of EIP-7610, and filling needs to be told one.
    pinned = pair.options.eip7610
    for eip7610 in (False, True) if pinned is None else (pinned,):
        filled = trials.filled(draft_of(test, pair.options), test.format, eip7610)
        if isinstance(filled, str):
            why = f"{reference} cannot fill it again: {filled}"
        elif (failure := trials.failure(filled)) and failure.cause == stated.cause:
            return Search(trials, failure, eip7610, seconds)
    raise CannotShrinkError(f"the case fails ({stated.cause}), but {why}")


def _shrink_once(search: Search) -> None:
    if isinstance(search.draft, TransactionTest):
        shrink_encoding(search)
        return
    fork = _fork_of(search)
    (shrink_chain if isinstance(search.draft, BlockchainTest) else shrink_transaction)(search)
    drop_accounts(search)
    flatten(search, fork)
    drop_accounts(search)
    shrink_accounts(search, fork)


def _fork_of(search: Search) -> Fork:
    name, config = search.latest.result.fork, search.draft.config
    return schedule_for(name, config, search.options.forks).activations[-1].fork


def explained(failure: Failure, pair: Pair) -> Failure:
    """With what a reader needs in `_info`: who fails it and why, and the code as text."""
    test, engine = failure.test, engine_label(pair.options.engine)
    info: dict[str, Json] = {**test.info, "comment": f"{engine} fails this: {failure.cause}"}
    accounts = {} if isinstance(test, TransactionTest) else test.pre or {}
    codes = {f"0x{address.hex()}": account.code for address, account in accounts.items()}
    if isinstance(test, StateTest) and test.transaction.to is None:
        codes["transaction"] = test.transaction.data[0]
    if isinstance(chain := draft_of(test, pair.options), BlockchainTest):
        sent = enumerate(tx for _, tx in sent_in(chain))
        codes |= {f"transaction {at}": tx.data for at, tx in sent if tx.to is None}
    if listings := {place: disassemble(code) for place, code in codes.items() if code}:
        info["code"] = listings
    return failure._replace(test=evolve(test, info=info))
