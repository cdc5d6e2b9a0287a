"""The config of a WBFT chain that is filled: one that a node takes, with the test validators."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from itertools import count
from typing import Any

from attrs import evolve

from ethfixtures.chain.consensus.wbft import slots, validators
from ethfixtures.chain.consensus.wbft.contracts import ADDRESSES, DEFAULT_GAS_TIP
from ethfixtures.chain.consensus.wbft.stand_ins import STAND_INS
from ethfixtures.evm.words import to_address
from ethfixtures.forks.anzeon_config import TIMING, fork_blocks
from ethfixtures.forks.chain_config import read_starts
from ethfixtures.forks.names import FORKS
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models import scalars
from ethfixtures.models.account import Allocation
from ethfixtures.models.anzeon import Contracts
from ethfixtures.models.config import Config
from ethfixtures.models.primitives import Address
from ethfixtures.verifiers.filling.errors import FillError

_VALIDATORS = 4
_SPARE_ADDRESS = 0x57AB1E0000
_ALLOWANCE = 10**28

Section = dict[str, Any]


def wbft_config(
    validators: int | Sequence[int] = _VALIDATORS,
    *,
    epoch_length: int = 10,
    block_period: int = 1,
    sticky: bool = False,
    tip: int = DEFAULT_GAS_TIP,
    chain_id: int | None = None,
    addresses: Mapping[str, int] | None = None,
    params: Mapping[str, Mapping[str, object] | None] | None = None,
    **settings: Any,
) -> Config:
    """A WBFT chain's config, with so many test validators or with those of these numbers.

    `addresses` moves system contracts. `params` changes their parameters, where None removes one,
    or all of a contract's. Other keywords are keys of a node's config, such as `transitions`.
    """
    init = _initial_validators(range(validators) if isinstance(validators, int) else validators)
    addresses, params = dict(addresses or {}), dict(params or {})
    for key in (addresses.keys() | params.keys()) - ADDRESSES.keys():
        raise ValueError(f"{key!r:.80} is none of the system contracts {', '.join(ADDRESSES)}")
    entries = {key: {"address": _text(addresses.get(key, at))} for key, at in ADDRESSES.items()}
    contracts: Section = {}
    for key, usual in _parameters(init, entries, tip).items():
        given = params.get(key, {})
        merged = None if given is None else contract_params({**usual, **given})
        contracts[key] = entries[key] | {"version": "v1", "params": merged}
    timing = {"epochLength": epoch_length, "blockPeriodSeconds": block_period}
    anzeon: Section = {
        "wbft": TIMING | timing | {"proposerPolicy": int(sticky)},
        "init": init,
        "systemContracts": contracts,
    }
    return Config(chain_id, chain={**settings, "anzeon": anzeon | settings.get("anzeon", {})})


def contract_params(values: Mapping[str, object]) -> dict[str, str]:
    """As a config spells them: numbers in decimal, bytes and accounts in hex, lists with commas."""

    def spelled(value: object) -> str:
        if isinstance(value, list | tuple):
            return ",".join(map(spelled, value))
        value = getattr(value, "address", value)
        return scalars.prefixed_hex(value) if isinstance(value, bytes) else str(value)

    return {name: spelled(value) for name, value in values.items() if value is not None}


def free_addresses(pre: Allocation, keys: Iterable[str]) -> dict[str, int]:
    """Other places for those of these contracts whose own the state has taken."""
    spare = (at for at in count(_SPARE_ADDRESS) if to_address(at) not in pre)
    return {key: next(spare) for key in keys if to_address(ADDRESSES[key]) in pre}


def displaced_registry(pre: Allocation) -> dict[str, int]:
    """An account can take any system contract's place, but consensus needs its candidates."""
    holder = pre.get(Address(to_address(ADDRESSES["govValidator"])))
    is_registry = holder is not None and holder.storage.get(slots.CANDIDATES)
    return {} if is_registry else free_addresses(pre, ["govValidator"])


