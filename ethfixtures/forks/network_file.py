"""Reading a geth-style chain config from a file. Unlike geth, we pass over no key in silence."""

import os
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path

from ethfixtures.forks import chain_config
from ethfixtures.forks.chain_config import BY_BLOCK, BY_TIME, STABLENET, TERMINAL, read_number
from ethfixtures.forks.checks import require_known
from ethfixtures.forks.names import ChainConfigError
from ethfixtures.forks.network import Network
from ethfixtures.models import document
from ethfixtures.models.config import BlobSchedule, Config
from ethfixtures.models.primitives import Json

_UNIMPLEMENTED = (
    *("bpo5Time", "bogotaTime", "verkleTime", "ubtTime"),
    *("enableVerkleAtGenesis", "enableUBTAtGenesis", "clique"),
)
_WITHOUT_EFFECT = ("ethash", "eip150Hash", "terminalTotalDifficultyPassed")
_STABLENET_SECTIONS = ("anzeon", "boho", "transitions")
_KEYS = (
    *(*chain_config.THRESHOLDS, *_UNIMPLEMENTED, *_WITHOUT_EFFECT, *_STABLENET_SECTIONS),
    *("chainId", "blobSchedule", "daoForkSupport", "depositContractAddress"),
)
_OPTIONAL = ("petersburgBlock", "muirGlacierBlock", "arrowGlacierBlock", "grayGlacierBlock")
_REQUIRED_BLOCKS = [key for key in BY_BLOCK if key not in _OPTIONAL]
_BLOB_FORKS = ("cancun", "prague", "osaka", *(f"bpo{n}" for n in range(1, 6)), "amsterdam")
_BLOB_KEYS = ("target", "max", "baseFeeUpdateFraction")


def load_network(path: str | os.PathLike[str], name: str | None = None) -> Network:
    """Read a chain config, bare or inside a genesis file. It takes the file's name by default.

    A fault in it is a ValueError that names the file and the key.
    """
    file = Path(path)
    name = file.stem if name is None else name
    try:
        if not name or "+" in name:
            raise ValueError(f"{name!r} cannot name a fork, since `+` starts an override")
        config = _config(_settings(file.read_bytes()))
        chain_config.schedule_for(name, config)
    except RecursionError:
        raise ValueError(f"{path}: {document.TOO_DEEP}") from None
    except (ValueError, ChainConfigError) as error:
        raise ValueError(f"{path}: {error}") from None
    return Network(name, config)


def _settings(content: bytes) -> dict[str, Json]:
    whole = document.split(content).whole
    top = document.decode(whole)
    document.refuse_repeated_keys(whole, top)
    if isinstance(top, dict) and "config" in top:
        return _members("config", top["config"], _KEYS)
    if isinstance(top, dict) and "alloc" in top:
        raise ValueError("this genesis has no `config`")
    return _members("the config", top, _KEYS)


def _members(path: str, value: object, known: Iterable[str]) -> dict[str, Json]:
    """The members that say something: neither comments nor null."""
    if not isinstance(value, dict):
        raise ValueError(f"{path} must be a JSON object, not {value!r:.80}")
    members = {key: item for key, item in value.items() if not key.startswith(("//", "_"))}
    require_known(members, known, f"{path} has the unknown key")
    return {key: item for key, item in members.items() if item is not None}


def _config(settings: dict[str, Json]) -> Config:
    if asked := [key for key in _UNIMPLEMENTED if settings.get(key, False) is not False]:
        raise ValueError(f"{asked[0]} is not implemented; remove it, or set it to null")
    if "chainId" not in settings:
        raise ValueError("chainId is missing")
    if not isinstance(settings.get("daoForkSupport", False), bool):
        raise ValueError("daoForkSupport must be true or false")
    starts = chain_config.read_starts(settings)
    if not starts:
        raise ValueError("the config starts no fork, as `homesteadBlock: 0` would")
    _check_order(starts)
    if "anzeon" in settings and "londonBlock" not in starts:
        raise ValueError("anzeon is set, but londonBlock, which it needs, is not")
    stablenet = [key for key in (*_STABLENET_SECTIONS, *STABLENET) if key in settings]
    if stablenet and "anzeon" not in settings:
        raise ValueError(f"{stablenet[0]} is set, but anzeon, which it needs, is not")
    chain_id = read_number("chainId", settings.pop("chainId"))
    return Config(chain_id, _blob_schedule(settings.pop("blobSchedule", {})), chain=settings)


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


def _blob_schedule(value: object) -> dict[str, BlobSchedule]:
    schedule = {}
    for fork, entry in _members("blobSchedule", value, _BLOB_FORKS).items():
        path = f"blobSchedule.{fork}"
        numbers = _members(path, entry, _BLOB_KEYS)
        if missing := [key for key in _BLOB_KEYS if key not in numbers]:
            raise ValueError(f"{path}.{missing[0]} is missing")
        schedule[fork] = BlobSchedule(*(read_number(f"{path}.{k}", numbers[k]) for k in _BLOB_KEYS))
    for earlier, later in pairwise(_BLOB_FORKS):  # As in geth, an entry lasts until the next.
        if earlier in schedule:
            schedule.setdefault(later, schedule[earlier])
    return schedule
