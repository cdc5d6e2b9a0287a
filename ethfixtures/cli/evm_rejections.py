"""Why a transaction or a block is invalid, in the words by which tools know geth's reasons."""

import re
from collections.abc import Collection

from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.transaction import LEGACY
from ethfixtures.wire.transaction_decoding import transaction_type

Words = dict[Rejection, str]


def _words(**templates: str) -> Words:
    return {Rejection[name]: template for name, template in templates.items()}


UNSUPPORTED_TYPE = "transaction type not supported"
_FLOOR = "insufficient gas for floor data gas cost"
BELOW_THE_FLOOR = _FLOOR + ": have {tx.gas_limit}, want {least.floor}"
BEYOND_THE_CAP = _FLOOR + ": intrinsic cost {least.intrinsic}, floor: {least.floor}"  # EIP-8037
_NO_RECIPIENT = "rlp: input string too short for common.Address, decoding into "
_GAS_CAP = "transaction gas limit too high (cap: {fork.max_transaction_gas}, tx: {tx.gas_limit})"
_INITCODE = "max initcode size exceeded: code size {size} limit {fork.max_initcode_size}"
_NO_AUTHORIZATION = "EIP-7702 transaction with empty auth list"
_INTRINSIC = {
    "INTRINSIC_GAS_TOO_LOW": "intrinsic gas too low: have {tx.gas_limit}, want {least.intrinsic}",
    "INTRINSIC_GAS_BELOW_FLOOR_GAS_COST": BELOW_THE_FLOOR,
}
_BLOBS = {
    "TYPE_3_TX_ZERO_BLOBS": "blob transaction missing blob hashes",
    "TYPE_3_TX_BLOB_COUNT_EXCEEDED": "blob transaction has too many blobs",
    "TYPE_3_TX_INVALID_BLOB_VERSIONED_HASH": "blob {bad_blob} has invalid hash version",
}

