"""The three kinds of genesis test: the block that some inputs give under Frontier."""

from ethfixtures.chain.genesis import genesis_block
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.forks.mainnet import FRONTIER
from ethfixtures.models.account import Account
from ethfixtures.models.genesis import BlockGenesisTest, GenesisHashTest, GenesisTest
from ethfixtures.state.database import open_database
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.claims.headers import header_from
from ethfixtures.verifiers.claims.values import compare
from ethfixtures.verifiers.results import Mismatch, Verdict
from ethfixtures.wire.block import decode_block, encode_block
from ethfixtures.wire.decoding import DecodeError


def verify_genesis(test: GenesisTest, scheme: Scheme) -> Verdict:
    root = open_database(test.alloc, scheme).root
    inputs = header_from(test, nonce=test.nonce.rjust(8, b"\0"))
    encoded = encode_block(genesis_block(inputs, root, FRONTIER))
    return Verdict(mismatches=compare("result", test.rlp, encoded), state_root=root)


def verify_genesis_hash(test: GenesisHashTest) -> Verdict:
    """A genesis block's hash and state root, against its RLP."""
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


def verify_block_genesis(test: BlockGenesisTest, scheme: Scheme) -> Verdict:
    """The state root of a genesis block, from balances alone."""
    try:
        header = decode_block(test.rlp).header
    except DecodeError as error:
        # The published file has the 13 header fields of a prototype from before Frontier.
        raise UnsupportedCaseError(f"the block is in no fork's layout: {error}") from None
    accounts = {address: Account(balance=balance) for address, balance in test.balances.items()}
    root = open_database(accounts, scheme).root
    encoded = encode_block(genesis_block(header, root, FRONTIER))
    return Verdict(mismatches=compare("result", test.rlp, encoded), state_root=root)
