"""Reading what a client prints: results, state dumps and trace lines."""

from typing import Annotated, TypeVar

import msgspec
from attrs import evolve
from msgspec import Meta, Struct

from ethfixtures.engines.errors import ClientError
from ethfixtures.engines.protocol import world_of
from ethfixtures.evm.halts import REVERTED
from ethfixtures.evm.tracing import Exit, Step, Tracer
from ethfixtures.forks.opcodes import BUILT_IN
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.primitives import Address

T = TypeVar("T")

_CALLS = frozenset(
    BUILT_IN[name].byte
    for name in (
        "CALL",
        "CALLCODE",
        "DELEGATECALL",
        "STATICCALL",
        "CREATE",
        "CREATE2",
        "SELFDESTRUCT",
    )
)
"""The opcodes after which a client prints an exit line one level down."""
_Hash = Annotated[str, Meta(pattern="^(0x)?[0-9a-fA-F]{64}$")]


class DumpedAccount(Struct):
    balance: str = "0"
    nonce: int = 0
    code: str = ""
    storage: dict[str, str] = {}
    extra: int | str = 0


class Dump(Struct):
    root: _Hash
    accounts: dict[str, DumpedAccount] | None = None


class Answer(Struct, rename={"passed": "pass", "root": "stateRoot"}):
    name: str
    passed: bool
    root: _Hash | None = None
    error: str | None = None
    state: Dump | None = None


class _TraceLine(Struct, rename="camel"):
    pc: int | None = None
    op: int = 0
    gas: int | str = 0
    gas_cost: int | str = 0
    state_gas_cost: int | str = 0
    state_gas_reservoir: int | str = 0
    memory: str = ""
    mem_size: int = 0
    stack: list[str] | None = None
    return_data: str = ""
    depth: int = 1
    refund: int | str = 0
    output: str = ""
    gas_used: int | str | None = None
    error: str | None = None


def decoded(text: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except ValueError as error:
        raise ClientError(f"cannot read the client's answer: {error}") from None


def sole_answer(text: bytes, name: str) -> Answer:
    """Each question has one case under a name of its own, so that no other answer can pass."""
    answers = decoded(text, list[Answer])
    if len(answers) != 1:
        raise ClientError(f"the client gave {len(answers)} results for one case")
    if answers[0].name != name:
        raise ClientError(f"the client answered for {answers[0].name!r}, another test")
    return answers[0]


def unhexed(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


def dumped_accounts(dump: Dump | None, root: bytes) -> Allocation:
    if dump is None:
        raise ClientError("the client gave no state for --dump")
    try:
        accounts = {
            Address(unhexed(address)): Account(
                nonce=each.nonce,
                balance=_number(each.balance),
                code=unhexed(each.code),
                storage={int(slot, 16): int(value, 16) for slot, value in each.storage.items()},
                extra=_number(each.extra),
            )
            for address, each in (dump.accounts or {}).items()
        }
    except ValueError as error:
        raise ClientError(f"cannot read the client's dump: {error}") from None
    if world_of(accounts).root != root:
        raise ClientError("the accounts in the client's dump do not have its state root")
    return accounts


class TraceReader:
    """Passes a client's trace lines on to a tracer. Its other lines are logging."""

    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._depth = 0  # Of the frame that is running; an exit line does not say.
        self._calling = False
        self._held: Step | None = None  # Until the next line shows whether it failed.

    def __call__(self, text: bytes) -> None:
        line = decoded(text, _TraceLine) if text.startswith(b"{") else _TraceLine()
        held, self._held = self._held, None
        if held is not None and line.error and (held.pc, held.depth) == (line.pc, line.depth):
            # go-stablenet and older geth tell of an instruction that fails a second time.
            self._calling = False
            is_halt = line.error != REVERTED
            self._tracer.record(evolve(held, gas_cost=0, error=line.error) if is_halt else held)
            return
        if held is not None:
            self._tracer.record(held)
        if line.pc is not None:
            self._depth, self._calling = line.depth, line.op in _CALLS and not line.error
            self._held = _step(line, line.pc)
        elif line.gas_used is not None:
            # A call that ends with no step between ran no code.
            depth = max(self._depth + self._calling, 1)
            self._depth, self._calling = depth - 1, False
            used, error = _number(line.gas_used), line.error or ""
            self._tracer.record(
                Exit(depth=depth, output=unhexed(line.output), gas_used=used, error=error)
            )


def _step(line: _TraceLine, pc: int) -> Step:
    return Step(
        pc=pc,
        opcode=line.op,
        gas=_number(line.gas),
        gas_cost=_number(line.gas_cost),
        reservoir=_number(line.state_gas_reservoir),
        state_gas_cost=_number(line.state_gas_cost),
        stack=tuple([int(item, 16) for item in line.stack or ()]),
        memory_size=line.mem_size,
        memory=unhexed(line.memory),
        return_data=unhexed(line.return_data),
        depth=line.depth,
        refund=_number(line.refund),
        error=line.error or "",
    )


def _number(value: int | str) -> int:
    return value if isinstance(value, int) else int(value, 0)
