"""How the built-in engine judges a transaction with no state and no block."""

from ethfixtures.chain.intrinsic import intrinsic_gas
from ethfixtures.chain.validity import identify_sender, stateless_faults
from ethfixtures.engines.protocol import Judgement
from ethfixtures.forks.fork import Fork
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.signing import recover_fee_payer
from ethfixtures.wire.transaction import FEE_DELEGATED, Transaction
from ethfixtures.wire.transaction_decoding import decode_transaction, transaction_type


def judge_transaction(raw: bytes, fork: Fork, chain_id: int) -> Judgement:
    try:
        tx = decode_transaction(raw)
    except DecodeError as error:
        reasons = error.reasons
        if transaction_type(raw) not in fork.transaction_types:
            reasons |= {Rejection.TYPE_NOT_SUPPORTED}
        return Judgement(rejected=True, reasons=reasons, error=str(error))
    sender, reasons = identify_sender(tx, fork, chain_id)
    reasons = reasons.union(stateless_faults(tx, fork, tx.max_priority_fee_per_gas))
    if tx.type == FEE_DELEGATED and not _payer_signed(tx):
        reasons |= {Rejection.INVALID_FEE_PAYER}
    if reasons:
        return Judgement(rejected=True, reasons=reasons)
    return Judgement(hash=keccak(raw), sender=sender, intrinsic_gas=intrinsic_gas(tx, fork))


def _payer_signed(tx: Transaction) -> bool:
    """The rule of go-stablenet's pool. Its block processing never looks at this signature."""
    return tx.fee_payer is not None and recover_fee_payer(tx) == tx.fee_payer
