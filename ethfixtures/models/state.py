"""State tests: one transaction, in several variants, under each of several forks."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from attrs import field, frozen

from ethfixtures.models.account import Allocation
from ethfixtures.models.authority import AccessEntry, Authorization
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.config import Config
from ethfixtures.models.layout import (
    QUIET,
    REPEATED,
    SHARED,
    ExceptionName,
    FullWord,
    Info,
    Key,
    Number,
    Recipient,
    Word,
)
from ethfixtures.models.primitives import UNSTATED, Address, Hash32
from ethfixtures.models.receipt import DecodedReceipt
from ethfixtures.models.value import Value


@frozen(kw_only=True)
class Environment(Value):
    coinbase: Annotated[Address, Key("currentCoinbase")]
    gas_limit: Annotated[Word, Key("currentGasLimit")]
    number: Annotated[Word, Key("currentNumber")]
    timestamp: Annotated[Word, Key("currentTimestamp")]
    random: Annotated[FullWord | None, Key("currentRandom")] = None
    difficulty: Annotated[Word | None, Key("currentDifficulty")] = None
    base_fee: Annotated[Word | None, Key("currentBaseFee")] = None
    excess_blob_gas: Annotated[Word | None, Key("currentExcessBlobGas")] = None
    slot_number: Word | None = None
    previous_hash: Hash32 | None = None
    block_hashes: Annotated[Mapping[int, Hash32], SHARED] | None = None
    # retesteth wrote these for a time. They are about a block, and no runner reads them.
    beacon_root: Annotated[Hash32 | None, Key("currentBeaconRoot")] = None
    withdrawals_root: Annotated[Hash32 | None, Key("currentWithdrawalsRoot")] = None
    parent_blob_gas_used: Word | None = None
    parent_excess_blob_gas: Word | None = None


@frozen(kw_only=True)
class TransactionTemplate(Value):
    """The fields of the transaction. `Indexes` picks one item from each of the lists."""

    chain_id: int | None = None
    nonce: int = 0
    gas_price: int | None = None
    max_priority_fee_per_gas: int | None = None
    max_fee_per_gas: int | None = None
    gas_limit: tuple[int, ...]
    to: Recipient = None
    value: tuple[int, ...]
    data: tuple[bytes, ...]
    access_lists: tuple[tuple[AccessEntry, ...] | None, ...] | None = None
    """Follows the index of `data`."""
    authorizations: Annotated[tuple[Authorization, ...] | None, Key("authorizationList")] = None
    max_fee_per_blob_gas: int | None = None
    blob_hashes: Annotated[tuple[Hash32, ...] | None, Key("blobVersionedHashes")] = None
    sender: Address | None = None
    secret_key: bytes | None = None


@frozen
class Indexes(Value):
    data: Number = 0
    gas: Number = 0
    value: Number = 0


@frozen(kw_only=True)
class Expectation(Value):
    """What a state test claims about one variant of its transaction under one fork."""

    state_root: Annotated[Hash32, Key("hash"), QUIET] = UNSTATED
    logs_hash: Annotated[Hash32, Key("logs"), QUIET] = UNSTATED
    """Only a case that expects a rejection is sound without these two."""
    receipt: DecodedReceipt | None = None
    transaction_bytes: Annotated[bytes | None, Key("txbytes")] = None
    indexes: Indexes = Indexes()
    state: Allocation | None = None
    exception: Annotated[ExceptionName, Key("expectException")] = None


@frozen
class Subtest:
    fork: str
    index: int
    """The position in `post[fork]`."""


@frozen(kw_only=True)
class StateTest(BaseFixture):
    format: ClassVar[str] = "state"

    env: Annotated[Environment, REPEATED]
    pre: Allocation
    transaction: Annotated[TransactionTemplate, REPEATED]
    post: Mapping[str, tuple[Expectation, ...]]
    config: Config | None = None
    info: Info = field(factory=dict)

    def subtests(self) -> tuple[Subtest, ...]:
        """Every case, in file order."""
        return tuple(
            Subtest(fork, index)
            for fork, expectations in self.post.items()
            for index in range(len(expectations))
        )
