"""Engine tests: send each payload as a consensus client would, and follow the valid ones."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from attrs import evolve

from ethfixtures.chain import payload
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.genesis import genesis_database, root_after
from ethfixtures.engines.builtin.chain import rejection
from ethfixtures.engines.chains import Import, StateView, WholeRun
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.engines.standard import has_new_fields
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.forks.schedule import Schedule, forks_in_name
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.engine import EngineTest, NewPayload, PreAllocGroup
from ethfixtures.models.primitives import Address
from ethfixtures.models.rejections import Rejection, accepted_reasons
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.verifiers.claims.access_list import compare_access_lists
from ethfixtures.verifiers.claims.fork_name import compare_network
from ethfixtures.verifiers.claims.headers import header_from, spell_out
from ethfixtures.verifiers.claims.values import (
    compare,
    compare_accounts,
    compare_given,
    free_text,
    uncompared,
)
from ethfixtures.verifiers.formats import Check
from ethfixtures.verifiers.formats import chain as chains
from ethfixtures.verifiers.formats.second_opinion import SecondOpinion
from ethfixtures.verifiers.formats.stand_ins import shape_of_header, with_stand_ins
from ethfixtures.verifiers.formats.whole import judge_without_rules, run_whole
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import ChainRun, Mismatch, Refused, Verdict
from ethfixtures.wire.access_list import decode_access_list
from ethfixtures.wire.block import Block, encode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header

# Faults that can change the hash, as the call then holds other bytes than the header vouches for.
_SHOWN_BY_THE_HASH = (
    Rejection.INVALID_BLOCK_HASH,
    Rejection.INVALID_BAL_HASH,
    Rejection.INVALID_REQUESTS,
    Rejection.TYPE_3_TX_WITH_FULL_BLOBS,
)


cases = chains.cases


def checker(test: EngineTest, options: Options) -> Check:
    if options.engine.takes_any_fork:
        is_transition = len(forks_in_name(test.network)) > 1  # Only the latest can follow it.
        shape = shape_of_header((test.group or test).genesis)
        options = with_stand_ins(options, test.network, test.config, shape, *[()] * is_transition)
    return lambda case, scheme: _verify(test, scheme, options)


def _verify(test: EngineTest, scheme: Scheme, options: Options) -> Verdict:
    """Stops at a wrong genesis or at a payload's wrong fate, since the rest rests on those."""
    schedule = chains.schedule_of(test, options)
    if test.pre_hash is not None and test.group is None and test.pre is None:
        raise UnsupportedCaseError(
            f"the genesis is in pre_alloc/{test.pre_hash}.json: load the test from its folder"
        )
    if schedule.activations[-1].fork.consensus is not Consensus.BEACON:
        raise UnsupportedCaseError(f"{test.network} has no Engine API")
    chains.require_forks(schedule, scheme, options)
    settings = ChainSettings(schedule)
    origin = test.group or test
    pre = origin.pre or {}
    stated = stated_genesis(origin, schedule, scheme)
    alone = (
        test
        if origin is test
        else evolve(test, pre=pre, genesis=origin.genesis or spell_out(stated))
    )
    if isinstance(whole := run_whole(alone, options), Verdict):
        return whole
    if whole is not None:
        return _judge_whole(alone, whole, stated, schedule, options)
    chain = options.engine.open_chain(stated, pre, settings, scheme)
    run = ChainRun(chain, stated, pre, settings)
    if origin.genesis is not None:
        chains.check_genesis(run, origin.genesis, stated)
    if run.mismatches:
        return run.verdict(chain.genesis_root)
    run.mismatches += compare_network([test.network], test.config)
    run.mismatches += _compare_group(test, schedule)

    sent: dict[bytes, Header] = {}
    for index, given in enumerate(test.payloads):
        call = _as_read(given)
        block = payload.payload_block(call.params)
        run.blame(_send(run, index, f"engineNewPayloads[{index}]", call, block, options), index)
        accepted = index in run.accepted
        if not (accepted or call.validation_error or call.error_code):
            _blame_access_list(run, index, call, block)
        if accepted != call.is_valid:
            return run.verdict(chain.head_state().root)
        if accepted:
            sent[block.header.hash] = block.header

    if test.forkchoice_version is not None and test.payloads:
        due = payload.forkchoice_version(_fork_of(block.header, schedule))
        run.mismatches += compare("engineFcuVersion", str(test.forkchoice_version), str(due))
    state = chains.check_end(run, test)
    if test.post_state_diff is not None:
        chains.add_accounts(run, [*_compare_difference(pre, test.post_state_diff, state, scheme)])
    run.mismatches += chains.compare_ancestry(chain, stated.hash, sent)
    root = state.root  # The sync payloads move the head on.
    run.mismatches += _compare_sync(run, test, options)
    return run.verdict(root)


