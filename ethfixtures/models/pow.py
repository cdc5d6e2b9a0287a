"""Ethash vectors."""

from typing import Annotated, ClassVar

from attrs import frozen

from ethfixtures.models.base import BaseFixture
from ethfixtures.models.layout import Key, Number
from ethfixtures.models.primitives import Hash32


@frozen(kw_only=True)
class PowTest(BaseFixture):
    format: ClassVar[str] = "pow"

    nonce: bytes
    mix_hash: Hash32
    header: bytes
    """The RLP of the sealed header."""
    seed: Hash32
    result: Hash32
    cache_size: Annotated[Number, Key("cache_size")]
    full_size: Annotated[Number, Key("full_size")]
    header_hash: Annotated[Hash32, Key("header_hash")]
    """The hash of the header without its seal."""
    cache_hash: Annotated[Hash32, Key("cache_hash")]
