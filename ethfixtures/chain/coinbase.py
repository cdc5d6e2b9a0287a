"""A cause of wrong roots: fillers differ on whether a coinbase that gets nothing is touched."""

from ethfixtures.models.account import Account
from ethfixtures.state.database import Database, replacement


def coinbase_cause(database: Database, coinbase: bytes, stated_root: bytes) -> str:
    """In words, if an empty coinbase is all that parts the stated root from this state's."""
    is_absent = database.account(coinbase) is None
    trial = database.branch()
    emptied = trial.commit([replacement(coinbase, Account())])
    if is_absent:
        difference = "with" if emptied == stated_root else ""
    elif emptied == database.root and trial.commit([replacement(coinbase, None)]) == stated_root:
        difference = "without"
    else:
        difference = ""
    return difference and (
        f"the fixture's root is that of the same state {difference} "
        f"an empty coinbase account, 0x{coinbase.hex()}"
    )
