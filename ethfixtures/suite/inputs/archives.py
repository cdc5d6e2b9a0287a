"""Reading tar and zip archives in place, in the order of their members."""

import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Final, NamedTuple

from ethfixtures.suite.inputs.groups import group_paths, is_group, named_groups
from ethfixtures.suite.inputs.source import (
    Limits,
    Source,
    kind_fault,
    may_hold_fixtures,
    read_fault,
    size_fault,
    unpacked,
)

# RuntimeError is how zipfile refuses an encrypted member or an unknown compression.
_DAMAGE: Final = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)
_CHUNK: Final = 1 << 20


class _Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]
    leads_out: bool = False  # A link, perhaps to a folder, that the archive does not hold.


def archive_sources(archive: str, skip: Callable[[str], bool], limits: Limits) -> Iterator[Source]:
    """Each JSON member with its bytes. Damage ends the list with a source for the archive."""
    groups = cache(partial(_packed_groups, archive, limits))
    try:
        for member in _members(archive, limits):
            path = f"{archive}/{member.name}"
            if is_group(member.name):
                continue
            if skip(path):
                yield Source(path, member.size, skipped=True)
            elif fault := kind_fault(path) or size_fault(member.size, limits):
                yield Source(path, member.size, fault=fault)
            else:
                yield _source(path, member, groups, limits)
    except _DAMAGE as error:
        yield Source(archive, fault=f"the rest of the archive {read_fault(error)}")


def _source(
    path: str, member: _Member, groups: Callable[[], dict[str, bytes]], limits: Limits
) -> Source:
    try:
        content = unpacked(path, member.read(), limits)
    except _DAMAGE as error:
        return Source(path, member.size, fault=read_fault(error))
    found = {}
    for name in named_groups(content):
        packed = next(filter(None, map(groups().get, group_paths(member.name, name))), None)
        if packed is not None:
            found[name] = zlib.decompress(packed)
    return Source(path, member.size, content, found)


def _packed_groups(archive: str, limits: Limits) -> dict[str, bytes]:
    """Groups may come after their tests in a stream, so they get a pass of their own."""
    packed = {}
    try:
        for member in _members(archive, limits):
            if is_group(member.name) and not size_fault(member.size, limits):
                packed[member.name] = zlib.compress(member.read(), level=1)
    except _DAMAGE:
        # The main pass reports the damage, and each test reports a group that it lacks.
        pass
    return packed


def _members(archive: str, limits: Limits) -> Iterator[_Member]:
    total = 0
    is_zip = archive.lower().endswith(".zip")
    for member in _zip_members(archive) if is_zip else _tar_members(archive):
        total += member.size
        if total > limits.unpacked_size:
            raise OSError(f"it unpacks to more than the limit of {limits.unpacked_size:,} bytes")
        name = posixpath.normpath(member.name).lstrip("/")
        if member.leads_out or may_hold_fixtures(posixpath.basename(name)):
            yield member._replace(name=name)


def _zip_members(archive: str) -> Iterator[_Member]:
    with zipfile.ZipFile(archive) as opened:

        def read(entry: zipfile.ZipInfo) -> bytes:
            with opened.open(entry) as stream:
                return stream.read(entry.file_size)

        for entry in opened.infolist():
            if not entry.is_dir():
                # Some Windows tools write backslashes.
                name = entry.filename.replace("\\", "/")
                yield _Member(name, entry.file_size, partial(read, entry))


def _tar_members(archive: str) -> Iterator[_Member]:
    with tarfile.open(archive) as opened:

        def read(entry: tarfile.TarInfo) -> bytes:
            stream = opened.extractfile(entry) if entry.isfile() else None
            if stream is None:
                raise OSError("it is a link or a device, and those are not followed in an archive")
            return stream.read()

        for entry in opened:
            if not entry.isdir():
                target = posixpath.join(posixpath.dirname(entry.name), entry.linkname)
                leads_out = entry.issym() and posixpath.normpath(target).startswith(("/", "../"))
                yield _Member(entry.name, entry.size, partial(read, entry), leads_out)
        # tarfile takes a cut or damaged header for the end. A true end has a second block of
        # zeros, and reading on makes the decompressor check its sum.
        tail = opened.fileobj.read(_CHUNK)
        if not tail or any(tail[: tarfile.BLOCKSIZE]):
            raise OSError("it is truncated or damaged")
