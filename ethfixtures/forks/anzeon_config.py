"""Reading StableNet's part of a chain config, and the rules of execution that follow from it."""

from collections.abc import Mapping

from attrs import evolve

from ethfixtures.forks.fork import Fork, variant
from ethfixtures.forks.names import ChainConfigError
from ethfixtures.forks.precompiles import P256_VERIFY
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.anzeon import AnzeonConfig, SystemContract
from ethfixtures.models.converter import structure_strictly
from ethfixtures.models.primitives import Json

_KEYS = ("anzeon", "boho", "applepieBlock", "bohoBlock", "transitions")
_TO_LONDON = """homestead eip150 eip155 eip158 byzantium constantinople petersburg istanbul
    muirGlacier berlin london"""
TIMING: dict[str, Json] = {
    "requestTimeoutSeconds": 2,
    "blockPeriodSeconds": 1,
    "epochLength": 10,
    "proposerPolicy": 0,
}
"""What a node demands under `anzeon.wbft`, as the client's own test fork has it."""


def read_anzeon(chain: Mapping[str, Json]) -> AnzeonConfig:
    given = {key: chain[key] for key in _KEYS if key in chain}
    try:
        config = structure_strictly(AnzeonConfig, given, "config")
    except ValueError as error:
        raise ChainConfigError(str(error)) from None
    if config.anzeon.wbft.epoch_length == 1:
        raise ChainConfigError("config.anzeon.wbft.epochLength must be at least 2")
    if config.boho_block is not None and config.boho_block < (config.applepie_block or 0):
        raise ChainConfigError("config.bohoBlock is before config.applepieBlock")
    return config


def fork_blocks(schedule: Schedule) -> dict[str, int]:
    """The keys by which a node's config starts the forks of this schedule."""
    starts = {f"{name}Block": 0 for name in _TO_LONDON.split()}
    for each in schedule.activations:
        if each.fork.delegates_fees:
            starts.setdefault("applepieBlock", each.block)
        if any(precompile.name == P256_VERIFY.name for precompile in each.fork.precompiles):
            starts.setdefault("bohoBlock", each.block)
    return starts


def with_moved_contracts(fork: Fork, chain: Mapping[str, Json]) -> Fork:
    """The fork with the coin adapter and the council where the config puts them.

    go-stablenet keeps to these addresses even if Boho installs the contracts at others.
    """
    if fork.stablenet is None or chain.get("anzeon") is None:
        return fork
    contracts = read_anzeon(chain).anzeon.system_contracts
    moved = evolve(
        fork.stablenet,
        coin_adapter=_address(contracts.native_coin_adapter, fork.stablenet.coin_adapter),
        council=_address(contracts.gov_council, fork.stablenet.council),
    )
    return fork if moved == fork.stablenet else variant(fork, stablenet=moved)


def _address(contract: SystemContract | None, default: int) -> int:
    return default if contract is None else int.from_bytes(contract.address, "big")
