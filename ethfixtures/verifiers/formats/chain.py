"""What blockchain tests and engine tests share: the genesis, each block's fate, and the end."""

from collections.abc import Iterator, Mapping

from attrs import evolve

from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.genesis import genesis_block
from ethfixtures.chain.tree import block_hash
from ethfixtures.engines.chains import Chain, Import, StateView
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.names import canonical_name
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.account import Allocation
from ethfixtures.models.config import Config
from ethfixtures.models.decoded import DecodedHeader
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.claims.headers import compare_header
from ethfixtures.verifiers.claims.values import (
    compare,
    compare_rejection,
    compare_state,
    mismatch,
    show,
)
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Mismatch, Status, Verdict
from ethfixtures.wire.block import Block
from ethfixtures.wire.header import Header


def schedule_of(network: str, config: Config | None, options: Options) -> Schedule:
    return schedule_for(network, config or options.config, options.forks)


def objection(schedule: Schedule, scheme: Scheme, options: Options) -> Verdict | None:
    """The verdict for a chain that the engine cannot run."""
    for each in schedule.activations:
        if reason := options.engine.objection(each.fork, scheme):
            return Verdict(status=Status.UNSUPPORTED, reason=reason)
    return None


def compare_network(network: str, config: Config | None) -> tuple[Mismatch, ...]:
    stated = None if config is None else config.network
    if stated is None or canonical_name(stated) == canonical_name(network):
        return ()
    return (Mismatch("config.network", stated, network),)


def derive_genesis(inputs: Header, state_root: bytes, schedule: Schedule) -> Block:
    return genesis_block(inputs, state_root, schedule.fork_at(inputs.number, inputs.timestamp))


def compare_genesis(
    claimed: DecodedHeader, genesis: Header, settings: ChainSettings
) -> Iterator[Mismatch]:
    return compare_header("genesisBlockHeader", claimed, genesis, block_hash(genesis, settings))


def compare_fate(
    claim: str, expected: str | None, result: Import, options: Options
) -> list[Mismatch]:
    """Hold an expected exception against an import. What was found says where the fault lies."""
    mismatches = compare_rejection(
        claim, expected, result.rejected, result.reasons, any_reason=options.any_reason
    )
    return [
        evolve(each, found=f"{each.found} ({result.error})") if result.error else each
        for each in mismatches
    ]


def compare_ancestry(chain: Chain, genesis: bytes, sent: Mapping[bytes, Header]) -> list[Mismatch]:
    """Walk back from the head: each stored header must be the one that was sent."""
    remaining = dict(sent)
    position = chain.head
    while position != genesis:
        header, stored = remaining.pop(position, None), chain.header(position)
        if header is None or stored is None or (stored is not header and stored != header):
            found = "no header" if stored is None else "another header"
            return [Mismatch(f"ancestry[{show(position)}]", "a block of the fixture", found)]
        position = header.parent_hash
    return []


def compare_end(
    chain: Chain,
    state: StateView,
    last_block_hash: bytes,
    post_state: Allocation | None,
    post_state_hash: bytes | None,
) -> Iterator[Mismatch]:
    yield from compare("lastblockhash", last_block_hash, chain.head)
    head = chain.header(chain.head)
    if head is not None and head.state_root != state.root:
        yield mismatch("stateRoot of the head", head.state_root, state.root)
    if post_state_hash is not None:
        yield from compare("postStateHash", post_state_hash, state.root)
    if post_state is not None:
        yield from compare_state("postState", post_state, state)