# geth stops at the first rule broken, so each table is in the order of its checks.
BEFORE_SENDER = _words(
    TYPE_3_TX_CONTRACT_CREATION=_NO_RECIPIENT + "(types.BlobTx).To",
    TYPE_4_TX_CONTRACT_CREATION=_NO_RECIPIENT + "(types.SetCodeTx).To",
    TYPE_NOT_SUPPORTED=UNSUPPORTED_TYPE,
    **{f"TYPE_{kind}_TX_PRE_FORK": UNSUPPORTED_TYPE for kind in range(1, 5)},
    INVALID_CHAINID="invalid chain id for signer: have {stated_chain} want {chain_id}",
    EC_RECOVERY_FAIL="recovery failed",
    INVALID_SIGNATURE_VRS="invalid transaction v, r, s values",
)
BEFORE_RUNNING = BEFORE_SENDER | _words(
    GASPRICE_OVERFLOW="max fee per gas higher than 2^256-1: address {sender}, "
    "maxFeePerGas bit length: {cap_bits}",
    PRIORITY_OVERFLOW="max priority fee per gas higher than 2^256-1: address {sender}, "
    "maxPriorityFeePerGas bit length: {tip_bits}",
    VALUE_OVERFLOW="value exceeds 256 bits: address {sender}",
    TYPE_3_TX_MAX_BLOB_GAS_ALLOWANCE_EXCEEDED="blob gas ({blob_gas}) would exceed maximum "
    "allowance {max_blob_gas}",
)
IN_A_BLOCK = BEFORE_RUNNING | _words(
    NONCE_MISMATCH_TOO_HIGH="nonce too high: address {sender}, tx: {tx.nonce} state: {nonce}",
    NONCE_MISMATCH_TOO_LOW="nonce too low: address {sender}, tx: {tx.nonce} state: {nonce}",
    NONCE_IS_MAX="nonce has max value: address {sender}, nonce: {nonce}",
    GAS_LIMIT_EXCEEDS_MAXIMUM=_GAS_CAP,
    SENDER_NOT_EOA="sender not an eoa: address {sender}, len(code): {code_size}",
    PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS="max priority fee per gas higher than max fee per gas: "
    "address {sender}, maxPriorityFeePerGas: {tx.max_priority_fee_per_gas}, "
    "maxFeePerGas: {tx.max_fee_per_gas}",
    INSUFFICIENT_MAX_FEE_PER_GAS="max fee per gas less than block base fee: address {sender}, "
    "maxFeePerGas: {tx.max_fee_per_gas}, baseFee: {base_fee}",
    **_BLOBS,
    INSUFFICIENT_MAX_FEE_PER_BLOB_GAS="max fee per blob gas less than block blob gas fee: "
    "address {sender} blobGasFeeCap: {tx.max_fee_per_blob_gas}, blobBaseFee: {blob_fee}",
    TYPE_4_EMPTY_AUTHORIZATION_LIST=_NO_AUTHORIZATION + " (sender {sender})",
    INITCODE_SIZE_EXCEEDED=_INITCODE,
    GAS_ALLOWANCE_EXCEEDED="gas limit reached",
    INSUFFICIENT_ACCOUNT_FUNDS="insufficient funds for gas * price + value: "
    "address {sender} {shortfall}",
    **_INTRINSIC,
)
ALONE = BEFORE_SENDER | _words(  # `t9n` has words of its own.
    **_INTRINSIC,
    TYPE_4_EMPTY_AUTHORIZATION_LIST=_NO_AUTHORIZATION,
    GAS_LIMIT_EXCEEDS_MAXIMUM=_GAS_CAP,
    INITCODE_SIZE_EXCEEDED=_INITCODE,
    NONCE_IS_MAX="nonce exceeds 2^64-1",
    VALUE_OVERFLOW="value exceeds 256 bits",
    GASPRICE_OVERFLOW="gasPrice exceeds 256 bits",
    PRIORITY_OVERFLOW="maxPriorityFeePerGas exceeds 256 bits",
    PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS="maxFeePerGas < maxPriorityFeePerGas",
    GASLIMIT_PRICE_PRODUCT_OVERFLOW="gas * gasPrice exceeds 256 bits",
    **_BLOBS,  # geth's lets these pass.
)
_OF_BLOCKS = _words(
    TYPE_3_TX_WITH_FULL_BLOBS="unexpected blob sidecar in transaction at index",
    INVALID_VERSIONED_HASHES="invalid number of versionedHashes",
    UNKNOWN_PARENT="unknown ancestor",
    EXTRA_DATA_TOO_BIG="invalid extradata length",
    INVALID_BLOCK_TIMESTAMP_OLDER_THAN_PARENT="invalid timestamp",
    INVALID_DIFFICULTY="invalid difficulty",
    GASLIMIT_TOO_BIG="invalid gasLimit",
    INVALID_GAS_USED_ABOVE_LIMIT="invalid gasUsed: have {0}, gasLimit {1}",
    INVALID_BLOCK_NUMBER="invalid block number",
    INVALID_GASLIMIT="invalid gas limit",
    INVALID_BASEFEE_PER_GAS="invalid baseFee",
    BLOB_GAS_USED_ABOVE_LIMIT="blob gas used {2} exceeds maximum allowance {3}",
    INCORRECT_EXCESS_BLOB_GAS="invalid excessBlobGas",
    EXTRA_DATA_INVALID_DAO="bad DAO pro-fork extra-data",
    RLP_BLOCK_LIMIT_EXCEEDED="block RLP-encoded size exceeds maximum",
    TOO_MANY_UNCLES="too many uncles",
    UNCLE_IN_CHAIN="duplicate uncle",
    UNCLE_IS_BROTHER="duplicate uncle",
    UNCLE_IS_ANCESTOR="uncle is ancestor",
    UNCLE_PARENT_INCORRECT="uncle's parent is not ancestor",
    INVALID_UNCLES_HASH="uncle root hash mismatch",
    INVALID_TRANSACTIONS_ROOT="transaction root hash mismatch",
    INVALID_WITHDRAWALS_ROOT="withdrawals root hash mismatch",
    INCORRECT_BLOB_GAS_USED="blob gas used mismatch",
    **{
        reason.name: re.sub(r"(: | \()[^{]*\{.*| ?\(?\{\w+\}\)?", "", words)  # Without figures.
        for reason, words in IN_A_BLOCK.items()
    },
    INVALID_DEPOSIT_EVENT_LAYOUT="failed to parse deposit logs",
    SYSTEM_CONTRACT_EMPTY="empty system contract",
    SYSTEM_CONTRACT_CALL_FAILED="system call failed to execute",
    INVALID_GAS_USED="invalid gas used",
    INVALID_LOG_BLOOM="invalid bloom",
    INVALID_RECEIPTS_ROOT="invalid receipt root hash",
    INVALID_REQUESTS="invalid requests hash",
    BLOCK_ACCESS_LIST_GAS_LIMIT_EXCEEDED="block access list exceeds gas limit",
    INVALID_BLOCK_ACCESS_LIST="invalid block access list",
    INVALID_STATE_ROOT="invalid merkle root",
    INVALID_BLOCK_HASH="blockhash mismatch",
) | _words(TYPE_3_TX_MAX_BLOB_GAS_ALLOWANCE_EXCEEDED="blob gas would exceed maximum allowance")

