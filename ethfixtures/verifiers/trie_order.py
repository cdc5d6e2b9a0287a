"""Trie order tests: the keys before and after a given one, in a walk of the stored nodes."""

from binascii import hexlify, unhexlify
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from ethfixtures.models.trie import TrieOrderTest
from ethfixtures.verifiers.claims import compare
from ethfixtures.verifiers.dispatch import Check
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Mismatch, Verdict
from ethfixtures.verifiers.trie import empty_tries, refuse_deep_trie
from ethfixtures.wire.hashing import EMPTY_TRIE_ROOT

STORES_STATE = False


def cases(fixture: TrieOrderTest) -> Sequence[Case]:
    return (Case(),) if fixture.probes else ()


def checker(fixture: TrieOrderTest, options: Options) -> Check:
    return lambda case, scheme: Verdict(mismatches=tuple(dict.fromkeys(_mismatches(fixture))))


def _mismatches(fixture: TrieOrderTest) -> Iterator[Mismatch]:
    entries = dict.fromkeys(map(hexlify, fixture.keys), b"present")
    refuse_deep_trie(entries)
    for trie in empty_tries():
        walk = [unhexlify(path) for path in trie.entries(trie.update(EMPTY_TRIE_ROOT, entries))]
        for index, probe in enumerate(fixture.probes):
            before, after = bisect_left(walk, probe.key), bisect_right(walk, probe.key)
            previous = walk[before - 1] if before else b""
            following = walk[after] if after < len(walk) else b""
            yield from compare(f"tests[{index}][1]", probe.previous, previous)
            yield from compare(f"tests[{index}][2]", probe.next, following)
