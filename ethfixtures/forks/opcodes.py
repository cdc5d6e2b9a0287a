"""The opcodes as data: byte, name, fixed gas and stack effect."""

from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from ethfixtures.forks.checks import check_function, check_range, suggestion
from ethfixtures.forks.gas import MAX_PRICE
from ethfixtures.models.value import Plain

_MAX_WORDS = 1024
_STRUCTURAL = frozenset({0x00, 0x5B, *range(0x60, 0x80)})  # STOP, JUMPDEST and PUSH1 to PUSH32


@frozen
class Opcode(Plain):
    """One entry of a fork's instruction table.

    A built-in meaning is chosen by `name`. For one of your own, give `run`: it takes the `pops`
    popped words, top first, and returns the `pushes` words to push, the new top last. With an
    `immediate` of some bytes, `run` first takes the number that they spell. Before all of
    those comes a `Context`, if it `takes_context`.
    """

    byte: int
    name: str
    gas: int  # The fixed part. What depends on operands or state is priced by `Fork.gas`.
    pops: int
    pushes: int
    run: Callable[..., Sequence[int]] | None = None
    immediate: int = 0  # The bytes after the opcode that belong to it.
    takes_context: bool = False

    def __attrs_post_init__(self) -> None:
        owner = f"opcode {self.name}"
        check_range(owner, "byte", self.byte, 0, 0xFF)
        check_range(owner, "gas", self.gas, 0, MAX_PRICE)
        check_range(owner, "pops", self.pops, 0, _MAX_WORDS)
        check_range(owner, "pushes", self.pushes, 0, _MAX_WORDS)
        check_range(owner, "immediate", self.immediate, 0, 32)
        check_function(owner, "run", self.run, needed=self.takes_context)


FRONTIER = (
    Opcode(0x00, "STOP", 0, 0, 0),
    Opcode(0x01, "ADD", 3, 2, 1),
    Opcode(0x02, "MUL", 5, 2, 1),
    Opcode(0x03, "SUB", 3, 2, 1),
    Opcode(0x04, "DIV", 5, 2, 1),
    Opcode(0x05, "SDIV", 5, 2, 1),
    Opcode(0x06, "MOD", 5, 2, 1),
    Opcode(0x07, "SMOD", 5, 2, 1),
    Opcode(0x08, "ADDMOD", 8, 3, 1),
    Opcode(0x09, "MULMOD", 8, 3, 1),
    Opcode(0x0A, "EXP", 0, 2, 1),
    Opcode(0x0B, "SIGNEXTEND", 5, 2, 1),
    Opcode(0x10, "LT", 3, 2, 1),
    Opcode(0x11, "GT", 3, 2, 1),
    Opcode(0x12, "SLT", 3, 2, 1),
    Opcode(0x13, "SGT", 3, 2, 1),
    Opcode(0x14, "EQ", 3, 2, 1),
    Opcode(0x15, "ISZERO", 3, 1, 1),
    Opcode(0x16, "AND", 3, 2, 1),
    Opcode(0x17, "OR", 3, 2, 1),
    Opcode(0x18, "XOR", 3, 2, 1),
    Opcode(0x19, "NOT", 3, 1, 1),
    Opcode(0x1A, "BYTE", 3, 2, 1),
    Opcode(0x20, "KECCAK256", 30, 2, 1),
    Opcode(0x30, "ADDRESS", 2, 0, 1),
    Opcode(0x31, "BALANCE", 20, 1, 1),
    Opcode(0x32, "ORIGIN", 2, 0, 1),
    Opcode(0x33, "CALLER", 2, 0, 1),
    Opcode(0x34, "CALLVALUE", 2, 0, 1),
    Opcode(0x35, "CALLDATALOAD", 3, 1, 1),
    Opcode(0x36, "CALLDATASIZE", 2, 0, 1),
    Opcode(0x37, "CALLDATACOPY", 3, 3, 0),
    Opcode(0x38, "CODESIZE", 2, 0, 1),
    Opcode(0x39, "CODECOPY", 3, 3, 0),
    Opcode(0x3A, "GASPRICE", 2, 0, 1),
    Opcode(0x3B, "EXTCODESIZE", 20, 1, 1),
    Opcode(0x3C, "EXTCODECOPY", 20, 4, 0),
    Opcode(0x40, "BLOCKHASH", 20, 1, 1),
    Opcode(0x41, "COINBASE", 2, 0, 1),
    Opcode(0x42, "TIMESTAMP", 2, 0, 1),
    Opcode(0x43, "NUMBER", 2, 0, 1),
    Opcode(0x44, "DIFFICULTY", 2, 0, 1),  # PREVRANDAO, where the block has a random value.
    Opcode(0x45, "GASLIMIT", 2, 0, 1),
    Opcode(0x50, "POP", 2, 1, 0),
    Opcode(0x51, "MLOAD", 3, 1, 1),
    Opcode(0x52, "MSTORE", 3, 2, 0),
    Opcode(0x53, "MSTORE8", 3, 2, 0),
    Opcode(0x54, "SLOAD", 50, 1, 1),
    Opcode(0x55, "SSTORE", 0, 2, 0),
    Opcode(0x56, "JUMP", 8, 1, 0),
    Opcode(0x57, "JUMPI", 10, 2, 0),
    Opcode(0x58, "PC", 2, 0, 1),
    Opcode(0x59, "MSIZE", 2, 0, 1),
    Opcode(0x5A, "GAS", 2, 0, 1),
    Opcode(0x5B, "JUMPDEST", 1, 0, 0),
    *(Opcode(0x5F + size, f"PUSH{size}", 3, 0, 1, immediate=size) for size in range(1, 33)),
    *(Opcode(0x7F + depth, f"DUP{depth}", 3, depth, depth + 1) for depth in range(1, 17)),
    *(Opcode(0x8F + depth, f"SWAP{depth}", 3, depth + 1, depth + 1) for depth in range(1, 17)),
    *(Opcode(0xA0 + topics, f"LOG{topics}", 0, topics + 2, 0) for topics in range(5)),
    Opcode(0xF0, "CREATE", 32_000, 3, 1),
    Opcode(0xF1, "CALL", 40, 7, 1),
    Opcode(0xF2, "CALLCODE", 40, 7, 1),
    Opcode(0xF3, "RETURN", 0, 2, 0),
    Opcode(0xFF, "SELFDESTRUCT", 0, 1, 0),
)

