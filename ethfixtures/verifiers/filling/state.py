"""Filling state tests: signing each case, and then executing it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Final

from attrs import evolve

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.protocol import Execution
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.forks.names import UnknownForkError
from ethfixtures.forks.schedule import schedule_named
from ethfixtures.models import scalars
from ethfixtures.models.account import Allocation
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.state import Environment, Expectation, Indexes, StateTest
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.verifiers.filling.errors import FillError, IntentError
from ethfixtures.verifiers.filling.filled import Fate, Fates, Filled, Variant, fate_of_call
from ethfixtures.verifiers.filling.handwriting import UNFILLED, edited_claims
from ethfixtures.verifiers.filling.intent import (
    Call,
    Intent,
    Intents,
    call_mismatches,
    fate_mismatches,
    require_known_forks,
    state_mismatches,
    with_intents,
)
from ethfixtures.verifiers.filling.spelling import (
    PAYER_KEY,
    exception_name,
    filled_config,
    filling_info,
)
from ethfixtures.verifiers.formats.state import DEFAULT_BASE_FEE, DEFAULT_DIFFICULTY, StateChecker
from ethfixtures.verifiers.formats.state_transaction import case_transaction, described_transaction
from ethfixtures.verifiers.options import Options
from ethfixtures.wire.signing import address_of, is_secret_key, sign_as_fee_payer, sign_transaction
from ethfixtures.wire.transaction import (
    DYNAMIC_FEE,
    FEE_DELEGATED,
    LEGACY,
    Transaction,
    encode_transaction,
)
from ethfixtures.wire.transaction_decoding import transaction_type

REAL_BLOCK_EIPS: Final = "+3855+3860+1153+5656+6780+7702"
_LISTS: Final = {"data": "data", "gas": "gas_limit", "value": "value"}


def signed_test(
    test: StateTest, names: Sequence[str], intents: Intents, options: Options
) -> StateTest:
    """With the cases of these forks, each with its bytes, and all that the forks read."""
    _require_sense(test, intents, [*names, *(each.name for each in options.forks)])
    forks = _forks_named(names, options)
    template, key = test.transaction, test.transaction.secret_key
    if key and is_secret_key(key) and template.sender is None:
        template = evolve(template, sender=Address(address_of(key)))
    ready = evolve(
        test,
        env=_environment_for(test.env, forks),
        transaction=template,
        config=filled_config(test.config, forks),
        origin=None,
    )
    checker = StateChecker(ready, options)
    post = {
        name: tuple(_signed_case(checker, checker.fork(name), it) for it in _variants(test, name))
        for name in names
    }
    return evolve(ready, post=post)


def for_real_blocks(
    test: StateTest, names: Sequence[str], options: Options
) -> tuple[StateTest, Sequence[str]]:
    """With a random value, a StableNet fork takes opcodes that none of its blocks has.

    The value stays only in a test that was written for such a fork, or that another fork needs it
    for. In the second case, the fork's name asks for the opcodes.
    """
    two_tabled = [name for name in names if _has_two_tables(name, options)]
    random = test.env.random
    if not two_tabled or (
        random is not None and any(_has_two_tables(name, options) for name in test.post)
    ):
        return test, names
    if not any(fork.consensus is Consensus.BEACON for fork in _forks_named(names, options)):
        # Opcode 0x44 then gives the difficulty.
        env = test.env if random is None else evolve(test.env, random=None, difficulty=random)
        return evolve(test, env=env), names
    return test, [name + REAL_BLOCK_EIPS * (name in two_tabled) for name in names]


def is_for_stablenet(test: StateTest, options: Options) -> bool:
    return any(fork.stablenet for name in test.post for fork in _known_forks(name, options))


def _has_two_tables(name: str, options: Options) -> bool:
    return any(fork.after_merge for fork in _known_forks(name, options))


def _known_forks(name: str, options: Options) -> list[Fork]:
    try:
        return _forks_named([name], options)
    except UnknownForkError:
        return []


def _forks_named(names: Sequence[str], options: Options) -> list[Fork]:
    return [each.fork for it in names for each in schedule_named(it, options.forks).activations]


def executed_test(test: StateTest, intents: Intents, options: Options) -> Filled:
    """A signed test, expecting what the engine computes."""
    checker = StateChecker(test, options)
    post: dict[str, list[Expectation]] = {name: [] for name in test.post}
    fates: dict[Variant, Fates] = {}
    for name, cases in test.post.items():
        for index, case in enumerate(cases):
            execution = _execute(checker, name, case)
            accounts = dict(sorted(execution.world.accounts().items()))
            where = name + f", case {index}" * (len(cases) > 1)
            if intents is not None:
                _judge(where, checker, name, case, intents, execution, accounts)
            if mismatches := edited_claims(case, execution, accounts):
                hint = "this was written by hand; state it in _info.intent, or remove it"
                raise IntentError(where, mismatches, hint)
            post[name].append(_expectation(case, execution, accounts))
            fates[Variant(name, index, case.indexes)] = ((fate_of(execution),),)
    info = with_intents(filling_info(test.info, options.engine, test.format), intents)
    filled = evolve(test, post={name: tuple(each) for name, each in post.items()}, info=info)
    return Filled(filled, fates)


def fate_of(execution: Execution) -> Fate:
    if execution.rejected:
        return Fate.REJECTED
    return Fate.VALID if execution.bare_logs_hash else fate_of_call(not execution.error)


def intents_of_case(intents: Intents, indexes: Indexes) -> Iterator[Intent]:
    for each in intents or ():
        stated = each.indexes
        if not stated or all(getattr(stated, it) in (None, getattr(indexes, it)) for it in _LISTS):
            yield each


def signed_bytes(case: Expectation) -> bytes:
    if case.transaction_bytes is None:
        raise FillError("the transaction cannot be signed: it has no secretKey or txbytes")
    return case.transaction_bytes


def _require_sense(test: StateTest, intents: Intents, names: Sequence[str]) -> None:
    require_known_forks(intents, [*names, *test.post])
    for each in intents or ():
        if (each.block, each.transaction) != (None, None):
            raise FillError("the intent names a block or a transaction, which only a chain has")
        for name, listed in _LISTS.items():
            index, count = getattr(each.indexes, name, None), len(getattr(test.transaction, listed))
            if index is not None and not 0 <= index < count:
                raise FillError(f"the intent is about {name} index {index}, of {count}")


def _environment_for(env: Environment, forks: Sequence[Fork]) -> Environment:
    """With what these forks read. Without a random value, geth runs London whatever the name."""
    if env.random is None and any(fork.consensus is Consensus.BEACON for fork in forks):
        env = evolve(env, random=0)
    if env.difficulty is None and any(fork.consensus is not Consensus.BEACON for fork in forks):
        env = evolve(env, difficulty=DEFAULT_DIFFICULTY)
    if env.base_fee is None and any(fork.has_base_fee for fork in forks):
        env = evolve(env, base_fee=DEFAULT_BASE_FEE)
    if env.excess_blob_gas is None and any(fork.blobs for fork in forks):
        env = evolve(env, excess_blob_gas=0)
    if env.slot_number is None and any(fork.has_slot_number for fork in forks):
        env = evolve(env, slot_number=0)
    return env


def _variants(test: StateTest, name: str) -> Sequence[Expectation]:
    """The cases of this fork, or else those of the other forks, or else every combination."""
    if stated := test.post.get(name):
        return stated
    if others := {each.indexes: each for entries in test.post.values() for each in entries}:
        return [unfilled(each.indexes, each.transaction_bytes) for each in others.values()]
    lists = [getattr(test.transaction, each) for each in _LISTS.values()]
    if not all(lists):
        raise FillError("the transaction needs at least one data, gasLimit and value")
    return [unfilled(Indexes(*each)) for each in product(*(range(len(each)) for each in lists))]


def unfilled(indexes: Indexes, encoded: bytes | None = None) -> Expectation:
    return Expectation(
        state_root=UNFILLED, logs_hash=UNFILLED, indexes=indexes, transaction_bytes=encoded
    )


def _signed_case(checker: StateChecker, fork: Fork, case: Expectation) -> Expectation:
    case = evolve(case, transaction_bytes=_transaction_bytes(checker.test, fork, case))
    if mismatches := checker.transaction(case, fork).mismatches:
        raise FillError(f"the transaction contradicts itself: {mismatches[0]}")
    return case


def _transaction_bytes(test: StateTest, fork: Fork, case: Expectation) -> bytes | None:
    """Signed anew, unless the stated bytes still hold and are special, as a bad signature is."""
    template, stated = test.transaction, case.transaction_bytes
    key = template.secret_key
    if not key or not is_secret_key(key):
        return stated
    unsigned = described_transaction(template, case.indexes, fork.chain_id)
    if (payer := payer_key(test)) is not None:
        if unsigned.type != DYNAMIC_FEE:
            raise FillError("only a transaction of type 2, with maxFeePerGas, can have a fee payer")
        return signed_encoding(unsigned.replace(type=FEE_DELEGATED), key, payer)
    if stated and not case_transaction(template, case.indexes, stated, fork.chain_id).mismatches:
        if fork.has_replay_protection or stated != signed_encoding(unsigned, key, None):
            return stated
    elif stated and transaction_type(stated) == FEE_DELEGATED:
        raise FillError(
            "the fields no longer match txbytes, which a fee payer has signed;"
            f" to sign again, give the payer's key as _info.{PAYER_KEY}"
        )
    if unsigned.type == LEGACY and not fork.has_replay_protection:
        unsigned = unsigned.replace(chain_id=None)
    return signed_encoding(unsigned, key, None)


def payer_key(test: StateTest) -> bytes | None:
    if (stated := test.info.get(PAYER_KEY)) is None:
        return None
    try:
        key = scalars.data(stated)
        address_of(key)
    except ValueError as error:
        raise FillError(f"_info.{PAYER_KEY}: {error}") from None
    return key


@lru_cache(maxsize=256)  # The forks of a test share its transactions.
def signed_encoding(transaction: Transaction, key: bytes, payer: bytes | None) -> bytes:
    signed = sign_transaction(transaction, key)
    return encode_transaction(sign_as_fee_payer(signed, payer) if payer else signed)


def _execute(checker: StateChecker, name: str, case: Expectation) -> Execution:
    fork = checker.fork(name)
    return checker.execute(case, checker.transaction(case, fork), fork, DEFAULT_SCHEME)[1]


def _judge(
    where: str,
    checker: StateChecker,
    name: str,
    case: Expectation,
    intents: Intents,
    execution: Execution,
    accounts: Allocation,
) -> None:
    forks = name, checker.fork(name).name
    meant = [each for each in intents_of_case(intents, case.indexes) if each.holds_under(*forks)]
    mismatches = fate_mismatches(meant, execution.rejected, execution.reasons, execution.error)
    # Before Byzantium a receipt has no status, and no receipt has the output.
    is_untold = execution.bare_logs_hash or not checker.fork(name).receipts_have_status
    is_untold = is_untold or (not execution.output and any(each.output for each in meant))
    asks_for_call = any(each.asks_for_call for each in meant)
    if is_untold and asks_for_call and checker.options.engine is not BUILT_IN:
        execution = _in_detail(checker, name, case, execution)
    call = None
    if not execution.rejected:
        call = Call(not execution.error, execution.gas_used, execution.output, execution.logs)
    for each in meant if call or not mismatches else ():
        mismatches += call_mismatches(each, call)
        mismatches += state_mismatches(each, lambda address, _: accounts.get(address))
    if mismatches:
        failure = f"the call failed: {execution.error}" if call and execution.error else ""
        raise IntentError(where, mismatches, failure)


def _in_detail(checker: StateChecker, name: str, case: Expectation, bare: Execution) -> Execution:
    """What an engine cannot tell of a call, the built-in one tells if it has the same hashes."""
    options = checker.options
    twin = _execute(StateChecker(checker.test, evolve(options, engine=BUILT_IN)), name, case)
    if (twin.world.root, twin.logs_hash) != (bare.world.root, bare.logs_hash):
        raise FillError(f"{options.engine.name} does not tell what the intent asks about the call")
    return twin


def _expectation(case: Expectation, execution: Execution, accounts: Allocation) -> Expectation:
    exception = exception_name(execution.reasons, execution.error)
    return Expectation(
        state_root=Hash32(execution.world.root),
        logs_hash=Hash32(execution.logs_hash),
        transaction_bytes=case.transaction_bytes,
        indexes=case.indexes,
        state=accounts,
        exception=exception if execution.rejected else None,
    )
