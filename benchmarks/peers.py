"""Time ethfixtures beside its peers, in one run, as whole processes on one core.

    python benchmarks/peers.py CORPUS [--eels PATH] [--geth PATH] [--revme PATH] [--only PART,...]

It prints a Markdown table. A row whose peer is not given is left out.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

from measuring import PYTHON, RUN, SMALL, measure, pytest_command
from workloads import LEGACY, STATE, gathered, held_out, ordinary, sample

import ethfixtures

EVM = [*PYTHON, "-c", "from ethfixtures.cli.evm import main; main()"]
CHAINS = ("spec-tests/fixtures/blockchain_tests", "testdata/BlockchainTests")
LOADERS = {
    "ours": "from ethfixtures import loads",
    "json": "from json import loads",
    "pydantic": "from ethereum_test_fixtures.file import Fixtures as F\n"
    "loads = F.model_validate_json",
}
LOADING = """
import pathlib, sys
for path in sorted(pathlib.Path(sys.argv[1]).rglob("*.json")):
    loads(path.read_bytes())
"""


def row(work, peer, ours, theirs, ratio):
    print(f"| {work} | {peer} | {ours} | {theirs} | {ratio} |", flush=True)


def race(work, peer, ours, theirs):
    times = f"{ours.seconds:.2f} s, {ours.megabytes:.0f} MB", f"{theirs.seconds:.2f} s"
    row(work, peer, *times, f"{theirs.seconds / ours.seconds:.1f} times as fast")


def best(*command, runs=2, **options):
    return min(measure(*command, **options) for _ in range(runs))


def ours(folder, *flags, runs=2):
    """Our cost, and how many cases ran. They must all hold."""
    output = folder.with_suffix(".txt")
    cost = best(*RUN, "--jobs=1", *flags, folder, runs=runs, output=output)
    summary = output.read_text().splitlines()[-1]
    if not summary.startswith("ok") and not any("--engine" in flag for flag in flags):
        sys.exit(summary)
    counts = re.findall(r"([\d,]+) [a-z]", summary.rpartition(" in ")[0])
    return cost, sum(int(count.replace(",", "")) for count in counts)


def client(folder, cases, *command, feed="", runs=2):
    """A peer's cost. It must give a verdict on every case."""
    output = folder.with_suffix(".txt")
    cost = best(*command, feed=feed, runs=runs, output=output)
    if (verdicts := output.read_text().count('"pass":')) != cases:
        sys.exit(f"{command[0]} ran {verdicts} of the {cases} cases")
    return cost


def few_thousand(given, scratch):
    """The slow peers get a sample, less Constantinople, which EELS drops without a word."""
    files = sample(given.corpus, ordinary(given.corpus), 5)
    files = [path for path in files if b'"Constantinople"' not in path.read_bytes()]
    folder = gathered(given.corpus, files, scratch / "sample")
    cost, cases = ours(folder)
    work, chart = f"{cases:,} ordinary state cases", {"ethfixtures": cost}
    if given.eels:
        names = "".join(f"{path}\n" for path in folder.rglob("*.json"))
        chart["EELS"] = client(folder, cases, given.eels, "statetest", feed=names, runs=1)
    if given.geth:
        chart["geth"] = client(folder, cases, given.geth, "statetest", folder)
    if given.revme:
        chart["revme"] = best(
            given.revme, "statetest", "-s", "--omit-progress", "--keep-going", folder
        )
    for peer in list(chart)[1:]:
        race(work, peer, cost, chart[peer])

    if given.chart:
        draw({peer: cases / each.seconds for peer, each in chart.items()}, given.chart)


def py_evm(given, scratch):
    """On Shanghai, since from Cancun on py-evm spends seconds on each call of one precompile."""
    files = sample(given.corpus, ordinary(given.corpus, [LEGACY]), 5)
    folder = gathered(given.corpus, files, scratch / "sample")
    cost, cases = ours(folder, "--fork=Shanghai")
    theirs, _ = ours(folder, "--fork=Shanghai", "--engine=py-evm", runs=1)
    race(f"{cases:,} ordinary Shanghai cases", "py-evm", cost, theirs)


