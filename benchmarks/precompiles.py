"""Time a call to each precompile, on distinct inputs, in ethfixtures and its peers.

    python benchmarks/precompiles.py [--geth PATH] [--revme PATH] [--evmone FOLDER] [--only REGEX]

Each program verifies a state test that makes many calls and one that makes a single call. The
difference leaves out starting and loading, and includes the STATICCALL and the loop around it.
"""

import argparse
import os
import random
import re
import sys
import tempfile
from functools import cache
from hashlib import sha256
from pathlib import Path

import programs
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.hashes import SHA256
from programs import named_peers, ours, seconds, theirs
from py_arkworks_bls12381 import G1Point, Scalar

from ethfixtures import Precompile, dumps
from ethfixtures.drafts import Contract, Expect, Signer, StateDraft, Transaction, label, op, push
from ethfixtures.evm.precompiles.routines import run

DISTINCT = 1100  # More than any cache of ours holds, so that going round them never hits one.
# The secret of the KZG ceremony times the generator of G1.
SECRET_IN_G1 = bytes.fromhex(
    "ad3eb50121139aa34db1d545093ac9374ab7bca2c0f3bf28"
    "e27c8dcd8fc7cb42d25926fc0c97b336e9f0fb35e5a04c81"
)

noise = random.Random(0).randbytes


def call(name, data):
    return run(Precompile(0, name), data)


def words(*numbers):
    return b"".join(int(number).to_bytes(32) for number in numbers)


def signature():
    while not call("ecrecover", data := noise(32) + words(27) + noise(64)):
        pass
    return data


def powers(size, exponent_size):
    return words(size, exponent_size, size) + noise(2 * size + exponent_size - 1) + b"\x01"


def bn254_g1():
    return call("bn254_multiply", words(1, 2) + noise(32))


@cache
def bn254_g2_points():
    from py_ecc.optimized_bn128 import G2, double, normalize

    point = G2
    while True:
        x, y = normalize(point := double(point))
        yield words(*x.coeffs[::-1], *y.coeffs[::-1])


def bn254_pairs(count):
    return b"".join(bn254_g1() + next(bn254_g2_points()) for _ in range(count))


def elements(count):
    return b"".join(bytes(17) + noise(47) for _ in range(count))


def bls12(group):
    return call(f"bls12_map_to_g{group}", elements(group))


def terms(group, count):
    return b"".join(bls12(group) + noise(32) for _ in range(count))


def opening():
    """Of the polynomial slope * x + offset, whose proof is the slope at every point."""
    slope, offset, z = (Scalar.from_be_bytes_mod_order(noise(32)) for _ in range(3))
    commitment = G1Point.from_compressed_bytes(SECRET_IN_G1) * slope + G1Point() * offset
    points = [bytes(each.to_compressed_bytes()) for each in (commitment, G1Point() * slope)]
    return (
        b"\x01" + sha256(points[0]).digest()[1:] + words(z, slope * z + offset) + b"".join(points)
    )


def p256_signature():
    key, digest = ec.generate_private_key(ec.SECP256R1()), noise(32)
    r, s = utils.decode_dss_signature(key.sign(digest, ec.ECDSA(utils.Prehashed(SHA256()))))
    public = key.public_key().public_numbers()
    return digest + words(r, s, public.x, public.y)


