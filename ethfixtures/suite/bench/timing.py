"""How long one case takes, and the files in which such timings are kept."""

import json
import statistics
from collections.abc import Callable, Iterable, Sequence
from time import perf_counter_ns

import msgspec
from attrs import asdict, frozen

from ethfixtures.verifiers.results import Status

FORMAT_VERSION = 1
_FEWEST_ROUNDS = 3

Stage = Callable[[], Callable[[], object]]
"""Does all that is not to be timed, and returns what is."""


@frozen(kw_only=True)
class Timing:
    """One case's figures. A case that was not timed has no rounds, and a `reason`."""

    id: str
    status: Status
    reason: str = ""
    label: str = ""  # From the file's `_info.labels`.
    timed: str = ""  # `call` or `transaction` of a state test; `blocks` or `test` of a chain.
    gas: int = 0  # Of one round.
    refund: int = 0  # The raw counter, not capped. A block's gas is net of refunds already.
    rounds: int = 0
    total_nanoseconds: int = 0
    fastest_nanoseconds: int = 0
    spread: float = 0.0  # The rounds' standard deviation, as a share of their mean.

    @property
    def mean_nanoseconds(self) -> float:
        return self.total_nanoseconds / self.rounds if self.rounds else 0.0

    @property
    def mgas_per_second(self) -> float:
        return self._rate(self.gas)

    @property
    def effective_mgas_per_second(self) -> float:
        """Net of refunds: the figure of geth's BenchmarkEVM."""
        return self._rate(self.gas - self.refund)

    def _rate(self, gas: int) -> float:
        return 1000 * gas / self.mean_nanoseconds if self.total_nanoseconds else 0.0


def time_rounds(stage: Stage, seconds: float) -> list[int]:
    """The nanoseconds of each round, for about this long. One more round warms up first."""
    stage()()
    rounds: list[int] = []
    deadline = perf_counter_ns() + seconds * 1e9
    while len(rounds) < _FEWEST_ROUNDS or perf_counter_ns() < deadline:
        work = stage()
        began = perf_counter_ns()
        work()
        rounds.append(perf_counter_ns() - began)
    return rounds


def spread_of(rounds: Sequence[int]) -> float:
    return statistics.stdev(rounds) / statistics.fmean(rounds)


@frozen
class _Saved:
    version: int
    timings: tuple[Timing, ...]


def dump_timings(timings: Iterable[Timing], **context: str) -> str:
    """`context` says what was timed and where; reading ignores it, and the rates."""
    entries = [
        asdict(timing)
        | {
            "mgas_per_second": timing.mgas_per_second,
            "effective_mgas_per_second": timing.effective_mgas_per_second,
        }
        for timing in timings
    ]
    return json.dumps({"version": FORMAT_VERSION, **context, "timings": entries}, indent=2) + "\n"


def load_timings(text: bytes) -> tuple[Timing, ...]:
    try:
        saved = msgspec.convert(json.loads(text), _Saved)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise ValueError(f"not a file of timings: {error}") from None
    if saved.version > FORMAT_VERSION:
        raise ValueError(f"timings of version {saved.version} need a newer ethfixtures")
    return saved.timings
