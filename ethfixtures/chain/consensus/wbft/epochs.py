"""Where epochs end, the settings in force at a block, and whose validators govern it."""

from typing import NamedTuple

from ethfixtures.chain.consensus.wbft.extra import EpochInfo, extra_of
from ethfixtures.chain.link import Link
from ethfixtures.models.anzeon import AnzeonConfig, Transition

_STICKY = 1


class Terms(NamedTuple):
    """The defaults are those of the client's own test fork."""

    block_period: int = 1
    epoch_length: int = 10
    first_epoch_block: int = 0  # A new epoch length restarts the count.
    is_sticky: bool = False  # Whether a proposer stays on until a round fails.


def terms_at(config: AnzeonConfig, number: int) -> Terms:
    reached = (each for each in config.transitions if each.block <= number)
    terms = Terms()
    for change in (config.anzeon.wbft, *sorted(reached, key=lambda each: each.block)):
        if change.block_period_seconds:
            terms = terms._replace(block_period=change.block_period_seconds)
        if change.epoch_length:
            start = change.block if isinstance(change, Transition) else 0
            terms = terms._replace(epoch_length=change.epoch_length, first_epoch_block=start)
        if change.proposer_policy is not None:
            terms = terms._replace(is_sticky=change.proposer_policy == _STICKY)
    return terms


def last_epoch_block(config: AnzeonConfig, number: int) -> int:
    """At or before this height."""
    terms = terms_at(config, number)
    return number - (number - terms.first_epoch_block) % terms.epoch_length


def epoch_after(config: AnzeonConfig, parent: Link) -> EpochInfo | None:
    """The record that governs a child of this block. Only a genesis can leave it without one."""
    source = parent.ancestor(last_epoch_block(config, parent.header.number))
    extra = extra_of(source.header)
    epoch = None if extra is None else extra.epoch
    return epoch if epoch is not None and epoch.is_usable() else None


def epoch_of(config: AnzeonConfig, link: Link) -> EpochInfo:
    """The record that governed an accepted block. Genesis is governed by its own."""
    epoch = epoch_after(config, link.parent or link)
    assert epoch is not None
    return epoch
