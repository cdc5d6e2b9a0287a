"""A fixture's fork name is a claim too, where its `config` sets the forks."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import Own, UnknownForkError, canonical_name
from ethfixtures.forks.schedule import Activation, Schedule, schedule_named
from ethfixtures.models.config import Config
from ethfixtures.verifiers.results import MalformedCaseError, Mismatch

# A name also stands for those after it here: bomb delays, and StableNet's upgrades.
_LINES = (
    ("Istanbul", "MuirGlacier"),
    ("London", "ArrowGlacier", "GrayGlacier"),
    ("Anzeon", "Applepie", "Boho"),
)
_thresholds = attrgetter("block", "time", "total_difficulty")


def compare_network(forks: Iterable[str], config: Config | None) -> tuple[Mismatch, ...]:
    """A config that names a network must name one of the test's."""
    if config is None or config.network is None:
        return ()
    names = dict.fromkeys(forks)
    if canonical_name(config.network) in map(canonical_name, names):
        return ()
    return (Mismatch("config.network", config.network, ", ".join(names)),)


def require_in_force(name: str, fork: Fork, own: Own) -> None:
    """For a lone transaction, which runs under one side of a transition."""
    named = _named(name, own)
    if named and not any(_stands_for(each, fork) for each in named):
        raise _contradiction(name, [fork])


def require_scheduled(name: str, schedule: Schedule, own: Own, number: int, timestamp: int) -> None:
    """For a chain that gets as far as this block and time. A transition may stop short."""
    named = _named(name, own)
    forks = [
        each.fork
        for each in _ever_in_force(schedule)
        if len(named) > 1 or (each.block <= number and each.time <= timestamp)
    ]
    if not all(any(_stands_for(each, fork) for fork in forks) for each in named):
        raise _contradiction(name, forks)


def _named(name: str, own: Own) -> list[str]:
    """The built-in forks in a name. Any other name is only a label for the config."""
    base = name.partition("+")[0]
    if any(each.name == base and not isinstance(each, Fork) for each in own):
        return []
    try:
        return [each.fork.name for each in schedule_named(base).activations]
    except UnknownForkError:
        return []


def _stands_for(name: str, fork: Fork) -> bool:
    line = next((each[each.index(name) :] for each in _LINES if name in each), (name,))
    return fork.name.partition("+")[0] in line


def _ever_in_force(schedule: Schedule) -> Iterator[Activation]:
    """A fork never is if a later one starts no later."""
    for position, each in enumerate(schedule.activations, 1):
        starts = (_thresholds(later) for later in schedule.activations[position:])
        if not any(all(map(int.__le__, start, _thresholds(each))) for start in starts):
            yield each


def _contradiction(name: str, forks: Sequence[Fork]) -> MalformedCaseError:
    given = ", ".join(dict.fromkeys(fork.name for fork in forks))
    return MalformedCaseError(f"the test is for {name}, but its config gives {given}")
