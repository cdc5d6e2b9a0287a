"""The trie against the `trie` package, for keys of any length."""

from binascii import hexlify

import pytest
import rlp
from hypothesis import given
from hypothesis import strategies as st

from ethfixtures.state.stores import HashStore, PathStore
from ethfixtures.state.table import Table
from ethfixtures.state.trie import Trie, ordered_root, trie_root
from ethfixtures.wire.hashing import EMPTY_TRIE_ROOT
from tests.state.reference import reference_root, stored_nodes

# Few digits and short values make shared prefixes, branch values and embedded nodes common.
keys = st.lists(st.sampled_from(b"\x00\x01\x10\xaf"), max_size=4).map(bytes)
values = st.just(b"") | st.binary(min_size=1, max_size=3) | st.binary(min_size=24, max_size=70)
batches = st.lists(st.dictionaries(keys, values, max_size=12), max_size=8)


def paths(entries):
    return {hexlify(key): value for key, value in entries.items()}


@pytest.mark.parametrize("store", [HashStore, PathStore])
@given(batches, st.data())
def test_batches_give_the_reference_root_and_read_back(store, batches, data):
    trie, root, written = Trie(store(Table({})), b"A"), EMPTY_TRIE_ROOT, {}
    for batch in batches:
        if written:
            batch |= dict.fromkeys(data.draw(st.sets(st.sampled_from(sorted(written)))), b"")
        written |= batch
        root = trie.update(root, paths(batch))
        live = {key: value for key, value in sorted(written.items()) if value}
        assert root == reference_root(live) == trie_root(written)
        assert list(trie.entries(root).items()) == list(paths(live).items())
        assert all(trie.get(root, hexlify(key)) == live.get(key) for key in written)


@given(batches)
def test_the_path_store_holds_exactly_the_live_nodes(batches):
    table, root, written = Table({}), EMPTY_TRIE_ROOT, {}
    for batch in batches:
        written |= batch
        root = Trie(PathStore(table), b"A").update(root, paths(batch))
        fresh = Table({})
        live = {key: value for key, value in written.items() if value}
        Trie(PathStore(fresh), b"A").update(EMPTY_TRIE_ROOT, paths(live))
        assert stored_nodes(table) == stored_nodes(fresh)
    Trie(PathStore(table), b"A").update(root, dict.fromkeys(paths(written), b""))
    assert table.entries() == {}


@given(st.lists(st.binary(min_size=1, max_size=40), min_size=1, max_size=3), st.integers(0, 140))
def test_ordered_root_is_keyed_by_encoded_index(samples, count):
    items = (samples * count)[:count]
    expected = reference_root({rlp.encode(index): item for index, item in enumerate(items)})
    assert ordered_root(items) == expected
