"""Reading a geth-style chain config from a file. Unlike geth, we pass over no key in silence."""

import os
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from attrs import evolve

from ethfixtures.forks import chain_config
from ethfixtures.forks.chain_config import BY_BLOCK, BY_TIME, STABLENET, TERMINAL
from ethfixtures.forks.checks import require_known
from ethfixtures.forks.names import ChainConfigError
from ethfixtures.forks.network import Network
from ethfixtures.models import document
from ethfixtures.models.config import UNIMPLEMENTED, Config
from ethfixtures.models.converter import structure_strictly

_STABLENET_SECTIONS = ("anzeon", "boho", "transitions")
_OPTIONAL = ("petersburgBlock", "muirGlacierBlock", "arrowGlacierBlock", "grayGlacierBlock")
_REQUIRED_BLOCKS = [key for key in BY_BLOCK if key not in _OPTIONAL]
_BLOB_FORKS = ("cancun", "prague", "osaka", *(f"bpo{n}" for n in range(1, 6)), "amsterdam")


def load_network(path: str | os.PathLike[str], name: str | None = None) -> Network:
    """Read a chain config, bare or inside a genesis file. It takes the file's name by default.

    A fault in it is a ValueError that names the file and the key.
    """
    file = Path(path)
    name = file.stem if name is None else name
    try:
        if not name or "+" in name:
            raise ValueError(f"{name!r} cannot name a fork, since `+` starts an override")
        config = _config(document.read_whole(file.read_bytes()))
        _check(config)
        chain_config.schedule_for(name, config)
    except (ValueError, ChainConfigError) as error:
        raise ValueError(f"{path}: {error}") from None
    return Network(name, config)


def _config(top: object) -> Config:
    parts = {key.lower(): item for key, item in top.items()} if isinstance(top, dict) else {}
    if "alloc" in parts and "config" not in parts:
        raise ValueError("this genesis has no `config`")
    given = parts.get("config", top)
    config = structure_strictly(Config, _without_comments(given), "config")
    blobs = {fork.lower(): entry for fork, entry in config.blob_schedule.items()}
    if len(blobs) < len(config.blob_schedule):
        raise ValueError("blobSchedule has one fork under two names")
    require_known(blobs, _BLOB_FORKS, "blobSchedule has the unknown key")
    for earlier, later in pairwise(_BLOB_FORKS):  # As in geth, an entry lasts until the next.
        if earlier in blobs:
            blobs.setdefault(later, blobs[earlier])
    settings = {key: value for key, value in config.chain.items() if value is not None}
    return evolve(config, blob_schedule=blobs, chain=settings)


def _without_comments(value: object, depth: int = 3) -> object:
    """Below the top, null also says nothing. There it stays, so that its key is still checked."""
    if not isinstance(value, dict) or depth == 0:
        return value
    if empty := [key for key, item in value.items() if item in ("", "0x") and key[:1].isalpha()]:
        raise ValueError(f"{empty[0]:.80} is empty: give a value, or null")
    return {
        key: _without_comments(item, depth - 1)
        for key, item in value.items()
        if not key.startswith(("//", "_")) and (item is not None or depth == 3)
    }


def _check(config: Config) -> None:
    settings = config.chain
    if asked := [key for key in UNIMPLEMENTED if settings.get(key, False) is not False]:
        raise ValueError(f"{asked[0]} is not implemented; remove it, or set it to null")
    if config.chain_id is None:
        raise ValueError("chainId is missing")
    starts = chain_config.read_starts(settings)
    if not starts:
        raise ValueError("the config starts no fork, as `homesteadBlock: 0` would")
    _check_order(starts)
    if "anzeon" in settings and "londonBlock" not in starts:
        raise ValueError("anzeon is set, but londonBlock, which it needs, is not")
    stablenet = [key for key in (*_STABLENET_SECTIONS, *STABLENET) if key in settings]
    if stablenet and "anzeon" not in settings:
        raise ValueError(f"{stablenet[0]} is set, but anzeon, which it needs, is not")


def _check_order(starts: Mapping[str, int]) -> None:
    """A fork includes those before it, so a gap would switch on rules that the file leaves off."""
    required = [*_REQUIRED_BLOCKS, TERMINAL, *BY_TIME]
    needs = {later: earlier for earlier, later in pairwise(required)} | {
        "petersburgBlock": "constantinopleBlock",
        "muirGlacierBlock": "istanbulBlock",
        "arrowGlacierBlock": "londonBlock",
        "grayGlacierBlock": "londonBlock",
    }
    needs |= {key: "osakaTime" for key in BY_TIME if key.startswith(("bpo", "amsterdam"))}
    for later, earlier in needs.items():
        if later in starts and earlier not in starts:
            raise ValueError(f"{later} is set, but {earlier}, which it needs, is not")
    for sequence in (BY_BLOCK, BY_TIME):
        for earlier, later in pairwise(key for key in sequence if key in starts):
            if starts[later] < starts[earlier]:
                raise ValueError(
                    f"{later} ({starts[later]}) comes before {earlier} ({starts[earlier]})"
                )
