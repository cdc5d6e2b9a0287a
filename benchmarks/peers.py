"""Time ethfixtures beside its peers, in one run, as whole processes on one core.

    python benchmarks/peers.py CORPUS [--geth PATH] [--revme PATH] [--evmone FOLDER] [--cpu]

It prints Markdown tables. A peer that is not given is left out, as is work that the corpus lacks.
"""

import argparse
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from statistics import geometric_mean

import programs
from measuring import PYTHON, RUN, SMALL, measure, pytest_command
from programs import PEERS, named_peers, ours, seconds, theirs
from workloads import CHAINS, STATE, WORKLOADS, gathered, held_out, ordinary, sample

CORES = sorted(os.sched_getaffinity(0))
EVM = [*PYTHON, "-c", "from ethfixtures.cli.evm import main; main()"]
LOADING = """
import pathlib, sys
from {} import loads
for path in sorted(pathlib.Path(sys.argv[1]).rglob("*.json")):
    loads(path.read_bytes())
"""
VERIFYING = "import sys, ethfixtures as e\nfor each in e.load(sys.argv[1]): e.verify(each)"


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def folder_of(given, files, folder):
    return gathered(given.corpus, sample(given.corpus, files, given.one_in), folder)


def race(given, workload, scratch):
    """Print a row of the main table. Gives the cases a second of each program."""
    folder = folder_of(given, ordinary(given.corpus, *workload.folders), scratch / "work")
    if not folder.exists():
        return {}
    peers = [peer for peer in named_peers(given) if workload.kind in PEERS[peer][1]]
    runs = {name: [] for name in ("ethfixtures", *peers)}
    for _ in range(given.runs):
        runs["ethfixtures"].append(mine := ours(folder))
        for peer in peers:
            runs[peer].append(theirs(given, peer, workload.kind, folder, mine.cases))
    spent = {name: min(seconds(given, each.cost) for each in runs[name]) for name in runs}

    def cell(name):
        if name not in runs:
            return ""
        text = f"{spent[name]:.2f} s, {max(each.cost.megabytes for each in runs[name]):.0f} MB"
        if name in peers:
            text += f": **{spent[name] / spent['ethfixtures']:.2f}x**"
        return f"{text} ({shortfall})" if (shortfall := runs[name][-1].shortfall) else text

    row(workload.title, f"{mine.cases:,}", *map(cell, ("ethfixtures", *named_peers(given))))
    return {name: mine.cases / spent[name] for name in runs}


def draw(rates, path):
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fixed"})
    names = sorted(rates, key=rates.get)
    figure, axes = pyplot.subplots(figsize=(7, 2.2), layout="constrained")
    colours = ["#1f6feb" if name == "ethfixtures" else "#9aa4b1" for name in names]
    bars = axes.barh(names, [rates[name] for name in names], color=colours)
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    axes.set_xlabel("State cases a second: whole process, one core")
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def least(given, *commands, runs=None):
    """The shortest time of each command. They take turns, so that all meet the same noise."""
    rounds = [[measure(*each) for each in commands] for _ in range(runs or given.runs)]
    return [min(seconds(given, cost) for cost in costs) for costs in zip(*rounds, strict=True)]


def compare(work, spent, other, base, remark=""):
    row(work, f"{spent:.3f} s", other, f"{base:.3f} s", f"{spent / base:.2f} times as long{remark}")


def start(given, scratch):
    spent, bare = least(given, [*RUN, SMALL], [sys.executable, "-c", "pass"], runs=given.starts)
    compare("The command on one small fixture", spent, "`python -c pass`", bare)


def archive(given, scratch):
    folder = folder_of(given, ordinary(given.corpus, STATE[0], CHAINS), scratch / "release")
    with tarfile.open(packed := scratch / "release.tar.gz", "w:gz", compresslevel=6) as opened:
        opened.add(folder, "fixtures")
    os.sched_setaffinity(0, CORES[:2])
    commands = [*RUN, packed], [*RUN, "--run=nothing has this name", packed], [*RUN, folder]
    whole, nothing, plain = least(given, *commands)
    os.sched_setaffinity(0, CORES[:1])
    work = f"A `.tar.gz` of {_megabytes(folder)}, on two cores"
    compare(work, whole, "Its folder", plain)
    compare("The same, with nothing selected", nothing, "All of it", whole)


