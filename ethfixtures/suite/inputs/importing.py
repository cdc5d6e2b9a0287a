"""From a node's genesis file and block export to a blockchain test."""

import gzip
import os
import zlib
from pathlib import Path

from ethfixtures.chain.consensus.wbft.genesis import upgrades
from ethfixtures.chain.tree import block_hash
from ethfixtures.forks.names import UnknownForkError
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models import document
from ethfixtures.models.blockchain import BlockchainTest, FixtureBlock
from ethfixtures.models.converter import structure
from ethfixtures.models.decoded import DecodedHeader
from ethfixtures.models.genesis_file import GenesisFile
from ethfixtures.suite.inputs.node_genesis import Genesis, build_genesis
from ethfixtures.suite.inputs.source import read_fault
from ethfixtures.verifiers.claims.headers import spell_out
from ethfixtures.wire.block import decode_block, encode_block
from ethfixtures.wire.decoding import DecodeError, concatenated
from ethfixtures.wire.header import Header

MAX_INPUT_SIZE = 256 << 20
"""Unpacked. A fixture is up to six times its export, and must stay small enough to load."""

_GZIP_MAGIC = b"\x1f\x8b"  # Neither JSON nor a block starts so.
_PROVENANCE = "Imported from a node's genesis file and block export. Nothing was executed."


class ChainImportError(Exception):
    """The files do not make a chain. The message names the file and the cause."""


def import_chain(
    genesis: str | os.PathLike[str],
    export: str | os.PathLike[str],
    *,
    name: str = "chain",
    contracts: str | os.PathLike[str] | None = None,
) -> BlockchainTest:
    """A test that expects every exported block to be valid, and the last to be the head.

    No block is executed here: what the test expects is what the exported headers say.
    `contracts` is go-stablenet's `systemcontracts/artifacts`, for code that the genesis lacks.
    """
    try:
        origin = build_genesis(read_genesis(genesis), Path(contracts) if contracts else None)
    except (ValueError, UnknownForkError) as error:
        raise ChainImportError(f"{genesis}: {error}") from None
    first = _spell(origin.block.header, origin)
    try:
        blocks = _after(first, _read_blocks(export, origin))
        headers = [first, *(header for _, header in blocks)]
        _require_upgrades(origin.settings.schedule, headers[-1].number)
    except ValueError as error:
        raise ChainImportError(f"{export}: {error}") from None
    head, total_difficulty = headers[-1], sum(each.difficulty for each in headers[:-1])
    return BlockchainTest(
        name,
        network=origin.settings.schedule.fork_at(
            head.number, head.timestamp, total_difficulty
        ).name,
        genesis=first,
        pre=origin.accounts,
        post_state_hash=head.state_root,
        last_block_hash=head.hash,
        config=origin.config,
        genesis_rlp=encode_block(origin.block),
        blocks=tuple(FixtureBlock(rlp=raw, header=header) for raw, header in blocks),
        seal_engine="NoProof" if origin.settings.schedule.anzeon is None else "WBFT",
        info={"comment": _PROVENANCE},
    )


def _read(path: str | os.PathLike[str]) -> bytes:
    try:
        with open(path, "rb") as file:
            source = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP_MAGIC else file
            content = source.read(MAX_INPUT_SIZE + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(read_fault(error)) from None
    if len(content) > MAX_INPUT_SIZE:
        raise ValueError(f"holds more than the limit of {MAX_INPUT_SIZE:,} bytes")
    return content


def read_genesis(path: str | os.PathLike[str]) -> GenesisFile:
    """Unknown keys are passed over, as by the clients. The genesis hash shows if one mattered."""
    return structure(GenesisFile, document.read_whole(_read(path)))[0]


def _read_blocks(
    path: str | os.PathLike[str], origin: Genesis
) -> list[tuple[bytes, DecodedHeader]]:
    blocks: list[tuple[bytes, DecodedHeader]] = []
    try:
        for raw in concatenated(_read(path)):
            blocks.append((raw, _spell(decode_block(raw).header, origin)))
    except DecodeError as error:
        cause = f"after {len(blocks)} blocks, {error}"
        raise ValueError(f"is cut short or is no block export: {cause}") from None
    if not blocks:
        raise ValueError("holds no blocks")
    return blocks


def _spell(header: Header, origin: Genesis) -> DecodedHeader:
    return spell_out(header, block_hash(header, origin.settings))


def _after(
    genesis: DecodedHeader, blocks: list[tuple[bytes, DecodedHeader]]
) -> list[tuple[bytes, DecodedHeader]]:
    """The blocks less the genesis, whose hash the export must confirm."""
    first = blocks[0][1]
    if first.number not in (genesis.number, genesis.number + 1):
        raise ValueError(f"starts at block {first.number}; export the chain from its genesis on")
    has_genesis = first.number == genesis.number
    named = first.hash if has_genesis else first.parent_hash
    if named != genesis.hash:
        raise ValueError(
            f"starts from the genesis 0x{named.hex()}, "
            f"but the genesis file gives 0x{genesis.hash.hex()}"
        )
    return blocks[has_genesis:]


def _require_upgrades(schedule: Schedule, head: int) -> None:
    """Refuse now what could not be verified later."""
    config = schedule.anzeon
    if config is not None and config.boho_block is not None and config.boho_block <= head:
        try:
            list(upgrades(config))
        except UnknownForkError as error:
            hint = "or name go-stablenet's systemcontracts/artifacts folder with --contracts"
            raise ValueError(f"{error}, {hint}") from None
