"""The mutants that no test could notice, and why. They are still tried, and count for nothing."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import NamedTuple

from attrs import evolve

from ethfixtures.chain.transaction import SYSTEM_CALL_GAS
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.forks.gas import StateGas
from ethfixtures.verifiers.coverage.mutants import Mutant
from ethfixtures.wire.transaction import FEE_DELEGATED, LEGACY, SET_CODE

_FRAME_MAKERS = ("CALL", "CALLCODE", "DELEGATECALL", "STATICCALL", "CREATE", "CREATE2")


class Excuse(NamedTuple):
    mutants: tuple[str, ...]  # Patterns for `RULE: CHANGE`.
    holds: Callable[[Fork], object]
    reason: str


def _lacks_gas_for_depth(fork: Fork) -> bool:
    """Each call keeps a 64th back, so the deepest would be left too little to make another."""
    cap = fork.max_execution_gas or fork.max_transaction_gas
    if cap is None or not fork.retains_call_gas or fork.gas.call_stipend > fork.gas.call_value:
        return False
    cheapest = min((it.gas for it in fork.opcodes if it.name in _FRAME_MAKERS), default=0)
    return max(cap, SYSTEM_CALL_GAS) * (63 / 64) ** (fork.max_call_depth - 1) < cheapest


def _has_no_state_gas(fork: Fork) -> bool:
    return evolve(fork.state_gas, system_call_reservoir=0) == StateGas()


EXCUSES = (
    Excuse(
        ("block_reward: *", "difficulty_formula: *", "bomb_delay: *"),
        lambda fork: fork.consensus is not Consensus.ETHASH,
        "only proof of work has it",
    ),
    Excuse(
        ("max_call_depth: *",),
        _lacks_gas_for_depth,
        "under the cap on a transaction's gas, no call gets so deep",
    ),
    Excuse(
        ("storage_blocks_creation: *", "creation_keeps_storage: *"),
        lambda fork: fork.stablenet is None,
        "EIP-7610 was withdrawn and sound clients differ, so no test may pin it",
    ),
    Excuse(
        ("logs_transfers: *",),
        lambda fork: fork.stablenet is not None,
        "StableNet logs every payment in its own way",
    ),
    Excuse(
        ("gas.floor_token: +1",),
        lambda fork: not (fork.gas.floor_token or fork.self_destructs.refund),
        "data costs more than so low a floor, and no refund is more than what was paid",
    ),
    Excuse(
        ("off_after_merge: without warm_delegation",),
        lambda fork: "cold_delegation" in fork.off_after_merge,
        "a delegate is priced only where it can be cold",
    ),
    Excuse(
        ("has_create2_factory: *",),
        lambda fork: True,
        "only filling reads it: a client neither installs nor checks the factory",
    ),
    Excuse(
        ("gas_per_listed_item: *",),
        lambda fork: not fork.has_block_access_list,
        "there is no block access list",
    ),
    Excuse(
        ("has_builder_requests: *",),
        lambda fork: not fork.has_requests,
        "a block gathers no requests",
    ),
    Excuse(
        ("gas.access_list_*",),
        lambda fork: fork.transaction_types <= {LEGACY},
        "no type of transaction has an access list",
    ),
    Excuse(
        ("gas.authori*", "state_gas.new_delegation: *"),
        lambda fork: SET_CODE not in fork.transaction_types,
        "no type of transaction has authorizations",
    ),
    Excuse(
        ("gas.warm_delegation: *", "charges_recipient_delegation: *"),
        lambda fork: not (fork.follows_delegations or fork.gas.cold_delegation),
        "there are no delegations",
    ),
    Excuse(
        ("storage_writes.unchanged: *",),
        lambda fork: not fork.storage_writes.net_metered,
        "writes are not net metered",
    ),
    Excuse(
        ("warms_at_start: *", "warms_coinbase: *"),
        lambda fork: not (fork.warms_at_start or fork.gas.cold_account or fork.gas.cold_sload),
        "no access is cold",
    ),
    Excuse(
        ("delegates_fees: *",),
        lambda fork: FEE_DELEGATED not in fork.transaction_types,
        "no type of transaction has a fee payer",
    ),
    Excuse(
        ("state_gas.system_call_reservoir: *",),
        _has_no_state_gas,
        "nothing costs state gas",
    ),
    Excuse(
        ("gas.floor_zero_byte_tokens: *",),
        lambda fork: not fork.gas.floor_token,
        "data has no floor price",
    ),
)


def excuse_for(mutant: Mutant, fork: Fork) -> str:
    for patterns, holds, reason in EXCUSES:
        if any(fnmatchcase(mutant.name, each) for each in patterns) and holds(fork):
            return reason
    return ""
