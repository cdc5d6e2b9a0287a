"""The rules that a matcher holds."""

import re
from collections.abc import Container, Sequence

from attrs import Attribute, field, frozen

from ethfixtures.models.base import BaseFixture
from ethfixtures.models.config import Config
from ethfixtures.suite.matching.patterns import Subject, compiled, matches
from ethfixtures.verifiers.results import Mismatch


def _said(rule: "Rule", attribute: "Attribute[str]", value: str) -> None:
    if not value.strip():
        raise ValueError(f"{rule} needs a {attribute.name}")


def _address(rule: "Rule", attribute: "Attribute[str]", value: str) -> None:
    if value and not re.fullmatch("0x[0-9a-fA-F]{40}", value):
        raise ValueError(f"{rule}: {attribute.name} must be 0x and 40 hex digits")


@frozen(kw_only=True)
class Rule:
    """Applies where every condition that it has holds. It has `pattern`, `file` or both."""

    kind: str  # The name of the `Matcher` method that makes it.
    pattern: str = ""  # Searched for in paths, test names and ids.
    file: str = ""  # Searched for in paths alone, once a file, so it costs nothing for each case.
    info: str = ""  # Searched for in the texts of the test's `_info`, which say who filled it.
    with_code: str = field(default="", validator=_address)  # Has code in the test's `pre`.
    without_code: str = field(default="", validator=_address)
    reason: str = ""
    default: bool = False  # Ships with ethfixtures, and so is expected to match nothing at times.

    def __attrs_post_init__(self) -> None:
        if not self.pattern and not self.file:
            raise ValueError(f"a {self.kind} rule needs a pattern")
        compiled(self.pattern)
        compiled(self.file)
        compiled(self.info)

    def __str__(self) -> str:
        return f"{self.kind} rule '{self.pattern or self.file}'"

    def concerns(self, file: Subject) -> bool:
        """Whether the rule could apply to anything in the file."""
        return not self.file or matches(self.file, file)

    def applies(self, subject: Subject, test: BaseFixture | None) -> bool:
        """Whether it applies to a file that it concerns, or to a test or case inside that file."""
        return (
            (not self.pattern or matches(self.pattern, subject))
            and (not self.info or _tells(test, self.info))
            and (not self.with_code or _has_code(test, self.with_code) is True)
            and (not self.without_code or _has_code(test, self.without_code) is False)
        )


def _tells(test: BaseFixture | None, pattern: str) -> bool:
    texts = (each for each in getattr(test, "info", {}).values() if isinstance(each, str))
    return any(map(compiled(pattern).search, texts))


def _has_code(test: BaseFixture | None, address: str) -> bool | None:
    """None where there is no pre-state to tell."""
    if (accounts := getattr(test, "pre", None)) is None:
        return None
    account = accounts.get(bytes.fromhex(address[2:]))
    return account is not None and bool(account.code)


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


def unused_notes(rules: Sequence[Rule], used: Container[int]) -> list[str]:
    unused = (rule for at, rule in enumerate(rules) if not rule.default and at not in used)
    return [f"the {rule} matches nothing" for rule in unused]
