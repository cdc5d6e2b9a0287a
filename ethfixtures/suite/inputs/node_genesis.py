"""The first block and state that a node makes of its genesis file."""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve

from ethfixtures.chain.consensus.engines import consensus_engine
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.consensus.wbft.fees import fee_terms
from ethfixtures.chain.fees import INITIAL_BASE_FEE
from ethfixtures.evm.managers import AUTHORIZED, BLACKLISTED
from ethfixtures.forks.anzeon_config import read_anzeon
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.names import ChainConfigError
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models import scalars
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.anzeon import AnzeonConfig
from ethfixtures.models.config import Config
from ethfixtures.models.genesis_file import GenesisFile
from ethfixtures.models.primitives import Address
from ethfixtures.state.database import open_database
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.verifiers.formats.chain import derive_genesis
from ethfixtures.wire.block import Block
from ethfixtures.wire.header import Header

_DEFAULT_GAS_LIMIT = 4_712_388
_SYSTEM_CONTRACTS = 5


class Genesis(NamedTuple):
    block: Block
    accounts: Allocation
    config: Config  # As a fixture should carry it.
    settings: ChainSettings


def build_genesis(file: GenesisFile, artifacts: Path | None = None) -> Genesis:
    """`artifacts` is the client's folder of system contract code. Raises `ChainConfigError`."""
    schedule = schedule_for("Frontier", file.config)
    config, base_fee = file.config, file.base_fee_per_gas
    if schedule.anzeon is not None:
        _check_stablenet(schedule.anzeon, file.alloc)
        config = _with_code(config, "boho", _code_of("boho", schedule.anzeon, file, artifacts))
        complete = _with_code(
            config, "anzeon", _code_of("anzeon", schedule.anzeon, file, artifacts)
        )
        schedule = evolve(schedule, anzeon=read_anzeon(complete.chain))
        base_fee = fee_terms(schedule.fork_at(0, 0)).min_base_fee  # Whatever the file says.
    inputs = _inputs(file, INITIAL_BASE_FEE if base_fee is None else base_fee)
    return _complete(inputs, file.alloc, config, schedule)


def _inputs(file: GenesisFile, base_fee: int) -> Header:
    return Header(
        parent_hash=file.parent_hash,
        coinbase=file.coinbase,
        difficulty=file.difficulty,
        number=file.number,
        gas_limit=file.gas_limit or _DEFAULT_GAS_LIMIT,
        gas_used=file.gas_used,
        timestamp=file.timestamp,
        extra_data=file.extra_data,
        mix_hash=file.mix_hash,
        nonce=file.nonce,
        base_fee_per_gas=base_fee,
        blob_gas_used=file.blob_gas_used,
        excess_blob_gas=file.excess_blob_gas,
        slot_number=file.slot_number,
    )


def _complete(inputs: Header, alloc: Allocation, config: Config, schedule: Schedule) -> Genesis:
    settings = ChainSettings(schedule)
    consensus = consensus_engine(schedule.fork_at(inputs.number, inputs.timestamp), settings)
    accounts = consensus.genesis_accounts(alloc)
    inputs = inputs.replace(extra_data=consensus.genesis_extra_data(inputs.extra_data))
    block = derive_genesis(inputs, open_database(accounts, DEFAULT_SCHEME).root, schedule)
    return Genesis(block, accounts, config, settings)


def _check_stablenet(config: AnzeonConfig, accounts: Allocation) -> None:
    """What a node demands, though a fixture may leave it to the genesis header and `pre`."""
    if not config.anzeon.init.validators:
        raise ChainConfigError("config.anzeon.init names no validators")
    if len(list(config.anzeon.system_contracts.named())) < _SYSTEM_CONTRACTS:
        raise ChainConfigError("config.anzeon.systemContracts needs all five contracts")
    for address, account in accounts.items():
        if account.extra & ~(BLACKLISTED | AUTHORIZED):
            raise ChainConfigError(f"alloc.0x{address.hex()}.extra has bits that mean nothing")


def _code_of(
    section: str, config: AnzeonConfig, file: GenesisFile, artifacts: Path | None
) -> dict[str, bytes]:
    """The code of each contract of the section for which the config has none."""
    is_baseline = section == "anzeon"
    if not is_baseline and config.boho_block is None:
        return {}
    at_genesis = is_baseline or config.boho_block == 0
    found = {}
    for key, contract in (config.anzeon if is_baseline else config.boho).system_contracts.named():
        if contract.code is not None:
            continue
        if artifacts is not None:
            found[key] = artifact(artifacts, key, contract.version)
        elif at_genesis:
            found[key] = _allocated(file.alloc, key, contract.address)
    return found


def _allocated(accounts: Allocation, key: str, address: Address) -> bytes:
    code = accounts.get(address, Account()).code
    if not code:
        raise ChainConfigError(
            f"alloc has no code for {key} at 0x{address.hex()}: "
            "name go-stablenet's systemcontracts/artifacts folder with --contracts"
        )
    return code


def artifact(folder: Path, key: str, version: str) -> bytes:
    if not version.isalnum():  # It becomes part of a path.
        raise ChainConfigError(f"{key} has the unknown version {version!r:.80}")
    path = folder / version / (key[0].upper() + key[1:])
    try:
        return scalars.data(path.read_text(encoding="utf-8-sig").strip())
    except (OSError, ValueError) as error:
        raise ChainConfigError(f"the code of {key} cannot be read from {path}: {error}") from None


def _with_code(config: Config, section: str, code: Mapping[str, bytes]) -> Config:
    chain: dict[str, Any] = deepcopy(dict(config.chain))
    for key, each in code.items():
        contract = chain
        for step in section, "systemContracts", key:
            contract = {name.lower(): part for name, part in contract.items()}[step.lower()]
        contract["code"] = scalars.prefixed_hex(each)
    return evolve(config, chain=chain)
