"""A failure in geth's words, which the tools that drive a client look for."""

import re

from ethfixtures.models.base import BaseFixture
from ethfixtures.verifiers.results import Mismatch, Result, Status

_ACCEPTED = "no rejection"

# By claim. `want` and `got` are without `0x`.
_WORDINGS = {
    "hash": "post state root mismatch: got {got}, want {want}",
    "logs": "post state logs hash mismatch: got {got}, want {want}",
    "expectException": "unexpected error: {got}",
    r"genesisBlockHeader\.stateRoot": "genesis block state root does not match test: {whole}",
    r"genesisBlockHeader\..*": "genesis block hash doesn't match test: {whole}",
    r"blocks\[\d+\]": "block #{number} insertion into chain failed: {got}",
    r"blocks\[\d+\]\.blockHeader\..*": "deserialised block header validation failed: {whole}",
    "lastblockhash": "last block hash validation mismatch: want: {want}, have: {got}",
    r"postState.*": "post state validation failed: {whole}",
}


def geth_error(fixture: BaseFixture, result: Result) -> str:
    """The first mismatch, as geth stops there. A claim that geth does not check keeps our words."""
    if result.status is Status.UNSUPPORTED and re.match("unknown (fork|EIP)", result.reason):
        prefix = "unexpected error: " if result.format == "state" else ""
        return f'{prefix}unsupported fork "{result.fork}"'
    if not result.mismatches:
        return result.reason
    return _worded(fixture, result.mismatches[0]) or result.reason


def _worded(fixture: BaseFixture, mismatch: Mismatch) -> str:
    claim, want, got = mismatch.claim, mismatch.expected, mismatch.found
    place = re.match(r"blocks\[(\d+)\]", claim)
    if claim.endswith("expectException") and got == _ACCEPTED:
        if place is None:
            return f'expected error "{want}", got no error'
        return f"block (index {place[1]}) insertion should have failed due to: {want}"
    header = None
    if place:
        from ethfixtures.models.blockchain import BlockchainTest

        assert isinstance(fixture, BlockchainTest)
        header = fixture.blocks[int(place[1])].header
    wording = next((text for key, text in _WORDINGS.items() if re.fullmatch(key, claim)), "")
    return wording.format(
        want=want.removeprefix("0x"),
        got=got.removeprefix("0x"),
        whole=mismatch,
        number=header and header.number,
    )
