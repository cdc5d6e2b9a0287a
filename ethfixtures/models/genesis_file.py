"""The `genesis.json` of a geth or go-stablenet node."""

from typing import Annotated

from attrs import field, frozen

from ethfixtures.models import scalars
from ethfixtures.models.account import Allocation
from ethfixtures.models.config import Config
from ethfixtures.models.layout import Number, Spelling, Word
from ethfixtures.models.primitives import ZERO_ADDRESS, ZERO_HASH, Address, Hash32


def _nonce(value: object, _: object) -> bytes:
    number = scalars.quantity(value)
    if number >> 64:
        raise scalars.unexpected("a number of at most 64 bits", value)
    return number.to_bytes(8, "big")


@frozen(kw_only=True)
class GenesisFile:
    config: Config
    alloc: Allocation = field(factory=dict)
    difficulty: Word
    gas_limit: Word
    gas_used: Word = 0
    number: Number = 0
    timestamp: Word = 0
    extra_data: bytes = b""
    nonce: Annotated[bytes, Spelling(_nonce, scalars.prefixed_hex)] = bytes(8)
    mix_hash: Hash32 = ZERO_HASH
    parent_hash: Hash32 = ZERO_HASH
    coinbase: Address = ZERO_ADDRESS
    base_fee_per_gas: Word | None = None
    excess_blob_gas: Word | None = None
    blob_gas_used: Word | None = None
    slot_number: Word | None = None
