"""Vectors for the making of a genesis block."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from attrs import field, frozen

from ethfixtures.models.account import Allocation
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.layout import Info, Key, Number, Word
from ethfixtures.models.primitives import Address, Hash32


@frozen(kw_only=True)
class GenesisTest(BaseFixture):
    """GenesisTests: the inputs of a genesis, and the RLP of the block they give."""

    format: ClassVar[str] = "genesis"

    nonce: bytes
    alloc: Allocation
    timestamp: Word
    parent_hash: Hash32
    extra_data: bytes
    gas_limit: Word
    difficulty: Word
    mix_hash: Hash32
    coinbase: Address
    rlp: Annotated[bytes, Key("result")]
    info: Info = field(factory=dict)


@frozen(kw_only=True)
class GenesisHashTest(BaseFixture):
    """`genesishashestest.json`: a genesis block, with its state root and hash."""

    format: ClassVar[str] = "genesis_hash"

    rlp: Annotated[bytes, Key("genesis_rlp_hex")]
    state_root: Annotated[Hash32, Key("genesis_state_root")]
    hash: Annotated[Hash32, Key("genesis_hash")]


@frozen(kw_only=True)
class BlockGenesisTest(BaseFixture):
    """`blockgenesistest.json`: balances, and a genesis block in a layout older than Frontier."""

    format: ClassVar[str] = "block_genesis"

    balances: Annotated[Mapping[Address, Number], Key("inputs")]
    rlp: Annotated[bytes, Key("result")]
