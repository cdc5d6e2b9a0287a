"""Differential testing: fill generated tests with one engine, and verify them with another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from random import Random
from typing import TypeAlias

from attrs import evolve, frozen
from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample

from ethfixtures.drafts.disassembly import disassemble
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.protocol import Engine
from ethfixtures.engines.registry import engine_named
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.forks.mainnet import MAINNET
from ethfixtures.forks.ranges import forks_listed
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.primitives import Json
from ethfixtures.models.state import StateTest
from ethfixtures.models.transaction import TransactionTest
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.strategies.cases import state_rules, state_tests, transaction_tests
from ethfixtures.strategies.cast import scope_of
from ethfixtures.strategies.chains import blockchain_tests
from ethfixtures.strategies.minimizing import minimized
from ethfixtures.strategies.values import resolved, weighted
from ethfixtures.suite.workers.delegate import Delegate, LostCallError
from ethfixtures.verifiers.api import verify
from ethfixtures.verifiers.filling.api import fill
from ethfixtures.verifiers.filling.spelling import engine_label
from ethfixtures.verifiers.results import Result, Status

Test: TypeAlias = StateTest | BlockchainTest | TransactionTest
_Call: TypeAlias = Callable[[Fork, Test, int, bool], Test | Result | str]


@frozen
class Disagreement:
    fixture: Test
    """Expects what the reference computed; or what the engine did, if the reference crashed."""
    result: Result
    """What the other of the two made of the fixture."""


@frozen
class Search:
    agreed: int
    """How many generated cases both engines ran with one outcome, before any disagreement."""
    disagreement: Disagreement | None


def find_disagreement(
    engine: Engine | str,
    *,
    reference: Engine | str = BUILT_IN,
    forks: Iterable[Fork | str] = (),
    exclude_forks: Iterable[str] = (),
    format: str = "state",
    avoid: Iterable[str] = (),
    examples: int = 1000,
    seed: int | None = None,
    timeout: float | None = None,
) -> Search:
    """Run generated tests on both engines, and shrink the first on which they part.

    `forks` default to those of Ethereum that both have. A crash counts as a disagreement.
    With a `timeout`, the engines run in a worker, and a call that outlasts it counts as a crash.
    Raises ValueError if no case could be compared.
    """
    pair = engine_named(engine), engine_named(reference)
    chosen = _common_forks(pair, [resolved(fork) for fork in forks], format)
    kept = forks_listed((fork.name for fork in chosen), exclude_forks)
    chosen = [fork for fork in chosen if fork.name in kept]
    avoided = scope_of(chosen[0], avoid).avoid
    drafts = [st.tuples(st.just(fork), _drafts(fork, format, avoided)) for fork in chosen]
    with ExitStack() as stack:
        call: _Call = partial(_call, pair)
        if timeout is not None:
            call = stack.enter_context(Delegate(call, timeout))
        return _search(drafts, _Trial(pair, call), examples, seed)


def _search(
    drafts: Sequence[st.SearchStrategy[tuple[Fork, Test]]],
    trial: "_Trial",
    examples: int,
    seed: int | None,
) -> Search:
    plan = settings(
        settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    try:
        fork, draft = find(
            weighted(*((1, each) for each in drafts)),
            lambda drawn: trial.run(*drawn) is not None,
            settings=plan,
            random=Random(seed),
        )
    except NoSuchExample:
        if not trial.agreed:
            raise ValueError(f"no case could be compared: {trial.obstacle}") from None
        return Search(trial.agreed, None)
    except Flaky:  # An engine whose answers vary has still disagreed once.
        pass
    else:
        if isinstance(draft, StateTest):
            minimized(draft, lambda smaller: trial.run(fork, smaller) is not None)
    assert trial.latest is not None
    return Search(trial.agreed, _explained(trial.latest, trial.pair))


def _common_forks(pair: Sequence[Engine], forks: list[Fork], format_name: str) -> list[Fork]:
    if pair[0].name == pair[1].name:
        raise ValueError(f"{pair[0].name} would be compared with itself")
    if format_name not in ("state", "blockchain", "transaction"):
        raise ValueError(
            f"no {format_name} tests are generated: only state, blockchain, transaction"
        )
    for each in pair:
        if not each.runs(format_name):
            raise ValueError(f"{each.name} does not run {format_name} tests")
    objections = {
        fork: pair[0].objection(fork, DEFAULT_SCHEME) or pair[1].objection(fork, DEFAULT_SCHEME)
        for fork in forks or MAINNET
    }
    common = [fork for fork, objection in objections.items() if not objection]
    if len(common) < (len(set(forks)) or 1):
        raise ValueError(next(filter(None, objections.values())))
    if format_name == "blockchain" and any(fork.consensus is Consensus.WBFT for fork in common):
        raise ValueError("no WBFT chains are generated")
    return common


def _drafts(fork: Fork, format_name: str, avoid: frozenset[str]) -> st.SearchStrategy[Test]:
    if format_name == "blockchain":
        return blockchain_tests(fork, avoid=avoid, engine=None)
    if format_name == "transaction":
        return transaction_tests(fork, avoid=avoid, engine=None)
    rules = [rule for rule in state_rules(fork) if rule.name not in avoid]
    invalid = (state_tests(fork, breaking=rule, avoid=avoid, engine=None) for rule in rules)
    valid = state_tests(fork, avoid=avoid, engine=None)
    return weighted((9, valid), (int(bool(rules)), st.one_of(*invalid)))


def _call(
    pair: Sequence[Engine], fork: Fork, test: Test, side: int, fills: bool
) -> Test | Result | str:
    """One engine's result for a test; or else its filling of it, or why there is none."""
    if not fills:
        (result,) = verify(test, engine=pair[side], forks=[fork])
        return result
    try:
        return fill(test, fork, engine=pair[side])
    except Exception as error:
        return str(error)


