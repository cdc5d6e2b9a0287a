"""A cause from what a result itself says, with no second run and no second engine."""

import re
from collections.abc import Iterable, Sequence

from ethfixtures.verifiers.results import Mismatch, Status

_FIGURE = r"\b(?:0x[0-9a-fA-F]*|[0-9a-f]{16,}|(?<!EIP-)\d+(?:,\d{3})*)\b"
_ASIDE = r" \([^()]*\)"
_ACCOUNT = r"(?:state|postState)\[0x\w+\]\.?([a-z]*)"
# The first of these that differs tells most: whatever else goes wrong, balances follow.
_PARTS = {
    "": "which accounts exist",
    "code": "code",
    "nonce": "a nonce",
    "storage": "storage",
    "extra": "an account's extra",
    "logs": "logs",
    "balance": "balances alone",
}
_LONGEST = 160


def stated_cause(status: Status, reason: str, mismatches: Sequence[Mismatch]) -> str:
    if status is not Status.FAIL:
        return f"{status}: {generalised(reason)}"
    if not mismatches:
        return "passes, though a rule expects it to fail"
    first = mismatches[0]
    claim = re.sub(r"\[\w*\]", "[*]", first.claim)
    expected, found = generalised(first.expected), generalised(first.found)
    if claim == "hash" and (part := differing_part(mismatches)):
        return f"the post-state differs in {part}"
    if expected == found or "N" in (expected, found):
        return f"{claim} differs"
    return f"{claim}: expected {expected}, found {found}"


def differing_part(mismatches: Iterable[Mismatch]) -> str:
    """Empty if no account is known to differ."""
    claims = [each.claim for each in mismatches]
    parts = {match[1] for claim in claims if (match := re.match(_ACCOUNT, claim))}
    if parts and "logs" in claims:
        parts.add("logs")
    return next((words for part, words in _PARTS.items() if part in parts), "")


def generalised(text: str) -> str:
    """The first line, less what varies from case to case."""
    line = re.sub(_FIGURE, "N", text[: 10 * _LONGEST].strip().partition("\n")[0])
    line = re.sub(_ASIDE, "", re.sub(_ASIDE, "", line))
    return line if len(line) <= _LONGEST else f"{line[:_LONGEST]}..."
