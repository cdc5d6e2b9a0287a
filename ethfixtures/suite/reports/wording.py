"""The words that every kind of report uses for a result."""

import shlex
from collections.abc import Sequence

from ethfixtures.verify.results import Result, Status

ACCEPTED = frozenset((Status.PASS, Status.KNOWN_FAILURE, Status.SKIP))
"""The statuses that do not fail a run."""

_MOST_MISMATCHES = 20


def printable(text: str) -> str:
    """Spell out control characters, which could steer a terminal and are not allowed in XML."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def title(result: Result) -> str:
    return printable(f"{result.id} [{result.scheme}]" if result.scheme else result.id)


def rerun_command(result: Result, flags: Sequence[str] = ()) -> str:
    """A shell command that runs this one result again. `flags` are those that shaped the run."""
    schemes = ("--schemes", result.scheme) if result.scheme else ()
    return " ".join(map(_quoted, ("ethfixtures", "run", "--id", result.id, *schemes, *flags)))


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # The shell's $'...' carries control characters without showing them to the terminal.
    escaped = (chr(b) if 32 <= b < 127 and b not in b"'\\" else f"\\{b:03o}" for b in word.encode())
    return f"$'{''.join(escaped)}'"


def details(result: Result, flags: Sequence[str] = ()) -> list[str]:
    """The lines that explain a result that did not pass."""
    shown = [str(mismatch) for mismatch in result.mismatches[:_MOST_MISMATCHES]]
    lines = [] if shown and result.reason.startswith(shown[0]) else result.reason.splitlines()
    lines += shown
    if others := len(result.mismatches) - len(shown):
        lines.append(f"and {others} more mismatches")
    if result.unchecked:
        lines.append(f"unchecked fields: {', '.join(result.unchecked)}")
    return [*map(printable, lines), f"rerun: {rerun_command(result, flags)}"]
