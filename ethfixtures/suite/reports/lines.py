"""The JSON lines report: writing it, and reading its failures back."""

from collections.abc import Iterable, Sequence
from typing import IO

import msgspec
from attrs import asdict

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
    state_root: str | None = None
    mismatches: tuple[Mismatch, ...] = ()
    unchecked: tuple[str, ...] = ()
    eip7610: bool | None = None
    rerun: str = ""
    diagnosis: dict[str, object] | None = None


class _Outcome(msgspec.Struct):
    version: int
    id: str = ""
    status: str = ""


class LinesReport:
    """Written as results come, so that it is whole up to its last line whenever a run ends."""

    OPENING = rb'\{\s*"version":\s*\d+,\s*"id":'

    def __init__(self, file: IO[bytes], flags: Sequence[str]) -> None:
        self._file = file
        self._flags = flags
        self._encode = msgspec.json.Encoder().encode_lines

    def add(self, results: Sequence[Result]) -> None:
        self._file.write(self._encode(map(self._line, results)))
        self._file.flush()

    def finish(self, notes: Sequence[str], *, succeeded: bool) -> None:
        """Every line is a result, so there is nothing to add."""

    def _line(self, result: Result) -> _Line:
        return _Line(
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
            None if result.state_root is None else f"0x{result.state_root.hex()}",
            result.mismatches,
            result.unchecked,
            result.eip7610,
            "" if result.status in ACCEPTED else rerun_command(result, self._flags),
            self._diagnosis(result),
        )

    def _diagnosis(self, result: Result) -> dict[str, object] | None:
        if (found := result.diagnosis) is None:
            return None
        keys = asdict(found, recurse=False) | {"trace": list(map(msgspec.Raw, found.trace))}
        has_steps = keys.pop("untraced") or found.trace
        return keys | {"trace_command": trace_command(result, self._flags) if has_steps else ""}


def failed_ids(lines: Iterable[bytes]) -> list[str]:
    """The ids in a report whose status fails a run."""
    decode = msgspec.json.Decoder(_Outcome).decode
    ids = []
    for number, line in enumerate(lines, 1):
        if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
            continue
        try:
            outcome = decode(line)
        except (ValueError, RecursionError, msgspec.MsgspecError) as error:
            raise ValueError(f"line {number} is not a line of a report: {error}") from None
        if outcome.version != VERSION:
            raise ValueError(f"the report has version {outcome.version}; we read {VERSION}")
        if outcome.status not in ACCEPTED:
            ids.append(outcome.id)
    return ids
