"""A filled test, with what became of its transactions."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Literal, NamedTuple, TypeAlias

from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.engine import EngineTest
from ethfixtures.models.state import Indexes, StateTest
from ethfixtures.models.transaction import TransactionTest

Format: TypeAlias = Literal["state", "blockchain", "engine", "transaction"]
Fillable: TypeAlias = StateTest | BlockchainTest | EngineTest | TransactionTest


class Fate(StrEnum):
    REJECTED = "rejected"
    VALID = "valid"  # And no more is known.
    SUCCESS = "success"
    FAILURE = "failure"


Fates: TypeAlias = tuple[tuple[Fate, ...], ...]
"""For each block, one rejection or else a fate for each transaction. A lone one is as a block."""

REJECTED_BLOCK = (Fate.REJECTED,)


class Variant(NamedTuple):
    """A case of the filled test, and the place in the source from which it came."""

    fork: str
    position: int | None = None
    indexes: Indexes | None = None


class Filled(NamedTuple):
    test: Fillable
    fates: Mapping[Variant, Fates]


def fate_of_call(succeeded: bool) -> Fate:
    return Fate.SUCCESS if succeeded else Fate.FAILURE
