"""Why a test is not filled."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ethfixtures.chain.consensus.protocol import CannotProposeError
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.forks.names import UnknownForkError
from ethfixtures.verifiers.results import MalformedCaseError, Mismatch

_SHOWN = 8


class FillError(ValueError):
    """The test cannot be filled, for this fork or by this engine."""


class IntentError(FillError):
    """What happened is not what the author meant."""

    def __init__(self, where: str, mismatches: Sequence[Mismatch], hint: str = "") -> None:
        super().__init__(where, mismatches, hint)
        self.mismatches = tuple(mismatches)

    def __str__(self) -> str:
        where, _, hint = self.args
        hidden = len(self.mismatches[_SHOWN:])
        told = "; ".join(map(str, self.mismatches[:_SHOWN])) + f"; and {hidden} more" * (hidden > 0)
        return f"{where}: {told}" + f" ({hint})" * bool(hint)


@contextmanager
def refusing() -> Iterator[None]:
    """What verifying would turn into a status is a `FillError` here."""
    try:
        yield
    except (
        CannotProposeError,
        LimitExceededError,
        MalformedCaseError,
        UnknownForkError,
        UnsupportedCaseError,
    ) as why:
        raise FillError(str(why)) from why
