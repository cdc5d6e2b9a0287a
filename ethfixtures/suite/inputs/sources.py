"""Finding the fixture files in a file, folder or archive."""

import os
from collections.abc import Callable, Iterator
from pathlib import PurePath

from attrs import evolve

from ethfixtures.suite.inputs.groups import group_paths, is_group, named_groups
from ethfixtures.suite.inputs.source import (
    ARCHIVE_SUFFIXES,
    DEFAULT_LIMITS,
    Source,
    disk_source,
    may_hold_fixtures,
    read_content,
    read_fault,
)
from ethfixtures.suite.inputs.source import Limits as Limits


def find_sources(
    path: str | os.PathLike[str],
    skip: Callable[[str], bool] = lambda path: False,
    limits: Limits = DEFAULT_LIMITS,
) -> Iterator[Source]:
    """Lazily, a source for a named file, or for each JSON file in a folder or archive.

    A folder is walked in order of name. What cannot be read is a source with a `fault`.
    Pre-allocation groups are parts of their tests, and are not listed.
    """
    root = PurePath(path).as_posix()
    if os.path.isdir(root):
        yield from _folder_sources(root, skip, limits)
    else:
        yield from _file_sources(root, skip, limits)


def _file_sources(path: str, skip: Callable[[str], bool], limits: Limits) -> Iterator[Source]:
    if path.lower().endswith(ARCHIVE_SUFFIXES) and os.path.isfile(path):
        from ethfixtures.suite.inputs.archives import archive_sources

        yield from archive_sources(path, skip, limits)
    else:
        yield Source(path, skipped=True) if skip(path) else disk_source(path, limits)


def _folder_sources(root: str, skip: Callable[[str], bool], limits: Limits) -> Iterator[Source]:
    # Links are followed, but no folder is entered twice, so that a loop of links ends.
    entered: set[tuple[int, int]] = set()
    pending = [(root, True)]
    while pending:
        path, is_folder = pending.pop()
        if not is_folder:
            if not is_group(os.path.abspath(path).replace(os.sep, "/")):
                yield from _file_sources(path, skip, limits)
            continue
        try:
            status = os.stat(path)
            if (status.st_dev, status.st_ino) not in entered:
                entered.add((status.st_dev, status.st_ino))
                pending.extend(sorted(_entries(path), reverse=True))
        except OSError as error:
            yield Source(path, fault=f"the folder {read_fault(error)}")


def _entries(folder: str) -> Iterator[tuple[str, bool]]:
    prefix = "" if folder == "." else folder.rstrip("/") + "/"
    with os.scandir(folder) as entries:
        for entry in entries:
            # Unlike the entry's own method, this does not raise at a link to itself.
            is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
            is_wanted = is_folder or may_hold_fixtures(entry.name) or is_dangling(entry)
            if is_wanted and entry.name != ".git":
                yield prefix + entry.name, is_folder


def is_dangling(entry: os.DirEntry[str]) -> bool:
    """Whatever its name, such a link may have led to a folder of fixtures."""
    return entry.is_symlink() and not os.path.exists(entry)


def with_content(source: Source) -> Source:
    """The source with all that loading it takes, for a worker that has no shared disk."""
    if source.content is not None or source.skipped or source.fault:
        return source
    try:
        content = read_content(source)
    except OSError as error:
        return evolve(source, fault=read_fault(error))
    groups = {name: group_content(source, name) for name in named_groups(content)}
    found = {name: group for name, group in groups.items() if group is not None}
    return evolve(source, content=content, groups=found)


def group_content(source: Source, name: str) -> bytes | None:
    """The text of a pre-allocation group, or None if there is none that can be read."""
    if source.content is not None:
        return source.groups.get(name)
    for path in group_paths(os.path.abspath(source.location).replace(os.sep, "/"), name):
        try:
            return read_content(disk_source(path, DEFAULT_LIMITS))
        except OSError:
            continue
    return None