# The address, a maker of inputs, the calls in a transaction, and the transactions.
CALLS = {
    "Identity, 64 bytes": (0x04, lambda: noise(64), 50_000, 4),
    "ECRECOVER": (0x01, signature, 3000, 2),
    "SHA-256, 64 bytes": (0x02, lambda: noise(64), 50_000, 3),
    "RIPEMD-160, 64 bytes": (0x03, lambda: noise(64), 14_000, 10),
    "Modexp, 256 bits": (0x05, lambda: powers(32, 32), 3000, 6),
    "Modexp, 2,048 bits, short exponent": (0x05, lambda: powers(256, 3), 300, 16),
    "BN254 addition": (0x06, lambda: bn254_g1() + bn254_g1(), 40_000, 1),
    "BN254 multiplication": (0x07, lambda: bn254_g1() + noise(32), 2500, 1),
    "BN254 pairing, 2 pairs": (0x08, lambda: bn254_pairs(2), 130, 2),
    "BN254 pairing, 10 pairs": (0x08, lambda: bn254_pairs(10), 35, 2),
    "BLAKE2 F, 12 rounds": (0x09, lambda: (12).to_bytes(4) + noise(208) + b"\0", 50_000, 3),
    "BLAKE2 F, a million rounds": (0x09, lambda: (10**6).to_bytes(4) + noise(208) + b"\0", 15, 3),
    "KZG point evaluation": (0x0A, opening, 300, 1),
    "BLS12 G1 addition": (0x0B, lambda: bls12(1) + bls12(1), 25_000, 2),
    "BLS12 G1 multiplication": (0x0C, lambda: terms(1, 1), 1200, 2),
    "BLS12 G1 sum of 16 multiples": (0x0C, lambda: terms(1, 16), 100, 2),
    "BLS12 G2 addition": (0x0D, lambda: bls12(2) + bls12(2), 18_000, 2),
    "BLS12 G2 multiplication": (0x0E, lambda: terms(2, 1), 650, 2),
    "BLS12 pairing, 2 pairs": (0x0F, lambda: bls12(1) + bls12(2) + bls12(1) + bls12(2), 140, 2),
    "BLS12 map to G1": (0x10, lambda: elements(1), 2500, 2),
    "BLS12 map to G2": (0x11, lambda: elements(2), 600, 3),
    "P-256": (0x100, p256_signature, 2000, 2),
}


def write_tests(folder, address, inputs, calls, copies):
    """The test stores whether all calls succeeded, and logs the start of the last one's output."""
    size, pool = len(inputs[0]), Contract("inputs", b"\0" + b"".join(inputs))
    # On the stack: whether all is well, and on top of it the calls that are left.
    code = op.EXTCODECOPY(pool, 32, 1, size * len(inputs))
    code += push(1) + push(calls) + label("next") + op.MSTORE(0, op.DUP1)
    start = op.ADD(32, op.MUL(size, op.MOD(op.MLOAD(0), len(inputs))))
    code += op.SWAP1 + op.STATICCALL(op.GAS, address, start, size, 0, 32) + op.AND + op.SWAP1
    code += op.NOT(0) + op.ADD + op.JUMPI("next", op.DUP1)
    code += op.SSTORE + op.LOG0(0, 32)
    caller = Contract("caller", code)
    transaction = Transaction(Signer("sender"), caller, gas=2**24)
    [test] = StateDraft("calls", transaction, expect=Expect(storage={caller: {0: 1}})).fill("Osaka")
    folder.mkdir()
    for copy in range(copies):
        (folder / f"{copy}.json").write_text(dumps(test))
    return folder


def time_of(given, name, folder, cases):
    outcome = ours(folder) if name == "ethfixtures" else theirs(given, name, "state", folder, cases)
    if outcome.shortfall:
        sys.exit(f"{name} {outcome.shortfall}")
    return seconds(given, outcome.cost)


def microseconds(given, names, scratch, address, make, calls, copies):
    copies, calls = (max(1, round(copies * given.scale)), calls) if given.scale else (1, 2)
    inputs = [make() for _ in range(min(calls, DISTINCT))]
    one = write_tests(scratch / "one", address, inputs, 1, copies)
    many = write_tests(scratch / "many", address, inputs, calls, copies)
    for name in names:
        few, all_ = (
            min(time_of(given, name, each, copies) for _ in range(given.runs))
            for each in (one, many)
        )
        yield (all_ - few) / ((calls - 1) * copies) * 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    programs.add_options(parser)
    parser.add_argument("--only", default="", metavar="REGEX", help="choose rows")
    parser.add_argument("--runs", type=int, default=1, help="take the best of so many runs")
    parser.add_argument("--scale", type=float, default=1, help="times as many calls; 0 for two")
    given = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    names = ["ethfixtures", *named_peers(given)]
    print(f"| Microseconds a call | {' | '.join(names)} |\n|---|{'---:|' * len(names)}")
    for title, settings in CALLS.items():
        if re.search(given.only, title):
            with tempfile.TemporaryDirectory() as scratch:
                times = list(microseconds(given, names, Path(scratch), *settings))
            cells = (f"{each:,.{int(each < 10)}f}" for each in times)
            print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
