"""Instructions that read the call, the transaction or the block."""

# Compiled by mypyc.

from ethfixtures.evm import words
from ethfixtures.evm.frame import Frame
from ethfixtures.evm.words import to_word


def address(frame: Frame) -> None:
    frame.push(to_word(frame.account.address))


def origin(frame: Frame) -> None:
    frame.push(to_word(frame.machine.origin))


def caller(frame: Frame) -> None:
    frame.push(to_word(frame.caller.address))


def call_value(frame: Frame) -> None:
    frame.push(frame.value)


def gas(frame: Frame) -> None:
    frame.push(frame.gas.left)


def gas_price(frame: Frame) -> None:
    frame.push(frame.machine.gas_price)


def blob_hash(frame: Frame) -> None:
    index = frame.pop()
    hashes = frame.machine.blob_hashes
    frame.push(to_word(hashes[index]) if index < len(hashes) else 0)


def block_hash(frame: Frame) -> None:
    asked = frame.pop()
    block = frame.machine.block
    frame.push(to_word(block.block_hash(asked)) if 0 < block.number - asked <= 256 else 0)


def coinbase(frame: Frame) -> None:
    frame.push(to_word(frame.machine.block.coinbase))


def timestamp(frame: Frame) -> None:
    frame.push(frame.machine.block.timestamp)


def number(frame: Frame) -> None:
    frame.push(frame.machine.block.number)


def difficulty(frame: Frame) -> None:
    block = frame.machine.block
    frame.push(block.difficulty if block.random is None else block.random)


def slot_number(frame: Frame) -> None:
    frame.push(frame.machine.block.slot_number)


def gas_limit(frame: Frame) -> None:
    frame.push(frame.machine.block.gas_limit)


def chain_id(frame: Frame) -> None:
    frame.push(frame.machine.block.chain_id)


def base_fee(frame: Frame) -> None:
    frame.push(frame.machine.block.base_fee)


def blob_fee(frame: Frame) -> None:
    frame.push(min(frame.machine.block.blob_fee(frame.machine.fork), words.MASK))
