"""The JSON of `t8n`, which runs one block's transactions on a state, and of `t9n`.

Each model is read in any tool's spelling and written in geth's, which refuses leading zeros.
Tools add keys of their own, so the unknown keys that `structure` lists are no fault here.
"""

from collections.abc import Mapping
from typing import Annotated, Any, cast

from attrs import frozen

from ethfixtures.models import scalars
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.authority import AccessEntry
from ethfixtures.models.converter import structure
from ethfixtures.models.layout import EXPLICIT, QUIET, FullWord, Key, Number, RpcQuantity, Spelling
from ethfixtures.models.primitives import ZERO_ADDRESS, Address, Hash32, Json
from ethfixtures.models.value import Value

RpcWord = Annotated[int, Spelling(scalars.word, hex)]
_Status = Annotated[bool, Spelling(scalars.flag, lambda status: hex(status))]
_Recipient = Annotated[
    Address | None, Spelling(scalars.recipient, lambda to: to and scalars.prefixed_hex(to))
]


def _spelled(account: Account) -> Json:
    slots = {f"0x{key:064x}": f"0x{held:064x}" for key, held in sorted(account.storage.items())}
    members = {
        "code": account.code and scalars.prefixed_hex(account.code),
        "storage": slots,
        "balance": hex(account.balance),
        "nonce": account.nonce and hex(account.nonce),
        "extra": account.extra and hex(account.extra),
    }
    return cast("Json", {key: held for key, held in members.items() if held})


TransitionAllocation = Annotated[
    Allocation,
    Spelling(
        lambda value, _: structure(cast("Any", Allocation), value)[0],
        lambda accounts: {f"0x{key.hex()}": _spelled(accounts[key]) for key in sorted(accounts)},
    ),
]


@frozen
class Ommer(Value):
    delta: Number
    """How many blocks older it is than the block that includes it."""
    address: Address


@frozen
class TransitionWithdrawal(Value):
    index: RpcQuantity
    validator_index: RpcQuantity
    address: Address
    amount: RpcQuantity


@frozen(kw_only=True)
class TransitionEnvironment(Value):
    """The block. A difficulty, base fee or excess that is left out follows from the parent's."""

    coinbase: Annotated[Address, Key("currentCoinbase")]
    gas_limit: Annotated[RpcWord, Key("currentGasLimit")]
    number: Annotated[RpcWord, Key("currentNumber")]
    timestamp: Annotated[RpcWord, Key("currentTimestamp")]
    difficulty: Annotated[RpcWord | None, Key("currentDifficulty")] = None
    random: Annotated[FullWord | None, Key("currentRandom")] = None
    base_fee: Annotated[RpcWord | None, Key("currentBaseFee")] = None
    excess_blob_gas: Annotated[RpcWord | None, Key("currentExcessBlobGas")] = None
    slot_number: RpcWord | None = None
    parent_beacon_block_root: Hash32 | None = None
    block_hashes: Mapping[Annotated[int, Spelling(scalars.quantity, str)], Hash32] | None = None
    ommers: tuple[Ommer, ...] | None = None
    withdrawals: tuple[TransitionWithdrawal, ...] | None = None
    parent_timestamp: RpcWord | None = None
    parent_difficulty: RpcWord | None = None
    parent_uncle_hash: Hash32 | None = None
    parent_base_fee: RpcWord | None = None
    parent_gas_used: RpcWord | None = None
    parent_gas_limit: RpcWord | None = None
    parent_excess_blob_gas: RpcWord | None = None
    parent_blob_gas_used: RpcWord | None = None


@frozen(kw_only=True)
class TransitionAuthorization(Value):
    """`v` and `y_parity` name one value. geth reads only the second, and EELS the first."""

    chain_id: RpcQuantity
    address: Address
    nonce: RpcQuantity
    v: RpcQuantity | None = None
    y_parity: RpcQuantity | None = None
    r: RpcQuantity
    s: RpcQuantity


