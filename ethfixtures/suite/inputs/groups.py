"""Where the pre-allocation groups of engine-x tests lie: `pre_alloc/HASH.json`, above the test."""

import posixpath
import re
from collections.abc import Iterator
from typing import Final

_HASH: Final = "0x[0-9a-fA-F]{1,64}"
_GROUP_PATH: Final = re.compile(rf"(?:^|/)pre_alloc/{_HASH}\.json$")
_REFERENCE: Final = re.compile(rf'"preHash"\s*:\s*"({_HASH})"'.encode())


def is_group(path: str) -> bool:
    return _GROUP_PATH.search(path) is not None


def named_groups(content: bytes) -> list[str]:
    """The hashes that a file's tests name, found without decoding it."""
    return [name.decode() for name in dict.fromkeys(_REFERENCE.findall(content))]


def group_paths(test_path: str, name: str) -> Iterator[str]:
    """The places to look, nearest first. A name that is no hash leads nowhere."""
    if not re.fullmatch(_HASH, name):
        return
    below = test_path
    while (folder := posixpath.dirname(below)) != below:
        yield posixpath.join(folder, "pre_alloc", f"{name.lower()}.json")
        below = folder
