"""A genesis block's hash and state root, against its RLP."""

from collections.abc import Callable

from ethfixtures.chain.genesis import genesis_block
from ethfixtures.forks.mainnet import FRONTIER
from ethfixtures.models.genesis import GenesisHashTest
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.claims import compare
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Mismatch, Verdict
from ethfixtures.wire.block import decode_block, encode_block
from ethfixtures.wire.decoding import DecodeError

STORES_STATE = False


def cases(test: GenesisHashTest) -> tuple[Case, ...]:
    return (Case(),)


def checker(test: GenesisHashTest, options: Options) -> Callable[[Case, Scheme], Verdict]:
    return lambda case, scheme: _verify(test)


def _verify(test: GenesisHashTest) -> Verdict:
    try:
        header = decode_block(test.rlp).header
    except DecodeError as error:
        return Verdict(mismatches=(Mismatch("genesis_rlp_hex", "a block", str(error)),))
    rebuilt = encode_block(genesis_block(header, header.state_root, FRONTIER))
    return Verdict(
        mismatches=compare("genesis_rlp_hex", test.rlp, rebuilt)
        + compare("genesis_state_root", test.state_root, header.state_root)
        + compare("genesis_hash", test.hash, header.hash)
    )
