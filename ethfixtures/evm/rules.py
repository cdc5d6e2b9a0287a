"""A fork in the form that the machine runs from, worked out once."""

# Compiled by mypyc.

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Final, final

from ethfixtures.evm.anzeon import AnzeonPolicy
from ethfixtures.evm.instructions.table import bind
from ethfixtures.evm.policy import Policy
from ethfixtures.evm.program import InstructionTable
from ethfixtures.evm.tracing import opcode_name
from ethfixtures.evm.words import to_address
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.opcodes import Opcode
from ethfixtures.forks.precompiles import Precompile
from ethfixtures.models.primitives import Address

if TYPE_CHECKING:
    from mypy_extensions import i64

    from ethfixtures.evm.census import Census

SYSTEM_ADDRESS: Final = Address(b"\xff" * 19 + b"\xfe")


@final
class Rules:
    def __init__(self, fork: Fork) -> None:
        self.fork: Final = fork
        self.census: Final[Census | None] = getattr(fork, "census", None)
        self.table: Final = _table(fork.opcodes, False, self.census is not None)
        self.stepping_table: Final = _table(fork.opcodes, True, False)
        self.own_names: Final[dict[int, str]] = {
            each.byte: each.name for each in fork.opcodes if each.name != opcode_name(each.byte)
        }
        self.policy: Final = Policy() if fork.stablenet is None else AnzeonPolicy(fork.stablenet)
        self.precompiles: Final[dict[bytes, Precompile]] = {
            to_address(precompile.address): precompile for precompile in fork.precompiles
        }
        self.natives: Final = set(self.policy.native_addresses())
        self.always_warm: Final[set[bytes]] = (
            self.natives.union(self.precompiles) if fork.warms_at_start else set()
        )
        stablenet, logger = fork.stablenet, SYSTEM_ADDRESS if fork.logs_transfers else None
        self.transfer_logger: Final = (
            logger if stablenet is None else Address(to_address(stablenet.coin_adapter))
        )
        self.logs_self_transfers: Final = stablenet is not None
        # Copied from the fork, since the loop reads a native attribute much faster.
        self.max_stack_height: Final[i64] = fork.max_stack_height
        self.max_call_depth: Final = fork.max_call_depth
        self.retains_call_gas: Final = fork.retains_call_gas
        self.cold_call: Final = fork.gas.cold_call
        self.cold_delegation: Final = fork.gas.cold_delegation
        self.new_account_state_gas: Final = fork.state_gas.new_account
        self.new_slot_state_gas: Final = fork.state_gas.new_slot
        self.memory_word: Final = fork.gas.memory_word
        self.memory_divisor: Final = fork.gas.memory_quadratic_divisor


@lru_cache(maxsize=128)
def _table(opcodes: tuple[Opcode, ...], stepping: bool, counting: bool) -> InstructionTable:
    """Forks with the same opcodes share a table, and so the code decoded under it."""
    return InstructionTable(bind(opcodes), stepping, counting)


@lru_cache(maxsize=128)
def rules_of(fork: Fork) -> Rules:
    return Rules(fork)
