"""The receipts that fixtures claim. A field is None where the file makes no claim."""

from typing import Annotated

from attrs import frozen

from ethfixtures.models.layout import Key
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.value import Value


@frozen
class DecodedLog(Value):
    address: Address | None = None
    topics: tuple[Hash32, ...] | None = None
    data: bytes | None = None


@frozen(kw_only=True)
class DecodedReceipt(Value):
    transaction_hash: Hash32 | None = None
    type: int | None = None
    cumulative_gas_used: int | None = None
    bloom: Annotated[bytes | None, Key("bloom", "logsBloom")] = None
    logs: tuple[DecodedLog, ...] | None = None
    post_state: Hash32 | None = None
    """The state root, which receipts held before Byzantium in place of a status."""
    status: bool | None = None
    rlp: bytes | None = None
