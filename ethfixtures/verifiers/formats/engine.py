"""Engine tests: send each payload as a consensus client would, and follow the valid ones."""

from collections.abc import Callable, Iterator, Mapping

from ethfixtures.chain import payload
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.genesis import genesis_database, root_after
from ethfixtures.engines.builtin.chain import rejection
from ethfixtures.engines.chains import Chain, StateView
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.engine import EngineTest, GenesisEnvironment, NewPayload, PreAllocGroup
from ethfixtures.models.primitives import Address
from ethfixtures.models.rejections import Rejection, accepted_reasons
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.verifiers.claims.headers import header_from
from ethfixtures.verifiers.claims.values import compare, compare_accounts
from ethfixtures.verifiers.formats import chain as chains
from ethfixtures.verifiers.options import DEFAULT_OPTIONS, Options
from ethfixtures.verifiers.results import Case, Mismatch, Status, Verdict
from ethfixtures.wire.block import Block, encode_block
from ethfixtures.wire.header import Header

# Faults that can change the hash, as the call then holds other bytes than the header vouches for.
_SHOWN_BY_THE_HASH = (
    Rejection.INVALID_BLOCK_HASH,
    Rejection.INVALID_REQUESTS,
    Rejection.TYPE_3_TX_WITH_FULL_BLOBS,
)


def cases(test: EngineTest) -> tuple[Case, ...]:
    return (Case(test.network),)


def checker(test: EngineTest, options: Options) -> Callable[[Case, Scheme], Verdict]:
    return lambda case, scheme: verify_engine(test, scheme, options)


def verify_engine(
    test: EngineTest, scheme: Scheme = DEFAULT_SCHEME, options: Options = DEFAULT_OPTIONS
) -> Verdict:
    """Stops at a wrong genesis or at a payload's wrong fate, since the rest rests on those."""
    schedule = chains.schedule_of(test.network, test.config, options)
    if refusal := _objection(test, schedule) or chains.objection(schedule, scheme, options):
        return refusal
    settings = ChainSettings(schedule)
    origin = test.group or test
    pre = origin.pre or {}
    stated = _stated_genesis(origin, schedule, scheme)
    chain = options.engine.open_chain(stated, pre, settings, scheme)
    if origin.genesis is not None:
        genesis = chains.derive_genesis(stated, chain.genesis_root, schedule).header
        if wrong := tuple(chains.compare_genesis(origin.genesis, genesis, settings)):
            return Verdict(mismatches=wrong, state_root=chain.genesis_root)
    mismatches = [*chains.compare_network(test.network, test.config)]
    if test.group is not None:
        mismatches += _compare_group(test.group, test.network, schedule)

    sent: dict[bytes, Header] = {}
    for index, call in enumerate(test.payloads):
        block = payload.payload_block(call.params)
        fork = _fork_of(block.header, schedule)
        where = f"engineNewPayloads[{index}]"
        accepted, findings = _send(where, call, block, fork, chain, options)
        mismatches += findings
        if accepted == (bool(call.validation_error) or call.error_code is not None):
            return Verdict(mismatches=tuple(mismatches), state_root=chain.head_state().root)
        if accepted:
            sent[block.header.hash] = block.header

    state = chain.head_state()
    mismatches += chains.compare_end(
        chain, state, test.last_block_hash, test.post_state, test.post_state_hash
    )
    if test.post_state_diff is not None:
        mismatches += _compare_difference(pre, test.post_state_diff, state, scheme)
    mismatches += chains.compare_ancestry(chain, stated.hash, sent)
    root = state.root  # The sync payloads move the head on.
    mismatches += _compare_sync(test, schedule, chain, options)
    return Verdict(mismatches=tuple(mismatches), state_root=root)


def _objection(test: EngineTest, schedule: Schedule) -> Verdict | None:
    if test.pre_hash is not None and test.group is None and test.pre is None:
        reason = f"the genesis is in pre_alloc/{test.pre_hash}.json: load the test from its folder"
        return Verdict(status=Status.UNSUPPORTED, reason=reason)
    if schedule.activations[-1].fork.consensus is not Consensus.BEACON:
        return Verdict(status=Status.UNSUPPORTED, reason=f"{test.network} has no Engine API")
    return None


def _fork_of(header: Header, schedule: Schedule) -> Fork:
    """A payload is past the Merge by its nature, so it is taken to meet any terminal difficulty."""
    terminal = max(each.total_difficulty for each in schedule.activations)
    return schedule.fork_at(header.number, header.timestamp, terminal)


def _stated_genesis(
    origin: EngineTest | PreAllocGroup, schedule: Schedule, scheme: Scheme
) -> Header:
    if origin.genesis is not None:
        return header_from(origin.genesis)
    assert isinstance(origin, PreAllocGroup) and origin.environment is not None
    root = genesis_database(origin.pre, scheme).root
    return chains.derive_genesis(_inputs(origin.environment), root, schedule).header


