"""The rules that a matcher holds."""

import re
from collections.abc import Container, Iterable, Sequence

from attrs import Attribute, field, frozen

from ethfixtures.models.base import BaseFixture
from ethfixtures.models.config import Config
from ethfixtures.models.value import Plain
from ethfixtures.suite.matching.patterns import Subject, compiled, matches
from ethfixtures.verifiers.results import Mismatch, Status

_FAILING = (Status.FAIL, Status.ERROR, Status.TIMEOUT, Status.MALFORMED, Status.UNSUPPORTED)


def _said(rule: "Rule", attribute: "Attribute[str]", value: str) -> None:
    if not value.strip():
        raise ValueError(f"{rule} needs a {attribute.name}")


def _several(texts: str | Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _address(rule: "Rule", attribute: "Attribute[str]", value: str) -> None:
    if value and not re.fullmatch("0x[0-9a-fA-F]{40}", value):
        raise ValueError(f"{rule}: {attribute.name} must be 0x and 40 hex digits")


@frozen(kw_only=True)
class Rule(Plain):
    """Applies where every condition that it has holds. It has `pattern`, `file` or `ids`."""

    kind: str  # The name of the `Matcher` method that makes it.
    pattern: str = ""  # Searched for in paths, test names and ids.
    file: str = ""  # Searched for in paths alone, once a file, so it costs nothing for each case.
    ids: tuple[str, ...] = field(default=(), converter=_several)  # Literal. Any one will do.
    info: str = ""  # Searched for in the texts of the test's `_info`, which say who filled it.
    with_code: str = field(default="", validator=_address)  # Has code in the test's `pre`.
    without_code: str = field(default="", validator=_address)
    reason: str = ""
    default: bool = False  # Ships with ethfixtures, and so is expected to match nothing at times.

    def __attrs_post_init__(self) -> None:
        if not self.pattern and not self.file and not self.ids:
            raise ValueError(f"a {self.kind} rule needs a pattern or ids")
        if not all(self.ids):
            raise ValueError(f"{self} has an empty id")
        compiled(self.pattern)
        compiled(self.file)
        compiled(self.info)

    def __str__(self) -> str:
        others = f" and {len(self.ids) - 1:,} more" * (len(self.ids) > 1)
        return f"{self.kind} rule '{self.pattern or self.file or self.ids[0]}'{others}"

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
    """Mismatches that are expected; or with another `status` than `fail`, that outcome."""

    reason: str = field(validator=_said)
    # As the mismatch names it; `*` stands for any text.
    claim: tuple[str, ...] = field(default=(), converter=_several)
    expected: str | None = None
    found: str | None = None
    status: str = Status.FAIL
    lenient: bool = False  # A pass is no failure.

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.status not in _FAILING:
            raise ValueError(f"{self}: status must be one of {', '.join(_FAILING)}")
        if self.status == Status.FAIL and not any(map(str.strip, self.claim)):
            raise ValueError(f"{self} needs a claim")

    def covers(self, mismatch: Mismatch) -> bool:
        claim = compiled("|".join(re.escape(each).replace(r"\*", ".*") for each in self.claim))
        return (
            self.status == Status.FAIL
            and self.expected in (None, mismatch.expected)
            and self.found in (None, mismatch.found)
            and claim.fullmatch(mismatch.claim) is not None
        )


@frozen(kw_only=True)
class ConfigRule(Rule):
    config: Config = field(hash=False)


def unused_notes(rules: Sequence[Rule], used: Container[int]) -> list[str]:
    unused = (rule for at, rule in enumerate(rules) if not rule.default and at not in used)
    return [f"the {rule} matches nothing" for rule in unused]
