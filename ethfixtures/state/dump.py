"""A whole state as the JSON value that geth's `--dump` prints."""

from ethfixtures.models.account import Account, Allocation
from ethfixtures.state.database import Database, open_database
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.wire.hashing import keccak


def state_dump(accounts: Allocation) -> dict[str, object]:
    database = open_database(accounts, DEFAULT_SCHEME)
    dumped = {
        _checksummed(address): _account(address, account, database)
        for address, account in accounts.items()
    }
    return {"root": database.root.hex(), "accounts": dict(sorted(dumped.items()))}


def _account(address: bytes, account: Account, database: Database) -> dict[str, object]:
    stored = database.account(address)
    assert stored is not None
    optional = {
        "code": account.code and f"0x{account.code.hex()}",
        "storage": {
            f"{slot:#066x}": value.to_bytes(32).lstrip(b"\0").hex()
            for slot, value in sorted(account.storage.items())
            if value
        },
        "address": f"0x{address.hex()}",
        "key": f"0x{keccak(address).hex()}",
        "extra": account.extra,
    }
    return {
        "balance": str(account.balance),
        "nonce": account.nonce,
        "root": f"0x{stored.storage_root.hex()}",
        "codeHash": f"0x{stored.code_hash.hex()}",
        **{key: value for key, value in optional.items() if value},
    }


def _checksummed(address: bytes) -> str:
    """EIP-55. Importing eth-utils for it would take longer than all the rest of a run."""
    digits = address.hex()
    marks = zip(digits, keccak(digits.encode()).hex(), strict=False)
    return "0x" + "".join(digit.upper() if mark >= "8" else digit for digit, mark in marks)
