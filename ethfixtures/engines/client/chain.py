"""A blockchain test on a client, which runs it whole and says only whether it passed."""

from attrs import evolve

from ethfixtures.engines.chains import StateView
from ethfixtures.engines.client.answers import Answer, dumped_accounts, unhexed
from ethfixtures.engines.client.program import Program, under_known_name
from ethfixtures.engines.errors import ChainFailedError, ClientError
from ethfixtures.engines.protocol import RootedWorld
from ethfixtures.evm.tracing import Tracer
from ethfixtures.models.blockchain import BlockchainTest, FixtureBlock
from ethfixtures.models.converter import unstructure


def final_state(program: Program, test: BlockchainTest, tracer: Tracer | None) -> StateView:
    """What can be checked without the client, or by the root that it reports, is withheld."""
    blocks = tuple(FixtureBlock(rlp=each.rlp, header=each.header) for each in test.blocks)
    bare = evolve(
        test, blocks=blocks, post_state=None, post_state_hash=None, genesis_rlp=None, info={}
    )

    def ask(network: str, *, dump: bool = False, tracer: Tracer | None = None) -> Answer:
        question = unstructure(evolve(bare, network=network))
        return program.ask("blocktest", question, dump=dump, tracer=tracer)

    network, answer = under_known_name(test.network, lambda name: ask(name, tracer=tracer))
    if not answer.passed:
        raise ChainFailedError(answer.error or "a failure, with no reason")
    if answer.root is not None:
        root = unhexed(answer.root)
    elif dump := ask(network, dump=True).state:
        root = unhexed(dump.root)
    else:
        raise ClientError("the client gave no state root, so nothing shows that the test ran")
    return RootedWorld(root, lambda: dumped_accounts(ask(network, dump=True).state, root))
