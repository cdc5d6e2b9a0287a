"""One file of fixtures, wherever it lies, and the limits on reading it."""

import os
import stat
from collections.abc import Mapping
from typing import Final

from attrs import field, frozen


@frozen
class Limits:
    """In bytes. Published files reach a few hundred MB, and releases some tens of GB unpacked."""

    file_size: int = 2 << 30
    unpacked_size: int = 256 << 30


DEFAULT_LIMITS: Final = Limits()


@frozen
class Source:
    """A small record that can be sent to another process."""

    location: str
    """With `/`. A member of an archive is `ARCHIVE/MEMBER`."""
    size: int = 0
    content: bytes | None = field(default=None, repr=False)
    """None if the file is still to be read from disk."""
    groups: Mapping[str, bytes] = field(factory=dict, repr=False)
    """With `content`: the pre-allocation groups that its engine-x tests name."""
    skipped: bool = False
    """The caller's `skip` chose it, so it is never read."""
    fault: str | None = None
    """Why it cannot be read."""

    @property
    def path(self) -> str:
        """As results show it. Bytes of a file's name that are not UTF-8 become escapes."""
        return self.location.encode(errors="backslashreplace").decode()


def size_fault(size: int, limits: Limits) -> str | None:
    if size <= limits.file_size:
        return None
    return f"the file has {size:,} bytes, over the limit of {limits.file_size:,}"


def read_fault(error: Exception) -> str:
    cause = error.strerror if isinstance(error, OSError) else None
    return f"cannot be read: {cause or str(error) or type(error).__name__}"


def disk_source(path: str, limits: Limits) -> Source:
    try:
        status = os.stat(path)
    except OSError as error:
        return Source(path, fault=read_fault(error))
    if not stat.S_ISREG(status.st_mode):
        return Source(path, fault="not a regular file")
    return Source(path, status.st_size, fault=size_fault(status.st_size, limits))


def read_content(source: Source) -> bytes:
    """Raises OSError."""
    if source.fault is not None:
        raise OSError(source.fault)
    if source.content is not None:
        return source.content
    with open(source.location, "rb") as file:
        return file.read()


def is_fixture_name(name: str) -> bool:
    """macOS puts a `._NAME` of metadata beside each file that it archives or copies."""
    return name.lower().endswith(".json") and not name.startswith("._")
