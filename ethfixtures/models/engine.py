"""Engine tests: chains given as Engine API payloads, alone or sharing a genesis (engine-x)."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from attrs import field, frozen

from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.config import Config
from ethfixtures.models.decoded import DecodedHeader, DecodedWithdrawal
from ethfixtures.models.layout import (
    ATTACHED,
    Decimal,
    ExceptionName,
    Info,
    Key,
    Number,
    Rest,
    Row,
    RpcQuantity,
    Word,
)
from ethfixtures.models.primitives import UNSTATED, Address, Hash32
from ethfixtures.models.state import Environment
from ethfixtures.models.value import Value


@frozen
class PayloadWithdrawal(Value):
    index: RpcQuantity
    validator_index: RpcQuantity
    address: Address
    amount: RpcQuantity


@frozen(kw_only=True)
class ExecutionPayload(Value):
    """The fields that a header also has go by the header's names."""

    parent_hash: Hash32
    coinbase: Annotated[Address, Key("feeRecipient")]
    state_root: Hash32
    receipts_root: Hash32
    bloom: Annotated[bytes, Key("logsBloom")]
    number: Annotated[RpcQuantity, Key("blockNumber")]
    gas_limit: RpcQuantity
    gas_used: RpcQuantity
    timestamp: RpcQuantity
    extra_data: bytes
    mix_hash: Annotated[Hash32, Key("prevRandao")]
    base_fee: Annotated[RpcQuantity, Key("baseFeePerGas")]
    blob_gas_used: RpcQuantity | None = None
    excess_blob_gas: RpcQuantity | None = None
    block_hash: Hash32
    transactions: tuple[bytes, ...]
    withdrawals: tuple[PayloadWithdrawal, ...] | None = None
    block_access_list: bytes | None = None
    """Its RLP, which need not be valid."""
    slot_number: RpcQuantity | None = None


@frozen
class PayloadParameters(Value, Row):
    """The arguments of `engine_newPayload`. Before EEST 3 they had names, and no list."""

    payload: Annotated[ExecutionPayload, Key("[0]", "executionPayload")]
    blob_hashes: Annotated[tuple[Hash32, ...] | None, Key("[1]", "expectedBlobVersionedHashes")] = (
        None
    )
    parent_beacon_root: Annotated[Hash32 | None, Key("[2]", "parentBeaconBlockRoot")] = None
    requests: tuple[bytes, ...] | None = None


@frozen(kw_only=True)
class NewPayload(Value):
    params: Annotated[
        PayloadParameters,
        Key("params"),
        Rest("executionPayload", "expectedBlobVersionedHashes", "parentBeaconBlockRoot"),
    ]
    version: Annotated[Decimal, Key("newPayloadVersion", "version")]
    forkchoice_version: Annotated[Decimal | None, Key("forkchoiceUpdatedVersion")] = None
    validation_error: ExceptionName = None
    error_code: Decimal | None = None
    valid: bool | None = None
    """EEST 1 says no more than this."""
    phase: str | None = None
    """A benchmark's label: setup, execution or cleanup."""

    def __attrs_post_init__(self) -> None:
        if self.valid is False and self.is_valid:
            object.__setattr__(self, "validation_error", "a rejection")
        if self.valid and not self.is_valid:
            raise ValueError("a payload that is valid can have no validationError or errorCode")

    @property
    def is_valid(self) -> bool:
        return not self.validation_error and self.error_code is None


@frozen(kw_only=True)
class GenesisEnvironment(Environment):
    """The inputs of a genesis header, in groups that do not hold the header itself."""

    blob_gas_used: Annotated[Word | None, Key("currentBlobGasUsed")] = None
    uncles_hash: Annotated[Hash32 | None, Key("parentUncleHash")] = None
    parent_beacon_root: Annotated[Hash32 | None, Key("parentBeaconBlockRoot")] = None
    extra_data: bytes | None = None
    uncles: Annotated[tuple[Hash32, ...] | None, Key("ommers")] = None
    withdrawals: tuple[DecodedWithdrawal, ...] | None = None
    # execution-specs writes these of any environment. A genesis takes nothing from them.
    block_headers: Mapping[int, bytes] | None = None
    parent_slot_number: Word | None = None
    block_access_list_hash: Hash32 | None = None


@frozen(kw_only=True)
class PreAllocGroup(BaseFixture):
    """A file of `pre_alloc/`: the genesis that several engine-x tests share."""

    format: ClassVar[str] = "pre_alloc"

    test_ids: tuple[str, ...] = ()
    network: str
    chain_id: Word | None = None
    environment: GenesisEnvironment | None = None
    genesis: Annotated[DecodedHeader | None, Key("genesis", "genesisBlockHeader")] = None
    pre: Allocation
    group_salt: str | None = None
    group_hash: str | None = None
    test_count: Number | None = None
    pre_account_count: Number | None = None

    def __attrs_post_init__(self) -> None:
        if self.environment is None and self.genesis is None:
            raise ValueError("a pre-allocation group needs genesis or environment")


@frozen(kw_only=True)
class EngineTest(BaseFixture):
    """Has its own `pre` and `genesis`, or else `pre_hash`, which names a `group`."""

    format: ClassVar[str] = "engine"

    network: str
    last_block_hash: Annotated[Hash32, Key("lastblockhash")] = UNSTATED
    """Where the layout before EEST 3 leaves it out, that of the last valid payload."""
    forkchoice_version: Annotated[Decimal | None, Key("engineFcuVersion")] = None
    """That layout has one version, for the last payload, and not one in each."""
    config: Config | None = None
    pre: Allocation | None = None
    genesis: Annotated[DecodedHeader | None, Key("genesisBlockHeader")] = None
    pre_hash: str | None = None
    group: Annotated[PreAllocGroup | None, ATTACHED] = None
    """Attached by `load`; `loads` has no folder to find it in."""
    post_state: Allocation | None = None
    post_state_hash: Hash32 | None = None
    post_state_diff: Mapping[Address, Account | None] | None = None
    """Each account that differs from the group's, in full; None for a deleted one."""
    payloads: Annotated[tuple[NewPayload, ...], Key("engineNewPayloads")]
    sync_payload: NewPayload | None = None
    """An empty block above the last one, whose announcement makes a client fetch the chain."""
    sync_payloads: tuple[NewPayload, ...] | None = None
    """The same, above the end of each branch."""
    info: Info = field(factory=dict)

    def __attrs_post_init__(self) -> None:
        if self.pre_hash is None and (self.pre is None or self.genesis is None):
            raise ValueError("an engine test needs pre and genesisBlockHeader, or preHash")
        if self.forkchoice_version is None:
            calls = (*self.payloads, *(self.sync_payloads or ()), self.sync_payload)
            if any(call and call.forkchoice_version is None for call in calls):
                raise ValueError("each payload needs forkchoiceUpdatedVersion")
        elif not self.last_block_hash and self.genesis is not None:
            valid = [call.params.payload.block_hash for call in self.payloads if call.is_valid]
            object.__setattr__(self, "last_block_hash", valid[-1] if valid else self.genesis.hash)
        if not self.last_block_hash:
            raise ValueError("lastblockhash: missing")
