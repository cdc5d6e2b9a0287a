"""Scoring an epoch: how well each validator sealed blocks, and gathered seals as a proposer."""

from collections import Counter
from collections.abc import Sequence

from ethfixtures.chain.consensus.wbft.epochs import epoch_of, last_epoch_block, terms_at
from ethfixtures.chain.consensus.wbft.extra import Candidate, EpochInfo, decode_extra
from ethfixtures.chain.consensus.wbft.seals import signers
from ethfixtures.chain.link import Link
from ethfixtures.models.anzeon import AnzeonConfig
from ethfixtures.wire.header import Header

INITIAL_DILIGENCE = 1_900_000
_FULL_MARK = 1_000_000  # For each of the two duties.
_MEMORY = 10  # One epoch makes up a tenth of a diligence.
_SEALS_PER_BLOCK = 2
_NOBODY = bytes(20)


class UnscorableError(Exception):
    """An epoch for which the rules give no record, so that no block can end it."""


class Scores:
    """The conduct of the validators in the epoch that `header` ends."""

    def __init__(
        self, config: AnzeonConfig, header: Header, parent: Link, epoch: EpochInfo
    ) -> None:
        opening = parent.ancestor(last_epoch_block(config, parent.header.number))
        earlier = parent.lineage(parent.header.number - opening.header.number)
        self._headers = [*(link.header for link in reversed(earlier)), header]
        self._validators = epoch.addresses
        self._positions = {each: at for at, each in reversed(list(enumerate(self._validators)))}
        self._opening_sealers = epoch_of(config, opening).addresses
        self._veterans = set(epoch_of(config, opening.parent).addresses if opening.parent else ())
        self._diligences = dict(epoch.candidates)
        self._signed: Counter[bytes] = Counter()
        self._gathered: Counter[bytes] = Counter()
        self._turns: Counter[bytes] = Counter()
        self._count_seals()
        self._count_turns(opening.header.coinbase, terms_at(config, header.number).is_sticky)

    def candidate(self, address: bytes) -> Candidate:
        """The candidate with its diligence for the next epoch."""
        old = self._diligences.get(address)
        if old is None:
            return Candidate(address, INITIAL_DILIGENCE)
        chances = self._chances(address)
        mark = self._signed[address] * _FULL_MARK // (_SEALS_PER_BLOCK * chances)
        mark += self._proposing_mark(address)
        whole = _MEMORY * len(self._headers)
        diligence = (old * (whole - chances) + mark * chances) // whole
        if diligence > 2 * _FULL_MARK:
            raise UnscorableError(f"0x{address.hex()} would get a diligence of {diligence}")
        return Candidate(address, diligence)

    def _count_seals(self) -> None:
        """Only the seals that a block carries for its parent count, since only those are hashed."""
        sealers: Sequence[bytes] = self._opening_sealers
        for header in self._headers:
            if header.number == 1:
                self._turns[header.coinbase] -= 1  # Genesis has no seals to gather.
            else:
                extra = decode_extra(header.extra_data)
                signed = signers(extra.previous_prepared, sealers)
                signed += signers(extra.previous_committed, sealers)
                if _NOBODY in signed:
                    raise UnscorableError("the zero address has sealed a block")
                self._signed.update(signed)
                self._gathered[header.coinbase] += len(signed)
            sealers = self._validators

    def _count_turns(self, last: bytes, is_sticky: bool) -> None:
        """Everyone who was passed over on the way to a block's proposer has had a turn too."""
        count = len(self._validators)
        for header in self._headers:
            if header.coinbase not in self._positions:
                raise UnscorableError("a block's proposer never had a turn")
            first = 0 if last == _NOBODY else self._positions.get(last, 0) + (not is_sticky)
            for position in range(first, first + count):
                last = self._validators[position % count]
                self._turns[last] += 1
                if last == header.coinbase:
                    break

    def _chances(self, address: bytes) -> int:
        """How many of the epoch's blocks could have carried this candidate's seals."""
        if address not in self._positions:
            return 1
        if address in self._veterans:
            return len(self._headers)
        chances = len(self._headers) - 1
        if not chances:
            raise UnscorableError("an epoch of one block cannot score a new validator")
        if self._signed[address] > _SEALS_PER_BLOCK * chances:
            raise UnscorableError(f"0x{address.hex()} has more seals than a new validator can")
        return chances

    def _proposing_mark(self, address: bytes) -> int:
        if self._turns[address] <= 0:
            return _FULL_MARK
        sealers = len(self._validators) * self._turns[address]
        if address == self._headers[0].coinbase and address in self._veterans:
            sealers += len(self._opening_sealers) - len(self._validators)
        return self._gathered[address] * _FULL_MARK // (_SEALS_PER_BLOCK * sealers)
