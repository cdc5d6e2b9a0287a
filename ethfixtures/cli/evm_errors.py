"""A failure in geth's words, which the tools that drive a client look for."""

import json
import re
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, cast

from ethfixtures.forks.fork import GAS_PER_BLOB
from ethfixtures.models.base import BaseFixture
from ethfixtures.verifiers.results import Refused, Result, Status

if TYPE_CHECKING:
    from ethfixtures.chain.consensus.protocol import ChainSettings
    from ethfixtures.models.blockchain import BlockchainTest

# The first whose pattern fits the claim is taken. `want` and `got` are without `0x`.
_WORDINGS = {
    "hash": "post state root mismatch: got {got}, want {want}",
    "logs": "post state logs hash mismatch: got {got}, want {want}",
    "expectException": "unexpected error: {got}",
    "genesisBlockHeader.stateRoot": "genesis block state root does not match test: {whole}",
    "genesisBlockHeader.*": "genesis block hash doesn't match test: {whole}",
    "{block}": "block #{number} insertion into chain failed: {got}",
    "{block}.blockHeader.*": "deserialised block header validation failed: {whole}",
    "lastblockhash": "last block hash validation mismatch: want: {want}, have: {got}",
    "postState*": "post state validation failed: {whole}",
}
_RPC_ERRORS = {-32601: "Method not found", -32602: "Invalid parameters", -38005: "Unsupported fork"}


def geth_error(fixture: BaseFixture, result: Result, block: int | None) -> str:
    """The first mismatch, as geth stops there. A claim that geth does not check keeps our words.

    `block` is the position of the first about which a claim fails.
    """
    if result.status is Status.UNSUPPORTED and re.match("unknown (fork|EIP)", result.reason):
        prefix = "unexpected error: " if result.format == "state" else ""
        return f'{prefix}unsupported fork "{result.fork}"'
    if not result.mismatches:
        return result.reason
    first = result.mismatches[0]
    if first.found == "no rejection" and first.claim == "expectException":
        return f'expected error "{first.expected}", got no error'
    if first.found == "no rejection" and first.claim.startswith(f"blocks[{block}].expectException"):
        return f"block (index {block}) insertion should have failed due to: {first.expected}"
    header = None
    if block is not None and result.format == "blockchain":
        header = cast("BlockchainTest", fixture).blocks[block].header
    want, got = first.expected.removeprefix("0x"), first.found.removeprefix("0x")
    for pattern, wording in _WORDINGS.items():
        if fnmatchcase(first.claim, pattern.format(block=f"blocks[[]{block}]")):
            return wording.format(want=want, got=got, whole=first, number=header and header.number)
    return result.reason


def refusal_words(refused: Refused, settings: "ChainSettings") -> tuple[str | None, str]:
    """The hash of a rejected block, if it decodes, and the reason."""
    from ethfixtures.chain.tree import block_hash  # A run of state tests needs none of this.
    from ethfixtures.cli.evm_rejections import block_words

    header, words = refused.header, refused.error
    if refused.code is not None:
        detail = json.dumps({"err": words}, separators=(",", ":"))
        return None, f"{refused.code}: {_RPC_ERRORS[refused.code]}: {detail}"
    if header is None:
        return None, block_words(refused.reasons, f"rlp: {words}")
    blobs = settings.schedule.fork_at(header.number, header.timestamp).blobs
    most = GAS_PER_BLOB * blobs.max if blobs else 0
    figures = header.gas_used, header.gas_limit, header.blob_gas_used or 0, most
    words = block_words(refused.reasons, words, *figures)
    return None if words.startswith("rlp:") else f"0x{block_hash(header, settings).hex()}", words
