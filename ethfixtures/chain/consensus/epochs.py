"""The data of an Ethash epoch, which the `ethash` package uses but does not show."""

from functools import lru_cache
from math import isqrt

from ethfixtures.wire.hashing import keccak, long_keccak

_ROW = 64
_PAGE = 128
_CACHE_ROUNDS = 3


def seed(epoch: int) -> bytes:
    digest = bytes(32)
    for _ in range(epoch):
        digest = keccak(digest)
    return digest


def cache_size(epoch: int) -> int:
    return _ROW * _prime_below((2**24 + 2**17 * epoch) // _ROW)


def dataset_size(epoch: int) -> int:
    return _PAGE * _prime_below((2**30 + 2**23 * epoch) // _PAGE)


@lru_cache(maxsize=16)
def cache_hash(epoch: int) -> bytes:
    """Keccak-256 of the light cache. Building that takes a second or two for an early epoch."""
    count = cache_size(epoch) // _ROW
    rows = [long_keccak(seed(epoch))]
    while len(rows) < count:
        rows.append(long_keccak(rows[-1]))
    for _ in range(_CACHE_ROUNDS):
        for index, row in enumerate(rows):
            other = rows[int.from_bytes(row[:4], "little") % count]
            mixed = int.from_bytes(rows[index - 1], "big") ^ int.from_bytes(other, "big")
            rows[index] = long_keccak(mixed.to_bytes(_ROW, "big"))
    return keccak(b"".join(rows))


def _prime_below(even: int) -> int:
    number = even - 1
    while any(number % divisor == 0 for divisor in range(3, isqrt(number) + 1, 2)):
        number -= 2
    return number
