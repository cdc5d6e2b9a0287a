"""Which fork applies to which block of a chain."""

import re
from typing import TYPE_CHECKING

from attrs import field, frozen

from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import Own, UnknownForkError, fork_named

if TYPE_CHECKING:
    from ethfixtures.models.anzeon import AnzeonConfig

MAINNET_DEPOSIT_CONTRACT = bytes.fromhex("00000000219ab540356cbb839cbe05303d7705fa")

_TRANSITION = re.compile(
    r"(?P<before>.+?)To(?P<after>[A-Z].*)At"
    r"(?:(?P<block>\d{1,20})|Time(?P<time>\d{1,20})(?P<kilo>k?)|Diff(?P<total>[0-9A-Fa-f]{1,64}))"
)


@frozen
class Activation:
    """A fork, and the thresholds that a block must all have reached to be under it."""

    fork: Fork
    block: int = 0
    time: int = 0
    total_difficulty: int = 0  # EIP-3675: of the block's parent.


@frozen
class Schedule:
    """A chain's forks, oldest first. The first applies from genesis."""

    activations: tuple[Activation, ...]
    chain_id: int = 1
    dao_block: int | None = None  # EIP-779
    deposit_contract: bytes = MAINNET_DEPOSIT_CONTRACT  # EIP-6110
    anzeon: "AnzeonConfig | None" = field(default=None, hash=False)

    def fork_at(self, number: int, timestamp: int, parent_total_difficulty: int = 0) -> Fork:
        for each in reversed(self.activations):
            if (
                number >= each.block
                and timestamp >= each.time
                and parent_total_difficulty >= each.total_difficulty
            ):
                return each.fork
        return self.activations[0].fork


def forks_in_name(name: str) -> list[str]:
    """The fork that a name stands for, or the two of a transition."""
    base, plus, numbers = name.partition("+")
    parts = _TRANSITION.fullmatch(base)
    return [name] if parts is None else [parts[key] + plus + numbers for key in ("before", "after")]


def schedule_named(name: str, own: Own = ()) -> Schedule:
    """The schedule for a fork's name, or for a transition such as `BerlinToLondonAt5`.

    Overrides, as in `BerlinToLondonAt5+3855`, apply on both sides of a transition.
    """
    base, plus, numbers = name.partition("+")
    parts = _TRANSITION.fullmatch(base)
    if parts is None or any(fork.name == base for fork in own):
        return Schedule((Activation(fork_named(name, own)),))
    first = Activation(fork_named(parts["before"] + plus + numbers, own))
    if parts["after"] == "Dao":
        if parts["block"] is None:
            raise UnknownForkError(f"unknown fork {base!r}: the DAO fork starts at a block")
        return Schedule((first,), dao_block=int(parts["block"]))
    # geth starts Petersburg together with Constantinople unless it is given a block of its own.
    after = "ConstantinopleFix" if parts["after"] == "Constantinople" else parts["after"]
    second = Activation(
        fork_named(after + plus + numbers, own),
        block=int(parts["block"] or 0),
        time=int(parts["time"] or 0) * (1000 if parts["kilo"] else 1),
        total_difficulty=int(parts["total"] or "0", 16),
    )
    return Schedule((first, second))
