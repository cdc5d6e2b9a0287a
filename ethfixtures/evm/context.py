"""What an opcode or precompile of a user's own can see and do."""

from collections.abc import Callable, Iterable
from typing import NoReturn, TypeVar

from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.evm.frame import Frame, memory_end
from ethfixtures.evm.halts import REVERTED, WRITE_PROTECTION, HaltError
from ethfixtures.evm.words import MASK, to_address, to_word
from ethfixtures.forks.fork import Fork
from ethfixtures.models.primitives import Address
from ethfixtures.state.live import LiveAccount
from ethfixtures.wire.receipt import Log

_Result = TypeVar("_Result")


class _RevertError(Exception):
    def __init__(self, output: bytes) -> None:
        self.output = output


class Context:
    """The running frame. Addresses, slots and values are words, as on the stack.

    Whatever it changes is undone if the frame or one above it fails, and in a static frame any
    change halts. Whatever it reads is in the block access list. Only memory is charged for unasked.
    """

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._state = frame.machine.state

    @property
    def fork(self) -> Fork:
        return self._frame.machine.fork

    @property
    def block(self) -> BlockEnvironment:
        return self._frame.machine.block

    @property
    def address(self) -> int:
        """Whose storage and balance the frame has. Under DELEGATECALL, that is the caller's."""
        return to_word(self._frame.account.address)

    @property
    def caller(self) -> int:
        return to_word(self._frame.caller.address)

    @property
    def origin(self) -> int:
        return self._frame.machine.origin.word()

    @property
    def value(self) -> int:
        return self._frame.value

    @property
    def is_static(self) -> bool:
        return self._frame.static

    @property
    def gas_left(self) -> int:
        return self._frame.gas.left

    def charge(self, gas: int = 0, *, state_gas: int = 0) -> None:
        """Halts if the frame cannot pay. State gas comes out of the reservoir first (EIP-8037)."""
        self._frame.gas.charge(_amount("gas", gas))
        self._frame.gas.charge_state(_amount("state_gas", state_gas))

    def refund(self, gas: int = 0, *, state_gas: int = 0) -> None:
        """Gas goes to the refund counter. State gas is at once there to be spent again."""
        self._state.refund += _amount("gas", gas)
        self._frame.gas.return_state(_amount("state_gas", state_gas))

    def warm(self, address: int) -> bool:
        """EIP-2929. True if the account was cold. This is not yet a read."""
        return self._frame.machine.warm(self._account(address))

    def warm_slot(self, slot: int, address: int | None = None) -> bool:
        return self._state.warm_slot(self._account(address), slot & MASK)

    def is_empty(self, address: int) -> bool:
        """Whether it has no balance, nonce or code, or does not exist (EIP-161)."""
        return self._read(address).is_empty()

    def balance(self, address: int) -> int:
        return self._read(address).balance

    def nonce(self, address: int) -> int:
        return self._read(address).nonce

    def code(self, address: int) -> bytes:
        return self._state.code(self._read(address))

    def load(self, slot: int, address: int | None = None) -> int:
        account = self._account(address)
        self._state.note_slot(account, slot & MASK)
        return self._state.load(account, slot & MASK)

    def load_transient(self, slot: int) -> int:
        return self._frame.account.transient.get(slot & MASK, 0)

    def store(self, slot: int, value: int, address: int | None = None) -> None:
        account = self._written(address)
        self._state.note_slot(account, slot & MASK)
        self._state.store(account, slot & MASK, value & MASK)

    def store_transient(self, slot: int, value: int) -> None:
        self._state.store_transient(self._written(None), slot & MASK, value & MASK)

    def transfer(self, target: int, amount: int, source: int | None = None) -> bool:
        """Pay, with the log that the fork gives payments, and run no code. False if it cannot."""
        machine, payer, payee = self._frame.machine, self._written(source), self._read(target)
        self._state.note_read(payer)
        is_refused = machine.rules.policy.refusal_between(payer, payee)
        if _amount("amount", amount) > payer.balance or is_refused:
            return False
        self._state.debit(payer, amount)
        self._state.credit(payee, amount)
        if amount:
            machine.log_transfer(payer.address, payee.address, amount)
        return True

    def set_balance(self, address: int, balance: int) -> None:
        account = self._written(address)
        self._state.debit(account, account.balance)
        self._state.credit(account, _amount("balance", balance, 256))

    def set_nonce(self, address: int, nonce: int) -> None:
        self._state.set_nonce(self._written(address), _amount("nonce", nonce, 64))

    def set_code(self, address: int, code: bytes) -> None:
        self._state.set_code(self._written(address), _data("code", code))

    def log(self, topics: Iterable[int] = (), data: bytes = b"") -> None:
        words = tuple((topic & MASK).to_bytes(32, "big") for topic in topics)
        self._state.log(Log(Address(self._written(None).address), words, _data("data", data)))

    def read_memory(self, offset: int, size: int) -> bytes:
        self._reach(offset, size)
        return self._frame.memory.read(offset, size)

    def write_memory(self, offset: int, data: bytes) -> None:
        self._reach(offset, len(data))
        self._frame.memory.write(offset, _data("data", data))

    def require_writable(self) -> None:
        """Halt in a static frame, as any change would."""
        if self._frame.static:
            raise HaltError(WRITE_PROTECTION)

    def halt(self, reason: str) -> NoReturn:
        """Fail the frame, which loses its gas."""
        raise HaltError(reason or "halted")  # No error at all would be a success.

    def revert(self, output: bytes = b"") -> NoReturn:
        raise _RevertError(_data("output", output))

    def _reach(self, offset: int, size: int) -> None:
        end = memory_end(_amount("offset", offset), _amount("size", size))
        self._frame.charge_with_memory(end, 0)

    def _account(self, address: int | None) -> LiveAccount:
        if address is None:
            return self._frame.account
        return self._state.account(to_address(_amount("address", address)))

    def _read(self, address: int) -> LiveAccount:
        self._state.note_read(account := self._account(address))
        return account

    def _written(self, address: int | None) -> LiveAccount:
        self.require_writable()
        return self._account(address)


def run_in(frame: Frame, run: Callable[..., _Result], *arguments: object) -> _Result | None:
    """Call a user's function with a context. After a revert, the frame has its `error`."""
    try:
        return run(Context(frame), *arguments)
    except _RevertError as revert:
        frame.finish(revert.output, REVERTED)
        return None


def _amount(name: str, number: int, bits: int = 1024) -> int:
    if not isinstance(number, int) or number < 0 or number >> bits:
        raise ValueError(f"{name} is {number!r:.80}, not a whole number of up to {bits} bits")
    return number


def _data(name: str, data: bytes) -> bytes:
    if not isinstance(data, bytes | bytearray):
        raise TypeError(f"{name} is {data!r:.80}, not bytes")
    return bytes(data)
