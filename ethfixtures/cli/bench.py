"""`ethfixtures bench`."""

import platform
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import IO

import click

from ethfixtures.cli.options import (
    Target,
    engine_options,
    matcher_options,
    target_options,
    wrong_call,
)
from ethfixtures.cli.version import version_text
from ethfixtures.suite.bench.benchmarking import DEFAULT_SECONDS, bench
from ethfixtures.suite.bench.timing import Timing, dump_timings, load_timings
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.reports.wording import ACCEPTED, printable
from ethfixtures.verifiers.options import Options

Baseline = Callable[[Timing], float | None]


@click.command("bench")
@target_options
@matcher_options
@engine_options
@click.option(
    "--seconds",
    type=click.FloatRange(0, 3600),
    default=DEFAULT_SECONDS,
    show_default=True,
    help="How long to repeat each case; it gets three rounds at the least.",
)
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="Write JSON here.")
@click.option("--compare", type=click.File("rb"), help="Show the speed against this saved run.")
def command(
    *,
    target: Target,
    matcher: Matcher,
    options: Options,
    seconds: float,
    save: Path | None,
    compare: IO[bytes] | None,
) -> None:
    """Verify state and blockchain tests, then measure their gas throughput.

    Exits 0 if something was timed and nothing failed.
    """
    with wrong_call(ValueError, OSError):
        baseline = _baseline(load_timings(compare.read()) if compare else ())
        if save is not None:
            _check_writable(save)
    columns = f"{'gas':>13} {'time':>11} {'spread':>7} {'mgas/s':>9} {'effective':>9}"
    click.echo(f"{columns}{' vs saved' * bool(compare)}  case")
    misses: list[str] = []
    timings = bench(
        target.paths,
        matcher=matcher,
        selection=target.selection,
        options=options,
        seconds=seconds,
        on_timing=lambda timing: click.echo(_row(timing, baseline if compare else None)),
        on_note=lambda note: click.echo(f"note: {printable(note)}"),
        on_miss=misses.append,
    )
    timed = [timing for timing in timings if timing.rounds]
    click.echo(_summary(timed, baseline))
    if save is not None and timed:
        where = f"Python {platform.python_version()} on {platform.platform()}"
        context = {"engine": options.engine.name, "ethfixtures": version_text(), "system": where}
        save.write_text(dump_timings(timings, **context), encoding="utf-8")
    holds = not misses and all(timing.status in ACCEPTED for timing in timings)
    sys.exit(0 if timed and holds else 1)


def _check_writable(path: Path) -> None:
    """Before the wait. Only an earlier run's timings may be replaced."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_file() and (text := path.read_bytes()):
        try:
            load_timings(text)
        except ValueError:
            raise ValueError(f"{path} exists and holds no timings, so it is left alone") from None


def _baseline(saved: Sequence[Timing]) -> Baseline:
    """Gives how many times as fast a case is now. Its file may have moved since."""
    timed = [timing for timing in saved if timing.rounds]
    repeats = Counter(map(_without_folders, timed))
    known = {_without_folders(each): each for each in timed if repeats[_without_folders(each)] == 1}
    known |= {each.id: each for each in timed}

    def speedup(timing: Timing) -> float | None:
        before = known.get(timing.id) or known.get(_without_folders(timing))
        return None if before is None else before.mean_nanoseconds / timing.mean_nanoseconds

    return speedup


def _without_folders(timing: Timing) -> str:
    path, _, case = timing.id.partition("::")
    return f"{path.rpartition('/')[2]}::{case}"


def _row(timing: Timing, baseline: Baseline | None) -> str:
    name = printable(f"{timing.id} ({timing.label})" if timing.label else timing.id)
    if not timing.rounds:
        return f"{timing.status} {name}: {printable(timing.reason)}"
    row = (
        f"{timing.gas:13,} {timing.mean_nanoseconds / 1e6:8.3f} ms {timing.spread:7.1%} "
        f"{timing.mgas_per_second:9.2f} {timing.effective_mgas_per_second:9.2f}"
    )
    if baseline is not None:
        speedup = baseline(timing)
        row += f"{'new':>9}" if speedup is None else f"{speedup:8.2f}x"
    return f"{row}  {name}"


def _summary(timed: Sequence[Timing], baseline: Baseline) -> str:
    if not timed:
        return "nothing was timed"
    seconds = sum(timing.mean_nanoseconds for timing in timed) / 1e9
    scopes = ", ".join(sorted({timing.timed for timing in timed}))
    parts = [f"{len(timed):,} timed ({scopes})", f"one round of each takes {seconds:.3f} s"]
    if rates := [rate for timing in timed if (rate := timing.effective_mgas_per_second) > 0]:
        parts.append(f"geometric mean {geometric_mean(rates):.2f} effective mgas/s")
    if speedups := [speedup for timing in timed if (speedup := baseline(timing))]:
        parts.append(f"{geometric_mean(speedups):.2f}x the saved run")
    return "; ".join(parts)
