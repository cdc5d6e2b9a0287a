"""From the name that a fixture gives to the fork that it means."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from attrs import evolve

from ethfixtures.forks.anzeon import STABLENET
from ethfixtures.forks.checks import suggestion
from ethfixtures.forks.eips import EIPS, with_eips
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.mainnet import MAINNET
from ethfixtures.forks.network import Network
from ethfixtures.models.arguments import require

Own = tuple[Fork | Network, ...]
"""What a user adds to the built-in forks."""
GivenForks = Fork | Network | Iterable[Fork | Network]

FORKS: Mapping[str, Fork] = {fork.name: fork for fork in (*MAINNET, *STABLENET)}

# The other names that geth and EEST have had for the same rules.
ALIASES: Mapping[str, str] = {
    "Merge": "Paris",
    "TangerineWhistle": "EIP150",
    "SpuriousDragon": "EIP158",
    "Petersburg": "ConstantinopleFix",
}
# Alone, or on either side of a transition such as `ArrowGlacierToMergeAtDiffC0000`.
_ALIAS = re.compile(rf"(?:^|(?<=To))(?:{'|'.join(ALIASES)})(?=$|\+|To|At)")


class UnknownForkError(LookupError):
    """A fork name or EIP number that we have no rules for."""


class ChainConfigError(UnknownForkError):
    """A chain config that yields no rules."""


def canonical_name(name: str) -> str:
    """The one spelling of a fork that has several: `Merge+3855` gives `Paris+3855`."""
    return _ALIAS.sub(lambda alias: ALIASES[alias[0]], name)


def own_forks(given: GivenForks) -> Own:
    """Users' forks, checked: one that another hid would be tested in name only."""
    if given is None or isinstance(given, str):
        raise TypeError(f"forks are your own Fork objects, not {given!r:.80}; see `fork_named`")
    own = (given,) if isinstance(given, Fork | Network) else tuple(given)
    by_name: dict[str, Fork | Network] = {}
    for each in own:
        if not isinstance(each, Fork | Network):
            raise TypeError(f"forks are Fork objects or come from load_network, not {each!r:.80}")
        if by_name.setdefault(each.name, each) != each:
            raise ValueError(f"two different forks are named {each.name!r}")
    return own


@lru_cache(maxsize=256)
def fork_named(name: str, own: Own = ()) -> Fork:
    """The fork for a name such as `Cancun` or `Berlin+1884+1283`. Your `own` forks come first."""
    require("name", name, str, "a fork's name")
    known = {**FORKS, **{each.name: each for each in own if isinstance(each, Fork)}}
    if name in known:
        return known[name]
    base = name.partition("+")[0]
    fork = known.get(base) or known.get(canonical_name(base))
    if fork is None:
        yours = ", ".join(each.name for each in own if each.name not in FORKS)
        hint = suggestion(base, (each for each in known if each.lower() == base.lower()))
        hint += f"; yours are {yours}" if yours else ""
        raise UnknownForkError(f"unknown fork {base!r}{hint}")
    return overridden(fork, name)


def overridden(fork: Fork, name: str) -> Fork:
    """The fork with the EIPs that end `name`, if any do."""
    _, plus, numbers = name.partition("+")
    return _overridden(fork, numbers) if plus else fork


@lru_cache(maxsize=256)
def _overridden(fork: Fork, numbers: str) -> Fork:
    eips = map(_eip_number, numbers.split("+"))
    return evolve(with_eips(fork, *eips), name=f"{fork.name}+{numbers}")


def _eip_number(text: str) -> int:
    known = [str(number) for number in EIPS]
    if text not in known:
        raise UnknownForkError(f"unknown EIP {text!r}; the known ones are {', '.join(known)}")
    return int(text)
