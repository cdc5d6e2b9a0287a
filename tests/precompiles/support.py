"""Calling precompiles by name, and writing their input."""

from ethfixtures.evm.precompiles.routines import run
from ethfixtures.forks.precompiles import Precompile


def call(name, data):
    return run(Precompile(0, name), data)


def words(*numbers, size=32):
    return b"".join(int(number).to_bytes(size) for number in numbers)


FALSE, TRUE = words(0), words(1)
