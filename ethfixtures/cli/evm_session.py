"""What `ethfixtures-evm` does once its flags are read."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import click
import msgspec
from attrs import define, field

from ethfixtures.cli.evm_errors import geth_error
from ethfixtures.evm.trace_lines import TraceFormat, TraceWriter
from ethfixtures.models.base import BaseFixture, Malformed, Unsupported
from ethfixtures.state.dump import state_dump
from ethfixtures.suite.inputs.loading import load_source
from ethfixtures.suite.inputs.sources import find_sources
from ethfixtures.suite.reports.wording import printable
from ethfixtures.verifiers.dispatch import cases, checker, result_of, unknown_fork
from ethfixtures.verifiers.formats import FORMATS
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, ChainRun, Result, StateRun, Status

_BENCH_SECONDS = 1.0


class Entry(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One result, with geth's keys in geth's order."""

    name: str
    passed: bool = msgspec.field(name="pass")
    state_root: str | None = msgspec.field(default=None, name="stateRoot")
    fork: str
    error: str = ""
    state: dict[str, object] | None = None
    bench_stats: dict[str, int] | None = msgspec.field(default=None, name="benchStats")
    unchecked: tuple[str, ...] = ()
    eip7610: bool | None = None


@define(kw_only=True)
class Session:
    is_state: bool
    pattern: re.Pattern[str]
    fork: str
    index: int | None
    shown: TraceFormat | None  # None for no trace.
    dump: bool
    bench: bool
    human: bool
    one_by_one: bool
    eip7610: bool | None
    _exit_code: int = field(default=0, init=False)

    def run(self, paths: Sequence[str]) -> int:
        """Give the exit code. With no paths, take them from standard input up to an empty line."""
        if paths:
            self._report(paths)
            return self._exit_code
        while path := sys.stdin.buffer.readline().rstrip(b"\r\n"):
            entries = self._report([os.fsdecode(path)])
            if self.is_state and entries and not any(each.state_root for each in entries):
                _remark('{"stateRoot": "none"}')  # goevmlab waits for this line after each file.
        return self._exit_code

    def _report(self, paths: Iterable[str]) -> list[Entry]:
        entries = []
        for source in (source for path in paths for source in find_sources(path)):
            for fixture in load_source(source, lambda name: bool(self.pattern.search(name))):
                for entry in self._entries(fixture):
                    entries.append(entry)
                    if self.one_by_one:
                        self._print([entry])
        if not entries:
            _remark("no test is selected")
        if not self.one_by_one:
            self._print(entries)
        return entries

    def _entries(self, fixture: BaseFixture) -> Iterator[Entry]:
        if self.is_state and isinstance(fixture, Malformed) and unknown_fork(fixture):
            for fork in fixture.forks:
                error = f'unexpected error: unsupported fork "{fork}"'
                yield Entry(name=fixture.name, passed=False, fork=fork, error=error)
            return
        if refusal := self._refusal(fixture):
            self._exit_code = 1
            _remark(printable(": ".join(filter(None, (fixture.path, fixture.name, refusal)))))
            yield Entry(name=fixture.name or fixture.path, passed=False, fork="", error=refusal)
            return
        tracer = None if self.shown is None else TraceWriter(_write_error, self.shown)
        check = checker(fixture, Options(any_reason=True, eip7610=self.eip7610, tracer=tracer))
        for case in filter(self._wants, cases(fixture)):
            verdict = check(case, None)
            run = verdict.run
            entry = self._entry(fixture, result_of(fixture, case, None, verdict), run)
            if self.dump and run is not None:
                state = run.execution.world if isinstance(run, StateRun) else run.chain.head_state()
                entry.state = state_dump(state.accounts())
            if self.bench and self.is_state and entry.state_root:
                entry.bench_stats = _bench_stats(fixture, case)
            yield entry

    def _refusal(self, fixture: BaseFixture) -> str:
        if isinstance(fixture, Malformed) and unknown_fork(fixture):
            return f'unsupported fork "{fixture.forks[0]}"'
        if isinstance(fixture, Malformed | Unsupported):
            return fixture.reason
        if FORMATS[fixture.format].executes == ("transaction" if self.is_state else "chain"):
            return ""
        return f"its format is {fixture.format}, not {'state' if self.is_state else 'blockchain'}"

    def _wants(self, case: Case) -> bool:
        return self.fork in ("", case.fork) and self.index in (None, case.index or 0)

    def _entry(
        self, fixture: BaseFixture, result: Result, run: StateRun | ChainRun | None
    ) -> Entry:
        passed = result.status is Status.PASS
        block = run.block if isinstance(run, ChainRun) else None
        error = "" if passed else geth_error(fixture, result, block)
        entry = Entry(name=result.name, passed=passed, fork=result.fork, error=error)
        entry.unchecked, entry.eip7610 = result.unchecked, result.eip7610
        if result.state_root is not None and (passed or self.is_state):
            entry.state_root = f"0x{result.state_root.hex()}"
        if self.is_state and entry.state_root:
            _remark(f'{{"stateRoot": "{entry.state_root}"}}')
        elif not passed and (not self.is_state or result.status is not Status.UNSUPPORTED):
            self._exit_code = 1
            _remark(printable(f"test {result.name}: {error}"))
        return entry

    def _print(self, entries: Sequence[Entry]) -> None:
        sys.stderr.buffer.flush()
        if not self.human:
            click.echo(_json(entries))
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
                click.echo(_json(entry.state))
        passes = sum(entry.passed for entry in entries)
        click.echo(f"--\n{passes} tests passed, {len(entries) - passes} tests failed.")


def _bench_stats(test: BaseFixture, case: Case) -> dict[str, int]:
    """As geth's: the mean nanoseconds of building the pre-state, executing and committing."""
    from ethfixtures.models.state import StateTest, Subtest
    from ethfixtures.suite.bench.timing import time_rounds
    from ethfixtures.verifiers.api import execute_state

    assert isinstance(test, StateTest)
    execute = partial(execute_state, test, Subtest(case.fork, case.index or 0))
    rounds = time_rounds(lambda: execute, _BENCH_SECONDS)
    return {"time": sum(rounds) // len(rounds), "gasUsed": execute().gas_used}


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2)


def _write_error(text: str) -> None:
    """Past the text layer, which would flush each line of a trace by itself."""
    sys.stderr.buffer.write(text.encode())


def _remark(line: str) -> None:
    _write_error(f"{line}\n")
    sys.stderr.buffer.flush()
