"""A failure in geth's words, which the tools that drive a client look for."""

import re
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, cast

from ethfixtures.models.base import BaseFixture
from ethfixtures.verifiers.results import Result, Status

if TYPE_CHECKING:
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
