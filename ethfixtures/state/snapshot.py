"""The flat snapshot: a copy of every trie's leaves, keyed by owner and path."""

# Compiled by mypyc.

from ethfixtures.state.account import decode_account
from ethfixtures.state.errors import StorageError
from ethfixtures.state.keys import PATH_LENGTH, STATE_OWNER, storage_owner
from ethfixtures.state.table import Table
from ethfixtures.state.trie import root_of_paths


def leaves_by_owner(snapshot: Table[bytes]) -> dict[bytes, dict[bytes, bytes]]:
    owners: dict[bytes, dict[bytes, bytes]] = {}
    for key, value in snapshot.entries().items():
        split = len(key) - PATH_LENGTH
        owners.setdefault(key[:split], {})[key[split:]] = value
    return owners


def check_roots(snapshot: Table[bytes], state_root: bytes) -> None:
    """Regenerate every storage root and the state root from the snapshot alone."""
    owners = leaves_by_owner(snapshot)
    accounts = owners.pop(STATE_OWNER, {})
    _check_root(accounts, state_root, "state root")
    for path, encoding in accounts.items():
        slots = owners.pop(storage_owner(path), {})
        _check_root(slots, decode_account(encoding).storage_root, "storage root")
    if owners:
        raise StorageError("the snapshot holds slots of an account that does not exist")


def _check_root(leaves: dict[bytes, bytes], expected: bytes, name: str) -> None:
    root = root_of_paths(leaves)
    if root != expected:
        raise StorageError(
            f"the snapshot gives the {name} 0x{root.hex()}, the trie 0x{expected.hex()}"
        )
