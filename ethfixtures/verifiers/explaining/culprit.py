"""Which block of a failing chain is at fault, and which of its transactions."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ethfixtures.chain.body import receipts_root
from ethfixtures.engines.chains import Import
from ethfixtures.verifiers.results import Mismatch
from ethfixtures.wire.block import Block
from ethfixtures.wire.receipt import Receipt

_PLACE = re.compile(
    r"(?:blocks|engineNewPayloads)\[(\d+)\](?:.*\.(receipts|transactions)\[(\d+)\])?"
)
_MOST_RECEIPTS_SEARCHED = 128  # Each guess costs a whole root.


class Blame(NamedTuple):
    transaction: int
    ground: str


def block_at_fault(mismatches: Sequence[Mismatch]) -> int | None:
    """The position of the first block about which a claim fails."""
    return next((int(place[1]) for place in _places(mismatches)), None)


def transaction_at_fault(
    position: int, block: Block, outcome: Import, mismatches: Sequence[Mismatch]
) -> Blame | None:
    """What can be told from one import of the block at this position."""
    if outcome.transaction is not None:
        return Blame(outcome.transaction, "it was rejected")
    for place in _places(mismatches):
        if int(place[1]) == position and place[2]:
            subject = "receipt" if place[2] == "receipts" else "decoded form"
            return Blame(int(place[3]), f"it is the first whose {subject} differs")
    if len(block.transactions) == 1:
        return Blame(0, "it is the only one")
    if outcome.receipts and (index := _odd_receipt(block, outcome.receipts)) is not None:
        return Blame(index, "changing only its gas or status gives the header's receipts root")
    return None


def _places(mismatches: Sequence[Mismatch]) -> Iterator[re.Match[str]]:
    return filter(None, (_PLACE.match(mismatch.claim) for mismatch in mismatches))


def _odd_receipt(block: Block, receipts: Sequence[Receipt]) -> int | None:
    """Lay the whole difference in gas on each transaction in turn, until the root comes right."""
    header = block.header
    if len(receipts) > _MOST_RECEIPTS_SEARCHED or receipts_root(receipts) == header.receipts_root:
        return None
    shift = header.gas_used - receipts[-1].cumulative_gas_used
    for index, receipt in enumerate(receipts):
        if receipt.cumulative_gas_used + shift < 0:
            continue
        later = [_altered(each, shift, each.succeeded) for each in receipts[index + 1 :]]
        for succeeded in (True, False):
            guess = [*receipts[:index], _altered(receipt, shift, succeeded), *later]
            if receipts_root(guess) == header.receipts_root:
                return index
    return None


def _altered(receipt: Receipt, shift: int, succeeded: bool) -> Receipt:
    return Receipt(
        type=receipt.type,
        succeeded=succeeded,
        cumulative_gas_used=receipt.cumulative_gas_used + shift,
        logs=receipt.logs if succeeded else (),
        state_root=receipt.state_root,
    )
