"""CPU time and memory of the four storage variants, as a Markdown table."""

import random
import time
import timeit
import tracemalloc
from collections.abc import Callable

from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.primitives import Address
from ethfixtures.state.account import AccountChange
from ethfixtures.state.database import Database, open_database
from ethfixtures.state.scheme import Scheme
from ethfixtures.wire.hashing import EMPTY_CODE_HASH


def allocation(size: int) -> Allocation:
    return {Address(number.to_bytes(20)): Account(1, 10**18) for number in range(size)}


def write(number: int, nonce: int, storage: dict[int, int]) -> AccountChange:
    address = number.to_bytes(20)
    return AccountChange(address, False, False, nonce, 10**17, EMPTY_CODE_HASH, None, 0, storage)


def microseconds(action: Callable[[], object], calls: int = 2000) -> float:
    runs = timeit.repeat(action, "gc.enable()", time.process_time, 5, calls, vars(timeit))
    return min(runs) / calls * 1e6


def build(scheme: Scheme) -> float:
    accounts = allocation(5)
    return microseconds(lambda: open_database(accounts, scheme)) / len(accounts)


def small_case(scheme: Scheme) -> float:
    pre = open_database(allocation(5), scheme)
    changes = [write(0, 2, {}), write(1, 1, {0: 1, 1: 2}), write(9, 0, {})]

    def run() -> None:
        database = pre.branch()
        for number in range(4):
            database.account(number.to_bytes(20))
        database.commit(changes)
        database.check_snapshot()

    return microseconds(run)


def random_commit(database: Database, size: int) -> object:
    numbers = random.sample(range(size), 4)
    database.commit([write(number, random.getrandbits(16), {}) for number in numbers])
    return database.mark()


def commit(scheme: Scheme, size: int) -> float:
    database = open_database(allocation(size), scheme)
    return microseconds(lambda: random_commit(database, size), 500)


def history(scheme: Scheme) -> float:
    database = open_database(allocation(1000), scheme)
    tracemalloc.start()
    versions = [random_commit(database, 1000) for _ in range(10_000)]
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return used / len(versions) / 1000


MEASURES: dict[str, Callable[[Scheme], float]] = {
    "Build a state of 5 accounts, µs an account": build,
    "Branch, read 4 accounts, commit 3 and 2 slots, check the snapshot, µs": small_case,
    "Commit 4 accounts among 1,000, µs": lambda scheme: commit(scheme, 1000),
    "Commit 4 accounts among 100,000, µs": lambda scheme: commit(scheme, 100_000),
    "10,000 such commits among 1,000, every version held, kB a commit": history,
}

if __name__ == "__main__":
    random.seed(0)
    print("| Work |", " | ".join(f"`{scheme}`" for scheme in Scheme), "|")
    print("|---" * (len(Scheme) + 1) + "|")
    for name, measure in MEASURES.items():
        print(f"| {name} |", " | ".join(f"{measure(scheme):.1f}" for scheme in Scheme), "|")
