"""Our own EVM, as an engine."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ethfixtures.chain.intrinsic import LeastGas
from ethfixtures.chain.transaction import Room, apply_transaction, bare_call
from ethfixtures.chain.validity import (
    blob_faults,
    identify_sender,
    lone_faults,
    signature_faults,
    stateless_faults,
    told,
    unsigned_faults,
)
from ethfixtures.engines.case import StateCase
from ethfixtures.engines.chains import Chain
from ethfixtures.engines.protocol import Engine, Execution, Judgement
from ethfixtures.evm import messages
from ethfixtures.evm.frame import Frame
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.mainnet import CANCUN
from ethfixtures.models.account import Allocation
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.database import Database, open_database
from ethfixtures.state.journal import State
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.header import Header
from ethfixtures.wire.signing import recover_fee_payer
from ethfixtures.wire.transaction import BLOB, DYNAMIC_FEE, FEE_DELEGATED, Transaction
from ethfixtures.wire.transaction_decoding import decode_transaction, transaction_type

if TYPE_CHECKING:
    from ethfixtures.chain.consensus.protocol import ChainSettings


class BuiltInEngine(Engine):
    traces = True

    @property
    def name(self) -> str:
        return "built-in" if type(self) is BuiltInEngine else super().name

    def runs(self, format_name: str) -> bool:
        return True

    def objection(self, fork: Fork, scheme: Scheme) -> str | None:
        return None

    def load(self, accounts: Allocation, scheme: Scheme) -> Callable[[StateCase], Execution]:
        return partial(_execute, open_database(accounts, scheme))

    def stage_call(self, case: StateCase) -> Callable[[], object] | None:
        return None if case.sender is None else partial(messages.execute, call_frame(case))

    def open_chain(
        self, genesis: Header, accounts: Allocation, settings: "ChainSettings", scheme: Scheme
    ) -> Chain:
        # A run of state tests starts sooner without the rules of blocks.
        from ethfixtures.chain.genesis import genesis_database
        from ethfixtures.engines.builtin.chain import BuiltInChain

        return BuiltInChain(genesis, genesis_database(accounts, scheme), settings)

    def judge_transaction(self, raw: bytes, fork: Fork, chain_id: int) -> Judgement:
        try:
            tx = decode_transaction(raw)
        except DecodeError as error:
            reasons = error.reasons
            if transaction_type(raw) not in fork.transaction_types:
                reasons |= {Rejection.TYPE_NOT_SUPPORTED}
            return Judgement(rejected=True, reasons=reasons, error=str(error))
        sender, faults = identify_sender(tx, fork, chain_id)
        least = LeastGas(tx, sender, fork)
        faults |= stateless_faults(tx, least, fork)
        if tx.type == FEE_DELEGATED and not _payer_signed(tx):
            faults[Rejection.INVALID_FEE_PAYER] = "the fee payer has not signed"
        if faults:
            return Judgement(rejected=True, reasons=frozenset(faults), error=told(faults))
        signer = sender and Address(sender)
        return Judgement(hash=Hash32(keccak(raw)), sender=signer, intrinsic_gas=least.intrinsic)


def _payer_signed(tx: Transaction) -> bool:
    """The rule of go-stablenet's pool. Its block processing never looks at this signature."""
    return tx.fee_payer is not None and recover_fee_payer(tx) == tx.fee_payer


def call_frame(case: StateCase) -> Frame:
    """For benchmarks: the top-level call of a case that has a sender, on a fresh pre-state."""
    assert case.sender is not None
    state = State(open_database(case.pre, DEFAULT_SCHEME))
    return bare_call(state, case.transaction, case.sender, case.block, case.fork)


def _execute(before: Database, case: StateCase) -> Execution:
    transaction, sender, block, fork = case.transaction, case.sender, case.block, case.fork
    faults = dict.fromkeys(case.undecodable, "txbytes does not decode")
    if case.encoded and not faults:
        faults = signature_faults(transaction, sender, fork, block.chain_id)
    elif not case.encoded:
        faults = unsigned_faults(transaction, block.chain_id)
    if faults or sender is None:
        faults |= lone_faults(transaction, sender, fork)
        return Execution(world=before, rejected=True, reasons=frozenset(faults), error=told(faults))

    if transaction.type == BLOB and fork.ignores_unsigned_blobs and not case.encoded:
        transaction = _without_sound_blobs(transaction)
    state = State(before.branch())
    room = Room(block, fork)
    outcome = apply_transaction(state, transaction, sender, block, fork, room, case.tracer)
    # A type that the client's signer refuses never gets as far as the state.
    is_touched = fork.rejection_touches_coinbase and transaction.type in fork.transaction_types
    if not outcome.faults:
        state.commit()  # The fee has touched the coinbase. If it self-destructed, it stays gone.
    elif is_touched:
        state.credit(state.account(block.coinbase), 0)
        state.end_transaction(fork.clears_empty_accounts)
        state.commit()
    state.database.check_snapshot()
    return Execution(
        world=state.database,
        rejected=bool(outcome.faults),
        reasons=frozenset(outcome.faults),
        logs=outcome.logs,
        gas_used=outcome.gas_used,
        output=outcome.output,
        error=told(outcome.faults) if outcome.faults else outcome.error,
        eip7610=state.database.creation_collided,
    )


def _without_sound_blobs(transaction: Transaction) -> Transaction:
    """go-stablenet checks the blobs of a case without `txbytes` as Cancun would, and no more."""
    if blob_faults(transaction, CANCUN):
        return transaction
    return transaction.replace(type=DYNAMIC_FEE, blob_hashes=(), max_fee_per_blob_gas=0)


BUILT_IN = BuiltInEngine()
