"""The parts of an election. Orders of ties are those of `sort.Slice` in Go 1.23.12 and 1.26.8."""

from hashlib import sha256, shake_128

import pytest

from ethfixtures.chain.consensus.wbft import slots
from ethfixtures.chain.consensus.wbft.election import shuffle
from ethfixtures.chain.consensus.wbft.ranking import rank
from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.models.account import Account
from ethfixtures.models.anzeon import TieOrder
from ethfixtures.state.database import open_database
from ethfixtures.state.journal import State
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.wire.hashing import keccak

ADDRESS = bytes([7] * 20)


def patterns():
    """Lists with many ties: mixed, sorted either way, nearly sorted, and nearly all equal."""
    for count in (*range(40), 49, 50, 51, 64, 100, 255, 300):
        for kinds in (2, 5, 40):
            mixed = [each % kinds for each in shake_128(b"%d %d" % (count, kinds)).digest(count)]
            falling = sorted(mixed, reverse=True)
            yield from (mixed, falling, falling[::-1], falling[2:] + mixed[:2])
            yield [max(each, kinds - 2) if each else 0 for each in mixed]


def digest(orders):
    return sha256(repr(orders).encode()).hexdigest()[:32]


@pytest.mark.parametrize(
    ("ties", "expected"),
    [
        (TieOrder.GO_1_23, "c07e5e5ca1486995b0b376f1db924d96"),
        (TieOrder.GO_1_26, "02291d69c7862996068f0ad28f181f10"),
    ],
)
def test_ties_fall_as_in_go(ties, expected):
    assert digest([rank(each, ties) for each in patterns()]) == expected


def test_ties_fall_as_in_go_when_bad_pivots_force_a_heap_sort():
    diligences = bytes.fromhex(
        "63645c5b5a595857565554535251504f4e4d4c4b4a4948476261464544434241403f3e3d3c3b3a39"
        "383736353433323130605f2e152d2c2b2a292827262524062f21231a11001d161c035e5d18121f1b"
        "1419062009031300060309090c0c0c0f0f1e2217"
    )
    assert digest(rank(diligences, TieOrder.GO_1_23)) == "2668cde8750a1f7d234640f458db6ad8"


@pytest.mark.parametrize("count", [0, 1, 2, 255, 256, 257, 600])
def test_the_shuffle_is_swap_or_not_for_each_position_alone(count):
    seed = keccak(b"seed")

    def place(index):
        for salt in (seed + bytes([number]) for number in range(33)):
            flip = (int.from_bytes(keccak(salt)[:8], "little") + count - index) % count
            page, bit = divmod(max(index, flip), 256)
            coins = int.from_bytes(keccak(salt + page.to_bytes(4, "little")), "little")
            index = flip if coins >> bit & 1 else index
        return index

    assert shuffle(count, seed) == list(map(place, range(count)))


def registry(storage):
    database = open_database({ADDRESS: Account(nonce=1, storage=storage)}, DEFAULT_SCHEME)
    return slots.Registry(State(database), ADDRESS)


@pytest.mark.parametrize("size", [0, 1, 31, 32, 33, 48, 64])
def test_a_key_of_any_size_is_read_as_it_was_written(size):
    key = bytes(range(1, size + 1))
    assert registry(slots.bytes_storage(slots.entry(slots.KEYS, ADDRESS), key)).key(ADDRESS) == key


def test_huge_lengths_in_storage_are_refused_unread():
    huge = registry({slots.CANDIDATES: 2**63, slots.entry(slots.KEYS, ADDRESS): 2**63 + 1})
    with pytest.raises(LimitExceededError, match="candidates"):
        huge.candidates()
    with pytest.raises(LimitExceededError, match="key"):
        huge.key(ADDRESS)
