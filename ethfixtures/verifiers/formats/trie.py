"""Trie tests: roots, the order of keys, and the packing of paths."""

from binascii import hexlify, unhexlify
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from pathlib import PurePath

from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.models.trie import HexPrefixTest, TrieOrderTest, TrieTest
from ethfixtures.state.node import pack_path, unpack_path
from ethfixtures.state.stores import HashStore, PathStore
from ethfixtures.state.table import Table
from ethfixtures.state.trie import Trie, root_of_paths
from ethfixtures.verifiers.claims.values import compare
from ethfixtures.verifiers.results import NO_CASE, MalformedCaseError, Mismatch, Verdict
from ethfixtures.wire.hashing import EMPTY_TRIE_ROOT, keccak

# The trie recurses for each node on a path, so nested long keys could exhaust the stack.
_MOST_LONG_KEYS = 32
_LONGEST_SHORT_KEY = 64

Writes = list[tuple[bytes, bytes]]
"""Paths and their values, in order. An empty value deletes."""


def verify_trie(fixture: TrieTest) -> Verdict:
    """Write the entries one by one, in both directions if they claim no order, and as a batch."""
    writes = _writes(fixture)
    _refuse_deep_trie({path for path, _ in writes})
    runs = [[{path: value} for path, value in writes], [dict(writes)]]
    if not isinstance(fixture.entries, tuple):
        runs.append(runs[0][::-1])
    mismatches = (found for batches in runs for found in _replay(batches, fixture.root))
    return Verdict(mismatches=tuple(dict.fromkeys(mismatches)))


def _empty_tries() -> tuple[Trie, ...]:
    """One over each node store."""
    return Trie(HashStore(Table({})), b""), Trie(PathStore(Table({})), b"")


def _refuse_deep_trie(paths: Collection[bytes]) -> None:
    if sum(len(path) > 2 * _LONGEST_SHORT_KEY for path in paths) > _MOST_LONG_KEYS:
        raise LimitExceededError(
            f"more than {_MOST_LONG_KEYS} keys are longer than {_LONGEST_SHORT_KEY} bytes"
        )


def _writes(fixture: TrieTest) -> Writes:
    """A secure trie hashes its keys. No field says so: the file's name does, or else the root."""
    hashed = [(hexlify(keccak(key)), value or b"") for key, value in fixture.writes()]
    named_secure = "securetrie" in PurePath(fixture.path).name.lower()
    if named_secure or (
        fixture.root != EMPTY_TRIE_ROOT and root_of_paths(dict(hashed)) == fixture.root
    ):
        return hashed
    return [(hexlify(key), value or b"") for key, value in fixture.writes()]


def _replay(batches: list[dict[bytes, bytes]], claimed_root: bytes) -> Iterator[Mismatch]:
    written = {path: value for batch in batches for path, value in batch.items()}
    for trie in _empty_tries():
        root = EMPTY_TRIE_ROOT
        for batch in batches:
            root = trie.update(root, batch)
        yield from compare("root", claimed_root, root)
        for path, value in written.items():
            yield from compare(f"in[0x{path.decode()}]", value or None, trie.get(root, path))


def verify_trie_order(fixture: TrieOrderTest) -> Verdict:
    """The keys before and after a given one, in a walk of the stored nodes."""
    if not fixture.probes:
        raise MalformedCaseError(NO_CASE)
    return Verdict(mismatches=tuple(dict.fromkeys(_neighbours(fixture))))


def _neighbours(fixture: TrieOrderTest) -> Iterator[Mismatch]:
    entries = dict.fromkeys(map(hexlify, fixture.keys), b"present")
    _refuse_deep_trie(entries)
    for trie in _empty_tries():
        walk = [unhexlify(path) for path in trie.entries(trie.update(EMPTY_TRIE_ROOT, entries))]
        for index, probe in enumerate(fixture.probes):
            before, after = bisect_left(walk, probe.key), bisect_right(walk, probe.key)
            previous = walk[before - 1] if before else b""
            following = walk[after] if after < len(walk) else b""
            yield from compare(f"tests[{index}][1]", probe.previous, previous)
            yield from compare(f"tests[{index}][2]", probe.next, following)


def verify_hex_prefix(fixture: HexPrefixTest) -> Verdict:
    """How a node packs its path (Yellow Paper, appendix C)."""
    if any(nibble not in range(16) for nibble in fixture.nibbles):
        raise MalformedCaseError("seq: a nibble is from 0 to 15")
    path = b"".join(b"%x" % nibble for nibble in fixture.nibbles)
    packed = pack_path(path, fixture.is_leaf)
    unpacked, is_leaf = unpack_path(packed)
    return Verdict(
        mismatches=compare("out", fixture.encoded, packed)
        + compare("seq", path.decode(), unpacked.decode())
        + compare("term", fixture.is_leaf, is_leaf)
    )
