"""From a fixture's `network` and `config`, or a geth-style chain config, to a schedule."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from attrs import evolve

from ethfixtures.forks.configured import configured
from ethfixtures.forks.fork import Fork, variant
from ethfixtures.forks.names import FORKS, ChainConfigError, Own, fork_named, overridden
from ethfixtures.forks.network import Network
from ethfixtures.forks.schedule import (
    MAINNET_DEPOSIT_CONTRACT,
    Activation,
    Schedule,
    schedule_named,
)
from ethfixtures.models import scalars
from ethfixtures.models.config import Config

Setting = TypeVar("Setting")

BY_BLOCK = {
    "homesteadBlock": "Homestead",
    "eip150Block": "EIP150",
    "eip158Block": "EIP158",
    "byzantiumBlock": "Byzantium",
    "constantinopleBlock": "Constantinople",
    "petersburgBlock": "ConstantinopleFix",
    "istanbulBlock": "Istanbul",
    "muirGlacierBlock": "MuirGlacier",
    "berlinBlock": "Berlin",
    "londonBlock": "London",
    "arrowGlacierBlock": "ArrowGlacier",
    "grayGlacierBlock": "GrayGlacier",
}
BY_TIME = {
    f"{name.lower()}Time": name
    for name in (
        "Shanghai",
        "Cancun",
        "Prague",
        "Osaka",
        "BPO1",
        "BPO2",
        "BPO3",
        "BPO4",
        "Amsterdam",
    )
}
STABLENET = {"applepieBlock": "Applepie", "bohoBlock": "Boho"}
TERMINAL = "terminalTotalDifficulty"
THRESHOLDS = {
    *BY_BLOCK,
    *BY_TIME,
    *STABLENET,
    TERMINAL,
    "daoForkBlock",
    "eip155Block",
    "mergeNetsplitBlock",  # It changes no rule.
}


def schedule_for(network: str, config: Config | None, own: Own = ()) -> Schedule:
    """The schedule of a fixture. A config that sets forks wins over a built-in `network`."""
    base = network.partition("+")[0]
    named = next((each for each in own if each.name == base), None)
    if isinstance(named, Network):
        config = named.under(config)
    if config is None:
        plain = schedule_named(network, own)
        return evolve(plain, chain_id=plain.activations[0].fork.chain_id)
    settings = {key: value for key, value in config.chain.items() if value is not None}
    if "clique" in settings:
        raise ChainConfigError("the chain config asks for Clique, which is not implemented")
    if settings.get("enableVerkleAtGenesis") or settings.get("enableUBTAtGenesis"):
        raise ChainConfigError("the chain config asks for another trie, which is not implemented")
    is_own_fork = isinstance(named, Fork) and base not in FORKS
    if any(map(_is_threshold, settings)) and not is_own_fork:
        plain = _from_settings(network, settings, own)
    else:
        plain = schedule_named(network, own)
    is_stablenet = any(each.fork.stablenet for each in plain.activations)
    if "anzeon" in settings and not is_stablenet:
        plain, is_stablenet = _from_settings(network, settings, own), True
    anzeon = None
    if is_stablenet:
        from ethfixtures.forks.anzeon_config import read_anzeon

        anzeon = read_anzeon(config.chain)
    return Schedule(
        tuple(
            Activation(configured(each.fork, config), each.block, each.time, each.total_difficulty)
            for each in plain.activations
        ),
        plain.activations[0].fork.chain_id if config.chain_id is None else config.chain_id,
        plain.dao_block,
        _setting(settings, "depositContractAddress", scalars.address, MAINNET_DEPOSIT_CONTRACT),
        anzeon,
    )


def _is_threshold(key: str) -> bool:
    return key.endswith(("Block", "Time")) or key == TERMINAL


def read_starts(settings: Mapping[str, object]) -> dict[str, int]:
    return {key: _setting(settings, key, scalars.word, 0) for key in settings if _is_threshold(key)}


def _from_settings(network: str, settings: Mapping[str, object], own: Own) -> Schedule:
    """Of the network's name, only the overrides count."""
    plain = _plain_schedule(settings, own)
    activations = (evolve(each, fork=overridden(each.fork, network)) for each in plain.activations)
    return evolve(plain, activations=tuple(activations))


def _plain_schedule(settings: Mapping[str, object], own: Own) -> Schedule:
    starts = read_starts(settings)
    if unknown := sorted(starts.keys() - THRESHOLDS):
        raise ChainConfigError(f"the chain config sets unknown forks: {', '.join(unknown)}")
    if "anzeon" in settings or not starts.keys().isdisjoint(STABLENET):
        return Schedule(tuple(_stablenet(starts, own)))
    if "constantinopleBlock" in starts:
        starts.setdefault("petersburgBlock", starts["constantinopleBlock"])
    has_dao = _setting(settings, "daoForkSupport", scalars.flag, False)
    dao_block = starts.get("daoForkBlock") if has_dao else None
    return Schedule(tuple(_ethereum(starts, own)), dao_block=dao_block)


def _ethereum(starts: Mapping[str, int], own: Own) -> Iterator[Activation]:
    heights = {key: start for key, start in starts.items() if key.endswith("Block")}
    for block in sorted({0, *heights.values()}):
        active = {key for key, start in heights.items() if start <= block}
        yield Activation(_fork_with(active, own), block=block)
    if TERMINAL in starts:
        yield Activation(fork_named("Paris", own), total_difficulty=starts[TERMINAL])
    for key, name in BY_TIME.items():
        if key in starts:
            yield Activation(fork_named(name, own), time=starts[key])


def _fork_with(active: set[str], own: Own) -> Fork:
    """The latest active fork, adjusted for the two that a config may set apart from the rest."""
    latest = next((name for key, name in reversed(BY_BLOCK.items()) if key in active), "Frontier")
    fork = fork_named(latest, own)
    if fork.has_replay_protection != ("eip155Block" in active):
        fork = variant(fork, has_replay_protection=not fork.has_replay_protection)
    if latest == "Berlin" and "muirGlacierBlock" not in active:
        fork = variant(fork, bomb_delay=fork_named("Istanbul", own).bomb_delay)
    return fork


def _stablenet(starts: Mapping[str, int], own: Own) -> Iterator[Activation]:
    for key, start in starts.items():
        if key in BY_TIME or key == TERMINAL or (start and key not in STABLENET):
            raise ChainConfigError(f"{key} is {start}, but Anzeon is London from genesis on")
    yield Activation(fork_named("Anzeon", own))
    for key, name in STABLENET.items():
        if key in starts:
            fork = fork_named(name, own)
            fork = fork if "applepieBlock" in starts else variant(fork, delegates_fees=False)
            yield Activation(fork, block=starts[key])


def _setting(
    settings: Mapping[str, object], key: str, read: Callable[[object], Setting], default: Setting
) -> Setting:
    if settings.get(key) in (
        "",
        "0x",
    ):  # Zero in a fixture's quantities, but here it could be never.
        raise ChainConfigError(f"config.{key} is empty: give a value, or null")
    try:
        return read(settings[key]) if key in settings else default
    except ValueError as error:
        raise ChainConfigError(f"config.{key}: {error}") from None
