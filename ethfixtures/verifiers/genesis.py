"""GenesisTests: the block that a genesis's inputs give under Frontier."""

from collections.abc import Callable

from ethfixtures.chain.genesis import genesis_block
from ethfixtures.forks.mainnet import FRONTIER
from ethfixtures.models.genesis import GenesisTest
from ethfixtures.state.database import open_database
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.claims import compare
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Verdict
from ethfixtures.wire.block import encode_block
from ethfixtures.wire.header import Header

STORES_STATE = True


def cases(test: GenesisTest) -> tuple[Case, ...]:
    return (Case(),)


def checker(test: GenesisTest, options: Options) -> Callable[[Case, Scheme], Verdict]:
    return lambda case, scheme: _verify(test, scheme)


def _verify(test: GenesisTest, scheme: Scheme) -> Verdict:
    root = open_database(test.alloc, scheme).root
    inputs = Header(
        parent_hash=test.parent_hash,
        coinbase=test.coinbase,
        difficulty=test.difficulty,
        gas_limit=test.gas_limit,
        timestamp=test.timestamp,
        extra_data=test.extra_data,
        mix_hash=test.mix_hash,
        nonce=test.nonce.rjust(8, b"\0"),
    )
    encoded = encode_block(genesis_block(inputs, root, FRONTIER))
    return Verdict(mismatches=compare("result", test.rlp, encoded), state_root=root)
