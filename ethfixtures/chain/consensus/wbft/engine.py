"""WBFT: a quorum of validators seals each block, and each epoch block names the next ones."""

from collections.abc import Mapping

from ethfixtures.chain.consensus.protocol import CannotProposeError, ChainSettings, ConsensusEngine
from ethfixtures.chain.consensus.wbft import epochs, fees, genesis, seals
from ethfixtures.chain.consensus.wbft.contracts import ADDRESSES
from ethfixtures.chain.consensus.wbft.diligence import Scores, UnscorableError
from ethfixtures.chain.consensus.wbft.election import elect, record_faults
from ethfixtures.chain.consensus.wbft.extra import (
    DIFFICULTY,
    EpochInfo,
    Extra,
    block_hash,
    decode_extra,
    encode_extra,
    extra_of,
)
from ethfixtures.chain.consensus.wbft.slots import Registry
from ethfixtures.chain.faults import Fault, fault, wrong
from ethfixtures.chain.link import Link
from ethfixtures.evm.managers import BLACKLISTED
from ethfixtures.evm.words import to_address
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Allocation
from ethfixtures.models.anzeon import AnzeonConfig, TieOrder
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.journal import State
from ethfixtures.wire.block import Block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.hashing import EMPTY_LIST_HASH
from ethfixtures.wire.header import Header

_DEFAULT_CONFIG = AnzeonConfig()
_DEFAULT_REGISTRY = to_address(ADDRESSES["govValidator"])


