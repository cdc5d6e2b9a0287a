"""How the cost of importing blocks grows with the chain and with the state, as Markdown tables."""

import random
import time

from ethfixtures.chain.block import execute_block
from ethfixtures.chain.consensus.engines import consensus_engine
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.fees import next_base_fee
from ethfixtures.chain.genesis import genesis_block
from ethfixtures.chain.link import Link
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.forks.mainnet import PARIS
from ethfixtures.forks.schedule import schedule_named
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.primitives import Address
from ethfixtures.state.database import open_database
from ethfixtures.state.journal import State
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.state.trie import ordered_root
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
    link = Link(genesis.hash, genesis, (), None, database.mark())
    consensus, payees, blocks = consensus_engine(PARIS, SETTINGS), random.Random(0), []
    for index in range(length):
        payee = (FIRST_ACCOUNT + payees.randrange(len(accounts) - 2)).to_bytes(20)
        header = inputs.replace(
            parent_hash=link.hash,
            number=index + 1,
            timestamp=index + 1,
            base_fee_per_gas=next_base_fee(link.header),
        )
        sent = transaction(2 * index, DIARY), transaction(2 * index + 1, payee)
        block, state = Block(header=header, transactions=sent), State(database)
        outcome = execute_block(
            state, block, (SENDER, SENDER), link, PARIS, SETTINGS.schedule, consensus, None
        )
        header = header.replace(
            state_root=outcome.state_root,
            transactions_root=ordered_root(list(block.raw_transactions)),
            receipts_root=outcome.receipts_root(),
            gas_used=outcome.gas_used,
        )
        blocks.append(encode_block(block.replace(header=header)))
        link = Link(header.hash, header, (), link, database.mark())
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
    print("| Variant | 1,000 blocks | 10,000 blocks | Ratio |\n|---|---:|---:|---:|")
    small = allocation(1000)
    genesis, blocks = build(small, 10_000)
    for scheme in Scheme:
        short, long = (seconds(genesis, small, blocks[:count], scheme) for count in (1000, 10_000))
        print(f"| `{scheme}` | {short:.2f} s | {long:.2f} s | {long / short:.1f} |")

    print("\n| Variant | A block on 1,000 accounts | On 100,000 | Ratio |\n|---|---:|---:|---:|")
    large = allocation(100_000)
    large_genesis, large_blocks = build(large, 1000)
    for scheme in Scheme:
        few = seconds(genesis, small, blocks[:1000], scheme) * 1000
        many = seconds(large_genesis, large, large_blocks, scheme) * 1000
        print(f"| `{scheme}` | {few:.0f} µs | {many:.0f} µs | {many / few:.1f} |")


if __name__ == "__main__":
    main()
