"""What a run tested, and how, as its reports say it."""

from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePath
from typing import NamedTuple


class Setting(NamedTuple):
    paths: tuple[str, ...]
    flags: tuple[str, ...]  # Those that shape a result, and so belong in its rerun.
    schemes: frozenset[str]
    # The engine, its version, ours, the command and its start. Empty if no report is written.
    tested: dict[str, str]

    @property
    def root(self) -> str:
        """The folder that holds all that the run names, with its slash."""
        named = map(PurePath, self.paths)
        return shared_folder(str(each) if each.suffix else f"{each}/" for each in named)


def shared_folder(paths: Iterable[str]) -> str:
    levels = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    return "".join(f"{each[0]}/" for each in takewhile(lambda each: len(set(each)) == 1, levels))
