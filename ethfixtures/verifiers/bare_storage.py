"""Creating a contract over bare storage, where a fixture may follow either of two rules.

EIP-7610 made it a collision and was then withdrawn, so the storage is wiped again. A block access
list cannot show a wipe, and geth keeps the storage, so with those lists that is a third rule.
"""

from attrs import evolve

from ethfixtures.models.base import BaseFixture
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.verifiers.formats import FORMATS, Check
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, ChainRun, Verdict


def wording(verdict: Verdict) -> str:
    if verdict.eip7610 is None:
        return ""
    if verdict.eip7610:
        return "with EIP-7610: a creation over bare storage collides"
    fate = "keeps it, as in geth" if verdict.kept_storage else "wipes it"
    return f"without EIP-7610: a creation over bare storage {fate}"


def checker(fixture: BaseFixture, options: Options) -> Check:
    """The format's checker. A case that reaches the question and fails gets the other rule too."""
    checker_under = FORMATS[fixture.format].checker
    check = checker_under(fixture, options)
    if options.eip7610 is not None:
        return check
    if options.tracer is not None:  # It must be told of one run only.
        if not _has_bare_storage(fixture):
            return check
        return lambda case, scheme: checker_under(fixture, settled(fixture, case, options))(
            case, scheme
        )

    def either(case: Case, scheme: Scheme) -> Verdict:
        first = check(case, scheme)
        if first.eip7610 is None or not first.mismatches:
            return first
        other = checker_under(fixture, evolve(options, eip7610=not first.eip7610))(case, scheme)
        if not other.mismatches:
            return other
        keeping = evolve(options, eip7610=False, keeps_storage=True)
        if not (kept := checker_under(fixture, keeping)(case, scheme)).mismatches:
            return evolve(kept, kept_storage=True)
        return min(first, other, key=_distance)

    return either


def settled(fixture: BaseFixture, case: Case, options: Options) -> Options:
    """The options, with the rule that the case's verdict goes by."""
    if options.eip7610 is not None or not _has_bare_storage(fixture):
        return options
    verdict = checker(fixture, evolve(options, tracer=None))(case, DEFAULT_SCHEME)
    return evolve(options, eip7610=verdict.eip7610, keeps_storage=verdict.kept_storage)


def _has_bare_storage(fixture: BaseFixture) -> bool:
    """Only a pre-state can put it where a contract is yet to be created."""
    accounts = getattr(getattr(fixture, "group", None) or fixture, "pre", None) or {}
    return any(each.storage and not (each.nonce or each.code) for each in accounts.values())


def _distance(verdict: Verdict) -> tuple[bool, int, int, bool]:
    """How far the fixture is from holding. A chain stops early under the wrong rule."""
    accepted = len(verdict.run.accepted) if isinstance(verdict.run, ChainRun) else 0
    return bool(verdict.mismatches), -accepted, len(verdict.mismatches), bool(verdict.eip7610)
