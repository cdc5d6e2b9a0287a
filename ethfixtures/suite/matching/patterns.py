"""How the regular expressions of rules and of `--run` meet files and cases."""

import re
from functools import cache
from typing import NamedTuple


class Subject(NamedTuple):
    """Every name of a file or case, one to a line, so that one search tries them all."""

    near: str  # From below the path that was asked for, which is how the Go runners name tests.
    far: str  # With the folders above it: as printed, and with links resolved.

    def narrowed(self, *tests: str) -> "Subject":
        """The names of something inside this file: each of `tests`, alone and after each path."""

        def joined(paths: str) -> str:
            ids = [f"{path}::{test}" for path in paths.split("\n") for test in tests if test]
            return "\n".join((paths, *ids))

        return Subject("\n".join((joined(self.near), *filter(None, tests))), joined(self.far))


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.MULTILINE)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None


def matches(pattern: str, subject: Subject) -> bool:
    """Search for the pattern. Only one with a slash sees the folders above the path asked for.

    So `add` does not match everything under /home/adda, yet `^stExample/add11` holds whether the
    suite, that folder or that file was named.
    """
    if compiled(pattern).search(subject.near):
        return True
    if "/" not in pattern:
        return False
    from_any_folder = f"(?:^|/){pattern[1:]}" if pattern.startswith("^") else pattern
    return compiled(from_any_folder).search(subject.far) is not None
