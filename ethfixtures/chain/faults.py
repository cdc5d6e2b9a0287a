"""What is wrong with a block."""

from typing import NamedTuple

from ethfixtures.chain.validity import Breaches, told
from ethfixtures.models.rejections import Rejection
from ethfixtures.models.value import shown


class Fault(NamedTuple):
    """One broken rule, under each name that it goes by."""

    reasons: frozenset[Rejection]
    detail: str
    transaction: int | None = None  # The index of the transaction at fault.

    def __str__(self) -> str:
        if self.transaction is None:
            return self.detail
        return f"transaction {self.transaction} {self.detail}"


def fault(detail: str, *reasons: Rejection) -> Fault:
    return Fault(frozenset(reasons), detail)


def invalid_transaction(index: int, faults: Breaches) -> Fault:
    reasons = frozenset(faults)
    if Rejection.GAS_ALLOWANCE_EXCEEDED in reasons:  # Fixtures also blame the block for it.
        reasons |= {Rejection.GAS_USED_OVERFLOW}
    return Fault(reasons, f"is invalid: {told(faults)}", index)


def wrong(field: str, stated: object, due: object, *reasons: Rejection) -> Fault:
    """A header field that is not what the rules make it."""
    return fault(f"{field} is {shown(stated)} but should be {shown(due)}", *reasons)
