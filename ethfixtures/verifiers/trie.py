"""Trie tests: the root that some writes give, under both node stores."""

from binascii import hexlify
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath

from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.models.trie import TrieTest
from ethfixtures.state.stores import HashStore, PathStore
from ethfixtures.state.table import Table
from ethfixtures.state.trie import Trie, root_of_paths
from ethfixtures.verifiers.claims import compare
from ethfixtures.verifiers.dispatch import Check
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Mismatch, Verdict
from ethfixtures.wire.hashing import EMPTY_TRIE_ROOT, keccak

STORES_STATE = False  # There is no snapshot of a bare trie, and every case uses both node stores.

# The trie recurses for each node on a path, so nested long keys could exhaust the stack.
_MOST_LONG_KEYS = 32
_LONGEST_SHORT_KEY = 64

Writes = list[tuple[bytes, bytes]]
"""Paths and their values, in order. An empty value deletes."""


def cases(fixture: TrieTest) -> Sequence[Case]:
    return (Case(),)


def checker(fixture: TrieTest, options: Options) -> Check:
    return lambda case, scheme: verify_trie(fixture)


def verify_trie(fixture: TrieTest) -> Verdict:
    """Write the entries one by one, in both directions if they claim no order, and as a batch."""
    writes = _writes(fixture)
    refuse_deep_trie({path for path, _ in writes})
    runs = [[{path: value} for path, value in writes], [dict(writes)]]
    if not isinstance(fixture.entries, tuple):
        runs.append(runs[0][::-1])
    mismatches = (found for batches in runs for found in _replay(batches, fixture.root))
    return Verdict(mismatches=tuple(dict.fromkeys(mismatches)))


def empty_tries() -> tuple[Trie, ...]:
    """One over each node store."""
    return Trie(HashStore(Table({})), b""), Trie(PathStore(Table({})), b"")


def refuse_deep_trie(paths: Collection[bytes]) -> None:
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
    for trie in empty_tries():
        root = EMPTY_TRIE_ROOT
        for batch in batches:
            root = trie.update(root, batch)
        yield from compare("root", claimed_root, root)
        for path, value in written.items():
            yield from compare(f"in[0x{path.decode()}]", value or None, trie.get(root, path))
