"""What a matcher's rules say about one file, and about the cases in it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from attrs import evolve

from ethfixtures.models.base import BaseFixture, Unsupported
from ethfixtures.models.config import Config
from ethfixtures.suite.matching.identity import LiteralIds
from ethfixtures.suite.matching.patterns import Subject
from ethfixtures.suite.matching.rules import ConfigRule, KnownFailure, Rule
from ethfixtures.suite.matching.shortlist import Shortlist, grams_of
from ethfixtures.verifiers.results import Case, Result, Status, case_id

WHOLE = Case()
"""Stands for a whole test or file."""

# The user's `fails` rules. A default one cannot tell a corrected release from the one it was
# written for, so a pass surprises it only if the root computed is the very one it calls wrong.
_STRICT = "strict"


def names_of(file: Subject, name: str, case: Case, scheme: str = "") -> Subject:
    """The names of a case, and of the test and file that hold it."""
    test = case_id("", name, case.fork, case.index)
    return file.narrowed(name, test, scheme and f"{test}/{scheme}")


def _kinds(rule: Rule) -> tuple[str, ...]:
    return (rule.kind, _STRICT) if rule.kind == "fails" and not rule.default else (rule.kind,)


class Rulebook:
    """A run's rules, sorted once so that a file or case meets only the few that could match it."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        self.is_restricted = any(rule.kind == "run_only" for rule in rules)
        self.wrong_roots = {rule.expected for rule in rules if isinstance(rule, KnownFailure)}
        searching = {at: rule for at, rule in enumerate(rules) if not rule.ids}
        self.by_file = Shortlist({at: rule.file for at, rule in searching.items() if rule.file})
        self.everywhere = self.by_kind(at for at, rule in searching.items() if not rule.file)
        ids: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for at, rule in enumerate(rules):
            for kind in _kinds(rule) if rule.ids else ():
                ids[kind] += [(at, id_) for id_ in rule.ids]
        self.by_id = {kind: LiteralIds(each) for kind, each in ids.items()}

    def by_kind(self, positions: Iterable[int]) -> dict[str, Shortlist]:
        patterns: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for at in positions:
            for kind in _kinds(self.rules[at]):
                patterns[kind][at] = self.rules[at].pattern
        return {kind: Shortlist(each) for kind, each in patterns.items()}


class Rulings:
    """The rules that concern one file. The position of each that applies is added to `used`."""

    def __init__(self, book: Rulebook, file: Subject, used: set[int]) -> None:
        self._book = book
        self._file = file
        self._used = used
        likely = book.by_file.candidates(lambda: self._file_grams)
        self._here = book.by_kind(at for at in likely if book.rules[at].concerns(file))
        self._kinds = {*self._here, *book.everywhere, *book.by_id}
        self._excluded = book.is_restricted and not self._applying("run_only")

    def skip_reason(
        self, test: BaseFixture | None = None, case: Case = WHOLE, *, short: bool = False
    ) -> str | None:
        """Why the case is not to be run; or, given no test, why the file is not to be read."""
        skips = self._applying("skip_load", test, case)
        if isinstance(test, Unsupported):
            skips += self._applying("skip_foreign", test)
        if skips:
            return _reason(skips[0])
        if self._excluded:
            return "matches no run_only rule"
        # Slow rules are tried in a full run too, or they would be reported as matching nothing.
        return "slow" if self.is_slow(test, case) and short else None

    def is_slow(self, test: BaseFixture | None = None, case: Case = WHOLE) -> bool:
        return bool(self._applying("slow", test, case))

    def config(self, test: BaseFixture) -> Config | None:
        rules = self._applying("config", test)
        return next((rule.config for rule in rules if isinstance(rule, ConfigRule)), None)

    def judged(self, test: BaseFixture, result: Result) -> Result:
        """The result as the `fails` and `skip_failed` rules see it."""
        if result.status is Status.PASS:
            return self._surprised(test, result)
        rules = self._expecting("fails", test, result)
        if result.status is not Status.FAIL:
            rule = next((rule for rule in rules if rule.status == result.status), None)
            return (
                evolve(result, status=Status.KNOWN_FAILURE, reason=rule.reason) if rule else result
            )
        reasons = [
            next((rule.reason for rule in rules if rule.covers(mismatch)), "")
            for mismatch in result.mismatches
        ]
        if reasons and all(reasons):
            reason = "; ".join(dict.fromkeys(reasons))
            return evolve(result, status=Status.KNOWN_FAILURE, reason=reason)
        if skips := self._applying("skip_failed", test, Case(result.fork, result.index)):
            return evolve(result, status=Status.SKIP, reason=_reason(skips[0]))
        return result

    def _surprised(self, test: BaseFixture, result: Result) -> Result:
        if result.state_root and (root := f"0x{result.state_root.hex()}") in self._book.wrong_roots:
            rules = self._expecting("fails", test, result)
            unmet = [rule for rule in rules if not rule.default or rule.expected == root]
        else:
            unmet = self._expecting(_STRICT, test, result)
        if not (unmet := unmet and [rule for rule in unmet if not rule.lenient]):
            return result
        reason = f"passed, but the {unmet[0]} expects it to fail: {unmet[0].reason}"
        return evolve(result, status=Status.FAIL, reason=reason)

    def _expecting(self, kind: str, test: BaseFixture, result: Result) -> list[KnownFailure]:
        if kind not in self._kinds:
            return []
        rules = self._applying(kind, test, Case(result.fork, result.index), result.scheme)
        return [rule for rule in rules if isinstance(rule, KnownFailure)]

    def _applying(
        self, kind: str, test: BaseFixture | None = None, case: Case = WHOLE, scheme: str = ""
    ) -> list[Rule]:
        if kind not in self._kinds:
            return []
        rules, name = self._book.rules, test.name if test else ""

        def grams() -> set[str]:
            inside = f"::{case_id('', name, case.fork, case.index)}/{scheme}"
            return self._file_grams.union(*(grams_of(end + inside) for end in self._file_ends))

        lists = (each[kind] for each in (self._here, self._book.everywhere) if kind in each)
        likely = sorted(at for each in lists for at in each.candidates(grams))
        if ids := self._book.by_id.get(kind):
            named = {at for at, _ in ids.naming(self._file, name, case, scheme)}
            likely = sorted((*likely, *(at for at in named if rules[at].concerns(self._file))))
        subject = names_of(self._file, name, case, scheme) if likely else self._file
        found = [at for at in likely if rules[at].applies(subject, test)]
        self._used.update(found)
        return [rules[at] for at in found]

    @cached_property
    def _file_grams(self) -> set[str]:
        return grams_of("\n".join(self._file))

    @cached_property
    def _file_ends(self) -> set[str]:
        """As much of each path as a gram can share with the name of a test."""
        return {path[-3:] for paths in self._file for path in paths.split("\n")}


def _reason(rule: Rule) -> str:
    return rule.reason or f"left out by the {rule}"
