"""StableNet's base fee: how it moves, and who receives it."""

from ethfixtures.chain.consensus.wbft.extra import EpochInfo
from ethfixtures.state.journal import State
from ethfixtures.wire.header import Header

MIN_BASE_FEE = 20 * 10**12
MAX_BASE_FEE = 20 * 10**15
_STEP_PERCENT = 2
_BUSY_PERCENT = 20
_IDLE_PERCENT = 6


def next_base_fee(parent: Header) -> int:
    fee = parent.base_fee_per_gas or 0
    step = max(1, fee * _STEP_PERCENT // 100)
    if parent.gas_used > _part_of(parent.gas_limit, _BUSY_PERCENT):
        return min(fee + step, MAX_BASE_FEE)
    if parent.gas_used < _part_of(parent.gas_limit, _IDLE_PERCENT):
        return max(fee - step, MIN_BASE_FEE)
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
