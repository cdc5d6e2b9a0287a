"""The words that every kind of report uses for a result."""

import shlex
from collections.abc import Sequence

from ethfixtures.verifiers.results import Diagnosis, Result, Status

ACCEPTED = frozenset((Status.PASS, Status.KNOWN_FAILURE, Status.SKIP))
"""The statuses that do not fail a run."""

_MOST_MISMATCHES = 20
# Of a trace: its first and last lines, and both ends of a line, which a deep stack makes long.
_HEAD, _TAIL, _LINE_END = 50, 150, 500


def printable(text: str) -> str:
    """Spell out control characters, which could steer a terminal and are not allowed in XML."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def title(result: Result) -> str:
    return printable(f"{result.id} [{result.scheme}]" if result.scheme else result.id)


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
    schemes = ("--schemes", result.scheme) if result.scheme else ()
    return " ".join(map(quoted, ("ethfixtures", name, "--id", result.id, *schemes, *flags)))


def quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # The shell's $'...' carries control characters without showing them to the terminal.
    raw = word.encode(errors="surrogateescape")
    escaped = (chr(b) if 32 <= b < 127 and b not in b"'\\" else f"\\{b:03o}" for b in raw)
    return f"$'{''.join(escaped)}'"


def abridged_trace(result: Result, flags: Sequence[str]) -> list[str]:
    """As much of a trace as a reader can use, and if that is not all, the command for the rest."""
    whole = lines = list(result.diagnosis.trace if result.diagnosis else ())
    if (left_out := len(whole) - _HEAD - _TAIL) > 1:
        lines = [*whole[:_HEAD], f"... {left_out:,} lines are left out ...", *whole[-_TAIL:]]
    lines = [
        f"{line[:_LINE_END]} ... {line[-_LINE_END:]}" if len(line) > 3 * _LINE_END else line
        for line in lines
    ]
    if lines != whole:
        lines.append(f"for the whole trace: {trace_command(result, flags)}")
    return lines


def details(result: Result, flags: Sequence[str] = (), *, with_trace: bool = True) -> list[str]:
    """The lines that explain a result that did not pass."""
    diagnosis = result.diagnosis or Diagnosis()
    mismatches = result.mismatches + diagnosis.differences
    shown = [str(mismatch) for mismatch in mismatches[:_MOST_MISMATCHES]]
    lines = [] if shown and result.reason.startswith(shown[0]) else result.reason.splitlines()
    lines += shown
    if others := len(mismatches) - len(shown):
        lines.append(f"and {others} more mismatches")
    lines += [each for each in result.remarks if not (lines and each in lines[0])]
    if result.unchecked:
        lines.append(f"unchecked fields: {', '.join(result.unchecked)}")
    lines += diagnosis.remarks
    if diagnosis.changes:
        lines += ["the transaction changed:", *(f"  {change}" for change in diagnosis.changes)]
    if diagnosis.trace and with_trace:
        lines += ["trace:", *abridged_trace(result, flags)]
    elif diagnosis.trace or diagnosis.untraced:
        lines.append(f"for the trace: {trace_command(result, flags)}")
    return [*map(printable, lines), f"rerun: {rerun_command(result, flags)}"]
