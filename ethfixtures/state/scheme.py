"""The four ways to store a state."""

from collections.abc import Iterable
from enum import StrEnum

from ethfixtures.models.arguments import require


class Scheme(StrEnum):
    """How trie nodes are keyed, and whether execution reads them or a flat snapshot."""

    HASH_TRIE = "hash/trie"
    HASH_SNAP = "hash/snap"
    PATH_TRIE = "path/trie"
    PATH_SNAP = "path/snap"


DEFAULT_SCHEME = Scheme.HASH_TRIE


def schemes_named(names: str | Iterable[str]) -> tuple[Scheme, ...]:
    """The storage variants in a list, or in text such as `all` or `hash/trie,path/snap`."""
    if names == "all":
        return tuple(Scheme)
    require("schemes", names, Iterable, "names of storage variants, such as 'path/snap'")
    listed = names.split(",") if isinstance(names, str) else names
    wanted = [str(name).strip() for name in listed]
    if not wanted or not set(wanted) <= set(Scheme):
        raise ValueError(f"storage variants are `all` or some of {', '.join(Scheme)}")
    return tuple(map(Scheme, dict.fromkeys(wanted)))
