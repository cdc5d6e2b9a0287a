"""The mutable state of a running transaction: one machine, and a frame for each call."""

# Compiled by mypyc.

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from ethfixtures.evm.halts import GAS_OVERFLOW, HaltError, UnpricedError
from ethfixtures.evm.limits import MEMORY_LIMIT, LimitExceededError
from ethfixtures.evm.memory import Memory
from ethfixtures.evm.meter import GasMeter
from ethfixtures.evm.words import padded_slice, to_address, to_word, word_count
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.receipt import Log

if TYPE_CHECKING:
    from mypy_extensions import i64

    from ethfixtures.evm.environment import BlockEnvironment
    from ethfixtures.evm.program import Program
    from ethfixtures.evm.rules import Rules
    from ethfixtures.evm.tracing import Tracer
    from ethfixtures.forks.precompiles import Precompile
    from ethfixtures.state.journal import Checkpoint, State
    from ethfixtures.state.live import LiveAccount

# How a frame was entered.
CALL: Final = 0
CALLCODE: Final = 1
DELEGATECALL: Final = 2
STATICCALL: Final = 3
CREATE: Final = 4

# Where geth's 64-bit sums give up. No gas limit can pay for this much.
_LAST_ADDRESSABLE: Final = 2**64 - 32
_LAST_PRICEABLE: Final = 0x1FFFFFFFE0

_TRANSFER: Final = keccak(b"Transfer(address,address,uint256)")


@final
class Cell:
    """A stack slot. Compiled, it holds a small word without allocating an integer."""

    def __init__(self) -> None:
        self.value = 0


@final
class Machine:
    """What all the frames of one transaction share."""

    def __init__(
        self,
        state: State,
        block: BlockEnvironment,
        rules: Rules,
        origin: LiveAccount,
        gas_price: int,
        blob_hashes: tuple[bytes, ...],
        tracer: Tracer | None,
    ) -> None:
        self.state: Final = state
        self.block: Final = block
        self.rules: Final = rules
        self.fork: Final = rules.fork
        self.prices: Final = rules.fork.gas
        self.origin: Final = origin
        self.gas_price: Final = gas_price
        self.blob_words: Final = [to_word(each) for each in blob_hashes]
        self.tracer: Final = tracer
        self.always_warm = rules.always_warm
        self.cells: Final[list[Cell]] = []  # The frames' stacks, one above the other.
        self.bytes_held = 0
        self._accounts: Final[dict[int, LiveAccount]] = {}
        self.last_precompile: Precompile | None = None  # Loops tend to repeat one call.
        self.last_input = b""
        self.last_output: bytes | None = None

    def account_at(self, word: int) -> LiveAccount:
        """Making an address of a word costs more than the rest of most instructions."""
        account = self._accounts.get(word)
        if account is None:
            account = self.state.account(to_address(word))
            if word.bit_length() <= 160:  # So that there is one entry for each account at most.
                self._accounts[word] = account
        return account

    def hold(self, size: int) -> None:
        self.bytes_held += size
        if self.bytes_held + self.state.weight() > MEMORY_LIMIT:
            raise LimitExceededError(
                f"the transaction needs more than {MEMORY_LIMIT >> 20} MiB of memory and state"
            )

    def warm(self, account: LiveAccount) -> bool:
        """EIP-2929. True if the account was cold."""
        if not self.state.warm(account):
            return False
        if account.address not in self.always_warm:
            return True
        if self.rules.census is not None:
            self.rules.census.spared.add(account.address)
        return False

    def log_transfer(self, source: bytes, target: bytes, amount: int) -> None:
        """The protocol's own log of a payment, where the fork has one: EIP-7708, or StableNet's."""
        logger = self.rules.transfer_logger
        if logger is not None and (source != target or self.rules.logs_self_transfers):
            topics = (_TRANSFER, bytes(12) + source, bytes(12) + target)
            self.state.log(Log(logger, topics, amount.to_bytes(32, "big")))


@final
class Frame:
    """One call or creation."""

    def __init__(
        self,
        machine: Machine,
        parent: Frame | None,
        kind: int,
        caller: LiveAccount,
        target: LiveAccount,
        value: int,
        gas: GasMeter,
    ) -> None:
        self.machine: Final = machine
        self.parent: Final = parent
        self.kind: Final = kind
        self.caller: Final = caller
        self.target: Final = target  # Whose code runs.
        borrows_code = kind in (CALLCODE, DELEGATECALL)
        self.account: Final[LiveAccount] = parent.account if parent and borrows_code else target
        self.value: Final = value
        self.gas: Final = gas
        self.account_charge = 0  # What the caller paid for a new account, and gets back on failure.
        self.depth: Final[int] = 1 if parent is None else parent.depth + 1
        self.static: Final[bool] = kind == STATICCALL or (parent is not None and parent.static)

        # A call's input stays in its parent's memory, which cannot change meanwhile.
        self.data = b""  # A transaction's input, or a creation's initcode.
        self.input_offset = 0
        self.input_size = 0
        self.output_offset = 0
        self.output_size = 0

        self.cells: Final = machine.cells
        self.base: Final[i64] = 0 if parent is None else parent.top
        self.top: i64 = self.base
        self.memory: Final = Memory()
        self.memory_size = 0
        self.memory_cost = 0
        self.return_data = b""
        self.program: Program | None = None  # None unless there is code still to run.
        self.pc = 0
        self.checkpoint: Checkpoint | None = None
        self.child: Frame | None = None

        self.output = b""
        self.error = ""

    def pop(self) -> int:
        self.top -= 1
        return self.cells[self.top].value

    def peek(self, below: i64) -> int:
        return self.cells[self.top - 1 - below].value

    def push(self, value: int) -> None:
        self.cells[self.top].value = value
        self.top += 1

    def growth_cost(self, end: int) -> int:
        if end <= self.memory_size:
            return 0
        if end > _LAST_PRICEABLE:
            raise UnpricedError(GAS_OVERFLOW)
        words = word_count(end)
        rules = self.machine.rules
        return words * rules.memory_word + words * words // rules.memory_divisor - self.memory_cost

    def charge_with_memory(self, end: int, gas: int) -> None:
        """Pay for memory up to `end`, and `gas` besides."""
        cost = self.growth_cost(end)
        self.gas.charge(cost + gas)
        if end > self.memory_size:
            size = word_count(end) << 5
            self.machine.hold(size - self.memory_size)
            self.memory_size = size
            self.memory_cost += cost

    def read_input(self, start: int, size: int) -> bytes:
        parent = self.parent
        if start >= self.input_size:
            return bytes(size)
        if parent is None:
            return padded_slice(self.data, start, size)
        present = parent.memory.read(self.input_offset + start, min(size, self.input_size - start))
        return padded_slice(present, 0, size)

    def set_return_data(self, data: bytes) -> None:
        if len(data) != len(self.return_data):
            self.machine.hold(len(data) - len(self.return_data))
        self.return_data = data

    def finish(self, output: bytes, error: str) -> None:
        self.output = output
        self.error = error
        self.program = None

    def halt(self, error: str) -> None:
        self.gas.halt()
        self.finish(self.output, error)


def memory_end(offset: int, size: int) -> int:
    """How much memory an access needs: none if it is empty, wherever it starts."""
    if size == 0:
        return 0
    end = offset + size
    if end.bit_length() > 60 and end > _LAST_ADDRESSABLE:
        raise HaltError(GAS_OVERFLOW)
    return end
