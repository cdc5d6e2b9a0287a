"""What a matcher's rules say about one file, and about the cases in it."""

from collections.abc import Sequence
from typing import TypeVar

from attrs import evolve

from ethfixtures.models.config import Config
from ethfixtures.suite.matching.patterns import Subject
from ethfixtures.suite.matching.rules import ConfigRule, KnownFailure, Rule
from ethfixtures.verifiers.results import Case, Result, Status, case_id

R = TypeVar("R", bound=Rule)

WHOLE = Case()
"""Stands for a whole test or file."""


def names_of(file: Subject, name: str, case: Case, scheme: str = "") -> Subject:
    """The names of a case, and of the test and file that hold it."""
    test = case_id("", name, case.fork, case.index)
    return file.narrowed(name, test, scheme and f"{test}/{scheme}")


class Rulings:
    """The rules that concern one file. Each rule that applies to something is added to `used`."""

    def __init__(self, rules: Sequence[Rule], file: Subject, used: set[Rule]) -> None:
        self._file = file
        self._used = used
        restricted = any(rule.kind == "run_only" for rule in rules)
        rules = [rule for rule in rules if rule.concerns(file)]
        admitting = [rule for rule in rules if rule.kind == "run_only"]
        used.update(admitting)
        self._excluded = restricted and not admitting
        self._skips = [rule for rule in rules if rule.kind == "skip_load"]
        self._slow = [rule for rule in rules if rule.kind == "slow"]
        self._configs = [rule for rule in rules if isinstance(rule, ConfigRule)]
        self._fails = [rule for rule in rules if isinstance(rule, KnownFailure)]
        # A default rule cannot tell a corrected release from the one it was written for, so a pass
        # surprises it only if the root that was computed is the very one it calls wrong.
        self._strict = [rule for rule in self._fails if not rule.default]
        self._wrong_roots = {rule.expected for rule in self._fails}

    def skip_reason(self, name: str = "", case: Case = WHOLE, *, short: bool = False) -> str | None:
        """Why the case is not to be run; or, given no case, why the file is not to be read."""
        if skips := self._applying(self._skips, name, case):
            return skips[0].reason or f"left out by the {skips[0]}"
        if self._excluded:
            return "matches no run_only rule"
        # Slow rules are tried in a full run too, or they would be reported as matching nothing.
        return "slow" if self.is_slow(name, case) and short else None

    def is_slow(self, name: str = "", case: Case = WHOLE) -> bool:
        return bool(self._applying(self._slow, name, case))

    def config(self, name: str) -> Config | None:
        rules = self._applying(self._configs, name, WHOLE)
        return rules[0].config if rules else None

    def judged(self, result: Result) -> Result:
        """The result as the `fails` rules see it."""
        if result.status is Status.PASS:
            return self._surprised(result)
        rules = self._expecting(self._fails, result)
        if result.status is not Status.FAIL or not result.mismatches:
            return result
        reasons = [
            next((rule.reason for rule in rules if rule.covers(mismatch)), "")
            for mismatch in result.mismatches
        ]
        if not all(reasons):
            return result
        return evolve(result, status=Status.KNOWN_FAILURE, reason="; ".join(dict.fromkeys(reasons)))

    def _surprised(self, result: Result) -> Result:
        rules = self._strict
        if result.state_root and (root := f"0x{result.state_root.hex()}") in self._wrong_roots:
            rules = [rule for rule in self._fails if not rule.default or rule.expected == root]
        if not rules or not (unmet := self._expecting(rules, result)):
            return result
        reason = f"passed, but the {unmet[0]} expects it to fail: {unmet[0].reason}"
        return evolve(result, status=Status.FAIL, reason=reason)

    def _expecting(self, rules: Sequence[R], result: Result) -> list[R]:
        return self._applying(rules, result.name, Case(result.fork, result.index), result.scheme)

    def _applying(self, rules: Sequence[R], name: str, case: Case, scheme: str = "") -> list[R]:
        if not rules:
            return []
        subject = names_of(self._file, name, case, scheme)
        found = [rule for rule in rules if rule.applies(subject)]
        self._used.update(rule for rule in found if not rule.default)
        return found
