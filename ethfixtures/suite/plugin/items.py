"""Fixtures as pytest items: one for each case and storage variant."""

import os
import pickle
import signal
import threading
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ethfixtures.engines.errors import UnknownEngineError
from ethfixtures.state.scheme import Scheme
from ethfixtures.suite.cases import LoadedTest, selected
from ethfixtures.suite.diagnosing import DEFAULT_DIAGNOSES, Allowance
from ethfixtures.suite.inputs.groups import is_group
from ethfixtures.suite.inputs.loading import load_source
from ethfixtures.suite.inputs.source import may_hold_fixtures, shown
from ethfixtures.suite.inputs.sources import is_dangling
from ethfixtures.suite.job import Job, Piece, timed_out
from ethfixtures.suite.matching.rules import unused_notes
from ethfixtures.suite.matching.rulings import Rulings
from ethfixtures.suite.matching.sightings import Sightings
from ethfixtures.suite.pieces import find_pieces
from ethfixtures.suite.plugin.settings import job_of, listed_roots, rerun_flags
from ethfixtures.suite.reports.unsupported import UnsupportedResults
from ethfixtures.suite.reports.wording import full_text, printable, title
from ethfixtures.verifiers.results import Case, Result, Status, case_id

if TYPE_CHECKING:
    from _pytest._code.code import TerminalRepr

    from ethfixtures.models.fixture import Fixture

# The folders that pytest leaves out by default.
_PASSED_OVER = ("*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}")


