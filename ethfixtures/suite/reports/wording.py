"""The words that every kind of report uses for a result."""

import shlex
from collections.abc import Sequence
from typing import Protocol

from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.verifiers.results import Diagnosis, Result, Status, case_id

ACCEPTED = frozenset((Status.PASS, Status.KNOWN_FAILURE, Status.SKIP))
"""The statuses that do not fail a run."""

_MOST_MISMATCHES = 20


class Named(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def fork(self) -> str: ...
    @property
    def index(self) -> int | None: ...


def printable(text: str) -> str:
    """Spell out control characters, which could steer a terminal and are not allowed in XML."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def title(result: Result) -> str:
    return printable(f"{result.id} [{result.scheme}]" if result.scheme else result.id)


def short_id(result: Named, root: str) -> str:
    """Without the folder `root`, and without what the id says twice."""
    path, name, fork, index = result.path.removeprefix(root), result.name, result.fork, result.index
    source, _, own_name = name.rpartition("::")
    if source:  # EEST's names begin with their module, which the path mirrors.
        stem = own_name.partition("[")[0]
        folder, _, file = path.rpartition("/")
        is_named_alike = file in (f"{stem}.json", f"{stem.removeprefix('test_')}.json")
        path, name = f"{folder}/" * bool(folder) if is_named_alike else f"{path}::", own_name
        if not index and (f"fork_{fork}-" in name or f"fork_{fork}]" in name):
            fork, index = "", None
        return printable(path + case_id("", name, fork, index))
    return printable(case_id(path, name, fork, index))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def rerun_command(result: Result, flags: Sequence[str] = ()) -> str:
    """A shell command that runs this one result again. `flags` are those that shaped the run."""
    return _command("run", result, flags)


def trace_command(result: Result, flags: Sequence[str] = ()) -> str:
    """A shell command that prints the trace which the result's diagnosis is about."""
    words = list(flags)
    if "--timeout" in words:
        at = words.index("--timeout")
        del words[at : at + 2]
    diagnosis = result.diagnosis or Diagnosis()
    if diagnosis.block is not None:
        words += ["--block", str(diagnosis.block)]
        if diagnosis.transaction is not None:
            words += ["--transaction", str(diagnosis.transaction)]
    return _command("trace", result, words)


def _command(name: str, result: Result, flags: Sequence[str]) -> str:
    schemes = ("--schemes", result.scheme) if result.scheme not in ("", DEFAULT_SCHEME) else ()
    return " ".join(map(quoted, ("ethfixtures", name, "--id", result.id, *schemes, *flags)))


def quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # The shell's $'...' carries control characters without showing them to the terminal.
    raw = word.encode(errors="surrogateescape")
    escaped = (chr(b) if 32 <= b < 127 and b not in b"'\\" else f"\\{b:03o}" for b in raw)
    return f"$'{''.join(escaped)}'"


def trace_table(result: Result) -> list[str]:
    diagnosis = result.diagnosis
    if diagnosis is None or not (diagnosis.trace or diagnosis.reference_step):
        return []
    from ethfixtures.suite.reports.steps import step_table

    return [printable(line) for line in step_table(diagnosis)]


def findings(result: Result, most: int = _MOST_MISMATCHES) -> list[str]:
    """What does not hold, and what the transaction did. Up to `most` values of each."""
    diagnosis = result.diagnosis or Diagnosis()
    mismatches = result.mismatches + diagnosis.differences
    shown = [str(mismatch) for mismatch in mismatches[:most]]
    lines = [] if shown and result.reason.startswith(shown[0]) else result.reason.splitlines()
    lines += shown
    if others := len(mismatches) - len(shown):
        lines.append(f"and {others} more mismatches")
    lines += [each for each in result.remarks if not (lines and each in lines[0])]
    if result.unchecked:
        lines.append(f"unchecked fields: {', '.join(result.unchecked)}")
    if changes := diagnosis.changes:
        lines += ["the transaction changed:", *(f"  {change}" for change in changes[:most])]
        lines += [f"  and {len(changes) - most} more values"] * (len(changes) > most)
    return list(map(printable, (*lines, *diagnosis.remarks)))


def commands(result: Result, flags: Sequence[str]) -> list[str]:
    lines = [f"rerun: {rerun_command(result, flags)}"]
    if result.diagnosis and result.diagnosis.untraced:
        lines.append(f"for the whole trace: {trace_command(result, flags)}")
    return lines


def details(result: Result, flags: Sequence[str] = (), most: int = _MOST_MISMATCHES) -> list[str]:
    """The lines that explain a result that did not pass."""
    return [*findings(result, most), *trace_table(result), *commands(result, flags)]


def full_text(result: Result, flags: Sequence[str]) -> list[str]:
    """For a failure that is told by itself, and not under its cause."""
    cause = [f"cause: {printable(result.cause.text)}"] if result.cause else []
    return [*details(result, flags), *cause]
