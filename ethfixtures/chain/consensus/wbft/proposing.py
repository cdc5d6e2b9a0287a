"""Making WBFT blocks with the test validators' keys: sound ones, and ones with a chosen flaw."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import field, frozen

from ethfixtures.chain.consensus.protocol import CannotProposeError
from ethfixtures.chain.consensus.wbft import seals, validators
from ethfixtures.chain.consensus.wbft.extra import (
    EpochInfo,
    Extra,
    Seal,
    encode_extra,
    extra_of,
    round_hash,
)
from ethfixtures.forks.checks import check_range, require_known
from ethfixtures.models.arguments import require
from ethfixtures.wire.header import Header
from ethfixtures.wire.signing import sign_digest

_READ_BY_EXECUTION = ("randao_reveal", "gas_tip")
_OWN_SEALS = ("prepared", "committed")
_MAX_ROUND = 2**32 - 1


def _numbers(given: int | Iterable[int]) -> frozenset[int]:
    numbers = frozenset(given if isinstance(given, Iterable) else [given])
    for each in numbers:
        validators.name(each)
    return numbers


@frozen(kw_only=True)
class Votes:
    """How one seal is made. Validators are given by their numbers."""

    absent: frozenset[int] = field(default=frozenset(), converter=_numbers)
    forged: frozenset[int] = field(default=frozenset(), converter=_numbers)
    """Those whom the bitmap names, though they do not sign."""
    round: int | None = None
    """The round that is signed, if not the one that the header states."""
    of_other_phase: bool = False


@frozen(kw_only=True)
class Sealing:
    """How the validators agreed on a block. By default all signed in round 0."""

    round: int = 0
    absent: frozenset[int] = field(default=frozenset(), converter=_numbers)
    """Short for the same `Votes` in `prepared` and `committed`."""
    prepared: Votes | None = None
    committed: Votes | None = None
    previous_round: int | None = None
    previous_prepared: Votes | None = None
    """By default, a block carries its parent's own seals."""
    previous_committed: Votes | None = None
    tamper: Mapping[str, Any] = field(factory=dict)
    """For items of `Extra`, a wrong value or a function from the right one. The rest agrees."""

    def __attrs_post_init__(self) -> None:
        check_range("Sealing", "round", self.round, 0, _MAX_ROUND)
        check_range("Sealing", "previous_round", self.previous_round or 0, 0, _MAX_ROUND)
        for name in (*_OWN_SEALS, "previous_prepared", "previous_committed"):
            require(name, getattr(self, name), Votes | None, "Votes")
        require_known(self.tamper, Extra._fields, "the extra data has no item")


def sealing_of(choices: object) -> Sealing:
    require("sealing", choices, Sealing | None, "a Sealing")
    return choices if isinstance(choices, Sealing) else Sealing()


def reveal(proposer: int, number: int, chain_id: int) -> bytes:
    digest = seals.randao_digest(chain_id, number)
    parity, r, s = sign_digest(digest, validators.secret_key(proposer))
    return r.to_bytes(32) + s.to_bytes(32) + bytes([parity])


def in_turn(addresses: Sequence[bytes], last: bytes, steps: int, is_sticky: bool) -> bytes:
    """The proposer after so many failed rounds."""
    if not addresses:
        raise CannotProposeError("the epoch has no validators")
    position = addresses.index(last) if last in addresses else 0
    first = position + (not is_sticky) if any(last) else 0
    return addresses[(first + steps) % len(addresses)]


def draft_extra(header: Header, choices: object) -> Extra:
    """The vanity and the rounds. A block that is made again keeps those, and its absences."""
    if choices is None and (old := extra_of(header)) is not None:
        return old._replace(epoch=None)
    return Extra(vanity=header.extra_data, round=sealing_of(choices).round)


