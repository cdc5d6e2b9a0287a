"""The JSON lines report: writing it, and reading it back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import msgspec
from attrs import asdict

from ethfixtures.suite.causes.stated import stated_cause
from ethfixtures.suite.reports.causes import cause_of
from ethfixtures.suite.reports.setting import Setting
from ethfixtures.suite.reports.wording import ACCEPTED, rerun_command, trace_command
from ethfixtures.verifiers.results import Mismatch, Result, Status

VERSION = 1
"""Goes up when a key changes its meaning or goes; not for a new key."""


class _Line(msgspec.Struct, omit_defaults=True, gc=False):
    version: int
    id: str
    path: str
    name: str
    format: str
    fork: str
    index: int | None
    scheme: str
    status: Status
    reason: str
    seconds: float
    state_root: str | None = None
    mismatches: tuple[Mismatch, ...] = ()
    unchecked: tuple[str, ...] = ()
    eip7610: bool | None = None
    cause: str = ""
    opcode: str = ""
    rerun: str = ""
    diagnosis: dict[str, object] | None = None
    run: dict[str, str] | None = None  # On the first line, so that every line is still a result.


class Outcome(msgspec.Struct, gc=False):
    """A line as it is read back. Those of 0.1.0 have no `cause` and no `run`."""

    id: str
    path: str
    name: str
    status: Status
    fork: str = ""
    index: int | None = None
    scheme: str = ""
    reason: str = ""
    mismatches: tuple[Mismatch, ...] = ()
    cause: str = ""
    run: dict[str, str] | None = None

    @property
    def told_cause(self) -> str:
        return self.cause or stated_cause(self.status, self.reason, self.mismatches)


class _Versioned(msgspec.Struct):
    version: int


class LinesReport:
    """Written as results come, so that it is whole up to its last line whenever a run ends."""

    OPENING = rb'\{\s*"version":\s*\d+,\s*"id":'

    def __init__(self, file: IO[bytes], setting: Setting) -> None:
        self._file = file
        self._flags = setting.flags
        self._tested: dict[str, str] | None = setting.tested
        self._encode = msgspec.json.Encoder().encode_lines

    def add(self, results: Sequence[Result]) -> None:
        self._file.write(self._encode(map(self._line, results)))
        self._file.flush()

    def finish(self, notes: Sequence[str], *, succeeded: bool) -> None:
        """Every line is a result, so there is nothing to add."""

    def _line(self, result: Result) -> _Line:
        line = _Line(
            VERSION,
            result.id,
            result.path,
            result.name,
            result.format,
            result.fork,
            result.index,
            result.scheme,
            result.status,
            result.reason,
            round(result.seconds, 6),
            None if result.state_root is None else f"0x{result.state_root.hex()}",
            result.mismatches,
            result.unchecked,
            result.eip7610,
        )
        if result.status not in ACCEPTED:
            line.cause, line.opcode = cause_of(result), result.cause.opcode if result.cause else ""
            line.rerun = rerun_command(result, self._flags)
            line.diagnosis = self._diagnosis(result)
        line.run, self._tested = self._tested, None
        return line

    def _diagnosis(self, result: Result) -> dict[str, object] | None:
        if (found := result.diagnosis) is None:
            return None
        keys = asdict(found, recurse=False) | {"trace": list(map(msgspec.Raw, found.trace))}
        keys["reference_step"] = msgspec.Raw(found.reference_step or "null")
        has_steps = keys.pop("untraced") or found.trace
        return keys | {"trace_command": trace_command(result, self._flags) if has_steps else ""}


def outcomes(lines: Iterable[bytes]) -> Iterator[Outcome]:
    versioned, decode = (
        msgspec.json.Decoder(_Versioned).decode,
        msgspec.json.Decoder(Outcome).decode,
    )
    for number, line in enumerate(lines, 1):
        if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
            continue
        try:
            version = versioned(line).version
            outcome = decode(line) if version == VERSION else None
        except (ValueError, RecursionError, msgspec.MsgspecError) as error:
            raise ValueError(f"line {number} is not a line of a report: {error}") from None
        if outcome is None:
            raise ValueError(f"the report has version {version}; we read {VERSION}")
        yield outcome
