"""What a node is given so that its first block is a test's."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec
from attrs import asdict

from ethfixtures.chain.consensus.wbft.contracts import ADDRESSES
from ethfixtures.chain.consensus.wbft.extra import block_hash, extra_of
from ethfixtures.chain.consensus.wbft.fees import fee_terms
from ethfixtures.chain.consensus.wbft.stand_ins import is_stand_in
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.evm.managers import AUTHORIZED, BLACKLISTED
from ethfixtures.evm.words import to_address
from ethfixtures.forks.anzeon_config import TIMING, fork_blocks
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.anzeon import AnzeonConfig, SystemContract, WbftSettings
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.config import CHAIN_KEYS
from ethfixtures.models.scalars import prefixed_hex
from ethfixtures.wire.header import Header

_STABLENET_FORKS = ("applepieBlock", "bohoBlock")
_IGNORED_BASE_FEE = 10**9


class Start(NamedTuple):
    genesis: bytes  # The file for `init`.
    hash: bytes
    # With this, `init` is given a London chain, which it takes as written, and this replaces its
    # config afterwards. Without it, the node works out its first block and contracts itself.
    config: bytes | None


def start_of(
    test: BlockchainTest, header: Header, accounts: Allocation, schedule: Schedule
) -> Start:
    """`accounts` are those of `pre` with the system contracts that the config installs."""
    anzeon = schedule.anzeon or AnzeonConfig()
    if header.number or not header.gas_limit:
        raise UnsupportedCaseError("a node's genesis is block 0, and has a gas limit")
    if anzeon.boho_block and any(
        is_stand_in(it.code) for _, it in anzeon.boho.system_contracts.named()
    ):
        raise UnsupportedCaseError(
            "Boho installs a stand-in here, where a node installs its own code"
        )
    config = _config(test, header, anzeon, schedule)
    if _is_what_init_makes(test.pre, header, anzeon, schedule):
        replaced = {each.address for _, each in anzeon.anzeon.system_contracts.named()}
        alloc = {address: each for address, each in test.pre.items() if address not in replaced}
        inputs = header.replace(extra_data=b"", base_fee_per_gas=_IGNORED_BASE_FEE)
        return Start(_file(config, inputs, alloc), block_hash(header), None)
    london = {"chainId": schedule.chain_id} | fork_blocks(schedule)
    london = {key: value for key, value in london.items() if key not in _STABLENET_FORKS}
    return Start(_file(london, header, accounts), block_hash(header), msgspec.json.encode(config))


def _is_what_init_makes(
    pre: Allocation, header: Header, anzeon: AnzeonConfig, schedule: Schedule
) -> bool:
    contracts = [each for _, each in anzeon.anzeon.system_contracts.named()]
    return (
        len(contracts) == len(ADDRESSES)
        and all(each.code and not is_stand_in(each.code) for each in contracts)
        and not any(pre.get(each.address, Account()).balance for each in contracts)
        and bool(anzeon.anzeon.init.validators)
        and header.base_fee_per_gas == fee_terms(schedule.fork_at(0, 0)).min_base_fee
        and not any(each.extra & ~(BLACKLISTED | AUTHORIZED) for each in pre.values())
    )


def _config(
    test: BlockchainTest, header: Header, anzeon: AnzeonConfig, schedule: Schedule
) -> dict[str, Any]:
    """With all that a node demands and a test may leave out. Keys new to us are handed on."""
    extra = extra_of(header)
    if extra is None or extra.epoch is None or not extra.epoch.is_usable():
        raise UnsupportedCaseError("a node does not start without validators")
    given = dict(anzeon.anzeon.system_contracts.named())
    contracts = {
        key: _contract(given[key]) if key in given else _entry(to_address(address), "v1")
        for key, address in ADDRESSES.items()
    }
    stated = test.config.chain if test.config else {}
    config: dict[str, Any] = {key: it for key, it in stated.items() if key not in CHAIN_KEYS}
    config |= fork_blocks(schedule) | {"chainId": schedule.chain_id}
    config["anzeon"] = {
        "wbft": TIMING | _settings(anzeon.anzeon.wbft),
        "init": {
            "validators": list(map(prefixed_hex, extra.epoch.addresses)),
            "blsPublicKeys": list(map(prefixed_hex, extra.epoch.keys)),
        },
        "systemContracts": contracts,
    }
    if upgrades := {key: _contract(each) for key, each in anzeon.boho.system_contracts.named()}:
        config["boho"] = {"systemContracts": upgrades}
    if anzeon.transitions:
        config["transitions"] = list(map(_settings, anzeon.transitions))
    return config


def _settings(settings: WbftSettings) -> dict[str, Any]:
    def key(name: str) -> str:
        first, *rest = name.split("_")
        return first + "".join(map(str.title, rest))

    unset_at_zero = ("block_period_seconds", "epoch_length")
    return {
        key(name): value
        for name, value in asdict(settings).items()
        if value is not None and (value or name not in unset_at_zero)
    }


def _contract(contract: SystemContract) -> dict[str, object]:
    params = {} if contract.params is None else {"params": dict(contract.params)}
    return _entry(contract.address, contract.version) | params


def _entry(address: bytes, version: str) -> dict[str, object]:
    return {"address": prefixed_hex(address), "version": version}


def _file(config: Mapping[str, object], header: Header, alloc: Allocation) -> bytes:
    return msgspec.json.encode(
        {
            "config": config,
            "parentHash": prefixed_hex(header.parent_hash),
            "coinbase": prefixed_hex(header.coinbase),
            "difficulty": hex(header.difficulty),
            "gasLimit": hex(header.gas_limit),
            "gasUsed": hex(header.gas_used),
            "timestamp": hex(header.timestamp),
            "extraData": prefixed_hex(header.extra_data),
            "mixHash": prefixed_hex(header.mix_hash),
            "nonce": hex(int.from_bytes(header.nonce)),
            "baseFeePerGas": hex(header.base_fee_per_gas or 0),
            "alloc": {address.hex(): _account(each) for address, each in alloc.items()},
        }
    )


def _account(account: Account) -> dict[str, object]:
    return {
        "balance": hex(account.balance),
        "nonce": hex(account.nonce),
        "extra": hex(account.extra),
        "code": prefixed_hex(account.code),
        "storage": {f"{slot:#066x}": f"{word:#066x}" for slot, word in account.storage.items()},
    }