_GO_TYPES = ("LegacyTx", "AccessListTx", "DynamicFeeTx", "BlobTx", "SetCodeTx")
# Our name for each field that can fail to decode, and its name and type in Go.
_GO_FIELDS = {
    "chain id": "ChainID *big.Int",
    "nonce": "Nonce uint64",
    "gas price": "GasPrice *big.Int",
    "max priority fee per gas": "GasTipCap *big.Int",
    "max fee per gas": "GasFeeCap *big.Int",
    "gas limit": "Gas uint64",
    "recipient": "To common.Address",
    "value": "Value *big.Int",
    "data": "Data []uint8",
    "v": "V *big.Int",
    "r": "R *big.Int",
    "s": "S *big.Int",
}
_GO_PROBLEMS = {
    "is a list": "expected input string or byte",
    "starts with a zero": "non-canonical integer (leading zero bytes)",
    "is shorter": "input string too short",
    "is longer": "input string too long",
    "is wider": "input string too long",
}


def first_broken(table: Words, reasons: Collection[Rejection]) -> str | None:
    """The words for the first of the reasons, still to be filled in with `format`."""
    return next((table[each] for each in table if each in reasons), None)


def block_words(reasons: Collection[Rejection], ours: str, *figures: int) -> str:
    """geth's words for the rule, and then our own account.

    Two rules are known by their figures: the header's gas and blob gas, each with its limit.
    """
    words = first_broken(_OF_BLOCKS, reasons)
    return ours if words is None else f"{words.format(*figures)}: {ours}"


def missing_recipient(kind: int) -> str:
    """In an RLP list of transactions. geth's types 3 and 4 cannot even hold none."""
    return f"{_NO_RECIPIENT}(types.Transaction)(types.{_GO_TYPES[kind]}).To"


def decoding_words(error: DecodeError, raw: bytes) -> str:
    """As geth's RLP library has it, but for faults in sizes and within lists."""
    kind = transaction_type(raw)
    if kind >= len(_GO_TYPES):
        return UNSUPPORTED_TYPE
    name = f"types.{_GO_TYPES[kind]}"
    within = ", decoding into (types.Transaction)"
    if kind != LEGACY and raw[1] < 0xC0:
        return f"rlp: expected input list for {name}"
    if Rejection.RLP_TOO_FEW_ELEMENTS in error.reasons:
        return f"rlp: too few elements for {name}"
    if Rejection.RLP_TOO_MANY_ELEMENTS in error.reasons:
        return f"rlp: input list has too many elements for {name}"
    found = re.match(f"({'|'.join(_GO_FIELDS)}) ({'|'.join(_GO_PROBLEMS)})", str(error))
    if found is None:
        return f"rlp: {error}"
    if found[1] in ("chain id", "v", "r", "s") and found[2] == "is wider":
        return "transaction chain id or signature value exceeds 256 bits"
    field, held = _GO_FIELDS[found[1]].split()
    return f"rlp: {_GO_PROBLEMS[found[2]]} for {held}{within}({name}).{field}"


def checksummed(address: bytes) -> str:
    """EIP-55. eth-utils has this too, but importing it would double the time of a call."""
    digits = address.hex()
    pairs = zip(digits, keccak(digits.encode()).hex(), strict=False)
    return "0x" + "".join(digit.upper() if mark > "7" else digit for digit, mark in pairs)