class Wbft(ConsensusEngine):
    def __init__(self, settings: ChainSettings) -> None:
        super().__init__(settings)
        self._config = settings.schedule.anzeon or _DEFAULT_CONFIG
        contract = self._config.anzeon.system_contracts.gov_validator
        self._registry = _DEFAULT_REGISTRY if contract is None else contract.address

    def genesis_accounts(self, accounts: Allocation) -> Allocation:
        return genesis.with_system_contracts(accounts, self._config)

    def genesis_extra_data(self, stated: bytes) -> bytes:
        names_validators = bool(self._config.anzeon.init.validators)
        return genesis.initial_extra_data(self._config) if names_validators else stated

    def difficulty(self, parent: Header, timestamp: int, fork: Fork) -> int:
        return DIFFICULTY

    def block_hash(self, header: Header) -> bytes:
        return block_hash(header)

    def block_period(self, header: Header) -> int:
        return epochs.terms_at(self._config, header.number).block_period

    def base_fee(self, parent: Header, fork: Fork) -> int:
        return fees.next_base_fee(parent, fork)

    def required_tip(self, header: Header) -> int | None:
        extra = extra_of(header)
        return None if extra is None else extra.gas_tip

    def faults(
        self, block: Block, parent: Link, fork: Fork, state: State, known: Mapping[bytes, Link]
    ) -> list[Fault]:
        header = block.header
        epoch = epochs.epoch_after(self._config, parent)
        if epoch is None:
            detail = "the genesis names no validators with keys in its extra data"
            return [fault(detail, Rejection.WBFT_UNKNOWN_VALIDATORS)]
        faults = _proposer_faults(header.coinbase, epoch, state)
        if block.uncles or header.uncles_hash != EMPTY_LIST_HASH:
            reasons = Rejection.INVALID_UNCLES_HASH, Rejection.TOO_MANY_UNCLES
            faults.append(fault("WBFT has no uncles", *reasons))
        try:
            extra = decode_extra(header.extra_data)
        except DecodeError as error:
            detail = f"extraData is not WBFT's: {error}"
            return [*faults, fault(detail, Rejection.WBFT_INVALID_EXTRA_DATA)]
        tip = Registry(state, self._registry).gas_tip()
        if extra.gas_tip != tip:
            faults.append(wrong("gasTip", extra.gas_tip, tip, Rejection.WBFT_INVALID_GAS_TIP))
        faults += self._placement_faults(parent.header.number + 1, extra)
        return faults + self._signature_faults(header, extra, parent, epoch)

    def finalize(self, state: State, block: Block, parent: Link, fork: Fork) -> list[Fault]:
        header, number = block.header, parent.header.number + 1
        epoch = epochs.epoch_after(self._config, parent)
        if epoch is None:
            return []
        if number == self._config.boho_block:
            self._upgrade(state)
        fees.distribute_base_fee(state, header, epoch)
        extra = extra_of(header)
        if extra is None or extra.epoch is None or not self._ends_epoch(number):
            return []  # `faults` has judged whether a record belongs here.
        try:
            due = self._elections(header, parent, epoch, state)
        except UnscorableError as error:
            return [fault(f"the epoch cannot end: {error}", Rejection.WBFT_INVALID_EPOCH_INFO)]
        return [] if extra.epoch in due else record_faults(extra.epoch, due[0])

    def prepare(self, header: Header, parent: Link, state: State, choices: object) -> Header:
        """Unless the coinbase is a test validator, whoever's turn it is proposes."""
        from ethfixtures.chain.consensus.wbft import proposing, validators  # Only filling needs it.

        sealing, extra = proposing.sealing_of(choices), proposing.draft_extra(header, choices)
        extra = extra._replace(gas_tip=Registry(state, self._registry).gas_tip())
        if validators.with_address(header.coinbase) is None:
            addresses, last = self._epoch_after(parent).addresses, parent.header.coinbase
            is_sticky = epochs.terms_at(self._config, header.number).is_sticky
            proposer = proposing.in_turn(addresses, last, extra.round, is_sticky)
            header = header.replace(coinbase=proposer)
        if parent.parent is not None:
            epoch = epochs.epoch_of(self._config, parent)
            extra = proposing.with_previous_seals(extra, parent.header, epoch, sealing)
        chain_id = self.settings.schedule.chain_id
        return proposing.with_reveal(header, extra, parent.header, chain_id, sealing)

    def conclude(self, header: Header, parent: Link, state: State) -> Header:
        """An epoch that cannot end keeps the last record, in a block that is invalid."""
        extra, epoch = extra_of(header), self._epoch_after(parent)
        if extra is None or not self._ends_epoch(parent.header.number + 1):
            return header
        try:
            record, *others = dict.fromkeys(self._elections(header, parent, epoch, state))
        except UnscorableError:
            record, others = epoch, []
        if others:
            raise CannotProposeError(
                f"the order of the validators after block {header.number} depends on the release"
                " of Go that built the node: set anzeon.tieOrder in the config"
            )
        return header.replace(extra_data=encode_extra(extra._replace(epoch=record)))

    def seal(self, block: Block, parent: Link, choices: object) -> Block:
        from ethfixtures.chain.consensus.wbft import proposing

        sealing, epoch = proposing.sealing_of(choices), self._epoch_after(parent)
        return block.replace(header=proposing.sealed(block.header, epoch, sealing))

    def _epoch_after(self, parent: Link) -> EpochInfo:
        if (epoch := epochs.epoch_after(self._config, parent)) is None:
            raise CannotProposeError("the genesis names no validators")
        return epoch

    def _elections(
        self, header: Header, parent: Link, epoch: EpochInfo, state: State
    ) -> list[EpochInfo]:
        """The record that is due, under each order of ties that the config allows."""
        registry = Registry(state, self._registry_at(parent.header.number + 1))
        scores, ties = Scores(self._config, header, parent, epoch), self._config.anzeon.tie_order
        orders = list(TieOrder) if ties is None else [ties]
        return [elect(scores, registry, header.mix_hash, each) for each in orders]

    def _signature_faults(
        self, header: Header, extra: Extra, parent: Link, epoch: EpochInfo
    ) -> list[Fault]:
        chain_id = self.settings.schedule.chain_id
        faults = seals.seal_faults(header, extra, epoch.keys)
        faults += seals.randao_faults(header, parent.header, extra.randao_reveal, chain_id)
        if parent.parent is not None:
            keys = epochs.epoch_of(self._config, parent).keys
            faults += seals.previous_seal_faults(parent.header, extra, keys)
        return faults

    def _placement_faults(self, number: int, extra: Extra) -> list[Fault]:
        if self._ends_epoch(number) == (extra.epoch is not None):
            return []
        if extra.epoch is None:
            return [fault("an epoch block needs epoch info", Rejection.WBFT_MISSING_EPOCH_INFO)]
        return [fault("only an epoch block has epoch info", Rejection.WBFT_UNEXPECTED_EPOCH_INFO)]

    def _ends_epoch(self, number: int) -> bool:
        return epochs.last_epoch_block(self._config, number) == number

    def _registry_at(self, number: int) -> bytes:
        """Candidates follow a GovValidator that Boho moves. In the client, the tip does not."""
        boho, moved = self._config.boho_block, self._config.boho.system_contracts.gov_validator
        return self._registry if moved is None or boho is None or number < boho else moved.address

    def _upgrade(self, state: State) -> None:
        for address, new in genesis.upgrades(self._config):
            account = state.account(address)
            state.set_code(account, new.code)
            for slot, value in new.storage.items():
                state.store(account, slot, value)


def _proposer_faults(proposer: bytes, epoch: EpochInfo, state: State) -> list[Fault]:
    """Any validator may propose: whose turn it was matters only to diligence."""
    faults: list[Fault] = []
    if proposer not in epoch.addresses:
        detail = f"the coinbase 0x{proposer.hex()} is not a validator"
        faults.append(fault(detail, Rejection.WBFT_UNAUTHORIZED_PROPOSER))
    if state.account(proposer).extra & BLACKLISTED:
        detail = f"the coinbase 0x{proposer.hex()} is blacklisted"
        faults.append(fault(detail, Rejection.WBFT_BLACKLISTED_PROPOSER))
    return faults
