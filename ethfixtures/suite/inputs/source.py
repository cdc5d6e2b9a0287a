"""One file of fixtures, wherever it lies, and the limits on reading it."""

import os
import re
import stat
from collections.abc import Mapping
from importlib import import_module
from io import BytesIO
from typing import IO, Final

from attrs import field, frozen

from ethfixtures.models.value import Plain


@frozen
class Limits(Plain):
    """In bytes. Published files reach a few hundred MB, and releases some tens of GB unpacked."""

    file_size: int = 2 << 30
    unpacked_size: int = 256 << 30


DEFAULT_LIMITS: Final = Limits()

ARCHIVE_SUFFIXES: Final = (
    ".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".zip"
)  # fmt: skip
# The module that unpacks each.
_PACKED: Final = {".json.gz": "gzip", ".json.xz": "lzma", ".json.bz2": "bz2"}
# These may well hold fixtures, so each gets a result that says it was not read.
_SEALED: Final = (".json.zst", ".json.lz4", ".tar.zst", ".tzst", ".tar.lz4", ".7z", ".rar")
_SUFFIXES: Final = (".json", *_PACKED, *ARCHIVE_SUFFIXES, *_SEALED)


@frozen
class Source(Plain):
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
    limits: Limits = field(default=DEFAULT_LIMITS, repr=False)

    @property
    def path(self) -> str:
        return shown(self.location)


def shown(location: str) -> str:
    """A path as results have it. Bytes of a file's name that are not UTF-8 become escapes."""
    return location.encode(errors="backslashreplace").decode()


def located(path: str) -> str:
    """The reverse of `shown`."""
    return re.sub(r"\\u(dc[89a-f][0-9a-f])", lambda escape: chr(int(escape[1], 16)), path)


def size_fault(size: int, limits: Limits) -> str | None:
    if size <= limits.file_size:
        return None
    return f"the file has {size:,} bytes, over the limit of {limits.file_size:,}"


def kind_fault(path: str) -> str | None:
    """For a file that is to be read as JSON. Only in an archive can that be another archive."""
    if path.lower().endswith((*_SEALED, *ARCHIVE_SUFFIXES)):
        return "it may hold fixtures, but cannot be read in place: unpack it"
    return None


def read_fault(error: Exception) -> str:
    cause = error.strerror if isinstance(error, OSError) else None
    return f"cannot be read: {cause or str(error) or type(error).__name__}"


def disk_source(path: str, limits: Limits) -> Source:
    try:
        status = os.stat(path)
    except OSError as error:
        if os.path.islink(path):
            return Source(
                path, fault=f"{read_fault(error)}, as a link to {shown(os.readlink(path))}"
            )
        return Source(path, fault=read_fault(error))
    if not stat.S_ISREG(status.st_mode):
        return Source(path, fault="not a regular file")
    fault = kind_fault(path) or size_fault(status.st_size, limits)
    return Source(path, status.st_size, fault=fault, limits=limits)


def read_content(source: Source) -> bytes:
    """Raises OSError."""
    if source.fault is not None:
        raise OSError(source.fault)
    if source.content is not None:
        return source.content
    with open(source.location, "rb") as file:
        return unpacked(source.location, file.read(), source.limits)


def unpacked(path: str, content: bytes, limits: Limits) -> bytes:
    """The JSON of a file that its name may say is compressed. Raises OSError."""
    packing = next((each for end, each in _PACKED.items() if path.lower().endswith(end)), None)
    if packing is None:
        return content
    try:
        stream: IO[bytes] = import_module(packing).open(BytesIO(content))
        text = stream.read(limits.file_size + 1)
    except Exception as damage:  # Each of the modules has errors of its own.
        raise OSError(str(damage)) from None
    if len(text) > limits.file_size:
        raise OSError(f"it unpacks to more than the limit of {limits.file_size:,} bytes")
    return text


def plain_name(path: str) -> str:
    """`a.json` for `a.json.gz`."""
    return path.rpartition(".")[0] if path.lower().endswith(tuple(_PACKED)) else path


def may_hold_fixtures(name: str) -> bool:
    """macOS puts a `._NAME` of metadata beside each file that it archives or copies."""
    return name.lower().endswith(_SUFFIXES) and not name.startswith("._")
