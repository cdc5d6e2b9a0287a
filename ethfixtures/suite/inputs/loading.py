"""From files, folders and archives to fixtures."""

import os
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Final

from attrs import evolve
from msgspec import Raw

from ethfixtures.models.base import Malformed
from ethfixtures.models.reading import read_fixtures, read_group
from ethfixtures.suite.inputs.source import DEFAULT_LIMITS, Limits, Source, read_content, read_fault
from ethfixtures.suite.inputs.sources import find_sources, group_content

if TYPE_CHECKING:
    from ethfixtures.models.engine import EngineTest, PreAllocGroup
    from ethfixtures.models.fixture import Fixture

_GROUPS_KEPT: Final = 8


def load(path: str | os.PathLike[str], *, limits: Limits = DEFAULT_LIMITS) -> Iterator["Fixture"]:
    """Lazily, every test in a file, folder or archive. What cannot be read is `Malformed`."""
    for source in find_sources(path, limits=limits):
        yield from load_source(source)


def load_source(
    source: Source,
    wanted: Callable[[str], bool] | None = None,
    ruled_out: Callable[[str, Raw], bool] | None = None,
) -> Iterator["Fixture"]:
    """The tests of one file that are wanted and not ruled out; the others are not even decoded.

    A skipped source gives nothing. One that cannot be read gives one `Malformed`, with no name.
    """
    if source.skipped:
        return
    try:
        content = read_content(source)
    except OSError as error:
        yield Malformed("", source.path, source.fault or read_fault(error))
        return
    find_group = None
    for fixture in read_fixtures(content, source.path, wanted, ruled_out):
        if fixture.format == "engine":
            from ethfixtures.models.engine import EngineTest

            assert isinstance(fixture, EngineTest)
            find_group = find_group or lru_cache(_GROUPS_KEPT)(partial(_group, source))
            yield _with_group(fixture, find_group)
        else:
            yield fixture


def _group(source: Source, name: str) -> "PreAllocGroup | Malformed":
    path = f"pre_alloc/{name}.json"
    content = group_content(source, name)
    if content is None:
        return Malformed("", path, "no such file can be read in any folder above the test")
    return read_group(content, name, path)


def _with_group(
    test: "EngineTest", find_group: Callable[[str], "PreAllocGroup | Malformed"]
) -> "EngineTest | Malformed":
    if test.pre_hash is None:
        return test
    group = find_group(test.pre_hash)
    if isinstance(group, Malformed):
        reason = f"preHash: {group.path!r}: {group.reason}"
        return Malformed(test.name, test.path, reason, origin=test.origin)
    unchecked = tuple(f"{group.path}:{field}" for field in group.unchecked)
    return evolve(test, group=group, unchecked=test.unchecked + unchecked)
