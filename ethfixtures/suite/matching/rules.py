"""The rules that a matcher holds."""

import re
from collections.abc import Container, Iterable

from attrs import Attribute, field, frozen

from ethfixtures.models.config import Config
from ethfixtures.suite.matching.patterns import Subject, compiled, matches
from ethfixtures.verifiers.results import Mismatch


def _said(rule: "Rule", attribute: "Attribute[str]", value: str) -> None:
    if not value.strip():
        raise ValueError(f"{rule} needs a {attribute.name}")


@frozen(kw_only=True)
class Rule:
    """Applies where both expressions match; at least one is given."""

    kind: str  # The name of the `Matcher` method that makes it.
    pattern: str = ""  # Searched for in paths, test names and ids.
    file: str = ""  # Searched for in paths alone, once a file, so it costs nothing for each case.
    reason: str = ""
    default: bool = False  # Ships with ethfixtures, and so is expected to match nothing at times.

    def __attrs_post_init__(self) -> None:
        if not self.pattern and not self.file:
            raise ValueError(f"a {self.kind} rule needs a pattern")
        compiled(self.pattern)
        compiled(self.file)

    def __str__(self) -> str:
        return f"{self.kind} rule '{self.pattern or self.file}'"

    def concerns(self, file: Subject) -> bool:
        """Whether the rule could apply to anything in the file."""
        return not self.file or matches(self.file, file)

    def applies(self, subject: Subject) -> bool:
        """Whether it applies to a file that it concerns, or to something inside that file."""
        return not self.pattern or matches(self.pattern, subject)


@frozen(kw_only=True)
class KnownFailure(Rule):
    """One mismatch that is expected."""

    reason: str = field(validator=_said)
    claim: str = field(validator=_said)  # As the mismatch names it; `*` stands for any text.
    expected: str | None = None
    found: str | None = None

    def covers(self, mismatch: Mismatch) -> bool:
        claim = compiled(".*".join(map(re.escape, self.claim.split("*"))))
        return (
            self.expected in (None, mismatch.expected)
            and self.found in (None, mismatch.found)
            and claim.fullmatch(mismatch.claim) is not None
        )


@frozen(kw_only=True)
class ConfigRule(Rule):
    config: Config = field(hash=False)


def unused_notes(rules: Iterable[Rule], used: Container[Rule]) -> list[str]:
    unused = (rule for rule in rules if not rule.default and rule not in used)
    return [f"the {rule} matches nothing" for rule in unused]
