"""The points at which a chain can depart from Ethereum's handling of accounts."""

# Compiled by mypyc.

from ethfixtures.evm.frame import Frame
from ethfixtures.state.journal import State
from ethfixtures.state.live import LiveAccount


class Policy:
    """Ethereum's answers: nobody is barred or privileged, and the protocol logs nothing."""

    def native_addresses(self) -> frozenset[bytes]:
        """Contracts without code that, unlike precompiles, work on the state."""
        return frozenset()

    def run_native(self, frame: Frame) -> None:
        raise NotImplementedError

    def is_barred(self, account: LiveAccount) -> bool:
        return False

    def refusal_between(self, actor: LiveAccount, target: LiveAccount) -> str:
        """Why one account may not call, or leave its balance to, another. Empty if it may."""
        return ""

    def refusal_to_pay(self, frame: Frame) -> str:
        """Why a CALL may not carry value to its target. Empty if it may."""
        return ""

    def is_new_contract(self, account: LiveAccount) -> bool:
        """Whether SELFDESTRUCT still deletes it under EIP-6780."""
        return account.created

    def sets_own_tip(self, sender: LiveAccount) -> bool:
        """Whether the sender's declared tip holds even where the block requires another."""
        return True

    def record_transaction(self, state: State, sender: LiveAccount) -> None:
        pass
