"""Tests that must fail. A client that passes one has not run it, and is not believed.

Each is sound but for its last state root, which only execution can show to be wrong.
"""

from functools import cache
from importlib.resources import files

from ethfixtures.engines.case import StateCase
from ethfixtures.engines.client.documents import ChainTest
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.forks.mainnet import SHANGHAI
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.engine import EngineTest
from ethfixtures.models.fixture import Fixture
from ethfixtures.models.state import StateTest
from ethfixtures.models.text import loads
from ethfixtures.wire.transaction_decoding import decode_transaction


@cache
def _loaded(format_name: str) -> Fixture:
    [test] = loads((files(__package__) / f"{format_name}.json").read_bytes())
    return test


def probe_chain(format_name: str) -> ChainTest:
    test = _loaded(format_name)
    assert isinstance(test, BlockchainTest | EngineTest)
    return test


def probe_case() -> StateCase:
    test = _loaded("state")
    assert isinstance(test, StateTest)
    [expectation], env = test.post[SHANGHAI.name], test.env
    block = BlockEnvironment(
        chain_id=SHANGHAI.chain_id,
        coinbase=env.coinbase,
        number=env.number,
        timestamp=env.timestamp,
        gas_limit=env.gas_limit,
        difficulty=0,
        block_hash=lambda number: bytes(32),
        random=env.random,
        base_fee=env.base_fee or 0,
    )
    transaction = decode_transaction(expectation.transaction_bytes or b"")
    sender = test.transaction.sender
    return StateCase(
        test, expectation, SHANGHAI, block, transaction, sender, frozenset(), None, None
    )
