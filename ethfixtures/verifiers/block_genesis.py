"""The state root of a genesis block, from balances alone."""

from collections.abc import Callable

from ethfixtures.chain.genesis import genesis_block
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.forks.mainnet import FRONTIER
from ethfixtures.models.account import Account
from ethfixtures.models.genesis import BlockGenesisTest
from ethfixtures.state.database import open_database
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.claims import compare
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Verdict
from ethfixtures.wire.block import decode_block, encode_block
from ethfixtures.wire.decoding import DecodeError

STORES_STATE = True


def cases(test: BlockGenesisTest) -> tuple[Case, ...]:
    return (Case(),)


def checker(test: BlockGenesisTest, options: Options) -> Callable[[Case, Scheme], Verdict]:
    return lambda case, scheme: _verify(test, scheme)


def _verify(test: BlockGenesisTest, scheme: Scheme) -> Verdict:
    try:
        header = decode_block(test.rlp).header
    except DecodeError as error:
        # The published file has the 13 header fields of a prototype from before Frontier.
        raise UnsupportedCaseError(f"the block is in no fork's layout: {error}") from None
    accounts = {address: Account(balance=balance) for address, balance in test.balances.items()}
    root = open_database(accounts, scheme).root
    encoded = encode_block(genesis_block(header, root, FRONTIER))
    return Verdict(mismatches=compare("result", test.rlp, encoded), state_root=root)
