"""The block access lists that a chain's blocks make, for those who build on them."""

from attrs import evolve

from ethfixtures.chain.payload import payload_block
from ethfixtures.forks.names import GivenForks
from ethfixtures.models.access_list import BlockAccessList
from ethfixtures.models.arguments import require
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.engine import EngineTest
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.verifiers import dispatch
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, ChainRun
from ethfixtures.wire.block import encode_block


def block_access_lists(
    test: BlockchainTest | EngineTest,
    *,
    scheme: Scheme | str = DEFAULT_SCHEME,
    forks: GivenForks = (),
) -> tuple[BlockAccessList | None, ...]:
    """The list that executing each block or payload makes, whatever the fixture claims of it.

    None stands for a block under a fork without lists, and for one that cannot run to its end.
    Raises ValueError if the chain cannot be started, as under an unknown fork.
    """
    require("test", test, BlockchainTest | EngineTest, "a BlockchainTest or an EngineTest")
    start: BlockchainTest | EngineTest
    if isinstance(test, BlockchainTest):
        start, blocks = evolve(test, blocks=()), [each.rlp for each in test.blocks]
    else:
        start = evolve(test, payloads=(), sync_payload=None, sync_payloads=None)
        blocks = [encode_block(payload_block(each.params)) for each in test.payloads]
    verdict = dispatch.checker(start, Options(forks=forks))(Case(test.network), Scheme(scheme))
    if not isinstance(verdict.run, ChainRun):
        raise ValueError(f"{test.name}: {verdict.status}: {verdict.reason}")
    return tuple(verdict.run.chain.import_block(each, None).access_list for each in blocks)
