"""retesteth's `transactionSequence`: what was offered for a block, and which of it is invalid."""

from ethfixtures.engines.builtin.chain import BuiltInChain
from ethfixtures.engines.chains import Import
from ethfixtures.models.blockchain import FixtureBlock
from ethfixtures.verifiers.claims.values import compare, compare_rejection, free_text
from ethfixtures.verifiers.results import ChainRun, Mismatch
from ethfixtures.wire.block import Block, encode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.transaction_decoding import decode_transaction


def check_sequence(
    run: ChainRun,
    position: int,
    claimed: FixtureBlock,
    block: Block | None,
    result: Import,
    any_reason: bool,
) -> None:
    """An accepted block holds just the valid ones. A rejected one may hold them all."""
    where, sequence = f"blocks[{position}].transactionSequence", claimed.transaction_sequence or ()
    offered = tuple(each.raw_bytes for each in sequence)
    valid = tuple(each.raw_bytes for each in sequence if each.valid)
    if block is None:
        # Less the type byte, as for the other parts of RLP that is no block.
        if not all(raw[1:] in claimed.rlp for raw in offered):
            run.blame([Mismatch(where, "its bytes in the block's RLP", "other bytes")], position)
    elif (held := tuple(block.raw_transactions)) != valid and (
        held != offered or not result.rejected
    ):
        run.blame(compare(f"{where} (its valid transactions)", valid, held), position)
        return

    holds_all = block is not None and len(block.raw_transactions) > len(valid)
    before = 0  # How many valid ones there have been.
    for index, each in enumerate(sequence):
        key, fate = f"{where}[{index}]", None
        if each.valid:
            if result.transaction == (index if holds_all else before):
                run.blame([Mismatch(f"{key}.valid", "true", result.error)], position)
            fate, before = Import(), before + 1
        elif (fate := _fate(run, block, before, each.raw_bytes, result)) is None:
            run.unchecked.append(key)
            continue
        claim = f"{key}.exception" if each.exception else f"{key}.valid"
        expected = each.exception or (None if each.valid else "a rejection")
        found = compare_rejection(
            claim, expected, fate.rejected, fate.reasons, any_reason=any_reason, error=fate.error
        )
        run.blame(found, position)
        run.unchecked += free_text(claim, each.exception, any_reason)


def _fate(
    run: ChainRun, block: Block | None, before: int, raw: bytes, result: Import
) -> Import | None:
    """What becomes of a transaction after the valid ones before it. None if that is unknown."""
    if block is None:
        return result
    if result.transaction == before and block.raw_transactions[before] == raw:
        return result
    try:
        transaction = decode_transaction(raw)
    except DecodeError as error:
        return Import(rejected=True, reasons=error.reasons, error=str(error))
    if result.rejected or not isinstance(run.chain, BuiltInChain):
        return None
    # The header no longer fits the body, so the block is run for its faults and never kept.
    trial = Block(
        header=block.header,
        transactions=(*block.transactions[:before], transaction),
        uncles=block.uncles,
        withdrawals=block.withdrawals,
    )
    outcome = run.chain.import_block(encode_block(trial), None)
    return outcome if outcome.transaction == before else Import()
