"""Hex-prefix tests: how a node packs its path (Yellow Paper, appendix C)."""

from collections.abc import Sequence

from ethfixtures.models.trie import HexPrefixTest
from ethfixtures.state.node import pack_path, unpack_path
from ethfixtures.verifiers.claims import compare
from ethfixtures.verifiers.dispatch import Check
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Status, Verdict

STORES_STATE = False


def cases(fixture: HexPrefixTest) -> Sequence[Case]:
    return (Case(),)


def checker(fixture: HexPrefixTest, options: Options) -> Check:
    return lambda case, scheme: verify_hex_prefix(fixture)


def verify_hex_prefix(fixture: HexPrefixTest) -> Verdict:
    if any(nibble not in range(16) for nibble in fixture.nibbles):
        return Verdict(status=Status.MALFORMED, reason="seq: a nibble is from 0 to 15")
    path = b"".join(b"%x" % nibble for nibble in fixture.nibbles)
    packed = pack_path(path, fixture.is_leaf)
    unpacked, is_leaf = unpack_path(packed)
    return Verdict(
        mismatches=compare("out", fixture.encoded, packed)
        + compare("seq", path.decode(), unpacked.decode())
        + compare("term", fixture.is_leaf, is_leaf)
    )
