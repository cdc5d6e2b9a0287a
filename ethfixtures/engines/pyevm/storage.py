"""py-evm's state. Its tries are keyed by hashes, so the addresses and slots are noted beside."""

from collections import ChainMap, defaultdict
from collections.abc import MutableMapping
from typing import Any

from eth.db.account import AccountDB
from eth.db.atomic import AtomicDB
from eth.db.backends.memory import MemoryDB

from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.engines.protocol import RootedWorld
from ethfixtures.models.account import Account, Allocation


class Store(AtomicDB):  # type: ignore[misc]
    """Trie nodes, and every address and slot that may have been written among them."""

    def __init__(self, parent: "Store | None" = None) -> None:
        self.nodes: MutableMapping[bytes, bytes] = ChainMap({}, parent.nodes) if parent else {}
        self.slots: dict[Any, set[int]] = defaultdict(set)
        self.parent = parent
        super().__init__(MemoryDB(self.nodes))

    def __bool__(self) -> bool:
        return True

    def fill(self, accounts: Allocation) -> bytes:
        """Store the accounts, and give their root."""
        state = NotedAccounts(self)
        for address, account in accounts.items():
            if account.extra:
                raise UnsupportedCaseError("py-evm has no account flags")
            state.set_nonce(address, account.nonce)
            state.set_balance(address, account.balance)
            state.set_code(address, account.code)
            for slot, value in account.storage.items():
                state.set_storage(address, slot, value)
        state.persist()
        return bytes(state.state_root)

    def world(self, root: bytes) -> RootedWorld:
        return RootedWorld(root, lambda: self._accounts(root))

    def _accounts(self, root: bytes) -> Allocation:
        state = AccountDB(self, root)
        earlier = self.parent.slots if self.parent else {}
        return {
            address: Account(
                nonce=state.get_nonce(address),
                balance=state.get_balance(address),
                code=state.get_code(address),
                storage={
                    slot: value
                    for slot in sorted({*earlier.get(address, ()), *self.slots.get(address, ())})
                    if (value := state.get_storage(address, slot))
                },
            )
            for address in sorted({*earlier, *self.slots})
            if state.account_exists(address)
        }


class NotedAccounts(AccountDB):  # type: ignore[misc]
    def __init__(self, store: Store, *root: bytes) -> None:
        super().__init__(store, *root)
        self._noted = store.slots

    def set_storage(self, address: bytes, slot: int, value: int) -> None:
        self._noted[address].add(slot)
        super().set_storage(address, slot, value)

    def persist(self) -> Any:
        witness = super().persist()
        for address in witness.accounts_queried:
            self._noted.setdefault(address, set())
        return witness
