"""What `ethfixtures-evm` does once its flags are read."""

import os
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

import click
import msgspec
from attrs import frozen

from ethfixtures.cli.evm_errors import geth_error, refusal_words
from ethfixtures.cli.evm_output import go_json
from ethfixtures.evm.trace_lines import TraceFormat, TraceWriter
from ethfixtures.models.base import BaseFixture, Malformed, Unsupported
from ethfixtures.state.dump import state_dump
from ethfixtures.suite.inputs.loading import load_source
from ethfixtures.suite.inputs.source import Source
from ethfixtures.suite.inputs.sources import find_sources
from ethfixtures.suite.reports.wording import printable
from ethfixtures.verifiers.dispatch import cases, checker, result_of, unknown_fork
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, ChainRun, Result, StateRun, Status

_BENCH_SECONDS = 1.0
_FILES_AHEAD = 8
_INCOMPLETE = 2  # The exit code of `enginetest` if a file or test could not be run.
_FORMATS = {"state": ("state",), "block": ("blockchain", "engine"), "engine": ("engine",)}


class Refusal(msgspec.Struct, omit_defaults=True, kw_only=True):
    """A block or payload that was rejected, rightly or not."""

    index: int
    hash: str | None = None
    error: str


class Entry(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One result, with geth's keys in geth's order."""

    name: str
    passed: bool = msgspec.field(name="pass")
    state_root: str | None = msgspec.field(default=None, name="stateRoot")
    fork: str
    error: str = ""
    state: dict[str, object] | None = None
    bench_stats: dict[str, int] | None = msgspec.field(default=None, name="benchStats")
    rejections: list[Refusal] | None = None
    unchecked: tuple[str, ...] = ()
    eip7610: bool | None = None


Judged = tuple[Entry, int]
"""With the exit code that it calls for."""


@frozen(kw_only=True)
class Session:
    kind: str  # `state`, `block` or `engine`.
    pattern: re.Pattern[str]
    fork: str
    index: int | None
    shown: TraceFormat | None  # None for no trace.
    dump: bool
    bench: bool
    human: bool
    one_by_one: bool
    eip7610: bool | None
    workers: int

    def run(self, paths: Sequence[str]) -> int:
        """Give the exit code. With no paths, take them from standard input up to an empty line."""
        if paths:
            return max((code for _, code in self._report(paths)), default=0)
        worst = 0
        while path := sys.stdin.buffer.readline().rstrip(b"\r\n"):
            judged = self._report([os.fsdecode(path)])
            worst = max([worst, *(code for _, code in judged)])
            if self.kind == "state" and judged and not any(it.state_root for it, _ in judged):
                _remark('{"stateRoot": "none"}')  # goevmlab waits for this line after each file.
        return 0 if self.kind == "engine" and worst != _INCOMPLETE else worst

    def _report(self, paths: Iterable[str]) -> list[Judged]:
        sources = (
            source
            for path in paths
            for source in find_sources(path)
            if "/.meta/" not in source.path.removeprefix(path.rstrip("/"))
        )
        judged = []
        for entry, code in self._all_of(sources):
            judged.append((entry, code))
            if self.one_by_one:
                self._print([entry])
        if not judged:
            _remark("no test is selected")
        if not self.one_by_one:
            self._print([entry for entry, _ in judged])
        return judged

    def _all_of(self, sources: Iterator[Source]) -> Iterator[Judged]:
        """In the order of the files. Traces would interleave, so they get no workers."""
        workers = self.workers if self.workers > 0 else os.cpu_count() or 1
        if workers == 1 or self.shown is not None:
            yield from chain.from_iterable(map(self._of_file, sources))
            return
        from concurrent.futures import Future, ProcessPoolExecutor

        with ProcessPoolExecutor(workers) as pool:
            waiting: deque[Future[list[Judged]]] = deque()
            for source in sources:
                waiting.append(pool.submit(self._listed, source))
                if len(waiting) > _FILES_AHEAD * workers:  # An archive's files are in memory.
                    yield from waiting.popleft().result()
            yield from chain.from_iterable(each.result() for each in waiting)

    def _listed(self, source: Source) -> list[Judged]:
        return list(self._of_file(source))

    def _of_file(self, source: Source) -> Iterable[Judged]:
        tests = load_source(source, lambda name: bool(self.pattern.search(name)))
        judged = chain.from_iterable(map(self._of_test, tests))
        return sorted(judged, key=lambda each: each[0].name) if self.kind == "engine" else judged

    def _of_test(self, fixture: BaseFixture) -> Iterator[Judged]:
        if isinstance(fixture, Malformed) and unknown_fork(fixture) and self.kind == "state":
            for fork in fixture.forks:
                error = f'unexpected error: unsupported fork "{fork}"'
                yield Entry(name=fixture.name, passed=False, fork=fork, error=error), 0
            return
        if refusal := self._refusal(fixture):
            _remark(printable(": ".join(filter(None, (fixture.path, fixture.name, refusal)))))
            entry = Entry(name=fixture.name or fixture.path, passed=False, fork="", error=refusal)
            yield entry, _INCOMPLETE if self.kind == "engine" else 1
            return
        tracer = None if self.shown is None else TraceWriter(_write_error, self.shown)
        check = checker(fixture, Options(any_reason=True, eip7610=self.eip7610, tracer=tracer))
        for case in filter(self._wants, cases(fixture)):
            verdict = check(case, None)
            run = verdict.run
            entry, code = self._judged(fixture, result_of(fixture, case, None, verdict), run)
            if self.dump and run is not None:
                state = run.execution.world if isinstance(run, StateRun) else run.chain.head_state()
                entry.state = state_dump(state.accounts())
            if self.bench and self.kind == "state" and entry.state_root:
                entry.bench_stats = _bench_stats(fixture, case)
            yield entry, code

    def _refusal(self, fixture: BaseFixture) -> str:
        if isinstance(fixture, Malformed) and unknown_fork(fixture):
            return f'unsupported fork "{fixture.forks[0]}"'
        if isinstance(fixture, Malformed | Unsupported):
            return fixture.reason
        formats = _FORMATS[self.kind]
        return (
            "" if fixture.format in formats else f"its format is {fixture.format}, not {formats[0]}"
        )

    def _wants(self, case: Case) -> bool:
        return self.fork in ("", case.fork) and self.index in (None, case.index or 0)

    def _judged(
        self, fixture: BaseFixture, result: Result, run: StateRun | ChainRun | None
    ) -> Judged:
        passed, is_state = result.status is Status.PASS, self.kind == "state"
        block = run.block if isinstance(run, ChainRun) else None
        error = "" if passed else geth_error(fixture, result, block)
        entry = Entry(name=result.name, passed=passed, fork=result.fork, error=error)
        entry.unchecked, entry.eip7610 = result.unchecked, result.eip7610
        if result.state_root is not None and (is_state or (passed and self.kind == "block")):
            entry.state_root = f"0x{result.state_root.hex()}"
        if not is_state:
            entry.rejections = [*_refusals(fixture, run)] if isinstance(run, ChainRun) else []
        if is_state and entry.state_root:
            _remark(f'{{"stateRoot": "{entry.state_root}"}}')
        elif not passed and (not is_state or result.status is not Status.UNSUPPORTED):
            _remark(printable(f"test {result.name}: {error}"))
            return entry, 1
        return entry, 0

    def _print(self, entries: Sequence[Entry]) -> None:
        sys.stderr.buffer.flush()
        if not self.human:
            click.echo(go_json(entries))
            return
        for entry in entries:
            status = click.style("PASS", "green") if entry.passed else click.style("FAIL", "red")
            fault = "" if entry.passed else f", err={entry.error}, fork={entry.fork}"
            click.echo(f"[{status}] {printable(entry.name + fault)}")
            if entry.unchecked:
                click.echo(printable(f"unchecked fields: {', '.join(entry.unchecked)}"))
            if entry.bench_stats is not None:
                click.echo(f"gas used: {entry.bench_stats['gasUsed']}")
                click.echo(f"execution time: {entry.bench_stats['time'] / 1e6:.3f} ms")
            if entry.state is not None:
                click.echo(go_json(entry.state))
        passes = sum(entry.passed for entry in entries)
        click.echo(f"--\n{passes} tests passed, {len(entries) - passes} tests failed.")


def _refusals(fixture: BaseFixture, run: ChainRun) -> Iterator[Refusal]:
    for index, refused in sorted(run.refused.items()):
        digest, error = refusal_words(refused, run.settings)
        is_block = fixture.format == "blockchain"
        yield Refusal(index=index, hash=digest if is_block else None, error=error)


def _bench_stats(test: BaseFixture, case: Case) -> dict[str, int]:
    """As geth's: the mean nanoseconds of building the pre-state, executing and committing."""
    from ethfixtures.models.state import StateTest, Subtest
    from ethfixtures.suite.bench.timing import time_rounds
    from ethfixtures.verifiers.api import execute_state

    assert isinstance(test, StateTest)
    execute = partial(execute_state, test, Subtest(case.fork, case.index or 0))
    rounds = time_rounds(lambda: execute, _BENCH_SECONDS)
    return {"time": sum(rounds) // len(rounds), "gasUsed": execute().gas_used}


def _write_error(text: str) -> None:
    """Past the text layer, which would flush each line of a trace by itself."""
    sys.stderr.buffer.write(text.encode())


def _remark(line: str) -> None:
    _write_error(f"{line}\n")
    sys.stderr.buffer.flush()
