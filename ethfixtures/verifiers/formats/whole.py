"""A chain on an engine that runs it whole, as a client does."""

from attrs import evolve

from ethfixtures.chain.probe import tracer_of_block
from ethfixtures.engines.chains import Import, WholeRun
from ethfixtures.engines.errors import ChainFailedError, UnsupportedCaseError
from ethfixtures.engines.protocol import world_of
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.engine import EngineTest
from ethfixtures.verifiers.claims.fork_name import compare_network
from ethfixtures.verifiers.claims.values import compare, compare_given, compare_state, uncompared
from ethfixtures.verifiers.formats import chain as chains
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Mismatch, Verdict


def run_whole(test: BlockchainTest | EngineTest, options: Options) -> WholeRun | Verdict | None:
    """The engine's pass, or the verdict on its failure. None if it takes blocks one by one."""
    engine, tracer = options.engine, tracer_of_block(None, options.tracer)
    if test.config is None and options.config is not None:
        test = evolve(test, config=options.config)
    try:
        whole = engine.run_whole(test, tracer)
    except ChainFailedError as failure:
        claim = "blocktest" if isinstance(test, BlockchainTest) else "enginetest"
        return Verdict(mismatches=(Mismatch(claim, "a pass", str(failure)),))
    if whole is not None and tracer is not options.tracer:
        raise UnsupportedCaseError(f"{engine.name} traces a whole test, not a block of it")
    return whole


def judge_without_rules(
    test: BlockchainTest | EngineTest, whole: WholeRun, options: Options
) -> Verdict:
    """What a pass leaves open and needs no decoding: the first and last state, and the reasons."""
    assert test.genesis is not None
    state, first_root = whole.state, world_of(test.pre or {}).root
    mismatches = [*compare("genesisBlockHeader.stateRoot", test.genesis.state_root, first_root)]
    mismatches += compare_network([test.network], test.config)
    unchecked: list[str] = []
    for position, (claim, expected) in _exceptions(test).items():
        fate = whole.refusals.get(position) or Import(rejected=True)
        mismatches += chains.compare_fate(claim, expected, fate, options)
        unchecked += uncompared(claim, expected, fate, options)
    mismatches += compare_given("postStateHash", test.post_state_hash, state.root)
    mismatches += compare_state("postState", test.post_state, state)
    return Verdict(mismatches=tuple(mismatches), state_root=state.root, unchecked=tuple(unchecked))


def _exceptions(test: BlockchainTest | EngineTest) -> dict[int, tuple[str, str]]:
    if isinstance(test, EngineTest):
        return {
            at: (f"engineNewPayloads[{at}].validationError", call.validation_error)
            for at, call in enumerate(test.payloads)
            if call.validation_error
        }
    return {
        at: (f"blocks[{at}].expectException", block.exception)
        for at, block in enumerate(test.blocks)
        if block.exception and block.header is None
    }
