"""What a WBFT header keeps in its extra data, and the hashes that leave the seals out."""

from functools import lru_cache
from typing import NamedTuple

import rlp

from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.decoding import DecodeError, Item, Sublist, decode_item
from ethfixtures.wire.fields import Field, Reader
from ethfixtures.wire.header import Header

DIFFICULTY = 1


class Seal(NamedTuple):
    """Bit `i` of the bitmap, from the low end of its first byte, stands for validator `i`."""

    bitmap: bytes
    signature: bytes

    @property
    def bits(self) -> int:
        return int.from_bytes(self.bitmap, "little")


class Candidate(NamedTuple):
    address: bytes
    diligence: int


class EpochInfo(NamedTuple):
    """Who seals the blocks of the next epoch."""

    candidates: tuple[Candidate, ...]
    indices: tuple[int, ...]  # Of the candidates who are validators, in their order of turns.
    keys: tuple[bytes, ...]  # One for each validator.

    @property
    def validators(self) -> list[Candidate]:
        return [self.candidates[index] for index in self.indices]

    @property
    def addresses(self) -> list[bytes]:
        return [each.address for each in self.validators]

    def is_usable(self) -> bool:
        in_range = all(index < len(self.candidates) for index in self.indices)
        return in_range and len(self.keys) == len(self.indices)


class Extra(NamedTuple):
    vanity: bytes = b""
    randao_reveal: bytes = b""
    previous_round: int = 0
    previous_prepared: Seal | None = None
    previous_committed: Seal | None = None
    round: int = 0
    prepared: Seal | None = None
    committed: Seal | None = None
    gas_tip: int = 0
    epoch: EpochInfo | None = None


def _field(name: str, size: int = 0) -> Field:
    return Field(name, size, invalid=(Rejection.WBFT_INVALID_EXTRA_DATA,))


_EXTRA = _field("the list")
_VANITY = _field("the vanity")
_REVEAL = _field("the randao reveal")
_ROUND = _field("a round", 4)
_SEAL = _field("a seal")
_GAS_TIP = _field("the gas tip", 32)
_EPOCH = _field("the epoch info")
_CANDIDATES = _field("the list of candidates")
_ADDRESS = _field("a candidate's address", 20)
_DILIGENCE = _field("a diligence", 8)
_INDEX = _field("a validator's index", 4)
_KEY = _field("a validator's key")


@lru_cache(maxsize=64)  # One block's import asks for its own and its epoch's several times.
def decode_extra(data: bytes) -> Extra:
    """Raises `DecodeError`."""
    reader = Reader()
    items = _parts(reader, decode_item(data), _EXTRA, len(Extra._fields))
    extra = Extra(
        reader.string(items[0], _VANITY),
        reader.string(items[1], _REVEAL),
        reader.integer(items[2], _ROUND),
        _read_seal(reader, items[3]),
        _read_seal(reader, items[4]),
        reader.integer(items[5], _ROUND),
        _read_seal(reader, items[6]),
        _read_seal(reader, items[7]),
        reader.integer(items[8], _GAS_TIP),
        _read_epoch(reader, items[9]),
    )
    reader.finish()
    return extra


def extra_of(header: Header) -> Extra | None:
    """None if the extra data is not WBFT's."""
    try:
        return decode_extra(header.extra_data)
    except DecodeError:
        return None


def encode_extra(extra: Extra) -> bytes:
    """Each record is a list of its fields, and one that is absent is an empty list."""
    return bytes(rlp.encode([[] if item is None else item for item in extra]))


def round_hash(header: Header, extra: Extra, round_number: int) -> bytes:
    """The hash of the header as proposed in a round, before anyone sealed it."""
    unsealed = extra._replace(round=round_number, prepared=None, committed=None)
    return header.replace(extra_data=encode_extra(unsealed)).hash


def block_hash(header: Header) -> bytes:
    """The same whichever round agreed on the block, and whoever sealed it."""
    extra = extra_of(header) if header.difficulty == DIFFICULTY else None
    return header.hash if extra is None else round_hash(header, extra, 0)


def _parts(reader: Reader, item: Item, field: Field, count: int) -> list[Item]:
    items = reader.items(item, field)
    if len(items) != count:
        reader.finish()
        raise DecodeError(f"{field.name} has {len(items)} items, not {count}", field.invalid)
    return items


def _is_absent(item: Item) -> bool:
    return isinstance(item, Sublist) and not item.payload


def _read_seal(reader: Reader, item: Item) -> Seal | None:
    if _is_absent(item):
        return None
    return Seal(*(reader.string(each, _SEAL) for each in _parts(reader, item, _SEAL, 2)))


def _read_epoch(reader: Reader, item: Item) -> EpochInfo | None:
    if _is_absent(item):
        return None
    candidates, indices, keys = _parts(reader, item, _EPOCH, 3)
    return EpochInfo(
        tuple(
            Candidate(reader.fixed(address, _ADDRESS), reader.integer(diligence, _DILIGENCE))
            for address, diligence in reader.rows(candidates, _CANDIDATES, 2)
        ),
        tuple(reader.integer(each, _INDEX) for each in reader.items(indices, _EPOCH)),
        tuple(reader.string(each, _KEY) for each in reader.items(keys, _EPOCH)),
    )
