"""Blockchain tests: a genesis, blocks to import in order, and the chain that results."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from attrs import field, frozen

from ethfixtures.models import scalars
from ethfixtures.models.access_list import BlockAccessList
from ethfixtures.models.account import Allocation
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.config import Config
from ethfixtures.models.decoded import DecodedHeader, DecodedTransaction, DecodedWithdrawal
from ethfixtures.models.layout import Decimal, ExceptionName, Info, Key, Rest, Spelling
from ethfixtures.models.primitives import Hash32
from ethfixtures.models.receipt import DecodedReceipt
from ethfixtures.models.value import Value

_EXCEPTION = "expectException"
_FORKS = """ALL Frontier Homestead EIP150 EIP158 Byzantium Constantinople ConstantinopleFix Istanbul
    Berlin London Merge Paris Shanghai Cancun Prague Osaka Amsterdam"""
_QuotedFlag = Annotated[bool, Spelling(scalars.flag, lambda flag: str(flag).lower())]


def _names_exception(key: str, value: object) -> bool:
    return key.startswith(_EXCEPTION)


class _NotHex(bytes):
    """The text of a block that is broken on purpose. It is no RLP of a block either."""


def _read_rlp(value: object, _: object) -> bytes:
    try:
        return scalars.data(value)
    except ValueError:
        return _NotHex(scalars.text(value).encode())


@frozen(kw_only=True)
class DecodedBlock(Value):
    """A block spelled out. A part is None where the file makes no claim about it."""

    header: Annotated[DecodedHeader | None, Key("blockHeader")] = None
    transactions: tuple[DecodedTransaction, ...] | None = None
    uncles: Annotated[tuple[DecodedHeader, ...] | None, Key("uncleHeaders")] = None
    withdrawals: tuple[DecodedWithdrawal, ...] | None = None
    receipts: tuple[DecodedReceipt, ...] | None = None
    access_list: Annotated[BlockAccessList | None, Key("blockAccessList")] = None
    number: Annotated[Decimal | None, Key("blocknumber")] = None


@frozen(kw_only=True)
class SequencedTransaction(Value):
    """One that the filler offered for a block. If it is invalid, the block may leave it out."""

    raw_bytes: bytes
    valid: _QuotedFlag
    exception: ExceptionName = None


@frozen(kw_only=True)
class FixtureBlock(DecodedBlock):
    """A block to import. It must be accepted if it has a `header`, and rejected if not."""

    rlp: Annotated[bytes, Spelling(_read_rlp, scalars.prefixed_hex)]
    exception: Annotated[ExceptionName, Key(_EXCEPTION)] = None
    fork_exceptions: Annotated[
        Mapping[str, str],
        Rest(*(_EXCEPTION + fork for fork in _FORKS.split()), takes=_names_exception),
    ] = field(factory=dict)
    """The legacy `expectExceptionALL` and `expectException<Fork>`, by their whole key."""
    decoded: Annotated[DecodedBlock | None, Key("rlp_decoded")] = None
    """What the RLP of an invalid block holds."""
    chain_name: Annotated[str | None, Key("chainname")] = None
    has_big_int: _QuotedFlag | None = None
    transaction_sequence: tuple[SequencedTransaction, ...] | None = None

    def __attrs_post_init__(self) -> None:
        if type(self.rlp) is _NotHex and self.header is not None:
            raise scalars.unexpected(
                "hex digits in pairs as a valid block's rlp", self.rlp.decode()
            )


@frozen(kw_only=True)
class BlockchainTest(BaseFixture):
    format: ClassVar[str] = "blockchain"

    network: str
    genesis: Annotated[DecodedHeader, Key("genesisBlockHeader")]
    pre: Allocation
    post_state: Allocation | None = None
    post_state_hash: Hash32 | None = None
    last_block_hash: Annotated[Hash32, Key("lastblockhash")]
    config: Config | None = None
    genesis_rlp: Annotated[bytes | None, Key("genesisRLP")] = None
    blocks: tuple[FixtureBlock, ...]
    seal_engine: str | None = None
    info: Info = field(factory=dict)