def loading(given, scratch):
    folder = folder_of(given, held_out(given.corpus, STATE[0], CHAINS), scratch / "loading")
    commands = ([*PYTHON, "-c", LOADING.format(each), folder] for each in ("ethfixtures", "json"))
    spent, plain = least(given, *commands)
    compare(f"Loading {_megabytes(folder)} of EEST v5.4.0", spent, "`json.loads`", plain)


def _megabytes(folder):
    return f"{sum(path.stat().st_size for path in folder.rglob('*.json')) / 1e6:.0f} MB"


def gas(given, scratch):
    """Geometric means over evm-benchmarks' main set."""
    folder = given.corpus / "evm-benchmarks/benchmarks/main"

    def rate(*program):
        output = subprocess.run([*program, "statetest", "--bench", folder], capture_output=True)
        stats = [result["benchStats"] for result in json.loads(output.stdout)]
        return geometric_mean(1000 * each["gasUsed"] / each["time"] for each in stats)

    if given.geth:
        mine, other = rate(*EVM), rate(given.geth)
        cells = f"{mine:.0f} mgas/s", "geth", f"{other:.0f} mgas/s"
        row("evm-benchmarks, by `statetest --bench`", *cells, f"{other / mine:.2f} times as long")


def interfaces(given, scratch):
    folder = folder_of(given, ordinary(given.corpus, *STATE), scratch / "state")
    others = {
        "under all four storage variants": [*RUN, "--jobs=1", "--schemes=all", folder],
        "through `load` and `verify`": [*PYTHON, "-c", VERIFYING, folder],
        "through the pytest plugin": pytest_command(scratch, folder),
    }
    cases = ours(folder).cases
    base, *times = least(given, [*RUN, "--jobs=1", folder], *others.values())
    for name, spent in zip(others, times, strict=True):
        extra = f", {(spent - base) / cases * 1e3:+.2f} ms a case"
        compare(f"{cases:,} state cases {name}", spent, "The command", base, extra)


COSTS = {part.__name__: part for part in (start, archive, loading, gas, interfaces)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    programs.add_options(parser)
    parser.add_argument(
        "--only",
        default="table",
        metavar="ROW,...",
        help=f"`table` is {', '.join(WORKLOADS)}; `costs` is {', '.join(COSTS)}; `all` is both",
    )
    parser.add_argument("--runs", type=int, default=1, help="take the best of so many runs")
    parser.add_argument("--starts", type=int, default=20, help="the same, for the row `start`")
    parser.add_argument("--one-in", type=int, default=1, metavar="N", help="one file in N")
    parser.add_argument("--chart", help="write a chart of the row `state` to this SVG file")
    given = parser.parse_args()
    sets = {"table": WORKLOADS, "costs": COSTS, "all": WORKLOADS | COSTS}
    chosen = [name for each in given.only.split(",") for name in sets.get(each, [each])]
    if unknown := set(chosen) - sets["all"].keys():
        parser.error(f"no row is named {min(unknown)}")
    os.sched_setaffinity(0, CORES[:1])

    print(subprocess.check_output([*RUN[:-2], "--version"], text=True), end="")
    if given.geth:
        print(subprocess.check_output([given.geth, "-v"], text=True), end="")
    if given.evmone:
        version = [Path(given.evmone, "evmone-statetest"), "--version"]
        print(subprocess.check_output(version, text=True), end="")
    print(f"{'CPU' if given.cpu else 'Wall'} time; Nx is the peer's time over ours.")
    headings = ["Work", "Cases", "ethfixtures", *named_peers(given)]
    for at, name in enumerate(name for name in WORKLOADS if name in chosen):
        if not at:
            print(f"\n| {' | '.join(headings)} |\n|---|{'---:|' * (len(headings) - 1)}")
        with tempfile.TemporaryDirectory() as scratch:
            rates = race(given, WORKLOADS[name], Path(scratch))
        if given.chart and name == "state":
            draw(rates, given.chart)
    for at, name in enumerate(name for name in COSTS if name in chosen):
        if not at:
            print("\n| Work | It takes | Beside | Which takes | Ratio |\n|---|---:|---|---:|---|")
        with tempfile.TemporaryDirectory() as scratch:
            COSTS[name](given, Path(scratch))


if __name__ == "__main__":
    main()