@frozen(kw_only=True)
class TransitionTransaction(Value):
    """With a `secret_key` and a signature of zeros, the tool signs it."""

    type: RpcQuantity = 0
    chain_id: RpcQuantity | None = None
    nonce: RpcQuantity
    to: _Recipient = None
    gas_limit: Annotated[RpcQuantity, Key("gas")]
    gas_price: RpcQuantity | None = None
    max_priority_fee_per_gas: RpcQuantity | None = None
    max_fee_per_gas: RpcQuantity | None = None
    max_fee_per_blob_gas: RpcQuantity | None = None
    value: RpcQuantity
    data: Annotated[bytes, Key("input")]
    access_list: tuple[AccessEntry, ...] | None = None
    blob_hashes: Annotated[tuple[Hash32, ...] | None, Key("blobVersionedHashes")] = None
    authorizations: Annotated[
        tuple[TransitionAuthorization, ...] | None, Key("authorizationList")
    ] = None
    v: RpcQuantity | None = None
    y_parity: RpcQuantity | None = None
    r: RpcQuantity = 0
    s: RpcQuantity = 0
    sender: Address | None = None
    """evmone takes it on trust. geth and we recover the sender."""
    secret_key: Hash32 | None = None
    protected: Annotated[bool, QUIET] = True
    """Whether a legacy transaction is to be signed for one chain (EIP-155)."""
    # StableNet's fee delegation, type 0x16.
    fee_payer: Address | None = None
    fee_payer_v: Annotated[RpcQuantity | None, Key("fv")] = None
    fee_payer_r: Annotated[RpcQuantity | None, Key("fr")] = None
    fee_payer_s: Annotated[RpcQuantity | None, Key("fs")] = None


@frozen(kw_only=True)
class TransitionInput(Value):
    """What a tool reads from standard input. `body` is taken in place of `transactions`."""

    alloc: TransitionAllocation | None = None
    env: TransitionEnvironment | None = None
    transactions: Annotated[tuple[TransitionTransaction, ...] | None, Key("txs")] = None
    body: Annotated[bytes | None, Key("txsRlp")] = None
    """The RLP list of signed transactions, as in a block."""


@frozen(kw_only=True)
class TransitionLog(Value):
    address: Address
    topics: tuple[Hash32, ...] = ()
    data: bytes = b""
    block_number: RpcQuantity | None = None
    transaction_hash: Hash32 | None = None
    transaction_index: RpcQuantity | None = None
    block_hash: bytes | None = None
    block_timestamp: RpcQuantity | None = None
    log_index: RpcQuantity | None = None
    removed: bool = False


@frozen(kw_only=True)
class TransitionReceipt(Value):
    type: Annotated[RpcQuantity, QUIET] = 0
    root: Annotated[bytes, Key("root", "postState")] = b""
    """The state root, which is empty from Byzantium on."""
    status: Annotated[_Status | None, Key("status", "succeeded")] = None
    cumulative_gas_used: RpcQuantity | None = None
    bloom: Annotated[bytes | None, Key("logsBloom", "bloom")] = None
    logs: tuple[TransitionLog, ...] | None = None
    transaction_hash: Hash32 | None = None
    contract_address: Address = ZERO_ADDRESS
    gas_used: RpcQuantity | None = None
    effective_gas_price: RpcQuantity | None = None
    blob_gas_used: RpcQuantity | None = None
    blob_gas_price: RpcQuantity | None = None
    block_hash: bytes | None = None
    block_number: RpcQuantity | None = None
    transaction_index: RpcQuantity | None = None


@frozen
class RejectedTransaction(Value):
    index: Number
    """Its position among those that were sent."""
    error: str


@frozen(kw_only=True)
class TransitionResult(Value):
    state_root: Hash32
    transactions_root: Annotated[Hash32, Key("txRoot")]
    receipts_root: Hash32
    logs_hash: Hash32
    bloom: Annotated[bytes, Key("logsBloom")]
    receipts: tuple[TransitionReceipt, ...] = ()
    rejected: Annotated[tuple[RejectedTransaction, ...], QUIET] = ()
    difficulty: Annotated[RpcQuantity | None, Key("currentDifficulty"), EXPLICIT] = None
    gas_used: RpcQuantity
    base_fee: Annotated[RpcQuantity | None, Key("currentBaseFee")] = None
    withdrawals_root: Hash32 | None = None
    excess_blob_gas: Annotated[RpcQuantity | None, Key("currentExcessBlobGas")] = None
    blob_gas_used: RpcQuantity | None = None
    requests_hash: Hash32 | None = None
    requests: Annotated[tuple[bytes, ...] | None, EXPLICIT] = None
    block_access_list: bytes | None = None
    """Its RLP."""
    block_access_list_hash: Hash32 | None = None
    block_exception: str | None = None
    """Why the block is invalid, from EELS and evmone. geth exits with 2 instead."""


@frozen(kw_only=True)
class TransitionOutput(Value):
    """What a tool writes to standard output: those parts that it was told to."""

    alloc: TransitionAllocation | None = None
    body: bytes | None = None
    """The RLP list of the transactions that were not rejected."""
    result: TransitionResult | None = None


@frozen(kw_only=True)
class TransactionCheck(Value):
    """What `t9n` says of one transaction. With an error, it has what was found up to there."""

    error: str | None = None
    sender: Annotated[Address | None, Key("address")] = None
    hash: Hash32 | None = None
    intrinsic_gas: RpcQuantity | None = None