def with_reveal(
    header: Header, extra: Extra, parent: Header, chain_id: int, sealing: Sealing
) -> Header:
    """The header of a proposal, whose coinbase has been chosen."""
    if (proposer := validators.with_address(header.coinbase)) is None:
        raise CannotProposeError(_foreign(f"the proposer 0x{header.coinbase.hex()}"))
    extra = extra._replace(randao_reveal=reveal(proposer, header.number, chain_id))
    extra = _tampered(extra, sealing, _READ_BY_EXECUTION)
    mix = seals.next_mix(parent, extra.randao_reveal)
    return header.replace(extra_data=encode_extra(extra), mix_hash=mix)


def with_previous_seals(extra: Extra, parent: Header, epoch: EpochInfo, sealing: Sealing) -> Extra:
    """`epoch` is the one that governed the parent."""
    own = extra_of(parent)
    assert own is not None
    number = sealing.previous_round
    if number is None:
        number = own.round if extra.previous_prepared is None else extra.previous_round
    made = []
    for phase, (votes, earlier, its_own) in enumerate(
        (
            (sealing.previous_prepared, extra.previous_prepared, own.prepared),
            (sealing.previous_committed, extra.previous_committed, own.committed),
        )
    ):
        if (votes, earlier, number) == (None, None, own.round):
            made.append(its_own)
        else:
            votes = votes or _votes_in(earlier or its_own, epoch)
            made.append(_seal(parent, own, number, phase, votes, epoch))
    return extra._replace(
        previous_round=number, previous_prepared=made[0], previous_committed=made[1]
    )


def sealed(header: Header, epoch: EpochInfo, sealing: Sealing) -> Header:
    """Extra data that does not decode has no place for seals."""
    if (extra := extra_of(header)) is None:
        return header
    signed_over = set(Extra._fields).difference(_READ_BY_EXECUTION, _OWN_SEALS)
    extra = _tampered(extra, sealing, signed_over)
    made = []
    for phase, (votes, earlier) in enumerate(
        ((sealing.prepared, extra.prepared), (sealing.committed, extra.committed))
    ):
        votes = votes or (_votes_in(earlier, epoch) if earlier else Votes(absent=sealing.absent))
        made.append(_seal(header, extra, extra.round, phase, votes, epoch))
    extra = _tampered(extra._replace(prepared=made[0], committed=made[1]), sealing, _OWN_SEALS)
    return header.replace(extra_data=encode_extra(extra))


def _seal(
    header: Header, extra: Extra, number: int, phase: int, votes: Votes, epoch: EpochInfo
) -> Seal:
    members = _members(epoch)
    if strangers := (votes.absent | votes.forged).difference(members):
        raise CannotProposeError(
            f"validator {min(strangers)} is not among those of block {header.number}"
        )
    named = [at for at, each in enumerate(members) if each not in votes.absent]
    signers = (_owner(epoch.keys[at]) for at in named if members[at] not in votes.forged)
    digest = round_hash(header, extra, number if votes.round is None else votes.round)
    message = seals.seal_message(digest, phase ^ votes.of_other_phase)
    bitmap = sum(1 << at for at in named).to_bytes((len(members) + 7) // 8, "little")
    return Seal(bitmap, validators.sign_together(signers, message))


def _members(epoch: EpochInfo) -> list[int | None]:
    return list(map(validators.with_address, epoch.addresses))


def _votes_in(seal: Seal | None, epoch: EpochInfo) -> Votes:
    members = _members(epoch)
    absent = set(members).difference(seals.signers(seal, members))
    return Votes(absent=[each for each in absent if each is not None])


def _owner(key: bytes) -> int:
    if (number := validators.with_bls_key(key)) is None:
        raise CannotProposeError(_foreign(f"the BLS key 0x{key.hex()[:16]}..."))
    return number


def _foreign(what: str) -> str:
    return f"{what} is not a test validator's, and WBFT blocks need their validators' keys"


def _tampered(extra: Extra, sealing: Sealing, names: Iterable[str]) -> Extra:
    changes: dict[str, Any] = {
        name: wrong(getattr(extra, name)) if callable(wrong) else wrong
        for name, wrong in sealing.tamper.items()
        if name in names
    }
    return extra._replace(**changes)
