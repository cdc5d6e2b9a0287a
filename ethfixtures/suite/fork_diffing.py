"""What a change of rules does to a suite: each case under two forks."""

from collections.abc import Callable, Iterator
from contextlib import closing
from enum import StrEnum
from functools import cache, partial
from itertools import chain, islice

from attrs import evolve, frozen

from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import GivenForks, canonical_name, own_forks
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.primitives import Address
from ethfixtures.state.scheme import Scheme
from ethfixtures.suite.job import DEFAULT_TIMEOUT, Job
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import rules_of
from ethfixtures.suite.matching.rules import KnownFailure
from ethfixtures.suite.matching.selection import EVERYTHING, Selection
from ethfixtures.suite.run import Paths, Run
from ethfixtures.verifiers import dispatch
from ethfixtures.verifiers.claims.values import compare_accounts
from ethfixtures.verifiers.effects import Effects, effects_of
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Mismatch, Result, Status, Verdict
from ethfixtures.wire.receipt import Log, logs_hash

_FORMATS = ("state", "blockchain", "engine", "transaction")
_MOST_KEPT = 20  # Differences, for one case.


class Kind(StrEnum):
    """A case has the gravest that applies to it."""

    VALIDITY = "validity"  # A transaction or a block is rejected under one fork only.
    STATE = "state"  # Success, logs or accounts differ, beyond what fees explain.
    GAS_ONLY = "gas only"
    SAME = "same"
    SKIPPED = "skipped"
    NOT_COMPARED = "not compared"


@frozen(kw_only=True)
class ForkDifference:
    """What became of one case. It is false where the forks agree."""

    id: str
    kind: Kind
    mismatches: tuple[Mismatch, ...] = ()  # `expected` is under `fork`; `found` under `against`.
    reason: str = ""  # Why it was skipped or not compared.

    def __bool__(self) -> bool:
        return bool(self.mismatches)


def diff_forks(
    paths: Paths,
    fork: Fork | str,
    against: Fork | str,
    *,
    forks: GivenForks = (),
    matcher: Matcher | None = None,
    selection: Selection = EVERYTHING,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> list[ForkDifference]:
    """Run each case that the fixtures have for `fork` under both forks. The result is by id.

    What the fixtures expect plays no part. The other arguments are those of `run`.
    """
    own = own_forks([*own_forks(forks), *(it for it in (fork, against) if isinstance(it, Fork))])
    first, second = (each.name if isinstance(each, Fork) else each for each in (fork, against))
    job = fork_job(first, second, Options(forks=own), matcher or Matcher(), selection, timeout)
    return sorted(differences(Run(paths, job), jobs), key=lambda each: each.id)


def fork_job(
    fork: str, against: str, options: Options, matcher: Matcher, wanted: Selection, timeout: float
) -> Job:
    """Raises UnknownForkError or ValueError, before anything runs."""
    for name in (fork, against):
        schedule_for(name, None, options.forks)
    if canonical_name(fork) == canonical_name(against):
        raise ValueError(f"both forks are named {fork}: give yours a name of its own")
    return Job(
        rules=tuple(it for it in rules_of(matcher, options) if not isinstance(it, KnownFailure)),
        selection=evolve(wanted, forks=[fork]),
        options=options,
        timeout=timeout,
        runner=partial(_runner, against),
    )


def differences(run: Run, jobs: int | None) -> Iterator[ForkDifference]:
    """As they come."""
    with closing(run.batches(jobs=jobs)) as batches:
        for result in chain.from_iterable(batches):
            if result.status is Status.PASS:
                kind = Kind(result.reason)
                yield ForkDifference(id=result.id, kind=kind, mismatches=result.mismatches)
            elif result.status is Status.SKIP:
                yield ForkDifference(id=result.id, kind=Kind.SKIPPED, reason=result.reason)
            else:
                reason = f"{result.status}: {result.reason}"
                yield ForkDifference(id=result.id, kind=Kind.NOT_COMPARED, reason=reason)


def _runner(
    against: str, test: BaseFixture, options: Options
) -> Callable[[Case, Scheme | None], Result]:
    """A comparison leaves its worker as a result that passes, with the kind as its reason."""
    prepared = cache(lambda: effects_of(test, options))

    def compare(case: Case, scheme: Scheme | None) -> Result:
        if test.format not in _FORMATS:
            result = dispatch.runner(test, options)(case, scheme)
            is_sound = result.status in (Status.PASS, Status.FAIL)
            reason = f"a {test.format} test has no transaction"
            return evolve(result, status=Status.SKIP, reason=reason) if is_sound else result
        try:
            kind, found = _compared(prepared()(case, case.fork), prepared()(case, against))
            verdict = Verdict(status=Status.PASS, reason=kind.value, mismatches=found)
        except Exception as error:
            verdict = dispatch.verdict_of(error)
        return dispatch.result_of(test, case, scheme, verdict)

    return compare


def _compared(old: Effects, new: Effects) -> tuple[Kind, tuple[Mismatch, ...]]:
    if invalid := tuple(islice(_validity(old, new), _MOST_KEPT)):
        return Kind.VALIDITY, invalid
    state = tuple(islice(_state(old, new), _MOST_KEPT))
    gas = tuple(islice(_gas(old, new), _MOST_KEPT))
    return Kind.STATE if state else Kind.GAS_ONLY if gas else Kind.SAME, state + gas


def _validity(old: Effects, new: Effects) -> Iterator[Mismatch]:
    for place, before in old.rejections.items():
        after = new.rejections.get(place, before)  # A block whose parent changed is not run.
        if bool(before) != bool(after):
            yield Mismatch(
                place, *(f"rejected ({it})" if it else "valid" for it in (before, after))
            )


def _gas(old: Effects, new: Effects) -> Iterator[Mismatch]:
    for place, before in old.ran.items():
        if before.gas != (after := new.ran[place].gas):
            yield Mismatch(f"{place}.gasUsed", str(before.gas), str(after))
    if old.fees != new.fees and all(it.gas == new.ran[at].gas for at, it in old.ran.items()):
        for address in sorted({*old.fees, *new.fees}):
            if (paid := old.fees[address]) != (now := new.fees[address]):
                yield Mismatch(f"fees[0x{address.hex()}]", f"{paid:+}", f"{now:+}")


def _state(old: Effects, new: Effects) -> Iterator[Mismatch]:
    for place, before in old.ran.items():
        after = new.ran[place]
        if before.succeeded != after.succeeded:
            ends = ("success" if each.succeeded else "failure" for each in (before, after))
            yield Mismatch(f"{place}.status", *ends)
        if before.logs != after.logs:
            yield Mismatch(f"{place}.logs", _told(before.logs), _told(after.logs))
    if old.state is None or new.state is None:
        return
    if old.fees != new.fees:
        sides = _before_fees(old.state.accounts(), old), _before_fees(new.state.accounts(), new)
        yield from compare_accounts("state", *sides)
    elif old.state.root != new.state.root:
        yield from compare_accounts("state", old.state.accounts(), new.state.accounts())


def _told(logs: tuple[Log, ...]) -> str:
    return f"{len(logs)} (hash 0x{logs_hash(logs).hex()[:8]}...)" if logs else "none"


def _before_fees(accounts: Allocation, effects: Effects) -> Allocation:
    found = dict(accounts)
    for payee, amount in effects.fees.items():
        account = found.pop(Address(payee), Account())
        if (account := evolve(account, balance=account.balance - amount)) != Account():
            found[Address(payee)] = account
    return found
