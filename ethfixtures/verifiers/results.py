"""What verifying a case gives."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from attrs import define, field, frozen

from ethfixtures.models.value import Plain, Value

if TYPE_CHECKING:
    from ethfixtures.chain.consensus.protocol import ChainSettings
    from ethfixtures.engines.case import StateCase
    from ethfixtures.engines.chains import Chain, Import
    from ethfixtures.engines.protocol import Execution
    from ethfixtures.models.account import Allocation
    from ethfixtures.models.rejections import Rejection
    from ethfixtures.wire.header import Header


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    KNOWN_FAILURE = "known-failure"
    SKIP = "skip"
    UNSUPPORTED = "unsupported"  # An unknown fork or format, or a case past a stated limit.
    MALFORMED = "malformed"
    TIMEOUT = "timeout"
    ERROR = "error"  # Our own fault, or the engine's crash.


class MalformedCaseError(ValueError):
    """The test loads, but this case of it makes no sense. Verifying turns it into a status."""


NO_CASE = "the test holds no case"


@frozen
class Mismatch(Plain):
    """One claim of a fixture that does not hold."""

    claim: str  # The fixture's own name for it, such as `hash` or `blocks[2].blockHeader.gasUsed`.
    expected: str
    found: str

    def __str__(self) -> str:
        return f"{self.claim}: expected {self.expected}, found {self.found}"


@frozen
class UnknownName(Mismatch):
    """An expected exception that we cannot judge. It makes the case `unsupported`."""


@frozen
class Case:
    """One thing in a fixture that passes or fails by itself."""

    fork: str = ""
    index: int | None = None  # Its position, where a fixture has several under one fork.


class StateRun(NamedTuple):
    """What the engine was given for a state test's case, and what it gave."""

    case: "StateCase"
    execution: "Execution"
    accounts_differ: bool  # The mismatches list some.


class Culprit(NamedTuple):
    """The transaction at fault in a block, and why it is taken to be."""

    transaction: int
    ground: str


Found = tuple[Iterable[Mismatch], Culprit | None]
"""Mismatches, and the transaction that they are about, if it is one."""


class Refused(NamedTuple):
    """A block that was rejected. It has no header if it does not decode."""

    header: "Header | None"
    reasons: "frozenset[Rejection]"
    error: str
    code: int | None = None  # The Engine API's, for a call that is itself wrong.


@define
class ChainRun:
    """A chain as its verifier leaves it. Blocks go by their position in the fixture."""

    chain: "Chain"
    genesis: "Header"
    accounts: "Allocation"
    settings: "ChainSettings"
    accepted: dict[int, bytes] = field(factory=dict)  # The RLP of each.
    refused: dict[int, Refused] = field(factory=dict)
    mismatches: list[Mismatch] = field(factory=list)
    unchecked: list[str] = field(factory=list)
    eip7610: bool | None = None
    accounts_differ: bool = False
    block: int | None = None  # The first about which a claim fails.
    culprit: Culprit | None = None  # The first of its transactions about which a claim fails.
    last_import: "tuple[int, Import] | None" = None  # Up to that block, and with its position.

    def blame(self, found: Iterable[Mismatch], block: int, culprit: Culprit | None = None) -> None:
        """Add any mismatches, as being about this block."""
        for each in found:
            self.mismatches.append(each)
            if self.block in (None, block):
                self.block, self.culprit = block, self.culprit or culprit

    def outcome_of(self, block: int) -> "Import | None":
        """For the block at fault. None if it never reached the engine."""
        return self.last_import[1] if self.last_import and self.last_import[0] == block else None

    def verdict(self, state_root: bytes) -> "Verdict":
        return Verdict(
            mismatches=tuple(self.mismatches),
            state_root=state_root,
            unchecked=tuple(self.unchecked),
            eip7610=self.eip7610,
            run=self,
        )


@frozen(kw_only=True)
class Verdict(Plain):
    """What a verifier finds. Any mismatch fails the case; `status` is for the other outcomes."""

    mismatches: tuple[Mismatch, ...] = ()
    state_root: bytes | None = None
    status: Status | None = None
    reason: str = ""
    cause: str = ""  # What would account for the mismatches.
    unchecked: tuple[str, ...] = ()  # Claims that could not be compared.
    eip7610: bool | None = None  # As in `Result`.
    kept_storage: bool = False
    run: StateRun | ChainRun | None = None  # A result drops it, so it never leaves its process.


@frozen(kw_only=True)
class Findings(Plain):
    """What looking into a case shows. `remarks` say why any part is missing."""

    block: int | None = None  # Its position in the fixture's blocks or payloads.
    transaction: int | None = None  # Its position in that block; 0 in a state test.
    remarks: tuple[str, ...] = ()
    # From the fixture's post-state, where a rejection kept the verifier from comparing it.
    differences: tuple[Mismatch, ...] = ()
    untraced: bool = False  # There are steps, or may be, that `trace` leaves out.
    first_step: int = 0  # The number, from 0, of the first step in `trace`.


@frozen(kw_only=True)
class Diagnosis(Findings):
    """An `Explanation` as the text that reports show."""

    changes: tuple[str, ...] = ()  # Left out where accounts are known to differ.
    trace: tuple[str, ...] = ()  # JSON lines.
    parting: int | None = None  # The first step in which the engine differs from the built-in one.
    reference_step: str = ""  # The built-in engine's line for that step, if it has one.


class Cause(NamedTuple):
    """Why a case fails, and what it takes to choose and present one case for many."""

    text: str  # The same for failures that look like one fault's.
    opcode: str = ""  # The instruction that is blamed.
    size: int = 0  # Of the test, in about bytes.
    description: str = ""  # The test's own.
    source: str = ""


@frozen(kw_only=True)
class Result(Value):
    """The outcome of one case under one storage variant."""

    path: str
    name: str
    status: Status
    format: str = ""
    fork: str = ""
    index: int | None = None
    scheme: str = ""  # Empty for formats that store no state.
    reason: str = ""
    mismatches: tuple[Mismatch, ...] = ()
    state_root: bytes | None = None
    unchecked: tuple[str, ...] = ()  # JSON paths of unknown fields, and of reasons in free text.
    # For a case that reached a creation over bare storage: whether that was a collision.
    eip7610: bool | None = None
    remarks: tuple[str, ...] = ()  # What `reason` says besides the mismatches.
    diagnosis: Diagnosis | None = None  # Only a run gives one, to its first failures.
    cause: Cause | None = None  # Only a run that diagnoses gives one.
    seconds: float = field(default=0.0, eq=False, repr=False)  # Only a run measures it.

    @property
    def id(self) -> str:
        return case_id(self.path, self.name, self.fork, self.index)

    def __str__(self) -> str:
        scheme = f" [{self.scheme}]" if self.scheme else ""
        reason = f": {self.reason}" if self.reason else ""
        unchecked = f" (unchecked: {', '.join(self.unchecked)})" if self.unchecked else ""
        return f"{self.status} {self.id}{scheme}{reason}{unchecked}"


def case_id(path: str, name: str, fork: str = "", index: int | None = None) -> str:
    """The path and the test's name, then fork and index: `add.json::add/Osaka/0`."""
    test = "/".join(part for part in (name, fork, "" if index is None else str(index)) if part)
    return f"{path}::{test}" if path and test else path or test
