"""Comparing what a fixture claims with what was found."""

from collections.abc import Iterator, Sequence

from ethfixtures.engines.chains import Import, StateView
from ethfixtures.engines.errors import ClientError
from ethfixtures.engines.protocol import Execution, Judgement
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.rejections import Rejection, read_expected
from ethfixtures.models.value import shown
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Mismatch, UnknownName

_LONGEST_SHOWN = 200


def show(value: object) -> str:
    """A value as fixtures spell it."""
    if value is None:
        return "nothing"
    if isinstance(value, bytes):
        return shown(value)
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(show, value))}]"
    return hex(value) if type(value) is int else str(value)


def mismatch(claim: str, expected: object, found: object) -> Mismatch:
    """Long values are cut down to the place where they part."""
    left, right = show(expected), show(found)
    if max(len(left), len(right)) <= _LONGEST_SHOWN:
        return Mismatch(claim, left, right)
    pairs = enumerate(zip(left, right, strict=False))
    parting = next((at for at, (a, b) in pairs if a != b), min(len(left), len(right)))
    start = max(0, parting - _LONGEST_SHOWN // 2)
    return Mismatch(claim, _excerpt(left, start), _excerpt(right, start))


def _excerpt(text: str, start: int) -> str:
    end = start + _LONGEST_SHOWN
    before = f"[{start} characters]..." if start else ""
    after = "..." if end < len(text) else ""
    return before + text[start:end] + after


def compare(claim: str, expected: object, found: object) -> tuple[Mismatch, ...]:
    return () if expected == found else (mismatch(claim, expected, found),)


def compare_given(claim: str, expected: object, found: object) -> tuple[Mismatch, ...]:
    """For a claim that the fixture may leave out."""
    return () if expected is None or expected == found else (mismatch(claim, expected, found),)


def compare_fields(where: str, *fields: tuple[str, object, object]) -> tuple[Mismatch, ...]:
    """`compare_given` for each key, claim and finding of one record."""
    return tuple(
        [
            mismatch(f"{where}.{key}", expected, found)
            for key, expected, found in fields
            if expected is not None and expected != found
        ]
    )


def compare_length(
    where: str, claimed: Sequence[object], found: Sequence[object]
) -> tuple[Mismatch, ...]:
    if len(claimed) == len(found):
        return ()
    return (Mismatch(f"{where}.length", str(len(claimed)), str(len(found))),)


def compare_state(claim: str, expected: Allocation | None, state: StateView) -> list[Mismatch]:
    """A state that is wrong stays a failure where a client cannot show its accounts."""
    if expected is None or state.holds(expected):
        return []
    try:
        return list(compare_accounts(claim, expected, state.accounts()))
    except ClientError as error:
        return [Mismatch(claim, "these accounts", f"others, which cannot be listed: {error}")]


def compare_accounts(claim: str, expected: Allocation, found: Allocation) -> Iterator[Mismatch]:
    """Every account, field and slot that differs, those missing on either side included."""
    for address in sorted({*expected, *found}):
        where = f"{claim}[{show(address)}]"
        if address not in found:
            yield Mismatch(where, "an account", "none")
        elif address not in expected:
            yield Mismatch(where, "no account", "one")
        else:
            yield from _compare_account(where, expected[address], found[address])


def _compare_account(where: str, expected: Account, found: Account) -> Iterator[Mismatch]:
    yield from compare(f"{where}.nonce", expected.nonce, found.nonce)
    yield from compare(f"{where}.balance", expected.balance, found.balance)
    yield from compare(f"{where}.code", expected.code, found.code)
    yield from compare(f"{where}.extra", expected.extra, found.extra)
    for slot in sorted({*expected.storage, *found.storage}):
        values = expected.storage.get(slot, 0), found.storage.get(slot, 0)
        yield from compare(f"{where}.storage[{slot:#x}]", *values)


def compare_rejection(
    claim: str,
    expected: str | None,
    rejected: bool,
    reasons: frozenset[Rejection],
    *,
    any_reason: bool = False,
    error: str = "",
) -> tuple[Mismatch, ...]:
    """Hold an expected exception against what happened. `error` is the engine's own words.

    The reason is compared only where the engine gives reasons.
    """
    if expected and not any_reason and (reasons or not rejected):
        names = read_expected(expected)
        if names.reasons & reasons:
            return ()
        if names.unknown:
            return (UnknownName(claim, expected, names.unknown),)
        if rejected and names.has_free_text:
            return ()
    elif rejected == bool(expected):
        return ()
    broken = "|".join(sorted(reasons))
    adds_words = broken and error and error != broken  # Some clients speak in the rules' names.
    found = f"{broken} ({error})" if adds_words else broken or error or "a rejection"
    return (Mismatch(claim, expected or "no rejection", found if rejected else "no rejection"),)


def free_text(claim: str, expected: str | None, any_reason: bool) -> tuple[str, ...]:
    """The claim, if it gives a reason in words that cannot be compared."""
    return (claim,) if expected and not any_reason and read_expected(expected).has_free_text else ()


def uncompared(
    claim: str, expected: str | None, fate: Execution | Import | Judgement, options: Options
) -> tuple[str, ...]:
    """The claim, if its reason is free text, or a client's words for it are not mapped."""
    is_open = fate.rejected and not fate.reasons and options.engine.words_reasons
    if not (is_open and expected) or options.any_reason:
        return free_text(claim, expected, options.any_reason)
    said = (
        f"the client's {fate.error!r} is not mapped" if fate.error else "the client gives no reason"
    )
    return (f"{claim} ({said})",)
