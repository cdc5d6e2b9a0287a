"""From the name that a fixture gives to the fork that it means."""

from collections.abc import Mapping
from functools import lru_cache

from attrs import evolve

from ethfixtures.forks.anzeon import STABLENET
from ethfixtures.forks.eips import EIPS, with_eips
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.mainnet import MAINNET

FORKS: Mapping[str, Fork] = {fork.name: fork for fork in (*MAINNET, *STABLENET)}

# The other names that geth and EEST have had for the same rules.
ALIASES: Mapping[str, str] = {
    "Merge": "Paris",
    "TangerineWhistle": "EIP150",
    "SpuriousDragon": "EIP158",
    "Petersburg": "ConstantinopleFix",
}


class UnknownForkError(LookupError):
    """A fork name or EIP number that we have no rules for."""


class ChainConfigError(UnknownForkError):
    """A chain config that yields no rules."""


def canonical_name(name: str) -> str:
    """The one spelling of a fork that has several: `Merge+3855` gives `Paris+3855`."""
    base, plus, overrides = name.partition("+")
    return ALIASES.get(base, base) + plus + overrides


@lru_cache(maxsize=256)
def fork_named(name: str, own: tuple[Fork, ...] = ()) -> Fork:
    """The fork for a name such as `Cancun` or `Berlin+1884+1283`. Your `own` forks come first."""
    base, *numbers = name.split("+")
    known = {**FORKS, **{fork.name: fork for fork in own}}
    fork = known.get(base) or known.get(canonical_name(base))
    if fork is None:
        raise UnknownForkError(f"unknown fork {base!r}")
    if not numbers:
        return fork
    return evolve(with_eips(fork, *map(eip_number, numbers)), name=name)


def eip_number(text: str) -> int:
    """The EIP that one `+N` part of a fork name asks for."""
    known = [str(number) for number in EIPS]
    if text not in known:
        raise UnknownForkError(f"unknown EIP {text!r}; the known ones are {', '.join(known)}")
    return int(text)
