"""Binds a fork's opcodes, by name, to what runs them."""

from collections.abc import Callable, Mapping, Sequence

from ethfixtures.evm import actions
from ethfixtures.evm.frame import Frame
from ethfixtures.evm.instructions import accounts, context, data, system
from ethfixtures.evm.program import Handler, Instruction, Operation
from ethfixtures.evm.words import MASK
from ethfixtures.forks.opcodes import Opcode

_HANDLERS: Mapping[str, Handler] = {
    "STOP": data.stop,
    "EXP": data.exponentiate,
    "KECCAK256": data.keccak256,
    "ADDRESS": context.address,
    "BALANCE": accounts.balance,
    "ORIGIN": context.origin,
    "CALLER": context.caller,
    "CALLVALUE": context.call_value,
    "CALLDATALOAD": data.call_data_load,
    "CALLDATASIZE": data.call_data_size,
    "CALLDATACOPY": data.call_data_copy,
    "CODESIZE": data.code_size,
    "CODECOPY": data.code_copy,
    "GASPRICE": context.gas_price,
    "EXTCODESIZE": accounts.external_code_size,
    "EXTCODECOPY": accounts.external_code_copy,
    "RETURNDATASIZE": data.return_data_size,
    "RETURNDATACOPY": data.return_data_copy,
    "EXTCODEHASH": accounts.external_code_hash,
    "BLOCKHASH": context.block_hash,
    "COINBASE": context.coinbase,
    "TIMESTAMP": context.timestamp,
    "NUMBER": context.number,
    "DIFFICULTY": context.difficulty,
    "GASLIMIT": context.gas_limit,
    "CHAINID": context.chain_id,
    "SELFBALANCE": accounts.self_balance,
    "BASEFEE": context.base_fee,
    "BLOBHASH": context.blob_hash,
    "BLOBBASEFEE": context.blob_fee,
    "MSTORE8": data.memory_store_byte,
    "SLOAD": accounts.storage_load,
    "SSTORE": accounts.storage_store,
    "MSIZE": data.memory_size,
    "GAS": context.gas,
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
        handler = _own_handler(opcode, opcode.run) if opcode.run else _HANDLERS.get(opcode.name)
        operation = _HANDLED if handler else _operation(opcode)
        table[opcode.byte] = Instruction(opcode.gas, opcode.pops, opcode.pushes, operation, handler)
    return table


def _operation(opcode: Opcode) -> Operation:
    """Its depth is the size of a PUSH, and otherwise how far down the stack it reaches."""
    family = opcode.name.rstrip("0123456789")
    if family == "PUSH":
        return Operation(actions.IMMEDIATE, int(opcode.name.removeprefix(family)))
    if family == "DUP":
        return Operation(actions.PUSH, 0, source=opcode.pops, popped=0)
    action = actions.NOTHING if family == "JUMPDEST" else getattr(actions, family, None)
    if not isinstance(action, int):
        raise ValueError(f"{opcode.name} is no built-in opcode, so it needs a `run` function")
    return Operation(action, opcode.pops)


def _own_handler(opcode: Opcode, run: Callable[..., Sequence[int]]) -> Handler:
    def handle(frame: Frame) -> None:
        results = run(*[frame.pop() for _ in range(opcode.pops)])
        if not isinstance(results, Sequence) or len(results) != opcode.pushes:
            raise ValueError(f"{opcode.name} gave {results!r:.80}, not a list of {opcode.pushes}")
        for word in results:
            frame.push(word & MASK)

    return handle
