"""The cases of a test, told from its outer keys at a tenth of the cost of decoding it."""

from typing import Final, NamedTuple

import msgspec
from msgspec import Raw

from ethfixtures.models import document
from ethfixtures.models.detection import kind_by_keys

_CHAINS: Final = {"blockchain.BlockchainTest": "blockchain", "engine.EngineTest": "engine"}

_read_network: Final = msgspec.json.Decoder(str).decode
_read_entries: Final = msgspec.json.Decoder(list[Raw]).decode


class Outline(NamedTuple):
    path: str
    name: str
    format: str
    cases: list[tuple[str, int | None]]  # Each one's fork and index.


def outline_of(part: Raw, path: str, name: str) -> Outline | None:
    """None for the small formats, and wherever only decoding the test can tell."""
    try:
        members = _members(part)
        model = kind.model if (kind := kind_by_keys(members)) else ""
        if model in _CHAINS:
            return Outline(path, name, _CHAINS[model], [(_read_network(members["network"]), None)])
        if model != "state.StateTest":
            return None
        counts = {
            fork: len(_read_entries(each)) for fork, each in _members(members["post"]).items()
        }
    except (ValueError, KeyError, RecursionError):
        return None
    if not counts or not all(counts.values()):
        return None
    cases = ((fork, index) for fork, count in counts.items() for index in range(count))
    return Outline(path, name, "state", list(cases))


def _members(part: Raw) -> dict[str, Raw]:
    _, members, is_list = document.split(bytes(part))
    if is_list or len({key.lower() for key, _ in members}) < len(members):
        raise ValueError("not an object with distinct keys")
    return dict(members)
