"""Finding the drafts of a Python file."""

import os
import runpy
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import GeneratorType

from ethfixtures.drafts.draft import Draft
from ethfixtures.verifiers.filling.errors import FillError


def drafts_in(namespace: Mapping[str, object]) -> list[Draft]:
    """Those that a module's variables hold, alone or in lists. A name with `_` first is private."""
    public = (value for name, value in namespace.items() if not name.startswith("_"))
    drafts: dict[str, Draft] = {}
    for each in _flattened(public):
        if drafts.setdefault(each.name, each) is not each:
            raise FillError(f"two drafts are named {each.name!r}")
    return list(drafts.values())


def _flattened(values: Iterable[object]) -> Iterator[Draft]:
    for each in values:
        if isinstance(each, Draft):
            yield each
        elif isinstance(each, list | tuple | set | GeneratorType):
            yield from _flattened(each)
        elif isinstance(each, dict):
            yield from _flattened(each.values())


def load_drafts(path: str | os.PathLike[str]) -> list[Draft]:
    """Run a Python file, which can import from its own folder and from the current one."""
    file, folder = os.fspath(path), Path(path).resolve().parent
    search, imported = list(sys.path), set(sys.modules)
    sys.path[:0] = str(folder), os.getcwd()
    try:
        return drafts_in(runpy.run_path(file))
    except FillError:
        raise
    except (Exception, SystemExit) as error:
        lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at[0] == file]
        place = f"line {lines[-1]}: " if lines else ""
        raise FillError(f"{place}{type(error).__name__}: {error}") from error
    finally:
        sys.path[:] = search
        for name in sys.modules.keys() - imported:  # Another folder may use the same names.
            if Path(getattr(sys.modules[name], "__file__", None) or "/").parent == folder:
                del sys.modules[name]
