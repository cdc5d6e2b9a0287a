"""Differential testing: fill generated tests with one engine, and verify them with another."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from math import inf
from random import Random
from time import monotonic

from attrs import frozen

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.protocol import Engine
from ethfixtures.engines.registry import engine_named
from ethfixtures.forks.anzeon import STABLENET
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.mainnet import MAINNET
from ethfixtures.forks.ranges import forks_listed
from ethfixtures.models.anzeon import Contracts
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.engine import EngineTest
from ethfixtures.models.state import StateTest
from ethfixtures.models.transaction import TransactionTest
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.strategies.cast import scope_of
from ethfixtures.strategies.rounds import Finding, Harvest, Rounds
from ethfixtures.strategies.values import resolved
from ethfixtures.suite.shrinking import CannotShrinkError, explained, shrunk
from ethfixtures.suite.shrinking.search import Pair, Trials
from ethfixtures.suite.workers.channel import Channel, readable
from ethfixtures.suite.workers.delegate import Delegate, LostCallError
from ethfixtures.suite.workers.worker import TICK
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Result, Status

_FIRST_ROUND, _LARGEST_ROUND = 10, 80  # Tests. Small rounds come first, for an early finding.
_ROUND_SECONDS = 10  # What a round may take beyond the limit for one test, before it is retried.
_SHRINKING_SECONDS = 60


@frozen
class Disagreement:
    fixture: StateTest | BlockchainTest | TransactionTest
    """Expects what the reference computed; or what the engine did, if the reference crashed."""
    result: Result
    """What the other of the two made of the fixture."""
    cause: str


@frozen
class Search:
    agreed: int
    """How many generated cases both engines ran with one outcome."""
    disagreement: Disagreement | None


def find_disagreement(
    engine: Engine | str,
    *,
    reference: Engine | str = BUILT_IN,
    forks: Iterable[Fork | str] = (),
    exclude_forks: Iterable[str] = (),
    format: str | None = None,
    avoid: Iterable[str] = (),
    examples: int = 1000,
    seed: int | None = None,
    timeout: float | None = None,
    contracts: Contracts | None = None,
) -> Search:
    """Run generated tests on both engines, and shrink the first on which they part.

    `forks` default to those of Ethereum that both have, or else to StableNet's, and `format` to
    state tests if both run those. A crash counts as a disagreement.
    With a `timeout`, the engines run in a worker, and a call that outlasts it counts as a crash.
    Raises ValueError if no case could be compared.
    """
    fuzzer = Fuzzer(engine, reference, forks, exclude_forks, format, avoid, timeout, contracts)
    with closing(fuzzer.search(examples, seed)) as found:
        first = next(filter(None, found), None)
    return Search(fuzzer.agreed, first)


class Fuzzer:
    """A search that goes on after a finding, and keeps the counts."""

    def __init__(
        self,
        engine: Engine | str,
        reference: Engine | str,
        forks: Iterable[Fork | str],
        exclude_forks: Iterable[str],
        format_name: str | None,
        avoid: Iterable[str],
        timeout: float | None,
        contracts: Contracts | None = None,
    ) -> None:
        engines = engine_named(engine), engine_named(reference)
        if format_name is None:
            format_name = "state" if all(each.runs("state") for each in engines) else "blockchain"
        chosen = _common_forks(engines, [resolved(fork) for fork in forks], format_name)
        kept = forks_listed((fork.name for fork in chosen), exclude_forks)
        chosen = [fork for fork in chosen if fork.name in kept]
        pair = Pair(Options(engine=engines[0], forks=chosen, contracts=contracts), engines[1])
        self._rounds = Rounds(pair, chosen, format_name, scope_of(chosen[0], avoid).avoid)
        self._timeout = timeout
        self.agreed = self.disagreed = 0

    def search(
        self, examples: float, seed: int | None, *, jobs: int = 1, seconds: float = inf
    ) -> Generator[Disagreement | None, None, None]:
        """One shrunk test for each cause, and None after each round. `jobs` need a timeout."""
        causes: set[str] = set()
        obstacle, deadline = "", monotonic() + seconds
        with ExitStack() as stack:
            pairs = self._rounds.pair, self._rounds.pair.swapped
            trials = [Trials(pair, self._supervised(pair, stack)) for pair in pairs]
            plan = _planned(examples, Random(seed), deadline)
            for harvest in self._harvests(plan, jobs, deadline, trials, stack):
                self.agreed += harvest.agreed
                self.disagreed += harvest.disagreed
                obstacle = harvest.obstacle or obstacle
                for cause, finding in harvest.findings.items():
                    if cause not in causes:
                        causes.add(cause)
                        yield _shrunk(finding, trials)
                statuses = {each.failure.result.status for each in harvest.findings.values()}
                if Status.TIMEOUT in statuses and seconds == inf:
                    return  # Each further hang would cost as long again.
                yield None
        if not self.agreed + self.disagreed:
            raise ValueError(f"no case could be compared: {obstacle or 'the time ran out'}")

    def _supervised(self, pair: Pair, stack: ExitStack) -> Callable[..., object] | None:
        return None if self._timeout is None else stack.enter_context(Delegate(pair, self._timeout))

    def _harvests(
        self,
        plan: Iterator[tuple[int, int]],
        jobs: int,
        deadline: float,
        trials: Sequence[Trials],
        stack: ExitStack,
    ) -> Iterator[Harvest]:
        if self._timeout is None:
            yield from (self._rounds(*each, deadline) for each in plan)
            return
        # A node starts twice for each chain.
        starting = _LARGEST_ROUND * (not self._rounds.pair.options.engine.runs("state"))
        limit = self._timeout + _ROUND_SECONDS + starting
        idle = [stack.enter_context(Delegate(self._rounds, limit)) for _ in range(jobs)]
        busy: dict[Channel, tuple[Delegate[Harvest], tuple[int, int]]] = {}
        while True:
            while idle and (task := next(plan, None)):
                worker = idle.pop()
                busy[worker.begin(*task, deadline)] = worker, task
            if not busy:
                return
            ready = readable(busy, TICK)
            for done in [key for key, (it, _) in busy.items() if key in ready or it.is_overdue]:
                worker, task = busy.pop(done)
                idle.append(worker)
                try:
                    harvest = worker.finish()
                except LostCallError:
                    harvest = self._rounds.one_by_one(*task, deadline, *trials)
                yield harvest


def _planned(examples: float, random: Random, deadline: float) -> Iterator[tuple[int, int]]:
    """The seed and size of each round. They do not depend on how many workers there are."""
    size = _FIRST_ROUND
    while examples > 0 and monotonic() < deadline:
        yield random.getrandbits(64), int(min(size, examples))
        examples, size = examples - size, min(2 * size, _LARGEST_ROUND)


def _shrunk(finding: Finding, both: Sequence[Trials]) -> Disagreement:
    trials = both[finding.pair.reference.name != both[0].pair.reference.name]
    failure = explained(finding.failure, trials.pair)
    if failure.result.status is not Status.TIMEOUT:  # Each step would take as long again.
        with suppress(CannotShrinkError):
            failure = shrunk(failure.test, trials, _SHRINKING_SECONDS).failure
    assert not isinstance(failure.test, EngineTest)
    return Disagreement(failure.test, failure.result, failure.cause)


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
    if not common and not forks:
        return _common_forks(pair, list(STABLENET), format_name)
    if len(common) < (len(set(forks)) or 1):
        raise ValueError(next(filter(None, objections.values())))
    return common
