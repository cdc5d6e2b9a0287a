"""CPU time and memory of the four storage variants, as a Markdown table."""

import argparse
import random
import time
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial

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


def microseconds(action: Callable[[], object], calls: int) -> float:
    runs = timeit.repeat(action, "gc.enable()", time.process_time, 5, calls, vars(timeit))
    return min(runs) / calls * 1e6


def build(scheme: Scheme, size: int) -> float:
    accounts = allocation(5)
    return microseconds(lambda: open_database(accounts, scheme), 2 * size) / len(accounts)


def small_case(scheme: Scheme, size: int) -> float:
    pre = open_database(allocation(5), scheme)
    changes = [write(0, 2, {}), write(1, 1, {0: 1, 1: 2}), write(9, 0, {})]

    def run() -> None:
        database = pre.branch()
        for number in range(4):
            database.account(number.to_bytes(20))
        database.commit(changes)
        database.check_snapshot()

    return microseconds(run, 2 * size)


def random_commit(database: Database, size: int) -> object:
    numbers = random.sample(range(size), 4)
    database.commit([write(number, random.getrandbits(16), {}) for number in numbers])
    return database.mark()


def commit(scheme: Scheme, size: int, times: int = 1) -> float:
    database = open_database(allocation(size * times), scheme)
    return microseconds(lambda: random_commit(database, size * times), size // 2)


def history(scheme: Scheme, size: int) -> float:
    database = open_database(allocation(size), scheme)
    tracemalloc.start()
    versions = [random_commit(database, size) for _ in range(10 * size)]
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return used / len(versions) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="accounts in the smaller state")
    size = parser.parse_args().size
    measures = {
        "Build a state of 5 accounts, µs an account": build,
        "Branch, read 4 accounts, commit 3 and 2 slots, check the snapshot, µs": small_case,
        f"Commit 4 accounts among {size:,}, µs": commit,
        f"Commit 4 accounts among {100 * size:,}, µs": partial(commit, times=100),
        f"{10 * size:,} such commits among {size:,}, every version held, kB a commit": history,
    }
    random.seed(0)
    print("| Work |", " | ".join(f"`{scheme}`" for scheme in Scheme), "|")
    print("|---" * (len(Scheme) + 1) + "|")
    for name, measure in measures.items():
        figures = (f"{measure(scheme, size):.1f}" for scheme in Scheme)
        print(f"| {name} |", " | ".join(figures), "|")


if __name__ == "__main__":
    main()
