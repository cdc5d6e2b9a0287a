"""How the cost of importing blocks grows with the chain and with the state, as Markdown tables."""

import argparse
import random
import time

from ethfixtures.chain.building import child_header, executed_block
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.genesis import genesis_block
from ethfixtures.chain.tree import BlockTree
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.forks.mainnet import PARIS
from ethfixtures.forks.schedule import schedule_named
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.primitives import Address
from ethfixtures.state.database import open_database
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.wire.block import Block, encode_block
from ethfixtures.wire.header import Header
from ethfixtures.wire.signing import address_of, sign_transaction
from ethfixtures.wire.transaction import Transaction

SETTINGS = ChainSettings(schedule_named("Paris"))
KEY = (1).to_bytes(32)
SENDER = Address(address_of(KEY))
DIARY = Address(b"\xd1" * 20)
FIRST_ACCOUNT = 0x10000
# SSTORE(AND(NUMBER, 15), BLOCKHASH(NUMBER - 16)): the state keeps its size as the chain grows.
DIARY_CODE = bytes.fromhex("6010430340600f431655")


def allocation(size: int) -> Allocation:
    numbers = range(FIRST_ACCOUNT, FIRST_ACCOUNT + size)
    accounts = {Address(number.to_bytes(20)): Account(balance=1) for number in numbers}
    return accounts | {SENDER: Account(balance=10**24), DIARY: Account(code=DIARY_CODE)}


def transaction(nonce: int, to: bytes) -> Transaction:
    unsigned = Transaction(nonce=nonce, to=to, value=1, gas_limit=100_000, max_fee_per_gas=7)
    return sign_transaction(unsigned.replace(max_priority_fee_per_gas=7), KEY)


def build(accounts: Allocation, length: int) -> tuple[Header, list[bytes]]:
    """A genesis, and blocks that each write a slot and pay a random account."""
    database = open_database(accounts, DEFAULT_SCHEME)
    inputs = Header(gas_limit=30_000_000, base_fee_per_gas=7)
    genesis = genesis_block(inputs, database.root, PARIS).header
    tree, payees, blocks = BlockTree(genesis, database, SETTINGS), random.Random(0), []
    for index in range(length):
        payee = (FIRST_ACCOUNT + payees.randrange(len(accounts) - 2)).to_bytes(20)
        sent = transaction(2 * index, DIARY), transaction(2 * index + 1, payee)
        draft = Block(header=inputs.replace(timestamp=index + 1), transactions=sent)
        draft = draft.replace(header=child_header(draft.header, tree.head, SETTINGS))
        block = executed_block(draft, tree.head, tree.state_of(tree.head), SETTINGS)
        blocks.append(encode_block(block))
        tree.insert(block, len(blocks[-1]), None)
    return genesis, blocks


def seconds(genesis: Header, accounts: Allocation, blocks: list[bytes], scheme: Scheme) -> float:
    """The CPU time of the imports alone: the best of three."""
    times = []
    for _ in range(3):
        chain = BUILT_IN.open_chain(genesis, accounts, SETTINGS, scheme)
        start = time.process_time()
        for block in blocks:
            if (result := chain.import_block(block, None)).rejected:
                raise RuntimeError(result.error)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="the fewer blocks, and accounts")
    size = parser.parse_args().size

    print(f"| Variant | {size:,} blocks | {10 * size:,} blocks | Ratio |\n|---|---:|---:|---:|")
    small = allocation(size)
    genesis, blocks = build(small, 10 * size)
    for scheme in Scheme:
        short, long = (seconds(genesis, small, each, scheme) for each in (blocks[:size], blocks))
        print(f"| `{scheme}` | {short:.2f} s | {long:.2f} s | {long / short:.1f} |")

    print(f"\n| Variant | A block on {size:,} accounts | On {100 * size:,} | Ratio |")
    print("|---|---:|---:|---:|")
    large = allocation(100 * size)
    large_genesis, large_blocks = build(large, size)
    for scheme in Scheme:
        few = seconds(genesis, small, blocks[:size], scheme) / size * 1e6
        many = seconds(large_genesis, large, large_blocks, scheme) / size * 1e6
        print(f"| `{scheme}` | {few:.0f} µs | {many:.0f} µs | {many / few:.1f} |")


if __name__ == "__main__":
    main()