class Collection:
    """The plugin proper, registered only where it is asked for."""

    def __init__(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "ethfixtures(format, fork, scheme): a fixture's case")
        config.addinivalue_line("markers", "slow: takes far longer than most")
        self.seen = Sightings()
        self.flags = rerun_flags(config)
        try:
            self.job = job_of(config)
        except (ValueError, OSError, UnknownEngineError) as error:
            raise pytest.UsageError(f"ethfixtures: {error}") from None
        self._here = config.invocation_params.dir
        named = (self._here / each.partition("::")[0] for each in config.args)
        roots = (*listed_roots(config), *(named if config.getoption("ethfixtures") else ()))
        self._roots = [Path(os.path.abspath(root)) for root in roots]
        self._reader: _Reader | None = None
        self._items_left = 0
        self._unchecked = 0
        self._first_unchecked: dict[str, object] = {}
        self._unsupported = UnsupportedResults(in_pytest=True)
        self.allowance = Allowance(DEFAULT_DIAGNOSES)

    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """In a folder of fixtures, unlike in a whole project, `build` is one more folder."""
        path = collection_path
        if path.name == ".git" or not any(fnmatch(path.name, each) for each in _PASSED_OVER):
            return None
        ignored = [os.path.abspath(each) for each in config.getoption("ignore") or ()]
        is_ours = self._root_of(path) not in (None, config.rootpath) and str(path) not in ignored
        return False if is_ours and path.is_dir() and not (path / "pyvenv.cfg").exists() else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        is_wanted = may_hold_fixtures(file_path.name) and not is_group(file_path.as_posix())
        return self._file(file_path, parent) if is_wanted else None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        """Pytest passes over a link that leads nowhere."""
        report = (yield).get_result()
        if collector.parent and self._root_of(collector.path) and collector.path.is_dir():
            with os.scandir(collector.path) as entries:
                links = sorted(Path(entry) for entry in entries if is_dangling(entry))
            report.result += [self._file(link, collector) for link in links]

    def pytest_collection_modifyitems(self, config: pytest.Config) -> None:
        self.seen.empty_paths.clear()  # We are given files, so these are archives without JSON.
        for miss in self.seen.misses(self.job.selection, self.job.options.forks):
            report = pytest.CollectReport("ethfixtures", "failed", printable(miss), [])
            config.hook.pytest_collectreport(report=report)

    def _root_of(self, path: Path) -> Path | None:
        return next((root for root in self._roots if path.is_relative_to(root)), None)

    def _file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        if (root := self._root_of(file_path)) is None:
            return None
        file = FixtureFile.from_parent(parent, path=file_path)
        file.collection, file.shown, file.root = self, self._shown(file_path), self._shown(root)
        return file

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        # Only a process that has itself run every item can tell, and --lf leaves files unread.
        is_partial = self._items_left or terminalreporter.config.getoption("lf", False)
        notes = [*self._unsupported.notes(), *self._unchecked_notes()]
        if self._reader and not is_partial and self.job.selection.is_everything:
            notes += unused_notes(self.job.rules, self.seen.rules)
        for note in notes:
            terminalreporter.write_line(f"ethfixtures: {printable(note)}", yellow=True)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Under xdist this process runs no case, and has only the reports."""
        facts = dict(report.user_properties)
        if report.when == "call" and "unchecked" in facts:
            self._unchecked += 1
            self._first_unchecked = self._first_unchecked or facts

    def _unchecked_notes(self) -> Iterator[str]:
        if first := self._first_unchecked:
            others = f"; {self._unchecked:,} items have such fields" * (self._unchecked > 1)
            yield f"{first['id']} has unknown, unchecked fields: {first['unchecked']}{others}"

    def note(self, result: Result) -> None:
        self._items_left -= 1
        self._unsupported.add([result])

    def expect_item(self) -> None:
        self._items_left += 1

    def loaded(self, packed: bytes, name: str) -> LoadedTest:
        """Items hold no fixture, so memory holds only the file that is being run."""
        if self._reader is None or self._reader.packed is not packed:
            self._reader = _Reader(packed, self.job, self.seen.rules)
        return self._reader.loaded(name)

    def _shown(self, path: Path) -> str:
        return (
            path.relative_to(self._here) if path.is_relative_to(self._here) else path
        ).as_posix()


class _Reader:
    """Reads on through one file to the test that is asked for; from the top if that lies behind."""

    def __init__(self, packed: bytes, job: Job, used: set[int]) -> None:
        self.packed = packed
        self._piece: Piece = pickle.loads(zlib.decompress(packed))
        self._job = job
        self._rulings = Rulings(job.rulebook, self._piece.names, used)
        self._name = ""
        self._rest: Iterator[Fixture] = iter(())
        self._last: LoadedTest | None = None

    def loaded(self, name: str) -> LoadedTest:
        if self._last is None or self._last.fixture.name != name:
            self._name = name
            if (fixture := next(self._rest, None)) is None:
                self._rest = load_source(self._piece.source, lambda each: self._name in ("", each))
                fixture = next(self._rest, None)
            if fixture is None:
                pytest.fail("the test is no longer in its file", pytrace=False)
            self._last = LoadedTest(fixture, self._job, self._rulings)
        return self._last


class FixtureFile(pytest.File):
    collection: Collection
    shown: str
    root: str

    def collect(self) -> Iterator[pytest.Item]:
        job, seen = self.collection.job, self.collection.seen
        for piece in find_pieces([self.shown], job, seen, under=self.root):
            packed = zlib.compress(pickle.dumps(piece), level=1)  # An archive's member is inside.
            member = piece.source.path.removeprefix(shown(self.shown)).lstrip("/")
            for loaded, case in selected(piece, job, seen):
                for scheme in loaded.schemes:
                    yield self._item(packed, member, loaded, case, scheme)

    def _item(
        self,
        packed: bytes,
        member: str,
        loaded: LoadedTest,
        case: Case,
        scheme: Scheme | None,
    ) -> pytest.Item:
        fixture = loaded.fixture
        variant = f"/{scheme}" if scheme and len(loaded.schemes) > 1 else ""
        # In brackets, where pytest does not split at the `::` that many tests' names hold.
        label = case_id(member, fixture.name, case.fork, case.index) + variant
        name = printable(f"{fixture.format or 'file'}{f'[{label}]' if label else ''}")
        # The id that pytest 9.2 makes of a name with brackets is not the one that --lf reads back.
        item = FixtureCase.from_parent(self, name=name, nodeid=f"{self.nodeid}::{name}")
        item.collection, item.step = self.collection, (packed, fixture.name, case, scheme)
        item.add_marker(marker(fixture.format, case.fork, str(scheme or "")))
        if loaded.rulings.is_slow(fixture, case):
            item.add_marker("slow")
        if (reason := loaded.skip_reason(case)) is None:
            self.collection.expect_item()
        else:
            item.record(loaded.result(case, scheme))
            item.add_marker(pytest.mark.skip(reason=printable(reason)))
        return item


@cache
def marker(format_name: str, fork: str, scheme: str) -> pytest.MarkDecorator:
    return pytest.mark.ethfixtures(format=format_name, fork=fork, scheme=scheme)


class PlainItem(pytest.Item):
    def repr_failure(
        self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None
    ) -> "str | TerminalRepr":
        """A verdict needs no traceback, which would cost a hundred times the case."""
        if isinstance(excinfo.value, pytest.fail.Exception):
            return excinfo.value.msg or ""
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class FixtureCase(PlainItem):
    collection: Collection
    step: tuple[bytes, str, Case, Scheme | None]

    def runtest(self) -> None:
        packed, name, case, scheme = self.step
        loaded, timeout = (
            self.collection.loaded(packed, name),
            self.collection.job.timeout,
        )
        try:
            with alarm(timeout):
                result = loaded.result(case, scheme)
        except Overdue:
            result = loaded.unfinished(case, scheme, *timed_out(timeout))
        self.collection.note(result)
        self.record(result)
        if result.status is Status.KNOWN_FAILURE:
            pytest.xfail(printable(result.reason))
        if self.collection.allowance.covers(result):
            result = self.collection.allowance.diagnosed(loaded, result)
        if result.status is not Status.PASS:
            lines = (f"{result.status} {title(result)}", *full_text(result, self.collection.flags))
            pytest.fail("\n".join(lines), pytrace=False)

    def record(self, result: Result) -> None:
        root = f"0x{result.state_root.hex()}" if result.state_root else ""
        facts = {
            "id": result.id,
            "scheme": result.scheme,
            "status": result.status,
            "state_root": root,
        }
        if result.unchecked:
            facts["unchecked"] = ", ".join(result.unchecked)
        self.user_properties += [(key, printable(str(value))) for key, value in facts.items()]


class Overdue(BaseException):
    """Not an Exception, which would be reported as the engine's crash."""


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """A timer that is already running, such as pytest-timeout's, is left in charge."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return

    def ring(*_: object) -> None:
        raise Overdue

    previous = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