def draw(rates, path):
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fixed"})
    names = sorted(rates, key=rates.get)
    figure, axes = pyplot.subplots(figsize=(7, 2.2), layout="constrained")
    colours = ["#1f6feb" if name == "ethfixtures" else "#9aa4b1" for name in names]
    bars = axes.barh(names, [rates[name] for name in names], color=colours)
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    axes.set_xlabel("Ordinary state cases a second: whole process, one core")
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def interfaces(given, scratch):
    folder = gathered(given.corpus, ordinary(given.corpus), scratch / "ordinary")
    cost, cases = ours(folder)
    work = f"{cases:,} ordinary state cases"
    if given.geth:
        race(work, "geth", cost, client(folder, cases, given.geth, "statetest", folder, runs=1))
    seconds = f"{cost.seconds:.2f} s"
    every = ours(folder, "--schemes=all")[0].seconds
    ratio = f"{every / cost.seconds:.1f} times as long"
    row("The same, under all four variants", "one variant", f"{every:.2f} s", seconds, ratio)
    script = "import sys, ethfixtures as e\nfor each in e.load(sys.argv[1]): e.verify(each)"
    others = {
        "`load` and `verify`": [*PYTHON, "-c", script, folder],
        "the pytest plugin": pytest_command(scratch, folder),
    }
    for name, command in others.items():
        spent = best(*command).seconds
        extra = f"{(spent - cost.seconds) / cases * 1e3:+.2f} ms a case"
        row(f"The same, through {name}", "the command", f"{spent:.2f} s", seconds, extra)


def suites(given, scratch):
    for kind, subcommand in (("state", "statetest"), ("blockchain", "blocktest")):
        files = held_out(given.corpus, f"spec-tests/fixtures/{kind}_tests")
        folder = gathered(given.corpus, files, scratch / kind)
        cost, cases = ours(folder, runs=1)
        theirs = client(folder, cases, given.geth, subcommand, folder, runs=1)
        race(f"{cases:,} {kind} cases of spec-tests", "geth", cost, theirs)


def gas(given, scratch):
    """Geometric means over evm-benchmarks' main set."""
    folder = given.corpus / "evm-benchmarks/benchmarks/main"

    def rate(engine):
        timings = ethfixtures.bench(folder, options=ethfixtures.Options(engine=engine))
        return geometric_mean(timing.effective_mgas_per_second for timing in timings)

    def statetest_rate(*program):
        output = subprocess.run([*program, "statetest", "--bench", folder], capture_output=True)
        stats = [result["benchStats"] for result in json.loads(output.stdout)]
        return geometric_mean(1000 * each["gasUsed"] / each["time"] for each in stats)

    def compare(work, peer, mine, theirs):
        rates = f"{mine:.0f} mgas/s", f"{theirs:.1f} mgas/s"
        row(f"evm-benchmarks, {work}", peer, *rates, f"{mine / theirs:.2f} times as fast")

    call = rate("built-in")
    compare("the call alone", "py-evm", call, rate("py-evm"))
    if given.geth_tests:
        command = [given.geth_tests, "-test.run=^$", "-test.bench=EVM/main"]
        output = subprocess.check_output(command, cwd=given.corpus, text=True)
        rates = map(float, re.findall(r"([\d.]+) mgas/s", output))
        compare("the call alone", "geth", call, geometric_mean(rates))
    if given.geth:
        compare("`statetest --bench`", "geth", statetest_rate(*EVM), statetest_rate(given.geth))


