"""Headers, transactions and receipts as fixtures spell them out beside their RLP.

These are claims about the RLP. An optional field is None where the file makes no claim.
"""

from typing import Annotated

from attrs import frozen

from ethfixtures.models.authority import AccessEntry, Authorization
from ethfixtures.models.layout import Key, Recipient
from ethfixtures.models.primitives import ZERO_ADDRESS, ZERO_HASH, Address, Hash32
from ethfixtures.models.value import Value


@frozen(kw_only=True)
class DecodedHeader(Value):
    """As in the Go runners, a field that may well be zero can be left out if it is."""

    parent_hash: Hash32 = ZERO_HASH
    uncles_hash: Annotated[Hash32, Key("uncleHash")]
    coinbase: Address = ZERO_ADDRESS
    state_root: Hash32
    transactions_root: Annotated[Hash32, Key("transactionsTrie")]
    receipts_root: Annotated[Hash32, Key("receiptTrie")]
    bloom: bytes = bytes(256)
    difficulty: int = 0
    number: int = 0
    gas_limit: int
    gas_used: int = 0
    timestamp: int = 0
    extra_data: bytes = b""
    mix_hash: Hash32 = ZERO_HASH
    nonce: bytes = bytes(8)
    base_fee: Annotated[int | None, Key("baseFeePerGas")] = None
    withdrawals_root: Hash32 | None = None
    blob_gas_used: int | None = None
    excess_blob_gas: int | None = None
    parent_beacon_root: Annotated[Hash32 | None, Key("parentBeaconBlockRoot")] = None
    requests_hash: Hash32 | None = None
    block_access_list_hash: Hash32 | None = None
    slot_number: int | None = None
    hash: Hash32


@frozen(kw_only=True)
class DecodedTransaction(Value):
    type: int | None = None
    chain_id: int | None = None
    """EEST writes the chain's id here even for a signature that is not bound to it."""
    nonce: int
    gas_price: int | None = None
    max_priority_fee_per_gas: int | None = None
    max_fee_per_gas: int | None = None
    gas_limit: int
    to: Recipient = None
    value: int
    data: bytes
    access_list: tuple[AccessEntry, ...] | None = None
    max_fee_per_blob_gas: int | None = None
    blob_hashes: Annotated[tuple[Hash32, ...] | None, Key("blobVersionedHashes")] = None
    authorizations: Annotated[tuple[Authorization, ...] | None, Key("authorizationList")] = None
    v: int
    r: int
    s: int
    sender: Address | None = None
    # StableNet's fee delegation, type 0x16.
    fee_payer: Address | None = None
    fee_payer_v: Annotated[int | None, Key("fv")] = None
    fee_payer_r: Annotated[int | None, Key("fr")] = None
    fee_payer_s: Annotated[int | None, Key("fs")] = None


@frozen
class DecodedWithdrawal(Value):
    index: int
    validator_index: int
    address: bytes
    """Not 20 bytes long in some invalid blocks."""
    amount: int