def completed_config(
    config: Config | None, schedule: Schedule, pre: Allocation, contracts: Contracts | None
) -> Config:
    """With all that a node demands, and the code of each contract that `pre` does not hold."""
    config = config or Config()
    chain: Section = {key: it for key, it in deepcopy(dict(config.chain)).items() if it is not None}
    usual: Any = wbft_config(addresses=displaced_registry(pre)).chain["anzeon"]
    anzeon = chain.setdefault("anzeon", {})
    anzeon["wbft"] = TIMING | anzeon.pop("wBFT", {}) | anzeon.get("wbft", {})
    init = anzeon.setdefault("init", usual["init"])
    given = anzeon.get("systemContracts", {})
    entries = usual["systemContracts"] | given
    for key in ADDRESSES.keys() - given.keys():
        entries[key]["params"] = contract_params(_parameters(init, entries, DEFAULT_GAS_TIP)[key])
    anzeon["systemContracts"] = entries
    forks = [each.fork.name.partition("+")[0] for each in schedule.activations]
    starts = fork_blocks(schedule)
    if len(forks) == 1 or FORKS.keys() >= set(forks) or read_starts(chain):
        chain = starts | chain  # Else these keys would hide a transition to a fork of the user's.
    installed = {
        key: entry
        for key, entry in entries.items()
        if "code" in entry or scalars.address(entry["address"]) not in pre
    }
    if contracts is not None and "bohoBlock" in chain and "govMinter" in installed:
        minter = {"address": entries["govMinter"]["address"], "version": "v2"}
        chain.setdefault("boho", {"systemContracts": {"govMinter": minter}})
    upgrades = chain.get("boho", {}).get("systemContracts", {}) if "bohoBlock" in chain else {}
    for key, entry in upgrades.items():
        _give_code(key, entry, contracts, {})
    for key, entry in installed.items():
        at_once = upgrades.get(key, {}) if starts.get("bohoBlock") == 0 else {}
        if contracts is not None and at_once.get("address") == entry["address"]:
            # No block runs the first version, and a node's genesis does not show it.
            first = key, entry.get("version", "v1")
            contracts = {first: scalars.data(at_once["code"]), **contracts}
        _give_code(key, entry, contracts, STAND_INS)
    return evolve(config, chain=chain, blob_schedule={})


def _give_code(key: str, entry: Section, contracts: Contracts | None, spare: Contracts) -> None:
    if contracts is None and "code" in entry:
        return
    version = entry.setdefault("version", "v1")
    if (code := (spare if contracts is None else contracts).get((key, version))) is None:
        lack = "is not part of ethfixtures" if contracts is None else "is not among those given"
        raise FillError(
            f"the code of {key} {version} {lack}:"
            " name go-stablenet's systemcontracts/artifacts folder with --contracts"
        )
    entry["code"] = scalars.prefixed_hex(code)


def _initial_validators(numbers: Iterable[int]) -> Section:
    listed = list(numbers)
    return {
        "validators": [scalars.prefixed_hex(validators.address(each)) for each in listed],
        "blsPublicKeys": [scalars.prefixed_hex(validators.bls_key(each)) for each in listed],
    }


def _parameters(init: Section, entries: Section, tip: int) -> dict[str, Section]:
    """The validators govern their own contract, by two votes. The first governs the rest alone."""
    members = list(init.get("validators", ()))
    board = {"members": members[:1], "memberVersion": 1, "quorum": 1, "expiry": 604_800}
    token = {"fiatToken": entries["nativeCoinAdapter"]["address"]}
    minters = {"minters": entries["govMinter"]["address"]}
    registry = {"members": members, "quorum": min(2, len(members)), "gasTip": tip}
    coin = {"name": "Test coin", "symbol": "TEST", "currency": "XTS", "decimals": 18}
    coin |= {"masterMinter": entries["govMasterMinter"]["address"], "minterAllowed": _ALLOWANCE}
    return {
        "govValidator": board | registry | init,
        "nativeCoinAdapter": coin | minters,
        "govMinter": board | token,
        "govMasterMinter": board | token | minters,
        "govCouncil": board,
    }


def _text(address: int) -> str:
    return scalars.prefixed_hex(to_address(address))
