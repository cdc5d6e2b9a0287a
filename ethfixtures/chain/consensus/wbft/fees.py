"""StableNet's base fee: how it moves, and who receives it."""

from ethfixtures.chain.consensus.wbft.extra import EpochInfo
from ethfixtures.forks.fork import Fork, StableNet
from ethfixtures.state.journal import State
from ethfixtures.wire.header import Header


def fee_terms(fork: Fork) -> StableNet:
    """A fork of yours may take WBFT without the rest of StableNet's rules."""
    return fork.stablenet or StableNet()


def next_base_fee(parent: Header, fork: Fork) -> int:
    fee, terms = parent.base_fee_per_gas or 0, fee_terms(fork)
    step = max(1, fee * terms.base_fee_step_percent // 100)
    if parent.gas_used > _part_of(parent.gas_limit, terms.busy_percent):
        return min(fee + step, terms.max_base_fee)
    if parent.gas_used < _part_of(parent.gas_limit, terms.idle_percent):
        return max(fee - step, terms.min_base_fee)
    return fee


def distribute_base_fee(state: State, header: Header, epoch: EpochInfo) -> None:
    """Validators share it by diligence, and the proposer takes what rounding leaves."""
    total = (header.base_fee_per_gas or 0) * header.gas_used
    validators = epoch.validators
    whole = sum(each.diligence for each in validators) or 1
    shares = [(each.address, total * each.diligence // whole) for each in validators]
    shares.append((header.coinbase, total - sum(amount for _, amount in shares)))
    for address, amount in shares:
        if amount:
            state.credit(state.account(address), amount)


def _part_of(gas_limit: int, percent: int) -> int:
    return gas_limit * percent % 2**64 // 100  # The client's product wraps.
