"""Which transaction of a block is at fault."""

from collections.abc import Sequence

from ethfixtures.chain.body import receipts_root
from ethfixtures.engines.chains import Import
from ethfixtures.state.changes import Change
from ethfixtures.state.journal import State
from ethfixtures.verifiers.explaining.replay import Replay
from ethfixtures.verifiers.results import Culprit
from ethfixtures.wire.block import Block
from ethfixtures.wire.receipt import Receipt

_MOST_RECEIPTS_SEARCHED = 128  # Each guess costs a whole root.
_MOST_VALUES_FOLLOWED = 100


def evident_culprit(block: Block, outcome: Import, named: Culprit | None) -> Culprit | None:
    """What can be told from one import of the block. A claim that fails may have `named` one."""
    if outcome.transaction is not None:
        return Culprit(outcome.transaction, "it was rejected")
    if named is not None:
        return named
    if len(block.transactions) == 1:
        return Culprit(0, "it is the only one")
    if outcome.receipts and (index := _odd_receipt(block, outcome.receipts)) is not None:
        return Culprit(index, "changing only its gas or status gives the header's receipts root")
    return None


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
    gas, logs = receipt.cumulative_gas_used + shift, receipt.logs if succeeded else ()
    return receipt.replace(succeeded=succeeded, cumulative_gas_used=gas, logs=logs)


def last_writer(replay: Replay, block: int, values: Sequence[Change]) -> Culprit | None:
    """The last transaction of the block to change any of these values."""
    # Every transaction moves the coinbase's balance, so balances tell least.
    telling = [value for value in values if value.field != "balance"] or values
    writers: list[int] = []
    last: list[object] = []

    def look(position: int, state: State) -> None:
        now = [_read(state, value) for value in telling[:_MOST_VALUES_FOLLOWED]]
        if position > 0 and now != last:
            writers.append(position - 1)
        last[:] = now

    replay.watch(block, look)
    if not writers or (len(writers) > 1 and telling[0].field == "balance"):
        return None
    which = "only one" if len(writers) == 1 else f"last of {len(writers)}"
    return Culprit(writers[-1], f"it is the {which} in the block to change what differs")


def _read(state: State, value: Change) -> object:
    account = state.account(value.address)
    if value.slot is not None:
        return state.load(account, value.slot)
    return state.code(account) if value.field == "code" else getattr(account, value.field)