DELEGATECALL = Opcode(0xF4, "DELEGATECALL", 40, 6, 1)  # EIP-7
REVERT = Opcode(0xFD, "REVERT", 0, 2, 0)  # EIP-140
RETURNDATASIZE = Opcode(0x3D, "RETURNDATASIZE", 2, 0, 1)  # EIP-211
RETURNDATACOPY = Opcode(0x3E, "RETURNDATACOPY", 3, 3, 0)
STATICCALL = Opcode(0xFA, "STATICCALL", 700, 6, 1)  # EIP-214
SHL = Opcode(0x1B, "SHL", 3, 2, 1)  # EIP-145
SHR = Opcode(0x1C, "SHR", 3, 2, 1)
SAR = Opcode(0x1D, "SAR", 3, 2, 1)
CREATE2 = Opcode(0xF5, "CREATE2", 32_000, 4, 1)  # EIP-1014
EXTCODEHASH = Opcode(0x3F, "EXTCODEHASH", 400, 1, 1)  # EIP-1052
CHAINID = Opcode(0x46, "CHAINID", 2, 0, 1)  # EIP-1344
SELFBALANCE = Opcode(0x47, "SELFBALANCE", 5, 0, 1)  # EIP-1884
BASEFEE = Opcode(0x48, "BASEFEE", 2, 0, 1)  # EIP-3198
PUSH0 = Opcode(0x5F, "PUSH0", 2, 0, 1)  # EIP-3855
TLOAD = Opcode(0x5C, "TLOAD", 100, 1, 1)  # EIP-1153
TSTORE = Opcode(0x5D, "TSTORE", 100, 2, 0)
MCOPY = Opcode(0x5E, "MCOPY", 3, 3, 0)  # EIP-5656
BLOBHASH = Opcode(0x49, "BLOBHASH", 3, 1, 1)  # EIP-4844
BLOBBASEFEE = Opcode(0x4A, "BLOBBASEFEE", 2, 0, 1)  # EIP-7516
CLZ = Opcode(0x1E, "CLZ", 5, 1, 1)  # EIP-7939
SLOTNUM = Opcode(0x4B, "SLOTNUM", 2, 0, 1)  # EIP-7843
# EIP-8024. Each needs at least these words, and as many as its immediate reaches.
DUPN = Opcode(0xE6, "DUPN", 3, 1, 2, immediate=1)
SWAPN = Opcode(0xE7, "SWAPN", 3, 2, 2, immediate=1)
EXCHANGE = Opcode(0xE8, "EXCHANGE", 3, 2, 2, immediate=1)

BUILT_IN = {
    opcode.name: opcode
    for opcode in (
        *FRONTIER,
        *(DELEGATECALL, REVERT, RETURNDATASIZE, RETURNDATACOPY, STATICCALL, SHL, SHR, SAR, CREATE2),
        *(EXTCODEHASH, CHAINID, SELFBALANCE, BASEFEE, PUSH0, TLOAD, TSTORE, MCOPY, BLOBHASH),
        *(BLOBBASEFEE, CLZ, SLOTNUM, DUPN, SWAPN, EXCHANGE),
    )
}


def stack_depths(name: str, immediate: int) -> tuple[int, int] | None:
    """The two stack items, from 1 at the top, on which DUPN, SWAPN or EXCHANGE works.

    None for an immediate that is refused, as are all that could pass for a JUMPDEST or a PUSH.
    """
    if name != "EXCHANGE":
        depth = (immediate + 145) % 256
        return None if 91 <= immediate <= 127 else (1, depth if name == "DUPN" else depth + 1)
    if 82 <= immediate <= 127:
        return None
    high, low = divmod(immediate ^ 143, 16)
    return (high + 2, low + 2) if high < low else (low + 2, 30 - high)


def runnable(opcode: Opcode | str) -> Opcode:
    """The opcode, or the built-in one of this name, if the machine can run it as described."""
    name = opcode.name if isinstance(opcode, Opcode) else str(opcode)
    model = BUILT_IN.get(name)
    if not isinstance(opcode, Opcode) or opcode.run is None:
        if model is None:
            raise ValueError(
                f"no built-in opcode is named {name!r}{suggestion(name, BUILT_IN)}; "
                "one of your own is an Opcode with a `run` function"
            )
        opcode = opcode if isinstance(opcode, Opcode) else model
        if (opcode.pops, opcode.pushes) != (model.pops, model.pushes):
            raise ValueError(f"the built-in {name} pops {model.pops} and pushes {model.pushes}")
        opcode = evolve(opcode, immediate=model.immediate)
    home = model.byte if model and opcode.run is None else None
    if opcode.byte != home and not _STRUCTURAL.isdisjoint({opcode.byte, home}):
        raise ValueError(
            f"opcode {name} cannot be at {opcode.byte:#04x}: STOP, JUMPDEST and PUSH1 to PUSH32 "
            "give code its structure, so they keep their bytes"
        )
    return opcode
