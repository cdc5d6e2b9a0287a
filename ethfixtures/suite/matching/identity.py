"""What names a case wherever its suite lies, and in the suite's next release."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile
from pathlib import PurePath

from ethfixtures.suite.inputs.source import located, plain_name
from ethfixtures.suite.matching.patterns import Subject
from ethfixtures.verifiers.results import Case, case_id

BELOW = "./"
"""Begins a literal id's path that starts at the folder which the run names."""


def is_self_naming(name: str) -> bool:
    """EEST names a test by its source, which outlasts the layout of a release."""
    return "::" in name


def file_name(path: str) -> str:
    return plain_name(path.rpartition("/")[2])


def lasting_id(path: str, name: str, fork: str = "", index: int | None = None) -> str:
    """An id without folders. Namesakes share it."""
    return case_id("" if is_self_naming(name) else file_name(path), name, fork, index)


def closeness(path: str, other: str) -> tuple[int, int]:
    """Is greatest for the namesake that `path` was before a move: `other` ends most like it."""
    ours, theirs = (plain_name(each).split("/")[::-1] for each in (path, other))
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))
    return len(list(shared)), -len(theirs)


class LiteralIds:
    """The ids of a matcher's rules, each with a number, found by lookup however many they are."""

    def __init__(self, ids: Iterable[tuple[int, str]]) -> None:
        # By what follows the path; a whole file goes by its name. A name may hold `::` too.
        self._entries: defaultdict[str, list[tuple[int, str, str, bool]]] = defaultdict(list)
        is_there = cache(_is_there)
        for number, id_ in ids:
            parts = id_.split("::")
            for count in range(len(parts) + 1):
                path, rest = "::".join(parts[:count]), "::".join(parts[count:])
                if not rest and len(parts) > 1:
                    continue
                is_moved = "/" in path and not path.startswith(BELOW) and not is_there(path)
                self._entries[rest or f"/{file_name(path)}"].append((number, id_, path, is_moved))

    def naming(
        self, file: Subject, name: str, case: Case, scheme: str = ""
    ) -> Iterator[tuple[int, str]]:
        """The ids of this case, or of its test or file."""
        whole = case_id("", name, case.fork, case.index)
        tails = (name, case_id("", name, case.fork), whole, scheme and f"{whole}/{scheme}")
        for tail in dict.fromkeys((*filter(None, tails), f"/{file_name(file.near)}")):
            for number, id_, path, is_moved in self._entries.get(tail, ()):
                if (
                    not path
                    or _leads_to(path, file)
                    or (is_moved and (_ends(path, file.near) or is_self_naming(tail)))
                ):
                    yield number, id_


def _is_there(path: str) -> bool:
    """As a file, or as a member of an archive."""
    from ethfixtures.suite.pieces import file_of

    return os.path.exists(located(path)) or file_of(path) is not None


def _leads_to(path: str, file: Subject) -> bool:
    relative = path.removeprefix(BELOW)
    if relative != path and not _ends(relative, file.near):
        return False
    return any(_ends(each, relative) for each in file.far.split("\n"))


def _ends(path: str, end: str) -> bool:
    return f"/{plain_name(path)}".endswith(f"/{plain_name(end).lstrip('/')}")


class Origins:
    """The failures of a report, to be found again in a suite that lies elsewhere."""

    def __init__(
        self, results: Iterable[tuple[str, str, Case, bool]], roots: Iterable[str]
    ) -> None:
        """Takes each result's path, name and case, and whether it failed; and where to look."""
        # For each lasting id, the paths that had it, with the id of a failure there.
        self._paths: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._tests: set[str] = set()
        roving: set[str] = set()  # Paths of failures that a file of any name may hold now.
        for path, name, case, failed in results:
            paths = self._paths[lasting_id(path, name, case.fork, case.index)]
            paths.setdefault(path, "")
            if failed:
                paths[path] = case_id(path, name, case.fork, case.index)
                self._tests.add(lasting_id(path, name))
                roving.update([path] * is_self_naming(name))
        self._paths = defaultdict(dict, {k: v for k, v in self._paths.items() if any(v.values())})
        self.ids = {id_ for paths in self._paths.values() for id_ in paths.values() if id_}
        self._files = {test.partition("::")[0] for test in self._tests}
        starts = tuple(f"{PurePath(root).as_posix()}/" for root in roots)
        self._anywhere = not all(
            f"{path}/".startswith(starts) and _is_there(path) for path in roving
        )

    def wants_file(self, path: str) -> bool:
        return self._anywhere or file_name(path) in self._files

    def wants_test(self, path: str, name: str) -> bool:
        return not self._tests.isdisjoint((lasting_id(path, name), file_name(path)))

    def ids_of(self, path: str, name: str, case: Case) -> frozenset[str]:
        """The ids under which the case, its test or its file failed."""
        keys = (
            lasting_id(path, name, case.fork, case.index),
            lasting_id(path, name),
            file_name(path),
        )
        known = filter(None, map(self._paths.get, keys))
        ids = (paths[max(paths, key=lambda old: closeness(path, old))] for paths in known)
        return frozenset(filter(None, ids))
