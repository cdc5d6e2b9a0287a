"""Instructions that read the call, the transaction or the block, and can neither halt nor be seen.

So they need not end a block: the interpreter's loop asks for their words by number.
"""

# Compiled by mypyc.

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ethfixtures.evm import words
from ethfixtures.evm.frame import Frame
from ethfixtures.evm.words import to_word

if TYPE_CHECKING:
    from mypy_extensions import i64

# Those that take no operand, numbered for `get`.
CALLVALUE: Final = 0
CALLDATASIZE: Final = 1
RETURNDATASIZE: Final = 2
CALLER: Final = 3
ADDRESS: Final = 4
ORIGIN: Final = 5
MSIZE: Final = 6
CODESIZE: Final = 7
SELFBALANCE: Final = 8
GASPRICE: Final = 9
COINBASE: Final = 10
TIMESTAMP: Final = 11
NUMBER: Final = 12
DIFFICULTY: Final = 13
GASLIMIT: Final = 14
CHAINID: Final = 15
BASEFEE: Final = 16
SLOTNUM: Final = 17
BLOBBASEFEE: Final = 18


def get(frame: Frame, getter: i64) -> int:
    if getter == CALLVALUE:
        return frame.value
    if getter == CALLDATASIZE:
        return frame.input_size
    if getter == RETURNDATASIZE:
        return len(frame.return_data)
    if getter == CALLER:
        return frame.caller.word()
    if getter == ADDRESS:
        return frame.account.word()
    machine = frame.machine
    if getter == ORIGIN:
        return machine.origin.word()
    if getter == MSIZE:
        return frame.memory_size
    if getter == CODESIZE:
        assert frame.program is not None
        return len(frame.program.code)
    if getter == SELFBALANCE:
        return frame.account.balance
    if getter == GASPRICE:
        return machine.gas_price
    block = machine.block
    if getter == COINBASE:
        return block.coinbase_word
    if getter == TIMESTAMP:
        return block.timestamp
    if getter == NUMBER:
        return block.number
    if getter == DIFFICULTY:
        return block.difficulty if block.random is None else block.random
    if getter == GASLIMIT:
        return block.gas_limit
    if getter == CHAINID:
        return block.chain_id
    if getter == BASEFEE:
        return block.base_fee
    if getter == SLOTNUM:
        return block.slot_number
    return min(block.blob_fee(machine.fork), words.MASK)


def blob_hash(frame: Frame, index: int) -> int:
    hashes = frame.machine.blob_words
    return hashes[index] if index < len(hashes) else 0


def block_hash(frame: Frame, asked: int) -> int:
    block = frame.machine.block
    return to_word(block.block_hash(asked)) if 0 < block.number - asked <= 256 else 0


def call_data_load(frame: Frame, start: int) -> int:
    parent = frame.parent
    if parent is not None and start + 32 <= frame.input_size:
        return parent.memory.load(frame.input_offset + start)  # Often it was never made bytes.
    return to_word(frame.read_input(start, 32)) if start < frame.input_size else 0