def loading(given, scratch):
    files = held_out(given.corpus, "spec-tests/fixtures/state_tests", CHAINS[0])
    folder = gathered(given.corpus, files, scratch / "loading")
    size = sum(path.stat().st_size for path in files)
    work = f"Loading {size / 1e6:.0f} MB of spec-tests"
    cost = best(*PYTHON, "-c", LOADERS["ours"] + LOADING, folder)
    race(work, "`json.loads`", cost, best(*PYTHON, "-c", LOADERS["json"] + LOADING, folder))
    if given.eest:
        theirs = measure(given.eest, "-c", LOADERS["pydantic"] + LOADING, folder)
        race(work, "EEST's models", cost, theirs)


def start(given, scratch):
    bare = best(sys.executable, "-c", "pass", runs=given.starts)
    cost = best(*RUN, SMALL, runs=given.starts)
    times = (f"{each.seconds * 1e3:.0f} ms" for each in (cost, bare))
    ratio = f"{cost.seconds / bare.seconds:.1f} times as long"
    row("One small fixture", "`python -c pass`", *times, ratio)


def worst(given, scratch):
    """Of each file whose slowest case takes over 50 ms, that case alone, against geth.

    Both halves of the files are searched, and starting the programs is not counted.
    """
    folders = (*STATE, *CHAINS, "evm-benchmarks", "spec-tests/benchmark/blockchain_tests")
    idle = best(given.geth, "statetest", SMALL, runs=5).seconds
    ratios = []
    for path in (path for folder in folders for path in (given.corpus / folder).rglob("*.json")):
        seconds, case = max(map(_timed, _single_cases(path)), key=lambda pair: pair[0])
        if seconds > 0.05 and (seconds > 2 or (seconds := _timed(case)[0]) > 0.05):
            (scratch / "case.json").write_text(ethfixtures.dumps(case))
            subcommand = "statetest" if case.format == "state" else "blocktest"
            theirs = max(
                measure(given.geth, subcommand, scratch / "case.json").seconds - idle, 1e-3
            )
            ratios.append((seconds / theirs, case.name.rpartition("::")[2], seconds, theirs))
    for ratio, name, *times in sorted(ratios, reverse=True)[:3]:
        work = f"`{name[:60]}`, of {len(ratios)} over 50 ms"
        row(work, "geth", *(f"{each:.3f} s" for each in times), f"{ratio:.1f} times as long")


def _single_cases(path):
    from attrs import evolve

    for test in ethfixtures.load(path):
        if test.format != "state":
            yield test
            continue
        for fork, expectations in test.post.items():
            yield from (evolve(test, post={fork: (each,)}) for each in expectations)


def _timed(case):
    began = time.perf_counter()
    ethfixtures.verify(case)
    return time.perf_counter() - began, case


def main():
    parts = (few_thousand, py_evm, interfaces, suites, gas, loading, start, worst)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--eels", help="EELS's ethereum-spec-evm")
    parser.add_argument("--geth", help="geth's evm")
    parser.add_argument("--geth-tests", help="the Go test program of geth's tests package")
    parser.add_argument("--revme", help="revm's revme")
    parser.add_argument("--eest", help="a Python that has execution-spec-tests installed")
    parser.add_argument("--chart", help="write the chart to this SVG file")
    parser.add_argument("--starts", type=int, default=20, help="how often to time a start")
    parser.add_argument("--only", default=",".join(part.__name__ for part in parts))
    given = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    print(subprocess.check_output([*RUN[:-2], "--version"], text=True), end="")
    print(f"py-evm {version('py-evm')}")
    if given.geth:
        print(subprocess.check_output([given.geth, "-v"], text=True), end="")
    print("\n| Work | Peer | ethfixtures | The peer | We are |\n|---|---|---:|---:|---|")
    for part in parts:
        if part.__name__ in given.only.split(",") and (given.geth or part not in (suites, worst)):
            with tempfile.TemporaryDirectory() as scratch:
                part(given, Path(scratch))


if __name__ == "__main__":
    main()
