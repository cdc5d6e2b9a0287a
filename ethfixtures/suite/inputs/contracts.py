"""Reading the code of StableNet's system contracts, which is not part of ethfixtures."""

import os
from collections.abc import Iterator
from pathlib import Path

from ethfixtures.chain.consensus.wbft.contracts import ADDRESSES
from ethfixtures.forks.anzeon_config import read_anzeon
from ethfixtures.forks.names import ChainConfigError
from ethfixtures.models.anzeon import Contracts
from ethfixtures.suite.inputs.importing import read_genesis
from ethfixtures.suite.inputs.node_genesis import artifact

Found = Iterator[tuple[tuple[str, str], bytes]]


def load_contracts(*paths: str | os.PathLike[str]) -> Contracts:
    """From go-stablenet's `systemcontracts/artifacts`, or from genesis files that hold them.

    A later path adds to the earlier ones. Raises ValueError, with the file and the cause.
    """
    contracts: dict[tuple[str, str], bytes] = {}
    for path in map(Path, paths):
        try:
            found = dict(_in_folder(path) if path.is_dir() else _in_genesis(path))
        except (ValueError, OSError, ChainConfigError) as error:
            raise ValueError(f"{path}: {error}") from None
        if not found:
            raise ValueError(
                f"{path} holds no system contracts: name go-stablenet's systemcontracts/artifacts,"
                " which has files such as v1/GovValidator, or the output of `gstable dumpgenesis`"
            )
        contracts |= found
    return contracts


def _in_folder(folder: Path) -> Found:
    for key in ADDRESSES:
        for file in sorted(folder.glob(f"*/{key[0].upper()}{key[1:]}")):
            yield (key, file.parent.name), artifact(folder, key, file.parent.name)


def _in_genesis(path: Path) -> Found:
    genesis = read_genesis(path)
    config = read_anzeon(genesis.config.chain)
    sections = [config.anzeon, config.boho] if config.boho_block == 0 else [config.anzeon]
    last = {it.address: (key, it) for each in sections for key, it in each.system_contracts.named()}
    for address, (key, contract) in last.items():
        if (account := genesis.alloc.get(address)) and account.code:
            yield (key, contract.version), account.code