def _as_read(call: NewPayload) -> NewPayload:
    """Before V5, some clients refuse an access list of no bytes, and others take it for none.

    execution-specs sends one with a header that has the list's hash too early.
    """
    sent = call.params.payload
    if sent.block_access_list != b"" or call.version >= 5 or call.is_valid or call.error_code:
        return call
    return evolve(call, params=evolve(call.params, payload=evolve(sent, block_access_list=None)))


def _compare_group(test: EngineTest, schedule: Schedule) -> Iterator[Mismatch]:
    if test.group is not None:
        yield from compare("pre_alloc.network", test.group.network, test.network)
        yield from compare_given("pre_alloc.chainId", test.group.chain_id, schedule.chain_id)


def _judge_whole(
    test: EngineTest, whole: WholeRun, genesis: Header, schedule: Schedule, options: Options
) -> Verdict:
    """The client has applied the Engine API's rules itself. No runner reads the sync payloads."""
    if whole.refusals and not has_new_fields(test):
        whole = whole._replace(refusals=dict(_reconsidered(test, whole, genesis, schedule)))
    verdict = judge_without_rules(test, whole, options)
    mismatches = [*verdict.mismatches, *_compare_group(test, schedule)]
    if test.genesis is not None and not has_new_fields(test):
        mismatches += compare("genesisBlockHeader.hash", test.genesis.hash, genesis.hash)
    if (changes := test.post_state_diff) is not None:
        mismatches += _compare_difference(test.pre or {}, changes, whole.state, DEFAULT_SCHEME)
    unread = {
        "syncPayload": test.sync_payload,
        "syncPayloads": test.sync_payloads,
        "engineFcuVersion": test.forkchoice_version,
    }
    unchecked = verdict.unchecked + tuple(key for key, value in unread.items() if value)
    return evolve(verdict, mismatches=tuple(mismatches), unchecked=unchecked)


def _reconsidered(
    test: EngineTest, whole: WholeRun, genesis: Header, schedule: Schedule
) -> Iterator[tuple[int, Import]]:
    opinion = SecondOpinion(genesis, test.pre or {}, ChainSettings(schedule))
    for position, call in enumerate(test.payloads):
        block, fate = payload.payload_block(call.params), whole.refusals.get(position)
        faults = []
        if fate is not None:
            fork = _fork_of(block.header, schedule)
            faults = payload.envelope_faults(call.params, block.header)
            faults += payload.transaction_faults(call.params, fork)
        known = rejection(faults).reasons
        found = opinion.on(encode_block(block), fate or Import(), call.validation_error, known)
        if fate is not None:
            yield position, found


def _fork_of(header: Header, schedule: Schedule) -> Fork:
    """A payload is past the Merge by its nature, so it is taken to meet any terminal difficulty."""
    terminal = max(each.total_difficulty for each in schedule.activations)
    return schedule.fork_at(header.number, header.timestamp, terminal)


def stated_genesis(
    origin: EngineTest | PreAllocGroup, schedule: Schedule, scheme: Scheme
) -> Header:
    if origin.genesis is not None:
        return header_from(origin.genesis)
    assert isinstance(origin, PreAllocGroup) and origin.environment is not None
    root = genesis_database(origin.pre, scheme).root
    extra_data, random = origin.environment.extra_data, origin.environment.random or 0
    inputs = header_from(
        origin.environment,
        extra_data=b"\x00" if extra_data is None else extra_data,
        mix_hash=random.to_bytes(32),
    )
    return chains.derive_genesis(inputs, root, schedule).header


