"""Instructions that move or measure bytes: input, code, memory, output and logs."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.evm import words
from ethfixtures.evm.frame import Frame, memory_end
from ethfixtures.evm.halts import INVALID_OPCODE, REVERTED, WRITE_PROTECTION, HaltError
from ethfixtures.evm.words import padded_slice, to_word, word_count
from ethfixtures.models.primitives import Address
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.receipt import Log


def pay_for_copy(frame: Frame, offset: int, size: int, extra: int = 0) -> None:
    end = memory_end(offset, size)
    frame.charge_with_memory(end, word_count(size) * frame.machine.prices.copy_word + extra)


def exponentiate(frame: Frame) -> None:
    base, exponent = frame.pop(), frame.pop()
    prices = frame.machine.prices
    frame.gas.charge(prices.exp + prices.exp_byte * ((exponent.bit_length() + 7) >> 3))
    frame.push(words.power(base, exponent))


def keccak256(frame: Frame) -> None:
    offset, size = frame.pop(), frame.pop()
    end = memory_end(offset, size)
    frame.charge_with_memory(end, word_count(size) * frame.machine.prices.keccak_word)
    frame.push(to_word(keccak(frame.memory.read(offset, size))))


def call_data_copy(frame: Frame) -> None:
    offset, start, size = frame.pop(), frame.pop(), frame.pop()
    pay_for_copy(frame, offset, size)
    frame.memory.write(offset, frame.read_input(start, size))


def code_copy(frame: Frame) -> None:
    offset, start, size = frame.pop(), frame.pop(), frame.pop()
    pay_for_copy(frame, offset, size)
    assert frame.program is not None
    frame.memory.write(offset, padded_slice(frame.program.code, start, size))


def return_data_copy(frame: Frame) -> None:
    offset, start, size = frame.pop(), frame.pop(), frame.pop()
    pay_for_copy(frame, offset, size)
    if start + size > len(frame.return_data):
        raise HaltError("return data out of bounds")
    frame.memory.write(offset, frame.return_data[start : start + size])


def memory_store_byte(frame: Frame) -> None:
    offset, value = frame.pop(), frame.pop()
    frame.charge_with_memory(memory_end(offset, 1), 0)
    frame.memory.write(offset, (value & 0xFF).to_bytes(1, "big"))


def memory_copy(frame: Frame) -> None:
    offset, start, size = frame.pop(), frame.pop(), frame.pop()
    pay_for_copy(frame, max(offset, start), size)
    frame.memory.write(offset, frame.memory.read(start, size))


def stop(frame: Frame) -> None:
    frame.finish(b"", "")


def return_(frame: Frame) -> None:
    frame.finish(_pop_output(frame), "")


def revert(frame: Frame) -> None:
    frame.finish(_pop_output(frame), REVERTED)


def _pop_output(frame: Frame) -> bytes:
    offset, size = frame.pop(), frame.pop()
    frame.charge_with_memory(memory_end(offset, size), 0)
    return frame.memory.read(offset, size)


def invalid(frame: Frame) -> None:
    raise HaltError(INVALID_OPCODE)


@final
class Logger:
    """LOG0 to LOG4."""

    def __init__(self, topics: int) -> None:
        self.topics: Final = topics

    def log(self, frame: Frame) -> None:
        machine = frame.machine
        prices = machine.prices
        size = frame.peek(1)
        cost = prices.log + prices.log_topic * self.topics + prices.log_byte * size
        frame.charge_with_memory(memory_end(frame.peek(0), size), cost)
        if frame.static:
            raise HaltError(WRITE_PROTECTION)
        data = frame.memory.read(frame.pop(), frame.pop())
        topics = tuple([frame.pop().to_bytes(32, "big") for _ in range(self.topics)])
        machine.state.log(Log(Address(frame.account.address), topics, data))
        machine.hold(0)
