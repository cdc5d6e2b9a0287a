"""Our RLP equals the `rlp` package's, round-trips, and is the only form that decodes."""

import pickle

import pytest
import rlp
from eth_bloom import BloomFilter
from hypothesis import given
from hypothesis import strategies as st

from ethfixtures.strategies import wire
from ethfixtures.wire.addresses import create_address
from ethfixtures.wire.block import decode_block, encode_block
from ethfixtures.wire.decoding import DecodeError, decode
from ethfixtures.wire.encoding import encode_bytes, encode_integer, encode_list
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.header import decode_header, encode_header
from ethfixtures.wire.receipt import encode_receipt, logs_hash
from ethfixtures.wire.transaction import encode_transaction
from ethfixtures.wire.transaction_decoding import decode_transaction


def encode_tree(tree):
    if isinstance(tree, bytes):
        return encode_bytes(tree)
    return encode_list([encode_tree(child) for child in tree])


codecs = pytest.mark.parametrize(
    ("values", "write", "read"),
    [
        pytest.param(wire.rlp_trees, encode_tree, decode, id="tree"),
        pytest.param(wire.transactions(), encode_transaction, decode_transaction, id="transaction"),
        pytest.param(wire.headers(), encode_header, decode_header, id="header"),
        pytest.param(wire.blocks, encode_block, decode_block, id="block"),
    ],
)


@codecs
@given(data=st.data())
def test_values_survive_encoding_and_pickling(values, write, read, data):
    value = data.draw(values)
    assert read(write(value)) == value
    assert pickle.loads(pickle.dumps(value)) == value


@codecs
@given(data=st.data())
def test_damaged_bytes_are_refused_or_are_the_one_encoding_of_a_value(values, write, read, data):
    raw = data.draw(wire.damaged(values.map(write)))
    try:
        value = read(raw)
    except DecodeError as error:
        assert error.reasons
    else:
        assert write(value) == raw


@given(wire.rlp_trees, wire.words)
def test_encoding_equals_the_rlp_package(tree, number):
    assert encode_tree(tree) == rlp.encode(tree)
    assert encode_integer(number) == rlp.encode(number)


@given(wire.damaged(wire.rlp_trees.map(rlp.encode)) | st.binary())
def test_decoding_equals_the_rlp_package(raw):
    try:
        expected = rlp.decode(raw)
    except rlp.DecodingError:
        expected = None
    # The package lets an item run past the end of its list, which re-encoding reveals.
    if expected is not None and rlp.encode(expected) == raw:
        assert decode(raw) == expected
    else:
        with pytest.raises(DecodeError):
            decode(raw)


@given(wire.headers())
def test_a_header_hashes_its_fields_in_order(header):
    present = [value for value in header.as_dict().values() if value is not None]
    assert header.hash == keccak(rlp.encode(present))


@given(wire.receipts)
def test_receipts_equal_the_rlp_and_eth_bloom_packages(receipt):
    logs = [[log.address, log.topics, log.data] for log in receipt.logs]
    entries = [entry for log in receipt.logs for entry in (log.address, *log.topics)]
    bloom = int(BloomFilter.from_iterable(entries)).to_bytes(256, "big")
    outcome = receipt.state_root or int(receipt.succeeded)
    prefix = bytes([receipt.type]) if receipt.type else b""
    body = rlp.encode([outcome, receipt.cumulative_gas_used, bloom, logs])
    assert encode_receipt(receipt) == prefix + body
    assert logs_hash(receipt.logs) == keccak(rlp.encode(logs))


@given(wire.addresses, wire.counters)
def test_create_address_equals_the_rlp_package(sender, nonce):
    assert create_address(sender, nonce) == keccak(rlp.encode([sender, nonce]))[12:]
