"""Values that encode and decode, whether or not any fork would accept them."""

from collections.abc import Sequence
from typing import Any

from hypothesis import strategies as st

from ethfixtures.chain.genesis import genesis_block
from ethfixtures.forks.fork import Fork
from ethfixtures.strategies.values import addresses, few, hashes, resolved, sized, unsigned
from ethfixtures.wire.block import Block, Withdrawal
from ethfixtures.wire.header import Header
from ethfixtures.wire.receipt import Log, Receipt
from ethfixtures.wire.signing import SECP256K1_ORDER
from ethfixtures.wire.transaction import (
    ACCESS_LIST,
    BLOB,
    DYNAMIC_FEE,
    FEE_DELEGATED,
    LEGACY,
    SET_CODE,
    Authorization,
    Transaction,
)

TYPES = (LEGACY, ACCESS_LIST, DYNAMIC_FEE, BLOB, SET_CODE, FEE_DELEGATED)

words = unsigned(256)
counters = unsigned(64)
byte_strings = st.binary(max_size=3) | st.sampled_from([54, 55, 56, 255, 256]).flatmap(sized)
rlp_trees = st.recursive(byte_strings, st.lists, max_leaves=12)
secret_keys = st.integers(1, SECP256K1_ORDER - 1).map(lambda key: key.to_bytes(32, "big"))
authorizations = st.builds(Authorization, words, addresses, counters, unsigned(8), words, words)
withdrawals = st.builds(Withdrawal, counters, counters, addresses, counters)
logs = st.builds(Log, addresses, few(hashes), byte_strings)
receipts = st.builds(
    Receipt,
    type=st.sampled_from(TYPES),
    succeeded=st.booleans(),
    cumulative_gas_used=counters,
    logs=few(logs),
    state_root=st.none() | hashes,
)


@st.composite
def transactions(draw: st.DrawFn, types: Sequence[int] = TYPES) -> Transaction:
    """Transactions that decode. Their signatures are arbitrary numbers."""
    kind = draw(st.sampled_from(types))
    fee_cap = draw(words)
    fields: dict[str, st.SearchStrategy[Any]] = {
        "nonce": counters,
        "gas_limit": counters,
        "to": st.none() | addresses,
        "value": words,
        "data": byte_strings,
        "max_priority_fee_per_gas": words if kind >= DYNAMIC_FEE else st.just(fee_cap),
        "r": words,
        "s": words,
    }
    if kind == BLOB:
        fields |= {"max_fee_per_blob_gas": words, "blob_hashes": few(hashes)}
    if kind == SET_CODE:
        fields |= {"authorizations": few(authorizations)}
    if kind == FEE_DELEGATED:
        fields |= {"fee_payer": st.none() | addresses}
        fields |= dict.fromkeys(["fee_payer_v", "fee_payer_r", "fee_payer_s"], words)
    v = draw(st.integers(0, 1))
    if kind == LEGACY:
        chain_id = draw(st.none() | unsigned(250))
        v += 27 if chain_id is None else 35 + 2 * chain_id
    else:
        chain_id = draw(words)
        fields |= {"access_list": few(st.tuples(addresses, few(words)))}
    drawn = draw(st.fixed_dictionaries(fields))
    return Transaction(type=kind, chain_id=chain_id, max_fee_per_gas=fee_cap, v=v, **drawn)


@st.composite
def headers(draw: st.DrawFn, fork: Fork | str | None = None) -> Header:
    """Headers with the fields of this fork, or else with the first 15 to 23, of any value."""
    frontier: list[st.SearchStrategy[Any]]
    frontier = [hashes, hashes, addresses, hashes, hashes, hashes, sized(256), words, words]
    frontier += [counters, counters, counters, byte_strings, hashes, sized(8)]
    later: list[st.SearchStrategy[Any]]
    later = [words, hashes, counters, counters, hashes, hashes, hashes, counters]
    fields = dict(zip(Header.FIELDS, frontier + later, strict=True))
    if fork is None:
        names = Header.FIELDS[: draw(st.integers(len(frontier), len(fields)))]
    else:
        model = genesis_block(Header(), bytes(32), resolved(fork)).header
        names = tuple(name for name in fields if getattr(model, name) is not None)
    return Header(**{name: draw(fields[name]) for name in names})


blocks = st.builds(
    Block,
    header=headers(),
    transactions=few(transactions()),
    uncles=few(headers()),
    withdrawals=st.none() | few(withdrawals),
)


@st.composite
def damaged(draw: st.DrawFn, encodings: st.SearchStrategy[bytes]) -> bytes:
    """An encoding with a few bytes replaced, inserted or removed."""
    data = draw(encodings)
    start = draw(st.integers(0, min(len(data), 12)) | st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=2)) + data[start + draw(st.integers(0, 2)) :]
