"""Trying smaller drafts: the reference fills each, and the engine must fail it for one cause."""

from collections.abc import Callable, Sequence
from math import inf
from time import monotonic
from typing import NamedTuple, TypeAlias, TypeVar

from attrs import evolve, frozen

from ethfixtures.engines.protocol import Engine
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.engine import EngineTest
from ethfixtures.models.state import StateTest
from ethfixtures.models.text import dumps
from ethfixtures.models.transaction import TransactionTest
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.suite.causes.attribution import attribute
from ethfixtures.suite.causes.describing import size_of
from ethfixtures.suite.causes.stated import stated_cause
from ethfixtures.suite.workers.delegate import LostCallError
from ethfixtures.verifiers import dispatch
from ethfixtures.verifiers.filling.api import refill
from ethfixtures.verifiers.filling.payloads import blocks_of
from ethfixtures.verifiers.filling.state import unfilled
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Result, Status

Test: TypeAlias = StateTest | BlockchainTest | EngineTest | TransactionTest
Draft: TypeAlias = StateTest | BlockchainTest | TransactionTest
_Item = TypeVar("_Item")

FAULTY = (Status.FAIL, Status.ERROR, Status.TIMEOUT)
"""The statuses that an engine can be blamed for."""


class Failure(NamedTuple):
    test: Test  # Of one case.
    result: Result
    cause: str
    culprit: int | None = None  # The number of the step that is blamed.
    is_vague: bool = False


@frozen
class Pair:
    """The two engines. Its methods give faults as values, so that they can run in a worker."""

    options: Options  # Of the engine that is tested.
    reference: Engine
    scheme: Scheme = DEFAULT_SCHEME

    @property
    def swapped(self) -> "Pair":
        return Pair(evolve(self.options, engine=self.reference), self.options.engine, self.scheme)

    def __call__(self, method: str, *arguments: object) -> object:
        return getattr(self, method)(*arguments)

    def filled(self, draft: Draft, format_name: str, eip7610: bool) -> Test | str:
        options = evolve(self.options, engine=self.reference, eip7610=eip7610)
        try:
            return refill(draft, (), format_name, options)[0].test
        except Exception as error:
            return str(error)

    def failure(self, test: Test) -> Failure | None:
        (result,) = dispatch.results(test, [self.scheme], self.options)
        if result.status not in FAULTY:
            return None
        found = attribute(test, result, self.options, self.reference)
        culprit = found.parting and found.parting.culprit
        return Failure(test, result, found.cause, culprit, found.is_vague)


class Trials:
    """A pair's methods, through a `Delegate` if they are to have a time limit."""

    def __init__(self, pair: Pair, call: Callable[..., object] | None = None) -> None:
        self.pair, self._call = pair, call or pair

    def filled(self, draft: Draft, format_name: str, eip7610: bool) -> Test | str:
        try:
            test = self._call("filled", draft, format_name, eip7610)
        except LostCallError as error:
            return str(error)
        assert isinstance(test, Test | str)
        return test

    def failure(self, test: Test) -> Failure | None:
        try:
            failure = self._call("failure", test)
        except LostCallError as error:
            status, reason = error.status, f"{self.pair.options.engine.name}: {error}"
            fork = dispatch.cases(test)[0].fork
            result = Result(path=test.path, name=test.name, fork=fork, status=status, reason=reason)
            return Failure(test, result, stated_cause(status, str(error), ()))
        assert isinstance(failure, Failure | None)
        return failure


def draft_of(test: Test, options: Options) -> Draft:
    """What is needed to fill it again."""
    if isinstance(test, StateTest):
        post = {
            fork: tuple(unfilled(each.indexes, each.transaction_bytes) for each in cases)
            for fork, cases in test.post.items()
        }
        return evolve(test, post=post, info={}, origin=None, unchecked=())
    test = blocks_of(test, options) if isinstance(test, EngineTest) else test
    if isinstance(test, BlockchainTest):
        test = evolve(test, post_state=None)
    return evolve(test, info={}, origin=None, unchecked=())


class OutOfTimeError(Exception):
    """Ends a search, which still has its smallest failure."""


class Search:
    """`draft` is always one that fails for the cause."""

    def __init__(self, trials: Trials, start: Failure, eip7610: bool, seconds: float = inf) -> None:
        self.options = evolve(trials.pair.options, eip7610=eip7610)
        self.smallest = self.latest = start
        self.draft = draft_of(start.test, self.options)
        self.tries = 0
        self._trials, self._eip7610 = trials, eip7610
        self._deadline = monotonic() + seconds
        self._refused: set[int] = set()

    def draft_as(self, kind: type[_Item]) -> _Item:
        assert isinstance(self.draft, kind)
        return self.draft

    def filled(self, draft: Draft) -> Test | None:
        if monotonic() > self._deadline:
            raise OutOfTimeError
        test = self._trials.filled(draft, self.latest.test.format, self._eip7610)
        return None if isinstance(test, str) else test

    def takes(self, draft: Draft) -> bool:
        """Go on from this draft, if it fails for the cause."""
        if draft == self.draft:
            return True
        if (key := hash(dumps(draft))) in self._refused:
            return False
        self.tries += 1
        test = self.filled(draft)
        failure = test and self._trials.failure(test)
        # A case that was too long to trace shows its real cause once it is shorter.
        if not failure or not (failure.cause == self.latest.cause or self._sharpens(failure)):
            self._refused.add(key)
            return False
        self.latest, self.draft = failure, draft_of(failure.test, self.options)
        if failure.cause != self.smallest.cause or size_of(failure.test) <= size_of(
            self.smallest.test
        ):
            self.smallest = failure
        return True

    def _sharpens(self, failure: Failure) -> bool:
        return self.latest.is_vague and failure.culprit is not None


def reduced(items: Sequence[_Item], holds: Callable[[list[_Item]], bool]) -> list[_Item]:
    """Drop runs of items, from all of them down to single ones, for as long as the rest holds."""
    kept, length = list(items), len(items)
    while kept and length:
        end = len(kept)
        while end > 0:
            start = max(end - length, 0)
            if holds(rest := kept[:start] + kept[end:]):
                kept = rest
            end = start
        length = 0 if length == 1 else (min(length, len(kept)) + 1) // 2
    return kept
