"""What the interpreter's loop does itself, numbered densely so that it compiles to a switch."""

# Compiled by mypyc.

from typing import Final

PUSH: Final = 0  # A constant, or for DUP a copy.
SWAP: Final = 1
REPLACE: Final = 2  # SWAP and then POP.
POP: Final = 3
ADD: Final = 4
MUL: Final = 5
SUB: Final = 6
DIV: Final = 7
SDIV: Final = 8
MOD: Final = 9
SMOD: Final = 10
ADDMOD: Final = 11
MULMOD: Final = 12
SIGNEXTEND: Final = 13
LT: Final = 14
GT: Final = 15
SLT: Final = 16
SGT: Final = 17
EQ: Final = 18
ISZERO: Final = 19
AND: Final = 20
OR: Final = 21
XOR: Final = 22
NOT: Final = 23
BYTE: Final = 24
SHL: Final = 25
SHR: Final = 26
SAR: Final = 27
CLZ: Final = 28
MLOAD: Final = 29
MSTORE: Final = 30
EXCHANGE: Final = 31
CALLDATALOAD: Final = 32
BLOBHASH: Final = 33
BLOCKHASH: Final = 34
GET: Final = 35  # A word of the context, whose number is the operation's depth.
GAS: Final = 36  # Its constant is what the block's fixed gas comes to, up to and with it.

# These are resolved when the code is decoded.
IMMEDIATE: Final = 37
PC: Final = 38
NOTHING: Final = 39

# These end a block.
JUMP: Final = 40
JUMPI: Final = 41
HANDLER: Final = 42
