"""What verifying a case gives."""

from enum import StrEnum

from attrs import frozen

from ethfixtures.models.value import Value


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
class Mismatch:
    """One claim of a fixture that does not hold."""

    claim: str  # The fixture's own name for it, such as `hash` or `blocks[2].blockHeader.gasUsed`.
    expected: str
    found: str

    def __str__(self) -> str:
        return f"{self.claim}: expected {self.expected}, found {self.found}"


@frozen
class Case:
    """One thing in a fixture that passes or fails by itself."""

    fork: str = ""
    index: int | None = None  # Its position, where a fixture has several under one fork.


@frozen(kw_only=True)
class Verdict:
    """What a verifier finds. Any mismatch fails the case; `status` is for the other outcomes."""

    mismatches: tuple[Mismatch, ...] = ()
    state_root: bytes | None = None
    status: Status | None = None
    reason: str = ""


@frozen(kw_only=True)
class Diagnosis:
    """An `Explanation` as the text that reports show."""

    block: int | None = None
    transaction: int | None = None
    remarks: tuple[str, ...] = ()
    differences: tuple[Mismatch, ...] = ()
    changes: tuple[str, ...] = ()  # Left out where accounts are known to differ.
    trace: tuple[str, ...] = ()  # JSON lines.
    untraced: bool = False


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
    unchecked: tuple[str, ...] = ()  # JSON paths of the fixture's fields that we do not know.
    diagnosis: Diagnosis | None = None  # Only a run gives one, to its first failures.

    @property
    def id(self) -> str:
        return case_id(self.path, self.name, self.fork, self.index)

    def __str__(self) -> str:
        scheme = f" [{self.scheme}]" if self.scheme else ""
        return f"{self.status} {self.id}{scheme}{f': {self.reason}' if self.reason else ''}"


def case_id(path: str, name: str, fork: str = "", index: int | None = None) -> str:
    """The path and the test's name, then fork and index: `add.json::add/Osaka/0`."""
    test = "/".join(part for part in (name, fork, "" if index is None else str(index)) if part)
    return f"{path}::{test}" if path and test else path or test
