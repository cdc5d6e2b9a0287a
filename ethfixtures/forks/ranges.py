"""What `--fork` and `--exclude-fork` mean: names, and ranges such as `Cancun..Osaka`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ethfixtures.forks.anzeon import STABLENET
from ethfixtures.forks.checks import suggestion
from ethfixtures.forks.eips import EIPS
from ethfixtures.forks.mainnet import MAINNET
from ethfixtures.forks.names import ALIASES, FORKS, canonical_name

_ALIASES = {alias.casefold(): name for alias, name in ALIASES.items()}
_KNOWN = {name.casefold(): name for name in FORKS}
_TRANSITION = re.compile(r"(.+?)To([A-Z].*)At(?:\d+|Time\d+k?|Diff[0-9A-Fa-f]+)")
_LATER = ".."  # Stands for every fork that we do not know, and so take to be still to come.


def forks_in_range(text: str) -> tuple[str, ...]:
    """The forks from `FIRST..LAST`, oldest first and with both ends. Either may be left open.

    Ethereum and StableNet each have a line of their own. Raises ValueError.
    """
    first, last = (_end(each.strip(), text) for each in text.split("..", 1))
    for line in ([fork.name for fork in forks] for forks in (MAINNET, STABLENET)):
        if {first, last} <= {"", *line}:
            found = line[line.index(first or line[0]) : line.index(last or line[-1]) + 1]
            if not found:
                raise ValueError(f"the range {text} runs backwards; write {last}..{first}")
            return tuple(found)
    raise ValueError(f"the range {text} joins forks of two chains")


def _end(name: str, text: str) -> str:
    if name and fork_key(name) not in _KNOWN:
        raise ValueError(f"the range {text} has the unknown fork {name!r}{suggestion(name, FORKS)}")
    return name and _KNOWN[fork_key(name)]


def forks_listed(names: Iterable[str], excluded: Iterable[str] = ()) -> list[str]:
    """The names in their order, with the forks of each range in its place, less the excluded.

    Raises ValueError for a faulty range, or if there were names and none is left.
    """
    unwanted = frozenset(excluded)
    for each in unwanted:
        if ".." in each:
            forks_in_range(each)
    forks = [fork for name in names for fork in (forks_in_range(name) if ".." in name else [name])]
    kept = [fork for fork in dict.fromkeys(forks) if is_chosen(fork, frozenset(), unwanted)]
    if forks and not kept:
        raise ValueError("every fork that is asked for is also excluded")
    return kept


def fork_key(name: str) -> str:
    """Equal for all spellings of one name."""
    return canonical_name(_ALIASES.get(name.casefold(), name)).casefold()


def sides_of(name: str) -> set[str]:
    """The keys of the forks that a case runs under: two for a transition, and less any `+EIP`."""
    base = name.partition("+")[0]
    transition = _TRANSITION.fullmatch(base)
    # The DAO fork changes balances, and no rule.
    return set(map(fork_key, transition.groups())) - {"dao"} if transition else {fork_key(base)}


def is_built_in(name: str) -> bool:
    """Whether we have rules for the fork, or for both sides of the transition."""
    numbers = set(name.split("+")[1:])
    return sides_of(name) <= _KNOWN.keys() and numbers <= set(map(str, EIPS))


@lru_cache(maxsize=1024)
def is_chosen(fork: str, wanted: frozenset[str], excluded: frozenset[str]) -> bool:
    """Whether a case's fork is among the wanted names and ranges, and clear of the excluded ones.

    A range takes a transition that lies wholly inside. To exclude one, either side is enough.
    """
    if not fork:
        return not wanted
    key, sides = fork_key(fork), sides_of(fork)
    places = {side if side in _KNOWN else _LATER for side in sides}
    if any(
        places & _places(each) if ".." in each else fork_key(each) in {key, *sides}
        for each in excluded
    ):
        return False
    return not wanted or any(
        places <= _places(each) if ".." in each else fork_key(each) == key for each in wanted
    )


def _places(text: str) -> set[str]:
    forks = forks_in_range(text)
    is_open = text.rstrip().endswith("..") and forks[-1] == MAINNET[-1].name
    return {*map(fork_key, forks), *[_LATER] * is_open}
