"""From a fixture of any format to its results."""

from collections.abc import Callable, Iterator, Sequence

from attrs import evolve

from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.forks.names import Own, UnknownForkError
from ethfixtures.models.base import BaseFixture, Malformed, Unsupported
from ethfixtures.models.primitives import Hash32
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.verifiers import bare_storage
from ethfixtures.verifiers.formats import FORMATS, Check
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import (
    NO_CASE,
    Case,
    MalformedCaseError,
    Result,
    Status,
    UnknownName,
    Verdict,
)


def cases(fixture: BaseFixture) -> Sequence[Case]:
    """The cases of a fixture, without running any. There is always one to report on."""
    if isinstance(fixture, Malformed | Unsupported):
        return (Case(),)
    return FORMATS[fixture.format].cases(fixture) or (Case(),)


def schemes_of(fixture: BaseFixture, schemes: Sequence[Scheme]) -> Sequence[Scheme | None]:
    """The storage variants that each case runs under: just None where it stores no state."""
    if isinstance(fixture, Malformed | Unsupported) or not FORMATS[fixture.format].stores_state:
        return (None,)
    return schemes


def result_of(fixture: BaseFixture, case: Case, scheme: Scheme | None, verdict: Verdict) -> Result:
    mismatches = verdict.mismatches
    remarks: tuple[str, ...] = ()
    reason = verdict.reason or (_summary(verdict) if mismatches else "")
    if verdict.cause or verdict.eip7610 is not None:
        remarks = tuple(filter(None, (verdict.cause, bare_storage.wording(verdict))))
        reason = "; ".join(filter(None, (reason, *remarks)))
    return Result(
        path=fixture.path,
        name=fixture.name,
        format=fixture.format,
        fork=case.fork,
        index=case.index,
        scheme=scheme.value if scheme else "",
        status=verdict.status or (Status.FAIL if mismatches else Status.PASS),
        reason=reason,
        mismatches=mismatches,
        state_root=verdict.state_root and Hash32(verdict.state_root),
        unchecked=fixture.unchecked + verdict.unchecked,
        eip7610=verdict.eip7610,
        remarks=remarks,
    )


def _summary(verdict: Verdict) -> str:
    others = len(verdict.mismatches) - 1
    first = str(verdict.mismatches[0])
    return f"{first} (and {others} more)" if others else first


def checker(fixture: BaseFixture, options: Options) -> Callable[[Case, Scheme | None], Verdict]:
    """A function that runs one case of the fixture, and gives a verdict whatever happens."""
    check: Check | None = None

    def guarded(case: Case, scheme: Scheme | None) -> Verdict:
        nonlocal check
        try:
            check = check or _checker(fixture, options)
            verdict = check(case, scheme or DEFAULT_SCHEME)
        except Exception as error:
            return verdict_of(error)
        for each in verdict.mismatches:
            if isinstance(each, UnknownName):
                reason = f"{each.claim}: {each.found}"
                return evolve(verdict, mismatches=(), status=Status.UNSUPPORTED, reason=reason)
        return verdict

    return guarded


def runner(fixture: BaseFixture, options: Options) -> Callable[[Case, Scheme | None], Result]:
    check = checker(fixture, options)
    return lambda case, scheme: result_of(fixture, case, scheme, check(case, scheme))


def verdict_of(error: Exception) -> Verdict:
    """What it means for a case that running it raised this."""
    if isinstance(error, MalformedCaseError):
        return Verdict(status=Status.MALFORMED, reason=str(error))
    if isinstance(error, UnknownForkError | UnsupportedCaseError | LimitExceededError):
        return Verdict(status=Status.UNSUPPORTED, reason=str(error))
    return Verdict(status=Status.ERROR, reason=f"{type(error).__name__}: {error}")


def unknown_fork(fixture: Malformed, own: Own = ()) -> UnknownForkError | None:
    """A fork that we lack may bring shapes that we lack, so it is the likelier cause."""
    from ethfixtures.forks.chain_config import schedule_for

    first = None
    for name in fixture.forks:
        try:
            schedule_for(name, None, own)
        except UnknownForkError as error:
            first = first or error
        else:
            return None
    return first


def _checker(fixture: BaseFixture, options: Options) -> Check:
    if isinstance(fixture, Malformed):
        raise unknown_fork(fixture, options.forks) or MalformedCaseError(fixture.reason)
    if isinstance(fixture, Unsupported):
        raise UnsupportedCaseError(fixture.reason)
    if not options.engine.runs(fixture.format):
        raise UnsupportedCaseError(f"{options.engine.name} does not run {fixture.format} tests")
    if not FORMATS[fixture.format].cases(fixture):
        raise MalformedCaseError(NO_CASE)
    return bare_storage.checker(fixture, options)


def results(fixture: BaseFixture, schemes: Sequence[Scheme], options: Options) -> Iterator[Result]:
    run = runner(fixture, options)
    variants = schemes_of(fixture, schemes)
    return (run(case, scheme) for case in cases(fixture) for scheme in variants)
