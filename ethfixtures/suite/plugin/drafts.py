"""The drafts of test modules as pytest items: one for each draft, format and fork."""

import shlex
import sys
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import pytest
from attrs import evolve

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.forks.ranges import is_chosen
from ethfixtures.suite.cases import LoadedTest
from ethfixtures.suite.job import timed_out
from ethfixtures.suite.matching.patterns import Subject
from ethfixtures.suite.matching.rulings import Rulings
from ethfixtures.suite.plugin.items import Collection, Overdue, PlainItem, alarm, marker
from ethfixtures.suite.plugin.settings import draft_formats
from ethfixtures.suite.reports.wording import printable, title
from ethfixtures.verifiers.dispatch import cases
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Result, Status

if TYPE_CHECKING:
    from ethfixtures.drafts.draft import Draft
    from ethfixtures.verifiers.filling.filled import Format


class DraftCollection:
    def __init__(self, collection: Collection, config: pytest.Config) -> None:
        self._collection = collection
        self._formats = draft_formats(config)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        report = (yield).get_result()
        may_hold_drafts = "ethfixtures.drafts" in sys.modules and report.passed
        if may_hold_drafts and isinstance(collector, pytest.Module):
            from ethfixtures.drafts import FillError
            from ethfixtures.drafts.modules import drafts_in

            try:
                for draft in drafts_in(vars(collector.obj)):
                    report.result += self._items(collector, draft)
            except (FillError, LookupError) as error:
                report.outcome, report.longrepr = "failed", printable(str(error))

    def _items(self, module: pytest.Module, draft: "Draft") -> Iterator[pytest.Item]:
        from ethfixtures.verifiers.filling.api import fork_names, forks_with

        job = self._collection.job
        wanted, excluded = job.selection.forks, job.selection.exclude_forks
        forks = draft.forks_among([]) or fork_names(sorted(wanted))
        if not forks:
            raise LookupError(f"the draft {draft.name!r} has no forks; give it some")
        formats = [each for each in draft.formats if each in self._formats]
        for format_name in formats if self._formats else draft.formats[:1]:
            for fork in forks_with(format_name, forks, draft.options(_on_built_in(job.options))):
                if is_chosen(fork, wanted, excluded):
                    name = printable(f"{format_name}[{draft.name}/{fork}]")
                    item = DraftCase.from_parent(
                        module, name=name, nodeid=f"{module.nodeid}::{name}"
                    )
                    item.collection, item.step = self._collection, (draft, format_name, fork)
                    item.add_marker(marker(format_name, fork, ""))
                    self._collection.seen.forks.add(fork)
                    yield item


def _on_built_in(options: Options) -> Options:
    from ethfixtures.verifiers.filling.api import options_for

    return options_for((), BUILT_IN, options.forks)


class DraftCase(PlainItem):
    """The built-in engine fills the draft and checks its intent. The chosen one must pass it."""

    collection: Collection
    step: tuple["Draft", "Format", str]

    def runtest(self) -> None:
        from ethfixtures.drafts import FillError

        timeout = self.collection.job.timeout
        try:
            with alarm(timeout):
                results = list(self._results())
        except FillError as error:
            raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None
        except Overdue:
            pytest.fail(timed_out(timeout)[1], pytrace=False)
        excused = (Status.PASS, Status.SKIP, Status.KNOWN_FAILURE)
        if failures := [each for each in results if each.status not in excused]:
            pytest.fail("\n".join(map(printable, self._told(failures))), pytrace=False)
        for each in results:
            if each.status is Status.KNOWN_FAILURE:
                pytest.xfail(printable(each.reason))
        if all(each.status is Status.SKIP for each in results):
            pytest.skip(printable(results[0].reason))

    def _results(self) -> Iterator[Result]:
        draft, format_name, fork = self.step
        job, path = self.collection.job, self.nodeid.partition("::")[0]
        options = draft.options(job.options)
        job = job if options is job.options else evolve(job, options=options)
        names = Subject(self.path.name, f"{path}\n{self.path}")
        rulings = Rulings(job.rulebook, names, self.collection.seen.rules)
        for filled in draft.filled([fork], format_name, _on_built_in(options)):
            loaded = LoadedTest(evolve(filled.test, path=path), job, rulings)
            for case in cases(filled.test):
                yield from (loaded.result(case, scheme) for scheme in loaded.schemes)

    def _told(self, failures: Sequence[Result]) -> Iterator[str]:
        for each in failures:
            yield f"{each.status} {title(each)}"
            yield from [str(mismatch) for mismatch in each.mismatches] or [each.reason]
        draft, format_name, fork = self.step
        words = f"{self.path}::{draft.name}", "--fork", fork, "--format", format_name
        yield f"for the test as a file: ethfixtures fill {shlex.join(words)}"
