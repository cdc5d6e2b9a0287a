"""Running one case under watch: as it is, to see what it reaches, or with one rule wrong."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, cast

from attrs import evolve, has

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.evm.census import UNLIMITED, Census
from ethfixtures.evm.rules import rules_of
from ethfixtures.forks.fork import Fork
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers import dispatch
from ethfixtures.verifiers.coverage.mutants import Mutant
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Result, StateRun, Status

# A wrong rule can make a loop endless. This much more work is that of some 50 million gas.
SPARE_WORK = 5_000_000
_TEXT_PER_BLOCK = 20  # Bytes of a test that are read in the time of a block.
_MOST_FORKS = 4096


class Reach(NamedTuple):
    """What one case met under its fork. Endings are the bits of `evm.census`."""

    fork: str
    opcodes: bytes  # The endings of each byte.
    precompiles: frozenset[tuple[int, int]]  # Address and endings; none if it was only warm.
    transaction_types: frozenset[int]
    rejections: frozenset[Rejection]
    fields: frozenset[str]  # Those of the fork that were read. No other can matter to the case.


class Sample(NamedTuple):
    """A case that passes."""

    id: str
    case: Case
    reach: Reach
    work: int


class _Watched:
    """Stands in for a fork, or for a record in one, and notes each field that is first read."""

    def __init__(self, record: object, prefix: str, lens: "_Lens") -> None:
        self.census = lens.census  # The machine looks for this.
        self._record, self._prefix, self._lens = record, prefix, lens
        self._parts: dict[str, object] = {}

    def __getattr__(self, name: str) -> object:
        value = getattr(self._record, name)
        if name in self._parts:
            value = self._parts[name]
        elif isinstance(value, Fork):
            value = self._parts[name] = self._lens.watched(value)
        elif has(type(value)):
            value = self._parts[name] = _Watched(value, f"{name}.", self._lens)
        self._lens.reads.append((self, name))
        setattr(self, name, value)
        return value

    def forget(self, name: str) -> str:
        """Have the next read noted again. Gives the name of the field's rule."""
        delattr(self, name)
        return "off_after_merge" if name == "after_merge" else self._prefix + name


class _Lens:
    """What the verifiers are given, to pass the fork under test through."""

    def __init__(self) -> None:
        self.census = Census()
        self.reads: list[tuple[_Watched, str]] = []
        # By fork, the fields that the machine reads once for all cases.
        self.copied: defaultdict[str, set[str]] = defaultdict(set)
        self.fork = ""
        self.rejections: set[Rejection] = set()
        self._mutant: Mutant | None = None
        self._forks: dict[tuple[Fork, Mutant | None], Fork] = {}

    def begin(self, mutant: Mutant | None, most_work: int) -> None:
        self.census.begin(most_work)
        self.fork, self.rejections, self._mutant = "", set(), mutant

    def through(self, fork: Fork) -> Fork:
        self.fork, mutant = fork.name, self._mutant
        if (found := self._forks.get((fork, mutant))) is None:
            if len(self._forks) > _MOST_FORKS:
                self._forks.clear()
                self.fields_read()
            found = self.watched(fork if mutant is None else mutant.applied(fork))
            self._forks[fork, mutant] = found
        return found

    def watched(self, fork: Fork) -> Fork:
        stand_in, earlier = cast(Fork, _Watched(fork, "", self)), len(self.reads)
        if self._mutant is None:
            rules_of(stand_in)
            self.copied[self.fork] |= self.fields_read(earlier)
        return stand_in

    def note_rejection(self, reasons: Iterable[Rejection]) -> None:
        self.rejections.update(reasons)

    def fields_read(self, start: int = 0) -> set[str]:
        names = {holder.forget(name) for holder, name in self.reads[start:]}
        del self.reads[start:]
        return names


class Watcher:
    """Runs cases on the built-in engine. It keeps what it has worked out from each fork."""

    def __init__(self, *, notes_fields: bool) -> None:
        self._notes_fields = notes_fields
        self._lens = _Lens()
        self._options: tuple[Options, Options] | None = None
        self._reaches: dict[Reach, Reach] = {}

    def surveyor(
        self, test: BaseFixture, options: Options
    ) -> Callable[[Case, Scheme | None], tuple[Result, Sample | None]]:
        """A function that runs a case. It gives a sample if that passes, and has a fork."""
        check, lens = dispatch.checker(test, self._lensed(options)), self._lens
        reading = len(test.origin.text) // _TEXT_PER_BLOCK if test.origin else 0

        def survey(case: Case, scheme: Scheme | None) -> tuple[Result, Sample | None]:
            lens.begin(None, UNLIMITED)
            verdict = check(case, scheme)
            if isinstance(verdict.run, StateRun):
                lens.note_rejection(verdict.run.execution.reasons)
            result, reach = dispatch.result_of(test, case, scheme, verdict), self._reach()
            if result.status is not Status.PASS or not reach.fork:
                return result, None
            return result, Sample(result.id, case, reach, lens.census.work + reading)

        return survey

    def trier(self, test: BaseFixture, options: Options) -> Callable[[Case, int, Mutant], Result]:
        """A function of a sample's case and work that gives the result under a mutant."""
        run = dispatch.runner(test, self._lensed(options))

        def attempt(case: Case, work: int, mutant: Mutant) -> Result:
            self._lens.begin(mutant, 2 * work + SPARE_WORK)
            return run(case, None)

        return attempt

    def _lensed(self, options: Options) -> Options:
        if self._options is None or self._options[0] is not options:
            self._options = options, evolve(options, engine=BUILT_IN, tracer=None, lens=self._lens)
        return self._options[1]

    def _reach(self) -> Reach:
        lens, census = self._lens, self._lens.census
        warm = {int.from_bytes(address): 0 for address in census.spared}
        reach = Reach(
            lens.fork,
            bytes(census.opcodes),
            frozenset((warm | census.precompiles).items()),
            frozenset(census.transaction_types),
            frozenset(lens.rejections),
            frozenset(lens.fields_read() | lens.copied[lens.fork] if self._notes_fields else ()),
        )
        return self._reaches.setdefault(reach, reach)
