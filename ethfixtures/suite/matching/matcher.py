"""Which fixtures to skip, which are slow, which are known to fail, and under what config."""

from collections.abc import Iterable
from typing import TypedDict, Unpack

from attrs import frozen

from ethfixtures.models.config import Config
from ethfixtures.models.value import Plain
from ethfixtures.suite.matching.rules import ConfigRule, KnownFailure, Rule


class Conditions(TypedDict, total=False):
    """What a rule may ask besides its pattern, as `Rule` describes."""

    file: str
    ids: Iterable[str]
    info: str
    with_code: str
    without_code: str


@frozen
class Matcher(Plain):
    """An immutable list of rules. Each method gives a new matcher with one rule more.

    `pattern` is a regular expression searched for in paths, test names and ids; `file` is one
    searched for in paths alone. A run adds the default rules after these, unless `defaults` is off.
    """

    rules: tuple[Rule, ...] = ()
    defaults: bool = True

    def __add__(self, other: "Matcher") -> "Matcher":
        return Matcher(self.rules + other.rules, self.defaults and other.defaults)

    def skip_load(
        self, pattern: str = "", reason: str = "", **where: Unpack[Conditions]
    ) -> "Matcher":
        """Skip a file without reading it, or a test or case without running it."""
        return self._with(Rule(kind="skip_load", pattern=pattern, reason=reason, **where))

    def skip_foreign(self, pattern: str = "", reason: str = "", *, file: str = "") -> "Matcher":
        """Skip JSON that proves to be of no format that can be run. A fixture there still runs."""
        return self._with(Rule(kind="skip_foreign", pattern=pattern, file=file, reason=reason))

    def skip_failed(
        self, pattern: str = "", reason: str = "", **where: Unpack[Conditions]
    ) -> "Matcher":
        """Run the case, and call it skipped if it fails: it may be written for other rules."""
        return self._with(Rule(kind="skip_failed", pattern=pattern, reason=reason, **where))

    def slow(self, pattern: str = "", reason: str = "", **where: Unpack[Conditions]) -> "Matcher":
        """Skip in a short run; otherwise start early and share among the workers."""
        return self._with(Rule(kind="slow", pattern=pattern, reason=reason, **where))

    def run_only(self, pattern: str) -> "Matcher":
        """Skip, unread, each file whose path matches no `run_only` rule."""
        return self._with(Rule(kind="run_only", file=pattern))

    def fails(
        self,
        pattern: str = "",
        reason: str = "",
        *,
        claim: str | Iterable[str] = (),
        expected: str | None = None,
        found: str | None = None,
        status: str = "fail",
        lenient: bool = False,
        **where: Unpack[Conditions],
    ) -> "Matcher":
        """Expect the mismatches of a claim, or of several; or else a `status` such as `error`.

        No other outcome is excused, and a pass only if the rule is `lenient`.
        """
        rule = KnownFailure(
            kind="fails",
            pattern=pattern,
            reason=reason,
            claim=claim,
            expected=expected,
            found=found,
            status=status,
            lenient=lenient,
            **where,
        )
        return self._with(rule)

    def config(self, pattern: str, config: Config, *, file: str = "") -> "Matcher":
        """Give a chain config to tests that carry none. The first rule that matches wins."""
        if not isinstance(config, Config):
            raise TypeError("a config is written Config(network=NAME) or Config(chain={...})")
        return self._with(ConfigRule(kind="config", pattern=pattern, file=file, config=config))

    def _with(self, rule: Rule) -> "Matcher":
        return self + Matcher((rule,))
