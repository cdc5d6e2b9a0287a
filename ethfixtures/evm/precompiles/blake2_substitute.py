"""BLAKE2b's F (RFC 7693, section 3.2), for platforms where blake2b-py has no wheel.

A published case asks for 2³² - 1 rounds, so the words are machine integers in locals and tuples,
which mypyc keeps unboxed. Compiled, they wrap; uncompiled, sums outgrow 64 bits. Only the low
64 are ever read, so both builds give the same.
"""

# Compiled by mypyc.

from __future__ import annotations

import struct
from typing import TYPE_CHECKING, Final

from ethfixtures.evm.build import COMPILED
from ethfixtures.evm.limits import LimitExceededError, let_signals_in

if TYPE_CHECKING:
    from mypy_extensions import i64

_MAX_PURE_ROUNDS: Final = 10**8
_INITIAL: Final = bytes.fromhex(
    "6a09e667f3bcc908 bb67ae8584caa73b 3c6ef372fe94f82b a54ff53a5f1d36f1"
    "510e527fade682d1 9b05688c2b3e6c1f 1f83d9abfb41bd6b 5be0cd19137e2179"
)


def decode_and_compress(data: bytes) -> bytes:
    rounds = int.from_bytes(data[:4], "big")
    if rounds > _MAX_PURE_ROUNDS and not COMPILED:
        raise LimitExceededError(
            f"{rounds} rounds of BLAKE2 F take too long in pure Python: "
            "install ethfixtures with a C compiler, or install blake2b-py"
        )
    state = struct.unpack("<8q", data[4:68])
    work = [*state, *struct.unpack(">8q", _INITIAL)]
    low, high, is_final = struct.unpack("<2qB", data[196:])
    work[12] ^= low
    work[13] ^= high
    work[14] ^= -is_final
    work = _run(rounds, work, list(struct.unpack("<16q", data[68:196])))
    words = [(state[index] ^ work[index] ^ work[index + 8]) % 2**64 for index in range(8)]
    return struct.pack("<8Q", *words)


def _run(rounds: i64, work: list[i64], message: list[i64]) -> list[i64]:
    v0, v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11, v12, v13, v14, v15 = work
    m0, m1, m2, m3, m4, m5, m6, m7, m8, m9, m10, m11, m12, m13, m14, m15 = message
    for number in range(rounds):
        if number & 0xFFFFF == 0:
            let_signals_in()
        row = number % 10  # Of the RFC's table SIGMA.
        if row == 0:
            m = m0, m1, m2, m3, m4, m5, m6, m7, m8, m9, m10, m11, m12, m13, m14, m15
        elif row == 1:
            m = m14, m10, m4, m8, m9, m15, m13, m6, m1, m12, m0, m2, m11, m7, m5, m3
        elif row == 2:
            m = m11, m8, m12, m0, m5, m2, m15, m13, m10, m14, m3, m6, m7, m1, m9, m4
        elif row == 3:
            m = m7, m9, m3, m1, m13, m12, m11, m14, m2, m6, m5, m10, m4, m0, m15, m8
        elif row == 4:
            m = m9, m0, m5, m7, m2, m4, m10, m15, m14, m1, m11, m12, m6, m8, m3, m13
        elif row == 5:
            m = m2, m12, m6, m10, m0, m11, m8, m3, m4, m13, m7, m5, m15, m14, m1, m9
        elif row == 6:
            m = m12, m5, m1, m15, m14, m13, m4, m10, m0, m7, m6, m3, m9, m2, m8, m11
        elif row == 7:
            m = m13, m11, m7, m14, m12, m1, m3, m9, m5, m0, m15, m4, m8, m6, m2, m10
        elif row == 8:
            m = m6, m15, m14, m9, m11, m3, m0, m8, m12, m2, m13, m7, m1, m4, m10, m5
        else:
            m = m10, m2, m8, m4, m7, m6, m1, m5, m15, m11, m9, m14, m3, m12, m13, m0
        v0, v4, v8, v12 = _mix(v0, v4, v8, v12, m[0], m[1])
        v1, v5, v9, v13 = _mix(v1, v5, v9, v13, m[2], m[3])
        v2, v6, v10, v14 = _mix(v2, v6, v10, v14, m[4], m[5])
        v3, v7, v11, v15 = _mix(v3, v7, v11, v15, m[6], m[7])
        v0, v5, v10, v15 = _mix(v0, v5, v10, v15, m[8], m[9])
        v1, v6, v11, v12 = _mix(v1, v6, v11, v12, m[10], m[11])
        v2, v7, v8, v13 = _mix(v2, v7, v8, v13, m[12], m[13])
        v3, v4, v9, v14 = _mix(v3, v4, v9, v14, m[14], m[15])
    return [v0, v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11, v12, v13, v14, v15]


def _mix(a: i64, b: i64, c: i64, d: i64, x: i64, y: i64) -> tuple[i64, i64, i64, i64]:
    # Each rotation is masked, since a word has a sign, and uncompiled has no end.
    a += b + x
    d ^= a
    d = d >> 32 & 0xFFFFFFFF | (d & 0xFFFFFFFF) << 32
    c += d
    b ^= c
    b = b >> 24 & 0xFFFFFFFFFF | (b & 0xFFFFFF) << 40
    a += b + y
    d ^= a
    d = d >> 16 & 0xFFFFFFFFFFFF | (d & 0xFFFF) << 48
    c += d
    b ^= c
    return a, b >> 63 & 1 | (b & 0x7FFFFFFFFFFFFFFF) << 1, c, d
