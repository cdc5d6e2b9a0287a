"""Measure the runner on any fixtures, and check that every way of running gives the same results.

    python benchmarks/runner.py [--only agreement,scaling,memory] PATH...

`agreement` compares one worker with two, four shards, Dask and the pytest plugin, and exits 1 if
they differ. Times are of whole processes, so the machine should be otherwise idle.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from functools import partial
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import iterparse

from measuring import RUN, SMALL, Cost, measure, pytest_command

KEYS = ("id", "scheme", "status", "state_root")


def by_command(scratch, paths, *flags):
    report = scratch / "report.jsonl"
    cost = measure(*RUN, *paths, *flags, "--report", report)
    with report.open() as lines:
        rows = map(json.loads, lines)
        return cost, Counter(tuple(row.get(key, "") for key in KEYS) for row in rows)


def by_shards(scratch, paths):
    costs, rows = zip(
        *(by_command(scratch, paths, f"--shard={i}/4") for i in (1, 2, 3, 4)), strict=True
    )
    seconds, cpu, peaks = zip(*costs, strict=True)
    return Cost(sum(seconds), sum(cpu), max(peaks)), sum(rows, Counter())


def by_dask(scratch, paths):
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    loopback["worker_dashboard_address"] = loopback["dashboard_address"]
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        return by_command(scratch, paths, "--dask", cluster.scheduler_address)


def by_pytest(scratch, paths):
    report = scratch / "report.xml"
    cost = measure(*pytest_command(scratch, *paths, f"--junitxml={report}"))
    rows = Counter()
    for _, element in iterparse(report):
        if element.tag == "testcase":
            facts = {each.get("name"): each.get("value") for each in element.iter("property")}
            rows[tuple(facts.get(key, "") for key in KEYS)] += 1
            element.clear()
    return cost, rows


def agreement(scratch, paths):
    cost, expected = by_command(scratch, paths, "--jobs=1")
    statuses = Counter(status for _, _, status, _ in expected.elements())
    print(f"{'1 worker':<10}{cost}  {expected.total():,} results: {dict(statuses)}")
    ways = {
        "2 workers": lambda scratch, paths: by_command(scratch, paths, "--jobs=2"),
        "4 shards": by_shards,
        "Dask": by_dask,
        "pytest": by_pytest,
    }
    differing = []
    for name, way in ways.items():
        cost, rows = way(scratch, paths)
        odd = (rows - expected) + (expected - rows)
        print(
            f"{name:<10}{cost}  {f'{odd.total()} differ: {list(odd)[:3]}' if odd else 'the same'}"
        )
        differing += odd
    if differing or not expected:
        sys.exit("the ways of running do not agree")


def scaling(scratch, paths):
    one, two = (measure(*RUN, *paths, f"--jobs={jobs}") for jobs in (1, 2))
    print(f"1 worker  {one}\n2 workers {two}  {one.seconds / two.seconds:.2f} times as fast")


def memory(scratch, paths, size):
    (test,) = json.loads(SMALL.read_text()).values()
    text = json.dumps(test | {"post": {"Cancun": test["post"]["Cancun"]}}, indent=4)
    folder, made = scratch / "many", 0
    for files in (size, 10 * size, 50 * size):
        for number in range(made, files):
            path = folder / str(number // 100) / f"{number}.json"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f'{{"a": {text}}}')
        made = files
        print(f"{files:>7,} files {measure(*RUN, folder, '--jobs=2', '--report', os.devnull)}")
    with (scratch / "large.json").open("w") as file:
        for number in count():
            file.write(f'{"," if number else "{"}"test{number}": {text}')
            if file.tell() > 200_000 * size:
                break
        file.write("}")
    print(f"one of {size / 5:g} MB {measure(*RUN, file.name, '--jobs=1', '--report', os.devnull)}")


def main():
    parts = {part.__name__: part for part in (scaling, memory, agreement)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--only", default=",".join(parts))
    parser.add_argument("--size", type=int, default=1000, help="the fewest files, for `memory`")
    arguments = parser.parse_args()
    parts["memory"] = partial(memory, size=arguments.size)
    # The plugin shows paths as relative below the working directory, and as absolute elsewhere.
    paths = [Path(os.path.abspath(path)) for path in arguments.paths]
    paths = [p.relative_to(Path.cwd()) if p.is_relative_to(Path.cwd()) else p for p in paths]
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.only.split(","):
            parts[name](Path(scratch), paths)


if __name__ == "__main__":
    main()
