"""Shrinking what is sent: a state test's transaction, or a chain's blocks and all in them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from attrs import evolve

from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.blockchain import BlockchainTest, FixtureBlock
from ethfixtures.models.primitives import Address
from ethfixtures.models.state import StateTest
from ethfixtures.models.transaction import TransactionTest
from ethfixtures.suite.shrinking.code import shrink_code
from ethfixtures.suite.shrinking.search import Search, reduced
from ethfixtures.verifiers.formats.blockchain import decoded_block
from ethfixtures.wire.block import Block, encode_block
from ethfixtures.wire.signing import address_of, recover_sender, sign_transaction
from ethfixtures.wire.transaction import Transaction

_GAS_LIMITS = (200_000, 1_000_000, 10_000_000)  # A cut may leave a loop that only the gas ends.
_LONGEST_COMBED = 64  # Data is cut in about this many pieces.
# The sender of most of ethereum/tests.
_USUAL_KEY = bytes.fromhex("45a915e4d060149eb4365960e6a7a45f334393093061116b197e3240065ff2d8")


@cache
def _keys() -> dict[Address, bytes]:
    """Keys that can sign a changed transaction. A chain tells none of its own."""
    keys = (*(number.to_bytes(32) for number in range(0x5E00, 0x5E20)), _USUAL_KEY)
    return {Address(address_of(key)): key for key in keys}


def _rekeyed(accounts: Allocation, sender: bytes) -> tuple[Allocation, Address] | None:
    """With the sender's account moved to an address whose key we have."""
    new = next((each for each in _keys() if each not in accounts), None)
    if new is None:
        return None
    return {new if key == sender else key: each for key, each in accounts.items()}, new


