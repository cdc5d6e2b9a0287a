"""Why a transaction or block is rejected, in the vocabulary of execution-spec-tests (EEST)."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import Final, NamedTuple

from ethfixtures.models.legacy_rejections import LEGACY_NAMES


class Rejection(StrEnum):
    """A rule that was broken. The value is the name as fixtures spell it."""

    # Transaction: encoding
    RLP_ERROR_EOF = "TransactionException.RLP_ERROR_EOF"
    RLP_ERROR_SIZE = "TransactionException.RLP_ERROR_SIZE"
    RLP_ERROR_SIZE_LEADING_ZEROS = "TransactionException.RLP_ERROR_SIZE_LEADING_ZEROS"
    RLP_INVALID_HEADER = "TransactionException.RLP_INVALID_HEADER"
    RLP_TOO_FEW_ELEMENTS = "TransactionException.RLP_TOO_FEW_ELEMENTS"
    RLP_TOO_MANY_ELEMENTS = "TransactionException.RLP_TOO_MANY_ELEMENTS"
    RLP_INVALID_NONCE = "TransactionException.RLP_INVALID_NONCE"
    RLP_INVALID_GASLIMIT = "TransactionException.RLP_INVALID_GASLIMIT"
    RLP_INVALID_TO = "TransactionException.RLP_INVALID_TO"
    RLP_INVALID_DATA = "TransactionException.RLP_INVALID_DATA"
    RLP_INVALID_SIGNATURE_R = "TransactionException.RLP_INVALID_SIGNATURE_R"
    RLP_INVALID_SIGNATURE_S = "TransactionException.RLP_INVALID_SIGNATURE_S"
    RLP_INVALID_VALUE = "TransactionException.RLP_INVALID_VALUE"
    RLP_LEADING_ZEROS_NONCE = "TransactionException.RLP_LEADING_ZEROS_NONCE"
    RLP_LEADING_ZEROS_GASPRICE = "TransactionException.RLP_LEADING_ZEROS_GASPRICE"
    RLP_LEADING_ZEROS_GASLIMIT = "TransactionException.RLP_LEADING_ZEROS_GASLIMIT"
    RLP_LEADING_ZEROS_VALUE = "TransactionException.RLP_LEADING_ZEROS_VALUE"
    RLP_LEADING_ZEROS_V = "TransactionException.RLP_LEADING_ZEROS_V"
    RLP_LEADING_ZEROS_R = "TransactionException.RLP_LEADING_ZEROS_R"
    RLP_LEADING_ZEROS_S = "TransactionException.RLP_LEADING_ZEROS_S"
    RLP_LEADING_ZEROS_BASEFEE = "TransactionException.RLP_LEADING_ZEROS_BASEFEE"
    RLP_LEADING_ZEROS_PRIORITY_FEE = "TransactionException.RLP_LEADING_ZEROS_PRIORITY_FEE"
    RLP_LEADING_ZEROS_NONCE_SIZE = "TransactionException.RLP_LEADING_ZEROS_NONCE_SIZE"
    RLP_LEADING_ZEROS_DATA_SIZE = "TransactionException.RLP_LEADING_ZEROS_DATA_SIZE"
    ADDRESS_TOO_SHORT = "TransactionException.ADDRESS_TOO_SHORT"
    ADDRESS_TOO_LONG = "TransactionException.ADDRESS_TOO_LONG"
    RLP_INVALID_ACCESS_LIST_ADDRESS_TOO_SHORT = (
        "TransactionException.RLP_INVALID_ACCESS_LIST_ADDRESS_TOO_SHORT"
    )
    RLP_INVALID_ACCESS_LIST_ADDRESS_TOO_LONG = (
        "TransactionException.RLP_INVALID_ACCESS_LIST_ADDRESS_TOO_LONG"
    )
    RLP_INVALID_ACCESS_LIST_STORAGE_TOO_SHORT = (
        "TransactionException.RLP_INVALID_ACCESS_LIST_STORAGE_TOO_SHORT"
    )
    RLP_INVALID_ACCESS_LIST_STORAGE_TOO_LONG = (
        "TransactionException.RLP_INVALID_ACCESS_LIST_STORAGE_TOO_LONG"
    )

    # Transaction: ranges
    NONCE_OVERFLOW = "TransactionException.NONCE_OVERFLOW"
    GASLIMIT_OVERFLOW = "TransactionException.GASLIMIT_OVERFLOW"
    VALUE_OVERFLOW = "TransactionException.VALUE_OVERFLOW"
    GASPRICE_OVERFLOW = "TransactionException.GASPRICE_OVERFLOW"
    PRIORITY_OVERFLOW = "TransactionException.PRIORITY_OVERFLOW"
    GASLIMIT_PRICE_PRODUCT_OVERFLOW = "TransactionException.GASLIMIT_PRICE_PRODUCT_OVERFLOW"
    NONCE_IS_MAX = "TransactionException.NONCE_IS_MAX"
    NONCE_TOO_BIG = "TransactionException.NONCE_TOO_BIG"

    # Transaction: signature and type
    INVALID_SIGNATURE_VRS = "TransactionException.INVALID_SIGNATURE_VRS"
    INVALID_CHAINID = "TransactionException.INVALID_CHAINID"
    EC_RECOVERY_FAIL = "TransactionException.EC_RECOVERY_FAIL"
    TYPE_NOT_SUPPORTED = "TransactionException.TYPE_NOT_SUPPORTED"
    TYPE_1_TX_PRE_FORK = "TransactionException.TYPE_1_TX_PRE_FORK"
    TYPE_2_TX_PRE_FORK = "TransactionException.TYPE_2_TX_PRE_FORK"
    TYPE_3_TX_PRE_FORK = "TransactionException.TYPE_3_TX_PRE_FORK"
    TYPE_4_TX_PRE_FORK = "TransactionException.TYPE_4_TX_PRE_FORK"

    # Transaction: gas and fees
    INTRINSIC_GAS_TOO_LOW = "TransactionException.INTRINSIC_GAS_TOO_LOW"
    INTRINSIC_GAS_BELOW_FLOOR_GAS_COST = "TransactionException.INTRINSIC_GAS_BELOW_FLOOR_GAS_COST"
    GAS_LIMIT_EXCEEDS_MAXIMUM = "TransactionException.GAS_LIMIT_EXCEEDS_MAXIMUM"
    GAS_ALLOWANCE_EXCEEDED = "TransactionException.GAS_ALLOWANCE_EXCEEDED"
    INITCODE_SIZE_EXCEEDED = "TransactionException.INITCODE_SIZE_EXCEEDED"
    INSUFFICIENT_MAX_FEE_PER_GAS = "TransactionException.INSUFFICIENT_MAX_FEE_PER_GAS"
    PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS = (
        "TransactionException.PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS"
    )
    PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS_2 = (
        "TransactionException.PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS_2"
    )

    # Transaction: sender
    NONCE_MISMATCH_TOO_LOW = "TransactionException.NONCE_MISMATCH_TOO_LOW"
    NONCE_MISMATCH_TOO_HIGH = "TransactionException.NONCE_MISMATCH_TOO_HIGH"
    INSUFFICIENT_ACCOUNT_FUNDS = "TransactionException.INSUFFICIENT_ACCOUNT_FUNDS"
    SENDER_NOT_EOA = "TransactionException.SENDER_NOT_EOA"

    # Transaction: blobs
    TYPE_3_TX_ZERO_BLOBS = "TransactionException.TYPE_3_TX_ZERO_BLOBS"
    TYPE_3_TX_ZERO_BLOBS_PRE_FORK = "TransactionException.TYPE_3_TX_ZERO_BLOBS_PRE_FORK"
    TYPE_3_TX_BLOB_COUNT_EXCEEDED = "TransactionException.TYPE_3_TX_BLOB_COUNT_EXCEEDED"
    TYPE_3_TX_MAX_BLOB_GAS_ALLOWANCE_EXCEEDED = (
        "TransactionException.TYPE_3_TX_MAX_BLOB_GAS_ALLOWANCE_EXCEEDED"
    )
    TYPE_3_TX_INVALID_BLOB_VERSIONED_HASH = (
        "TransactionException.TYPE_3_TX_INVALID_BLOB_VERSIONED_HASH"
    )
    TYPE_3_TX_CONTRACT_CREATION = "TransactionException.TYPE_3_TX_CONTRACT_CREATION"
    TYPE_3_TX_WITH_FULL_BLOBS = "TransactionException.TYPE_3_TX_WITH_FULL_BLOBS"
    INSUFFICIENT_MAX_FEE_PER_BLOB_GAS = "TransactionException.INSUFFICIENT_MAX_FEE_PER_BLOB_GAS"

    # Transaction: authorizations
    TYPE_4_EMPTY_AUTHORIZATION_LIST = "TransactionException.TYPE_4_EMPTY_AUTHORIZATION_LIST"
    TYPE_4_TX_CONTRACT_CREATION = "TransactionException.TYPE_4_TX_CONTRACT_CREATION"
    TYPE_4_INVALID_AUTHORIZATION_FORMAT = "TransactionException.TYPE_4_INVALID_AUTHORIZATION_FORMAT"
    TYPE_4_INVALID_AUTHORITY_SIGNATURE = "TransactionException.TYPE_4_INVALID_AUTHORITY_SIGNATURE"
    TYPE_4_INVALID_AUTHORITY_SIGNATURE_S_TOO_HIGH = (
        "TransactionException.TYPE_4_INVALID_AUTHORITY_SIGNATURE_S_TOO_HIGH"
    )

    # Transaction: other
    LOG_MISMATCH = "TransactionException.LOG_MISMATCH"

    # Block: encoding
    RLP_STRUCTURES_ENCODING = "BlockException.RLP_STRUCTURES_ENCODING"
    RLP_WITHDRAWALS_NOT_READ = "BlockException.RLP_WITHDRAWALS_NOT_READ"
    RLP_INVALID_FIELD_OVERFLOW_64 = "BlockException.RLP_INVALID_FIELD_OVERFLOW_64"
    RLP_INVALID_ADDRESS = "BlockException.RLP_INVALID_ADDRESS"
    RLP_BLOCK_LIMIT_EXCEEDED = "BlockException.RLP_BLOCK_LIMIT_EXCEEDED"
    INCORRECT_BLOCK_FORMAT = "BlockException.INCORRECT_BLOCK_FORMAT"

    # Block: header
    UNKNOWN_PARENT = "BlockException.UNKNOWN_PARENT"
    UNKNOWN_PARENT_ZERO = "BlockException.UNKNOWN_PARENT_ZERO"
    INVALID_BLOCK_NUMBER = "BlockException.INVALID_BLOCK_NUMBER"
    INVALID_BLOCK_TIMESTAMP_OLDER_THAN_PARENT = (
        "BlockException.INVALID_BLOCK_TIMESTAMP_OLDER_THAN_PARENT"
    )
    INVALID_DIFFICULTY = "BlockException.INVALID_DIFFICULTY"
    INVALID_BASEFEE_PER_GAS = "BlockException.INVALID_BASEFEE_PER_GAS"
    INCORRECT_EXCESS_BLOB_GAS = "BlockException.INCORRECT_EXCESS_BLOB_GAS"
    INVALID_GASLIMIT = "BlockException.INVALID_GASLIMIT"
    GASLIMIT_TOO_BIG = "BlockException.GASLIMIT_TOO_BIG"
    INVALID_GAS_USED_ABOVE_LIMIT = "BlockException.INVALID_GAS_USED_ABOVE_LIMIT"
    BLOB_GAS_USED_ABOVE_LIMIT = "BlockException.BLOB_GAS_USED_ABOVE_LIMIT"
    EXTRA_DATA_TOO_BIG = "BlockException.EXTRA_DATA_TOO_BIG"
    EXTRA_DATA_INVALID_DAO = "BlockException.EXTRA_DATA_INVALID_DAO"

    # Block: header against body and execution
    INVALID_TRANSACTIONS_ROOT = "BlockException.INVALID_TRANSACTIONS_ROOT"
    INVALID_UNCLES_HASH = "BlockException.INVALID_UNCLES_HASH"
    INVALID_WITHDRAWALS_ROOT = "BlockException.INVALID_WITHDRAWALS_ROOT"
    INCORRECT_BLOB_GAS_USED = "BlockException.INCORRECT_BLOB_GAS_USED"
    INVALID_STATE_ROOT = "BlockException.INVALID_STATE_ROOT"
    INVALID_RECEIPTS_ROOT = "BlockException.INVALID_RECEIPTS_ROOT"
    INVALID_LOG_BLOOM = "BlockException.INVALID_LOG_BLOOM"
    INVALID_GAS_USED = "BlockException.INVALID_GAS_USED"
    INVALID_REQUESTS = "BlockException.INVALID_REQUESTS"
    GAS_USED_OVERFLOW = "BlockException.GAS_USED_OVERFLOW"

    # Block: uncles
    TOO_MANY_UNCLES = "BlockException.TOO_MANY_UNCLES"
    UNCLE_IN_CHAIN = "BlockException.UNCLE_IN_CHAIN"
    UNCLE_IS_ANCESTOR = "BlockException.UNCLE_IS_ANCESTOR"
    UNCLE_IS_BROTHER = "BlockException.UNCLE_IS_BROTHER"
    UNCLE_PARENT_INCORRECT = "BlockException.UNCLE_PARENT_INCORRECT"
    UNCLE_UNKNOWN_PARENT = "BlockException.UNCLE_UNKNOWN_PARENT"

    # Block: wrong side of a fork
    IMPORT_IMPOSSIBLE_LEGACY = "BlockException.IMPORT_IMPOSSIBLE_LEGACY"
    IMPORT_IMPOSSIBLE_LEGACY_WRONG_PARENT = "BlockException.IMPORT_IMPOSSIBLE_LEGACY_WRONG_PARENT"
    IMPORT_IMPOSSIBLE_LONDON_WRONG_PARENT = "BlockException.IMPORT_IMPOSSIBLE_LONDON_WRONG_PARENT"
    IMPORT_IMPOSSIBLE_PARIS_WRONG_POW = "BlockException.IMPORT_IMPOSSIBLE_PARIS_WRONG_POW"
    IMPORT_IMPOSSIBLE_PARIS_WRONG_POS = "BlockException.IMPORT_IMPOSSIBLE_PARIS_WRONG_POS"
    IMPORT_IMPOSSIBLE_LONDON_OVER_PARIS = "BlockException.IMPORT_IMPOSSIBLE_LONDON_OVER_PARIS"
    IMPORT_IMPOSSIBLE_DIFFICULTY_OVER_PARIS = (
        "BlockException.IMPORT_IMPOSSIBLE_DIFFICULTY_OVER_PARIS"
    )
    IMPORT_IMPOSSIBLE_UNCLES_OVER_PARIS = "BlockException.IMPORT_IMPOSSIBLE_UNCLES_OVER_PARIS"
    IMPORT_IMPOSSIBLE_SHANGHAI = "BlockException.IMPORT_IMPOSSIBLE_SHANGHAI"
    IMPORT_IMPOSSIBLE_PARIS_OVER_SHANGHAI = "BlockException.IMPORT_IMPOSSIBLE_PARIS_OVER_SHANGHAI"

    # Block: system contracts
    SYSTEM_CONTRACT_EMPTY = "BlockException.SYSTEM_CONTRACT_EMPTY"
    SYSTEM_CONTRACT_CALL_FAILED = "BlockException.SYSTEM_CONTRACT_CALL_FAILED"
    SYSTEM_CONTRACT_ADDRESS_OCCUPIED = "BlockException.SYSTEM_CONTRACT_ADDRESS_OCCUPIED"
    INVALID_DEPOSIT_EVENT_LAYOUT = "BlockException.INVALID_DEPOSIT_EVENT_LAYOUT"

    # Block: engine API payloads
    INVALID_BLOCK_HASH = "BlockException.INVALID_BLOCK_HASH"
    INVALID_VERSIONED_HASHES = "BlockException.INVALID_VERSIONED_HASHES"

    # Block: block access lists (EIP-7928)
    INVALID_BLOCK_ACCESS_LIST = "BlockException.INVALID_BLOCK_ACCESS_LIST"
    INVALID_BAL_HASH = "BlockException.INVALID_BAL_HASH"
    BLOCK_ACCESS_LIST_GAS_LIMIT_EXCEEDED = "BlockException.BLOCK_ACCESS_LIST_GAS_LIMIT_EXCEEDED"
    INVALID_BAL_EXTRA_ACCOUNT = "BlockException.INVALID_BAL_EXTRA_ACCOUNT"
    INVALID_BAL_MISSING_ACCOUNT = "BlockException.INVALID_BAL_MISSING_ACCOUNT"

    # Rules for which EEST has no name
    RLP_INVALID_FIELD = "TransactionException.RLP_INVALID_FIELD"
    RLP_NON_CANONICAL_SIZE = "TransactionException.RLP_NON_CANONICAL_SIZE"
    BLACKLISTED_ACCOUNT = "TransactionException.BLACKLISTED_ACCOUNT"
    INVALID_FEE_PAYER = "TransactionException.INVALID_FEE_PAYER"
    INVALID_SEAL = "BlockException.INVALID_SEAL"

    # StableNet's consensus, for which EEST has no names either
    WBFT_INVALID_EXTRA_DATA = "BlockException.WBFT_INVALID_EXTRA_DATA"
    WBFT_UNKNOWN_VALIDATORS = "BlockException.WBFT_UNKNOWN_VALIDATORS"
    WBFT_UNAUTHORIZED_PROPOSER = "BlockException.WBFT_UNAUTHORIZED_PROPOSER"
    WBFT_BLACKLISTED_PROPOSER = "BlockException.WBFT_BLACKLISTED_PROPOSER"
    WBFT_INVALID_PREPARED_SEAL = "BlockException.WBFT_INVALID_PREPARED_SEAL"
    WBFT_INVALID_COMMITTED_SEAL = "BlockException.WBFT_INVALID_COMMITTED_SEAL"
    WBFT_INVALID_PREV_PREPARED_SEAL = "BlockException.WBFT_INVALID_PREV_PREPARED_SEAL"
    WBFT_INVALID_PREV_COMMITTED_SEAL = "BlockException.WBFT_INVALID_PREV_COMMITTED_SEAL"
    WBFT_MISSING_SEAL = "BlockException.WBFT_MISSING_SEAL"
    WBFT_UNKNOWN_SEALER = "BlockException.WBFT_UNKNOWN_SEALER"
    WBFT_NO_QUORUM = "BlockException.WBFT_NO_QUORUM"
    WBFT_INVALID_SEAL_SIGNATURE = "BlockException.WBFT_INVALID_SEAL_SIGNATURE"
    WBFT_INVALID_RANDAO_REVEAL = "BlockException.WBFT_INVALID_RANDAO_REVEAL"
    WBFT_INVALID_RANDAO_MIX = "BlockException.WBFT_INVALID_RANDAO_MIX"
    WBFT_INVALID_GAS_TIP = "BlockException.WBFT_INVALID_GAS_TIP"
    WBFT_MISSING_EPOCH_INFO = "BlockException.WBFT_MISSING_EPOCH_INFO"
    WBFT_UNEXPECTED_EPOCH_INFO = "BlockException.WBFT_UNEXPECTED_EPOCH_INFO"
    WBFT_INVALID_EPOCH_INFO = "BlockException.WBFT_INVALID_EPOCH_INFO"


_BY_VALUE: Final = {reason.value: reason for reason in Rejection}

# Each pair names one rule, so either satisfies the other. Pairs do not chain: a type 1
# transaction before Berlin is no answer to TYPE_2_TX_PRE_FORK.
_SYNONYMS: Final = (
    {Rejection.NONCE_IS_MAX, Rejection.NONCE_TOO_BIG},
    {
        Rejection.PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS,
        Rejection.PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS_2,
    },
    {Rejection.TYPE_NOT_SUPPORTED, Rejection.TYPE_1_TX_PRE_FORK},
    {Rejection.TYPE_NOT_SUPPORTED, Rejection.TYPE_2_TX_PRE_FORK},
    {Rejection.TYPE_NOT_SUPPORTED, Rejection.TYPE_3_TX_PRE_FORK},
    {Rejection.TYPE_NOT_SUPPORTED, Rejection.TYPE_4_TX_PRE_FORK},
)

# Names for a special case of a wider rule, which the wider rule's name also satisfies.
_WIDER_RULE: Final = {
    Rejection.TYPE_3_TX_ZERO_BLOBS_PRE_FORK: Rejection.TYPE_3_TX_PRE_FORK,
    Rejection.IMPORT_IMPOSSIBLE_LEGACY: Rejection.INCORRECT_BLOCK_FORMAT,
    Rejection.IMPORT_IMPOSSIBLE_LEGACY_WRONG_PARENT: Rejection.INCORRECT_BLOCK_FORMAT,
    Rejection.IMPORT_IMPOSSIBLE_LONDON_WRONG_PARENT: Rejection.INCORRECT_BLOCK_FORMAT,
    Rejection.IMPORT_IMPOSSIBLE_SHANGHAI: Rejection.INCORRECT_BLOCK_FORMAT,
    Rejection.IMPORT_IMPOSSIBLE_PARIS_OVER_SHANGHAI: Rejection.INCORRECT_BLOCK_FORMAT,
}

# Names that covered a second rule until that got a name of its own, as older releases still show.
_SPLIT_OFF: Final = {
    Rejection.INTRINSIC_GAS_TOO_LOW: Rejection.INTRINSIC_GAS_BELOW_FLOOR_GAS_COST,
}

_SIGNATURE_RULES: Final = (Rejection.INVALID_SIGNATURE_VRS, Rejection.INVALID_CHAINID)


_PREFIXED: Final = re.compile("(transaction|block)exception", re.IGNORECASE)


class Expected(NamedTuple):
    """An expected exception such as `A|B`, with its alternatives sorted by kind."""

    reasons: frozenset[Rejection]  # Those that satisfy the names that we know.
    unknown: str  # What is wrong with the first name that we do not know, if there is one.
    has_free_text: bool


@lru_cache(maxsize=1024)
def read_expected(text: str) -> Expected:
    """An empty alternative names nothing, so it is met by nothing."""
    reasons: set[Rejection] = set()
    unknown, has_free_text = "", False
    for name in filter(None, map(str.strip, text.split("|"))):
        if rule := _BY_VALUE.get(name) or Rejection.__members__.get(name):
            reasons |= _satisfying(rule)
        elif name in LEGACY_NAMES:
            reasons.update(*(_satisfying(Rejection[modern]) for modern in LEGACY_NAMES[name]))
        elif not unknown and not (unknown := _complaint(name)):
            has_free_text = True
    return Expected(frozenset(reasons), unknown, has_free_text)


def _complaint(name: str) -> str:
    """Empty for free text: what has neither a prefix nor nearly the spelling of a known name."""
    from difflib import get_close_matches

    is_prefixed = _PREFIXED.match(name) is not None
    words = name.replace(",", " ").split() or [name]
    is_list = any(word in _BY_VALUE for word in words)
    if len(words) > 1 and not (is_prefixed or is_list):
        return ""
    spellings = {each.name.lower(): each.value for each in Rejection}
    if not is_prefixed:
        spellings = {each.lower(): each for each in LEGACY_NAMES} | spellings
    bare = words[0][:120].rstrip(".").rpartition(".")[2].lower()
    nearest = get_close_matches(bare, spellings, n=1, cutoff=0 if is_prefixed or is_list else 0.85)
    if not nearest:
        return ""
    return f"unknown exception {name[:120]!r}; the nearest known name is {spellings[nearest[0]]}"


def accepted_reasons(expected: str) -> frozenset[Rejection] | None:
    """The reasons that satisfy a fixture's expected exception. None if any will, for free text."""
    found = read_expected(expected)
    return None if found.has_free_text and not found.unknown else found.reasons


def blames_signature(expected: str | None) -> bool:
    """Whether a fixture expects a signature to be refused. Its `sender` then never signed."""
    return not read_expected(expected or "").reasons.isdisjoint(_SIGNATURE_RULES)


def all_broken(named: frozenset[Rejection], found: frozenset[Rejection]) -> frozenset[Rejection]:
    """With every rule that was `found` broken, provided that one that was `named` is among them."""
    return named | found if any(_satisfying(each) & found for each in named) else named


def _satisfying(reason: Rejection) -> set[Rejection]:
    synonyms = (pair for pair in _SYNONYMS if reason in pair)
    return {reason, _WIDER_RULE.get(reason, reason), _SPLIT_OFF.get(reason, reason)}.union(
        *synonyms
    )
