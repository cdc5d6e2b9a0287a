"""All that a suite can reach under a fork, by name, and which of it one case does."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ethfixtures.evm.census import BAD_STACK, NO_GAS, REFUSED, STATIC, SUCCESS
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.forks.opcodes import Opcode
from ethfixtures.forks.precompiles import Precompile
from ethfixtures.models.rejections import Rejection
from ethfixtures.verifiers.coverage.mutants import new_entries, place_of, rule_of
from ethfixtures.verifiers.coverage.watching import Reach

KINDS = ("opcodes", "precompiles", "transaction types", "rejections")

_ENDINGS = {
    SUCCESS: "success",
    NO_GAS: "out of gas",
    BAD_STACK: "bad stack",
    STATIC: "static",
    REFUSED: "bad input",
}
_WRITERS = ("SSTORE", "TSTORE", "CREATE", "CREATE2", "CALL", "SELFDESTRUCT")
_CHOOSY = ("JUMP", "JUMPI", "RETURNDATACOPY", "DUPN", "SWAPN", "EXCHANGE")
_TAKE_ANY_INPUT = (
    *("ecrecover", "sha256", "ripemd160", "identity"),
    *("modexp_eip198", "modexp_eip2565", "p256_verify"),
)


def _mines(fork: Fork) -> bool:
    return fork.consensus is Consensus.ETHASH


def _is_staked(fork: Fork) -> bool:
    return fork.consensus is Consensus.BEACON


# Which forks have a rejection, by parts of its name. The first row that fits decides.
_REJECTIONS: tuple[tuple[str, Callable[[Fork], object]], ...] = (
    # Second names, under which the engine reports nothing.
    ("NONCE_TOO_BIG PER_GAS_2 ZERO_BLOBS_PRE_FORK LOG_MISMATCH ADDRESS_OCCUPIED", lambda _: False),
    ("IMPOSSIBLE_LEGACY LONDON_WRONG_PARENT SHANGHAI", lambda _: False),
    ("TYPE_1_TX_PRE", lambda fork: 1 not in fork.transaction_types),
    ("TYPE_2_TX_PRE", lambda fork: 2 not in fork.transaction_types),
    ("TYPE_3_TX_PRE", lambda fork: 3 not in fork.transaction_types),
    ("TYPE_4_TX_PRE", lambda fork: 4 not in fork.transaction_types),
    ("WBFT_", lambda fork: fork.consensus is Consensus.WBFT),
    ("BLACKLISTED FEE_PAYER", lambda fork: fork.stablenet),
    ("BLOCK_ACCESS_LIST _BAL_", lambda fork: fork.has_block_access_list),
    ("ACCESS_LIST", lambda fork: 1 in fork.transaction_types),
    ("BLOB VERSIONED_HASHES", lambda fork: fork.blobs),
    ("TYPE_4", lambda fork: 4 in fork.transaction_types),
    ("PRIORITY BASEFEE MAX_FEE", lambda fork: fork.has_base_fee),
    ("WITHDRAWALS", lambda fork: fork.has_withdrawals),
    ("REQUESTS SYSTEM_CONTRACT DEPOSIT", lambda fork: fork.has_requests),
    ("UNCLE_ TOO_MANY_UNCLES INVALID_SEAL DAO", _mines),
    ("PARIS INVALID_BLOCK_HASH", _is_staked),
    ("EXTRA_DATA_TOO_BIG", lambda fork: fork.consensus is not Consensus.WBFT),
    ("FLOOR", lambda fork: fork.gas.floor_token),
    ("EXCEEDS_MAXIMUM", lambda fork: fork.max_transaction_gas is not None),
    ("INITCODE", lambda fork: fork.gas.transaction_initcode_word),
    ("BLOCK_LIMIT", lambda fork: fork.max_block_size is not None),
    ("CHAINID", lambda fork: fork.has_replay_protection),
)

Mark = tuple[str, object, int]
"""A kind, which one of that kind, and for an opcode or a precompile how it ended."""


class Target(NamedTuple):
    """Something that a case can reach."""

    kind: str
    subject: str
    ending: str = ""

    @property
    def name(self) -> str:
        return f"{self.subject}: {self.ending}" if self.ending else self.subject


def marks_of(reach: Reach) -> list[Mark]:
    ended = [("opcodes", byte, bits) for byte, bits in enumerate(reach.opcodes) if bits]
    ended += [("precompiles", address, bits) for address, bits in reach.precompiles]
    return [
        *((kind, place, bit) for kind, place, bits in ended for bit in _ENDINGS if bits & bit),
        *(("transaction types", each, 0) for each in reach.transaction_types),
        *(("rejections", each, 0) for each in reach.rejections),
    ]


def targets_of(fork: Fork, since: Fork | None, met: set[Mark]) -> Iterator[tuple[Mark, Target]]:
    """What is known to be possible, and anything else of the fork's that was `met`."""
    mark: Mark
    has_static_calls = any(each.name == "STATICCALL" for each in fork.opcodes)
    for entry in new_entries(fork, since):
        kind = "opcodes" if isinstance(entry, Opcode) else "precompiles"
        for bit, ending in _ENDINGS.items():
            is_possible = _can_end(entry, bit) and (bit != STATIC or has_static_calls)
            if (mark := (kind, place_of(entry), bit)) in met or is_possible:
                yield mark, Target(kind, rule_of(entry), ending)
    for each in sorted(fork.transaction_types - (since.transaction_types if since else set())):
        yield ("transaction types", each, 0), Target("transaction types", f"type {each}")
    for reason in Rejection:
        mark = ("rejections", reason, 0)
        if (_has(fork, reason) and not _has(since, reason)) or (mark in met and since is None):
            yield mark, Target("rejections", reason.value)


def _has(fork: Fork | None, reason: Rejection) -> bool:
    tests = (test for parts, test in _REJECTIONS if any(p in reason.name for p in parts.split()))
    return fork is not None and bool(next(tests, bool)(fork))


def _can_end(entry: Opcode | Precompile, ending: int) -> bool:
    is_built_in, name = entry.run is None, entry.name
    if ending == SUCCESS:
        return True
    if isinstance(entry, Precompile):
        is_choosy = is_built_in and name not in _TAKE_ANY_INPUT
        return ending == NO_GAS or (ending == REFUSED and is_choosy)
    if ending == NO_GAS:
        return entry.gas > 0 or (is_built_in and name not in ("STOP", "SELFDESTRUCT"))
    if ending == BAD_STACK:
        return entry.pops > 0 or entry.pushes > 0
    if ending == STATIC:
        return is_built_in and (name in _WRITERS or name.startswith("LOG"))
    return is_built_in and name in _CHOOSY