class _Trial:
    """Runs drafts on both engines, and keeps the count and the latest disagreement."""

    def __init__(self, pair: Sequence[Engine], call: _Call) -> None:
        self.pair = pair
        self._call = call
        self.agreed = 0
        self.obstacle = ""
        self.latest: Disagreement | None = None

    def run(self, fork: Fork, draft: Test) -> Disagreement | None:
        if self.latest and self.latest.result.status is Status.TIMEOUT:
            return self.latest  # It is not shrunk, since each step would take as long again.
        for filler, judge in ((1, 0), (0, 1)):
            try:
                fixture = self._call(fork, draft, filler, True)
            except LostCallError as error:
                fixture = str(error)
            if not isinstance(fixture, Test):  # With the roles swapped, verifying reports it.
                self.obstacle = f"{self.pair[filler].name}: {fixture}"
                continue
            try:
                result = self._call(fork, fixture, judge, False)
            except LostCallError as error:
                reason = f"{self.pair[judge].name}: {error}"
                result = Result(
                    path="", name="", fork=fork.name, status=error.status, reason=reason
                )
            assert isinstance(result, Result)
            if result.status in (Status.FAIL, Status.ERROR, Status.TIMEOUT):
                self.latest = Disagreement(fixture, result)
                return self.latest
            if result.status is not Status.PASS:
                self.obstacle = result.reason
            elif self.latest is None:
                self.agreed += 1
            break
        return None


def _explained(found: Disagreement, pair: Sequence[Engine]) -> Disagreement:
    """With what a reader needs in `_info`: who disagreed on what, and the code as text."""
    fixture = found.fixture
    names = " and ".join(map(engine_label, pair))
    telling = [str(each) for each in found.result.mismatches if each.claim != "hash"]
    what = telling[0] if telling else found.result.reason
    info: dict[str, Json] = {"comment": f"{names} disagreed. {what}", **fixture.info}
    if listings := _listings(fixture):
        info["code"] = listings
    return evolve(found, fixture=evolve(fixture, info=info))


def _listings(test: Test) -> Mapping[str, str]:
    accounts = {} if isinstance(test, TransactionTest) else test.pre
    codes = {f"0x{address.hex()}": account.code for address, account in accounts.items()}
    if isinstance(test, StateTest) and test.transaction.to is None:
        codes["transaction"] = test.transaction.data[0]
    return {place: disassemble(code) for place, code in codes.items() if code}