def _shrink_bytes(data: bytes, holds: Callable[[bytes], bool]) -> None:
    """Bytes become zero first, which makes a number smaller and moves nothing after it."""
    if holds(b""):
        return
    for at in [at for at, byte in enumerate(data) if byte][:_LONGEST_COMBED]:
        if holds(zeroed := data[:at] + b"\0" + data[at + 1 :]):
            data = zeroed
    size = -(-len(data) // _LONGEST_COMBED) or 1
    pieces = [data[start : start + size] for start in range(0, len(data), size)]
    reduced(pieces, lambda rest: holds(b"".join(rest)))


def shrink_encoding(search: Search) -> None:
    draft = search.draft_as(TransactionTest)
    raw = draft.transaction_bytes or b""
    _shrink_bytes(raw, lambda rest: search.takes(evolve(draft, transaction_bytes=rest)))


def shrink_transaction(search: Search) -> None:
    draft = search.draft_as(StateTest)
    template = draft.transaction
    if not template.secret_key and (moved := _rekeyed(draft.pre, template.sender or b"")):
        signable = evolve(template, sender=moved[1], secret_key=_keys()[moved[1]])
        search.takes(evolve(draft, pre=moved[0], transaction=signable))

    def change(**changes: Any) -> bool:
        now = search.draft_as(StateTest)
        return search.takes(evolve(now, transaction=evolve(now.transaction, **changes)))

    any(change(gas_limit=(gas,)) for gas in _GAS_LIMITS if gas < template.gas_limit[0])
    change(value=(0,))
    if template.to is not None:  # Else the data is code.
        _shrink_bytes(template.data[0], lambda data: change(data=(data,)))
    if template.authorizations and not change(authorizations=None):
        reduced(template.authorizations, lambda rest: change(authorizations=tuple(rest)))
    if template.blob_hashes and not change(blob_hashes=None, max_fee_per_blob_gas=None):
        reduced(template.blob_hashes, lambda rest: change(blob_hashes=tuple(rest)))
    if template.access_lists and (entries := template.access_lists[0]):
        reduced(entries, lambda rest: change(access_lists=(tuple(rest),)))
    if template.to is not None:
        _call_directly(search)


def _call_directly(search: Search) -> None:
    """Send the transaction to a callee, without the contract that called it."""
    draft = search.draft_as(StateTest)
    rest = {key: each for key, each in draft.pre.items() if key != draft.transaction.to}
    for callee in [key for key, each in rest.items() if each.code] * (len(rest) < len(draft.pre)):
        if search.takes(evolve(draft, pre=rest, transaction=evolve(draft.transaction, to=callee))):
            return


def shrink_chain(search: Search) -> None:
    _cut_ends(search)
    for sender in dict.fromkeys(recover_sender(tx) for _, tx in sent_in(_chain(search))):
        _rekey(search, sender)
    whole = _chain(search)
    positions = range(len(whole.blocks))
    reduced(positions, lambda rest: bool(rest) and _takes_either(search, _with_blocks(whole, rest)))
    whole = _chain(search)
    reduced(sent_in(whole), lambda rest: _takes_either(search, _with_transactions(whole, rest)))
    for position in range(len(_chain(search).blocks)):
        _shrink_body(search, position)
    for at in range(len(sent_in(_chain(search)))):
        _shrink_sent(search, at)


def _chain(search: Search) -> BlockchainTest:
    return search.draft_as(BlockchainTest)


def _cut_ends(search: Search) -> None:
    """Drop the last blocks, and make the state after the first ones the genesis."""
    for cut in (_without_last, _without_first):
        count = len(_chain(search).blocks) - 1
        while count > 0:
            shorter = cut(search, _chain(search), count)
            is_taken = shorter is not None and search.takes(shorter)
            count = min(count, len(_chain(search).blocks) - 1) if is_taken else count // 2


def _without_last(_: Search, chain: BlockchainTest, count: int) -> BlockchainTest | None:
    return evolve(chain, blocks=chain.blocks[:-count])


def _without_first(search: Search, chain: BlockchainTest, count: int) -> BlockchainTest | None:
    state = getattr(search.filled(evolve(chain, blocks=chain.blocks[:count])), "post_state", None)
    return state and evolve(_with_blocks(chain, range(count, len(chain.blocks))), pre=state)


def _decoded(chain: BlockchainTest) -> Iterator[tuple[int, FixtureBlock, Block | None]]:
    return ((at, each, decoded_block(each.rlp)) for at, each in enumerate(chain.blocks))


def _restated(stated: FixtureBlock, block: Block) -> FixtureBlock:
    return FixtureBlock(rlp=encode_block(block), header=stated.header, exception=stated.exception)


def _with_blocks(chain: BlockchainTest, kept: Sequence[int]) -> BlockchainTest:
    """The children of a block that goes become its parent's."""
    moves: dict[bytes, bytes] = {}
    blocks, wanted = [], set(kept)
    for position, stated, block in _decoded(chain):
        if block is not None:
            old = block.header
            header = old.replace(parent_hash=moves.get(old.parent_hash, old.parent_hash))
            moves[old.hash] = header.hash if position in wanted else header.parent_hash
            stated = _restated(stated, block.replace(header=header))
        blocks += [stated] * (position in wanted)
    return evolve(chain, blocks=tuple(blocks))


def sent_in(chain: BlockchainTest) -> list[tuple[int, Transaction]]:
    """Each transaction, after the position of its block."""
    return [(at, tx) for at, _, block in _decoded(chain) if block for tx in block.transactions]


def _with_transactions(
    chain: BlockchainTest, sent: Sequence[tuple[int, Transaction]]
) -> BlockchainTest:
    bodies: list[list[Transaction]] = [[] for _ in chain.blocks]
    for position, transaction in sent:
        bodies[position].append(transaction)
    blocks = (
        _restated(stated, block.replace(transactions=tuple(bodies[at]))) if block else stated
        for at, stated, block in _decoded(chain)
    )
    return evolve(chain, blocks=tuple(blocks))


def _takes_either(search: Search, chain: BlockchainTest) -> bool:
    """A wrong nonce may be the very point, so the gaps are closed only at the second try."""
    return search.takes(chain) or search.takes(_renumbered(chain))


def _renumbered(chain: BlockchainTest) -> BlockchainTest:
    """Each sender starts at the nonce of its first transaction, and counts up if it can sign."""
    accounts, sent = dict(chain.pre), []
    due: dict[Address, int] = {}
    for position, tx in sent_in(chain):
        sender = Address(recover_sender(tx) or bytes(20))
        if sender not in due:
            due[sender] = tx.nonce
            accounts[sender] = evolve(accounts.get(sender, Account()), nonce=tx.nonce)
        key = _keys().get(sender)
        sent.append((position, sign_transaction(tx.replace(nonce=due[sender]), key) if key else tx))
        due[sender] += 1
    return evolve(_with_transactions(chain, sent), pre=accounts)


def _rekey(search: Search, sender: bytes | None) -> None:
    chain = _chain(search)
    if sender is None or sender in _keys() or not (moved := _rekeyed(chain.pre, sender)):
        return
    key = _keys()[moved[1]]
    sent = [
        (at, sign_transaction(tx, key) if recover_sender(tx) == sender else tx)
        for at, tx in sent_in(chain)
    ]
    search.takes(evolve(_with_transactions(chain, sent), pre=moved[0]))


def _shrink_body(search: Search, position: int) -> None:
    def change(**changes: object) -> bool:
        chain = _chain(search)
        blocks = list(chain.blocks)
        if (now := decoded_block(blocks[position].rlp)) is None:
            return False
        blocks[position] = _restated(blocks[position], now.replace(**changes))
        return search.takes(evolve(chain, blocks=tuple(blocks)))

    if block := decoded_block(_chain(search).blocks[position].rlp):
        reduced(block.uncles, lambda rest: change(uncles=tuple(rest)))
        reduced(block.withdrawals or (), lambda rest: change(withdrawals=tuple(rest)))


def _shrink_sent(search: Search, at: int) -> None:
    _, first = sent_in(_chain(search))[at]
    if (key := _keys().get(Address(recover_sender(first) or bytes(20)))) is None:
        return

    def change(**changes: object) -> bool:
        sent = sent_in(chain := _chain(search))
        position, transaction = sent[at]
        sent[at] = position, sign_transaction(transaction.replace(**changes), key)
        return search.takes(_with_transactions(chain, sent))

    any(change(gas_limit=gas) for gas in _GAS_LIMITS if gas < first.gas_limit)
    change(value=0)
    if first.to is None:
        shrink_code(first.data, lambda data: change(data=data), has_push0=False)
    else:
        _shrink_bytes(first.data, lambda data: change(data=data))
    reduced(first.access_list, lambda rest: change(access_list=tuple(rest)))
    reduced(first.authorizations, lambda rest: change(authorizations=tuple(rest)))
