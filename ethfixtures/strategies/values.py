"""The small strategies that the others are made of."""

from typing import TypeVar

from hypothesis import strategies as st

from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import fork_named

Value = TypeVar("Value")

_EDGES = (
    *(0, 1, 2, 3, 7, 8, 30, 31, 32, 33, 0x7F, 0x80, 255, 256, 257),
    *(2**bits + step for bits in (16, 32, 62, 63, 64, 128, 160, 255) for step in (-1, 0, 1)),
    *(2**256 - distance for distance in (2**63, 256, 3, 2, 1, 1, 1)),
)


def resolved(fork: Fork | str) -> Fork:
    return fork_named(fork) if isinstance(fork, str) else fork


def weighted(*choices: tuple[int, st.SearchStrategy[Value]]) -> st.SearchStrategy[Value]:
    """Like `one_of`, but with odds, which nesting leaves alone. It shrinks towards the first."""
    slots = [strategy for weight, strategy in choices for _ in range(weight)]
    return st.integers(0, len(slots) - 1).flatmap(slots.__getitem__)


def unsigned(bits: int) -> st.SearchStrategy[int]:
    """Integers that fit, often those at which the encoding changes form."""
    return st.sampled_from([0, 127, 128, 2**bits - 1]) | st.integers(0, 2**bits - 1)


def sized(size: int) -> st.SearchStrategy[bytes]:
    return st.binary(min_size=size, max_size=size)


def few(elements: st.SearchStrategy[Value], least: int = 0) -> st.SearchStrategy[tuple[Value, ...]]:
    return st.lists(elements, min_size=least, max_size=3).map(tuple)


def words() -> st.SearchStrategy[int]:
    """256-bit numbers, mostly those at which arithmetic, shifts and machine integers turn over."""
    return weighted((4, st.sampled_from(_EDGES)), (1, sized(32).map(int.from_bytes)))


addresses = sized(20)
hashes = sized(32)
