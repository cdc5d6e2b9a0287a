"""What each EIP that `Fork+N` can name does to a fork's opcodes.

As in the Go runners, these change the instruction table only. The forks that shipped an EIP add
its transaction rules themselves.
"""

from collections.abc import Callable, Mapping

from attrs import evolve

from ethfixtures.forks import opcodes
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.gas import StorageWrites

_WARM, _COLD_SLOT, _COLD_ACCOUNT = 100, 2100, 2600
_COLD_WRITES = StorageWrites(
    net_metered=True, unchanged=_WARM, reset=5000 - _COLD_SLOT, cold=_COLD_SLOT, sentry=2300
)


def _reprice(fork: Fork, **prices: int) -> Fork:
    """An override may name opcodes that its base fork does not have yet."""
    names = {opcode.name for opcode in fork.opcodes}
    return fork.with_opcode_gas(**{name: gas for name, gas in prices.items() if name in names})


def _cold_self_destructs(fork: Fork, refund: int) -> Fork:
    return fork.with_self_destructs(gas=0, new_account=25_000, cold=_COLD_ACCOUNT, refund=refund)


def _net_metering(fork: Fork) -> Fork:
    return evolve(fork, storage_writes=StorageWrites(net_metered=True, unchanged=200))


def _trie_repricing(fork: Fork) -> Fork:
    return _reprice(fork, SLOAD=800, BALANCE=700, EXTCODEHASH=700).with_opcodes(opcodes.SELFBALANCE)


def _guarded_net_metering(fork: Fork) -> Fork:
    writes = StorageWrites(net_metered=True, unchanged=800, sentry=2300)
    return evolve(_reprice(fork, SLOAD=800), storage_writes=writes)


def _cold_access(fork: Fork) -> Fork:
    readers = ("BALANCE", "EXTCODESIZE", "EXTCODECOPY", "EXTCODEHASH")
    calls = ("CALL", "CALLCODE", "DELEGATECALL", "STATICCALL")
    fork = _reprice(fork, SLOAD=0, SELFDESTRUCT=5000, **dict.fromkeys(readers + calls, _WARM))
    fork = fork.with_gas(
        warm_sload=_WARM,
        cold_sload=_COLD_SLOT,
        cold_account=_COLD_ACCOUNT - _WARM,
        cold_call=_COLD_ACCOUNT - _WARM,
        warm_delegation=0,
        cold_delegation=0,
    )
    return evolve(_cold_self_destructs(fork, refund=24_000), storage_writes=_COLD_WRITES)


def _lower_refunds(fork: Fork) -> Fork:
    writes = evolve(_COLD_WRITES, clear_refund=4800)
    return evolve(_cold_self_destructs(fork, refund=0), storage_writes=writes)


def _restricted_self_destruct(fork: Fork) -> Fork:
    fork = _cold_self_destructs(_reprice(fork, SELFDESTRUCT=5000), refund=0)
    return fork.with_self_destructs(only_new_contracts=True)


def _delegation_access(fork: Fork) -> Fork:
    return fork.with_gas(
        cold_call=_COLD_ACCOUNT - _WARM, warm_delegation=_WARM, cold_delegation=_COLD_ACCOUNT
    )


EIPS: Mapping[int, Callable[[Fork], Fork]] = {
    1153: lambda fork: fork.with_opcodes(opcodes.TLOAD, opcodes.TSTORE),
    1283: _net_metering,
    1344: lambda fork: fork.with_opcodes(opcodes.CHAINID),
    1884: _trie_repricing,
    2200: _guarded_net_metering,
    2929: _cold_access,
    3198: lambda fork: fork.with_opcodes(opcodes.BASEFEE),
    3529: _lower_refunds,
    3855: lambda fork: fork.with_opcodes(opcodes.PUSH0),
    3860: lambda fork: fork.with_gas(initcode_word=2),
    5656: lambda fork: fork.with_opcodes(opcodes.MCOPY),
    6780: _restricted_self_destruct,
    7702: _delegation_access,
    7843: lambda fork: fork.with_opcodes(opcodes.SLOTNUM),
    7939: lambda fork: fork.with_opcodes(opcodes.CLZ),
    8024: lambda fork: fork.with_opcodes(opcodes.DUPN, opcodes.SWAPN, opcodes.EXCHANGE),
}


def with_eips(fork: Fork, *numbers: int) -> Fork:
    """Apply EIPs of `EIPS` from left to right. The name stays."""
    for number in numbers:
        fork = EIPS[number](fork)
    return fork