def _inputs(environment: GenesisEnvironment) -> Header:
    return Header(
        coinbase=environment.coinbase,
        difficulty=environment.difficulty or 0,
        number=environment.number,
        gas_limit=environment.gas_limit,
        timestamp=environment.timestamp,
        extra_data=b"\x00" if environment.extra_data is None else environment.extra_data,
        mix_hash=(environment.random or 0).to_bytes(32, "big"),
        base_fee_per_gas=environment.base_fee,
        blob_gas_used=environment.blob_gas_used,
        excess_blob_gas=environment.excess_blob_gas,
        parent_beacon_block_root=environment.parent_beacon_root,
    )


def _compare_group(group: PreAllocGroup, network: str, schedule: Schedule) -> Iterator[Mismatch]:
    yield from compare("pre_alloc.network", group.network, network)
    if group.chain_id is not None:
        yield from compare("pre_alloc.chainId", group.chain_id, schedule.chain_id)


def _send(
    where: str, call: NewPayload, block: Block, fork: Fork, chain: Chain, options: Options
) -> tuple[bool, list[Mismatch]]:
    """Whether the payload entered the chain, and which of the claims about it do not hold."""
    claim, expected = f"{where}.validationError", call.validation_error
    code, faults = None, payload.envelope_faults(call.params, block.header)
    if error := payload.call_error(call.params, call.version, fork):
        code, faults = error[0], [error[1], *faults]
    mismatches = []
    if call.error_code != code:
        found = "no error" if error is None else f"{code} ({error[1]})"
        mismatches.append(Mismatch(f"{where}.errorCode", str(call.error_code or "no error"), found))

    if not faults:
        result = chain.import_block(encode_block(block), options.tracer)
        if not result.rejected:
            mismatches += _compare_forkchoice(where, call, fork)
        return not result.rejected, mismatches + chains.compare_fate(
            claim, expected, result, options
        )
    if code is not None and not expected:
        return False, mismatches
    refusal = rejection(faults + payload.transaction_faults(call.params, fork))
    unmet = chains.compare_fate(claim, expected, refusal, options)
    if not expected:
        return False, mismatches + unmet
    if code is None and not options.any_reason and (wrong := _compare_hash(where, call, block)):
        return False, mismatches + (unmet or list(wrong))
    if not unmet:
        return False, mismatches
    # The rule named may be one that only execution shows, as when wrong requests change the hash.
    result = chain.import_block(encode_block(block), options.tracer)
    holds = result.rejected and not chains.compare_fate(claim, expected, result, options)
    return not result.rejected, mismatches + ([] if holds else unmet)


def _compare_hash(where: str, call: NewPayload, block: Block) -> tuple[Mismatch, ...]:
    """A client stops at a wrong hash, so it would never come to the rule that is named."""
    accepted = accepted_reasons(call.validation_error or "")
    if accepted is None or not accepted.isdisjoint(_SHOWN_BY_THE_HASH):
        return ()
    return compare(f"{where}.blockHash", call.params.payload.block_hash, block.header.hash)


def _compare_sync(
    test: EngineTest, schedule: Schedule, chain: Chain, options: Options
) -> Iterator[Mismatch]:
    """One that stands on an invalid payload is never run, and need only agree with itself."""
    calls = {f"syncPayloads[{index}]": each for index, each in enumerate(test.sync_payloads or ())}
    if test.sync_payload is not None:
        calls["syncPayload"] = test.sync_payload
    for where, call in calls.items():
        block = payload.payload_block(call.params)
        parent = block.header.parent_hash
        is_sent = any(each.params.payload.block_hash == parent for each in test.payloads)
        if is_sent and chain.header(parent) is None:
            stated = call.params.payload.block_hash
            yield from compare(f"{where}.blockHash", stated, block.header.hash)
        else:
            fork = _fork_of(block.header, schedule)
            yield from _send(where, call, block, fork, chain, options)[1]


def _compare_forkchoice(where: str, call: NewPayload, fork: Fork) -> Iterator[Mismatch]:
    due = payload.forkchoice_version(fork)
    if call.forkchoice_version != due:
        yield Mismatch(f"{where}.forkchoiceUpdatedVersion", str(call.forkchoice_version), str(due))


def _compare_difference(
    pre: Allocation, changes: Mapping[Address, Account | None], state: StateView, scheme: Scheme
) -> Iterator[Mismatch]:
    """Roots are compared first, so that a pass costs nothing for the accounts left alone."""
    if root_after(pre, changes, scheme) != state.root:
        merged = {address: each for address, each in {**pre, **changes}.items() if each is not None}
        yield from compare_accounts("postStateDiff", merged, state.accounts())
