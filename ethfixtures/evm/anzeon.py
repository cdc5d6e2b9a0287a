"""StableNet's handling of accounts: the blacklist, authorisation, and the managers."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.evm import managers
from ethfixtures.evm.frame import Frame
from ethfixtures.evm.policy import Policy
from ethfixtures.evm.words import to_address
from ethfixtures.forks.fork import StableNet
from ethfixtures.models.primitives import Address
from ethfixtures.state.journal import State
from ethfixtures.state.live import LiveAccount
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.receipt import Log

_AUTHORIZED_TRANSACTION: Final = keccak(b"AuthorizedTxExecuted()")


@final
class AnzeonPolicy(Policy):
    def __init__(self, contracts: StableNet) -> None:
        self.coin_adapter: Final = to_address(contracts.coin_adapter)
        self.council: Final = to_address(contracts.council)

    def native_addresses(self) -> frozenset[bytes]:
        return frozenset({managers.COIN_MANAGER, managers.ACCOUNT_MANAGER})

    def run_native(self, frame: Frame) -> None:
        is_coin = frame.target.address == managers.COIN_MANAGER
        managers.run(frame, self.coin_adapter if is_coin else self.council)

    def is_barred(self, account: LiveAccount) -> bool:
        return account.extra & managers.BLACKLISTED != 0

    def refusal_between(self, actor: LiveAccount, target: LiveAccount) -> str:
        for account in (actor, target):
            if self.is_barred(account):
                return f"blacklisted account: 0x{account.address.hex()}"
        return ""

    def refusal_to_pay(self, frame: Frame) -> str:
        address, rules = frame.target.address, frame.machine.rules
        if not any(address):
            return "transfer to zero address not allowed"
        if address in rules.precompiles or address in rules.natives:
            return "value transfer to precompiled contract disallowed"
        return ""

    def is_new_contract(self, account: LiveAccount) -> bool:
        """go-stablenet counts any account that appeared during the transaction."""
        return account.created or not account.existed

    def sets_own_tip(self, sender: LiveAccount) -> bool:
        return _is_authorized(sender)

    def record_transaction(self, state: State, sender: LiveAccount) -> None:
        if _is_authorized(sender):
            state.log(Log(Address(managers.ACCOUNT_MANAGER), (_AUTHORIZED_TRANSACTION,), b""))


def _is_authorized(account: LiveAccount) -> bool:
    return account.extra & managers.AUTHORIZED != 0
