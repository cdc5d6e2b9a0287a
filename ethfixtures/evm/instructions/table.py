"""Binds a fork's opcodes, by name, to what runs them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from ethfixtures.evm import actions
from ethfixtures.evm.context import run_in
from ethfixtures.evm.frame import Frame
from ethfixtures.evm.halts import INVALID_OPCODE, HaltError
from ethfixtures.evm.instructions import accounts, context, data, system
from ethfixtures.evm.program import Handler, Instruction, Operation
from ethfixtures.evm.words import MASK
from ethfixtures.forks.opcodes import Opcode, stack_depths

_HANDLERS: Mapping[str, Handler] = {
    "STOP": data.stop,
    "EXP": data.exponentiate,
    "KECCAK256": data.keccak256,
    "BALANCE": accounts.balance,
    "CALLDATACOPY": data.call_data_copy,
    "CODECOPY": data.code_copy,
    "EXTCODESIZE": accounts.external_code_size,
    "EXTCODECOPY": accounts.external_code_copy,
    "RETURNDATACOPY": data.return_data_copy,
    "EXTCODEHASH": accounts.external_code_hash,
    "MSTORE8": data.memory_store_byte,
    "SLOAD": accounts.storage_load,
    "SSTORE": accounts.storage_store,
    "TLOAD": accounts.transient_load,
    "TSTORE": accounts.transient_store,
    "MCOPY": data.memory_copy,
    **{f"LOG{topics}": data.Logger(topics).log for topics in range(5)},
    "CREATE": system.create,
    "CALL": system.call,
    "CALLCODE": system.call_code,
    "RETURN": data.return_,
    "DELEGATECALL": system.delegate_call,
    "CREATE2": system.create2,
    "STATICCALL": system.static_call,
    "REVERT": data.revert,
    "SELFDESTRUCT": system.self_destruct,
}
_HANDLED = Operation(actions.HANDLER, 0)
_UNDEFINED = Instruction(0, 0, 0, _HANDLED, data.invalid)


def bind(opcodes: Sequence[Opcode]) -> list[Instruction]:
    """An instruction for each of the 256 bytes."""
    table = [_UNDEFINED] * 256
    for opcode in opcodes:
        instruction = table[opcode.byte] = _instruction(opcode)
        instruction.immediate = opcode.immediate
    return table


def _instruction(opcode: Opcode) -> Instruction:
    gas, pops, pushes, run = opcode.gas, opcode.pops, opcode.pushes, opcode.run
    handler = _own_handler(opcode, run) if run else _HANDLERS.get(opcode.name)
    if not opcode.immediate or (run is None and opcode.name.startswith("PUSH")):
        return Instruction(gas, pops, pushes, _HANDLED if handler else _operation(opcode), handler)
    general = Instruction(gas, pops, pushes, _HANDLED, None)
    if run is None:
        general.with_immediate = cache(partial(_deep_instruction, opcode))
    else:
        general.with_immediate = lambda value: Instruction(
            gas, pops, pushes, _HANDLED, _own_handler(opcode, run, value)
        )
    return general


def _deep_instruction(opcode: Opcode, immediate: int) -> Instruction:
    """EIP-8024: DUPN, SWAPN and EXCHANGE."""
    depths = stack_depths(opcode.name, immediate)
    if depths is None:

        def refuse(frame: Frame) -> None:
            raise HaltError(f"{INVALID_OPCODE}: {opcode.name} (operand: {immediate:#04x})")

        return Instruction(opcode.gas, opcode.pops, opcode.pushes, _HANDLED, refuse)
    near, far = depths
    if opcode.name == "DUPN":
        return Instruction(opcode.gas, far, far + 1, Operation(actions.PUSH, 0, far, 0), None)
    swap = Operation(actions.SWAP, far) if near == 1 else Operation(actions.EXCHANGE, far, near, 0)
    return Instruction(opcode.gas, far, far, swap, None)


def _operation(opcode: Opcode) -> Operation:
    family = opcode.name.rstrip("0123456789")
    if family == "PUSH":
        return Operation(actions.IMMEDIATE, 0)
    if family == "DUP":
        return Operation(actions.PUSH, 0, source=opcode.pops, popped=0)
    if isinstance(getter := getattr(context, opcode.name, None), int):
        return Operation(actions.GET, getter, source=0, popped=0)
    action = actions.NOTHING if family == "JUMPDEST" else getattr(actions, family, None)
    if not isinstance(action, int):
        raise ValueError(f"{opcode.name} is no built-in opcode, so it needs a `run` function")
    return Operation(action, opcode.pops)


def _own_handler(opcode: Opcode, run: Callable[..., Sequence[int]], *immediate: int) -> Handler:
    def handle(frame: Frame) -> None:
        words = [*immediate, *(frame.pop() for _ in range(opcode.pops))]
        results = run_in(frame, run, *words) if opcode.takes_context else run(*words)
        if frame.error:
            return
        if not isinstance(results, Sequence) or len(results) != opcode.pushes:
            raise ValueError(f"{opcode.name} gave {results!r:.80}, not a list of {opcode.pushes}")
        for word in results:
            frame.push(word & MASK)

    return handle