def _send(
    run: ChainRun, position: int, where: str, call: NewPayload, block: Block, options: Options
) -> list[Mismatch]:
    """Which of the claims about the payload do not hold. It may be refused before any import."""
    claim, expected = f"{where}.validationError", call.validation_error
    run.unchecked += free_text(claim, expected, options.any_reason)
    fork = _fork_of(block.header, run.settings.schedule)
    code, faults = None, payload.envelope_faults(call.params, block.header)
    if error := payload.call_error(call.params, call.version, fork):
        code, faults = error[0], [error[1], *faults]
    mismatches = []
    if call.error_code != code:
        found = "no error" if error is None else f"{code} ({error[1]})"
        claimed = "no error" if call.error_code is None else str(call.error_code)
        mismatches.append(Mismatch(f"{where}.errorCode", claimed, found))

    if not faults:
        result = chains.import_block(run, position, encode_block(block), options)
        if not result.rejected:
            mismatches += _compare_forkchoice(where, call, fork)
        if not free_text(claim, expected, options.any_reason):
            run.unchecked += uncompared(claim, expected, result, options)
        return mismatches + chains.compare_fate(claim, expected, result, options)
    first = rejection(faults[:1])
    run.refused[position] = Refused(block.header, first.reasons, first.error, code)
    if code is not None and not expected:
        return mismatches
    refusal = rejection(faults + payload.transaction_faults(call.params, fork))
    unmet = chains.compare_fate(claim, expected, refusal, options)
    if not expected:
        return mismatches + unmet
    # A client stops at an access list that does not decode, before it works out the block's hash.
    is_hashed = code is None and (
        unmet or Rejection.INVALID_BLOCK_ACCESS_LIST not in refusal.reasons
    )
    if is_hashed and not options.any_reason and (wrong := _compare_hash(where, call, block)):
        return mismatches + (unmet or list(wrong))
    if not unmet:
        return mismatches
    # The rule named may be one that only execution shows, as when wrong requests change the hash.
    result = chains.import_block(run, position, encode_block(block), options)
    holds = result.rejected and not chains.compare_fate(claim, expected, result, options)
    return mismatches + ([] if holds else unmet)


def _blame_access_list(run: ChainRun, position: int, call: NewPayload, block: Block) -> None:
    """Name the entries in which a refused payload's list differs from what its block does."""
    if (raw := call.params.payload.block_access_list) is None:
        return
    result = run.outcome_of(position) or run.chain.import_block(encode_block(block), None)
    if (built := result.access_list) is not None:
        where, count = f"engineNewPayloads[{position}].blockAccessList", len(block.raw_transactions)
        with suppress(DecodeError):  # The refusal has said so.
            for found, culprit in compare_access_lists(
                where, decode_access_list(raw), built, count
            ):
                run.blame(found, position, culprit)


def _compare_hash(where: str, call: NewPayload, block: Block) -> tuple[Mismatch, ...]:
    """A client stops at a wrong hash, so it would never come to the rule that is named."""
    accepted = accepted_reasons(call.validation_error or "")
    if accepted is None or not accepted.isdisjoint(_SHOWN_BY_THE_HASH):
        return ()
    return compare(f"{where}.blockHash", call.params.payload.block_hash, block.header.hash)


def _compare_sync(run: ChainRun, test: EngineTest, options: Options) -> Iterator[Mismatch]:
    """One that stands on an invalid payload is never run, and need only agree with itself."""
    calls = {f"syncPayloads[{index}]": each for index, each in enumerate(test.sync_payloads or ())}
    if test.sync_payload is not None:
        calls["syncPayload"] = test.sync_payload
    for position, (where, call) in enumerate(calls.items(), len(test.payloads)):
        block = payload.payload_block(call.params)
        parent = block.header.parent_hash
        is_sent = any(each.params.payload.block_hash == parent for each in test.payloads)
        if is_sent and run.chain.header(parent) is None:
            stated = call.params.payload.block_hash
            yield from compare(f"{where}.blockHash", stated, block.header.hash)
        else:
            yield from _send(run, position, where, call, block, options)


def _compare_forkchoice(where: str, call: NewPayload, fork: Fork) -> Iterator[Mismatch]:
    due = payload.forkchoice_version(fork)
    if call.forkchoice_version not in (None, due):
        yield Mismatch(f"{where}.forkchoiceUpdatedVersion", str(call.forkchoice_version), str(due))


def _compare_difference(
    pre: Allocation, changes: Mapping[Address, Account | None], state: StateView, scheme: Scheme
) -> Iterator[Mismatch]:
    """Roots are compared first, so that a pass costs nothing for the accounts left alone."""
    if root_after(pre, changes, scheme) != state.root:
        merged = {address: each for address, each in {**pre, **changes}.items() if each is not None}
        yield from compare_accounts("postStateDiff", merged, state.accounts())
