"""Reading tar and zip archives in place, in one pass."""

import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Final, NamedTuple, cast

from isal import igzip, isal_zlib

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
    cast("type[Exception]", isal_zlib.error),  # Its stub makes it an instance.
    lzma.LZMAError,
)
_CHUNK: Final = 1 << 20
_GZIP_MAGIC: Final = b"\x1f\x8b"
_HELD_IN_MEMORY: Final = 32 << 20


class _Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]
    leads_out: bool = False  # A link, perhaps to a folder, that the archive does not hold.


def archive_sources(archive: str, skip: Callable[[str], bool], limits: Limits) -> Iterator[Source]:
    """Each JSON member with its bytes. Damage ends the list with a source for the archive.

    Engine-x tests come after all the others, since their groups may lie anywhere in a stream.
    """
    groups: dict[str, Callable[[], bytes]] = {}
    waiting: list[tuple[_Member, list[str]]] = []
    damage = []
    with SpooledTemporaryFile(_HELD_IN_MEMORY) as shelf:
        try:
            for member in _members(archive, limits):
                if is_group(member.name):
                    # Each test reports a group that it lacks.
                    if (content := _source(archive, member, limits).content) is not None:
                        groups[member.name] = _put_by(shelf, content)
                elif skip(path := f"{archive}/{member.name}"):
                    yield Source(path, member.size, skipped=True)
                else:
                    source = _source(archive, member, limits)
                    if source.content and (names := named_groups(source.content)):
                        later = member._replace(read=_put_by(shelf, source.content))
                        waiting.append((later, names))
                    else:
                        yield source
        except _DAMAGE as error:
            damage.append(Source(archive, fault=f"the rest of the archive {read_fault(error)}"))
        for member, names in waiting:
            places = ((name, at) for name in names for at in group_paths(member.name, name))
            nearest = dict(reversed([(name, at) for name, at in places if at in groups]))
            found = {name: groups[at]() for name, at in nearest.items()}
            yield Source(f"{archive}/{member.name}", member.size, member.read(), found)
    yield from damage


def _source(archive: str, member: _Member, limits: Limits) -> Source:
    path = f"{archive}/{member.name}"
    if fault := kind_fault(path) or size_fault(member.size, limits):
        return Source(path, member.size, fault=fault)
    try:
        return Source(path, member.size, unpacked(path, member.read(), limits))
    except _DAMAGE as error:
        return Source(path, member.size, fault=read_fault(error))


def _put_by(shelf: IO[bytes], content: bytes) -> Callable[[], bytes]:
    """Store the content, compressed. The function that this gives brings it back."""
    start = shelf.tell()
    size = shelf.write(isal_zlib.compress(content, level=1))
    shelf.flush()  # So that a full disk shows now.
    return partial(_take, shelf, start, size, len(content))


def _take(shelf: IO[bytes], start: int, size: int, unpacked_size: int) -> bytes:
    shelf.seek(start)
    return isal_zlib.decompress(shelf.read(size), bufsize=unpacked_size)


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


@contextmanager
def _opened_tar(archive: str) -> Iterator[tarfile.TarFile]:
    """Releases are gzipped, which ISA-L inflates several times as fast as zlib."""
    with open(archive, "rb") as file:
        is_gzip = file.peek(2).startswith(_GZIP_MAGIC)
        stream = igzip.GzipFile(fileobj=file) if is_gzip else file
        with tarfile.open(fileobj=stream, mode="r:" if is_gzip else "r") as opened:
            yield opened


def _tar_members(archive: str) -> Iterator[_Member]:
    with _opened_tar(archive) as opened:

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
