"""Time driving geth beside geth alone, on the same files.

    python benchmarks/clients.py GETH_EVM [--state FOLDER] [--chains FOLDER] [--rounds N]

It prints a Markdown table of the best round. CPU time is that of every process, geth's included.
With a second core free, the client works while ethfixtures does, so wall time is less than the sum.
"""

import argparse
import ctypes
import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from measuring import PYTHON

PR_SET_CHILD_SUBREAPER = 36


def cpu_of_children():
    with suppress(ChildProcessError):  # A run kills its clients, and leaves them to us to reap.
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command, text=""):
    cpu, began = cpu_of_children(), time.perf_counter()
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    wall = time.perf_counter() - began
    if done.returncode not in (0, 1):
        sys.exit(f"{command[0]} exited with {done.returncode}: {done.stderr[-500:].decode()}")
    return wall, cpu_of_children() - cpu


def race(name, geth, command, folder, rounds):
    paths = "".join(f"{path}\n" for path in sorted(Path(folder).rglob("*.json")))
    run = [
        *PYTHON,
        "-m",
        "ethfixtures",
        "run",
        folder,
        "--engine",
        geth,
        "--jobs=1",
        "--diagnose=0",
    ]
    times = [(*timed([geth, command], paths), *timed(run)) for _ in range(rounds)]
    wall, cpu, our_wall, our_cpu = map(min, zip(*times, strict=True))
    cells = [f"{wall:.2f} s", f"{our_wall:.2f} s", f"{our_wall / wall:.2f}"]
    cells += [f"{cpu:.2f} s", f"{our_cpu:.2f} s", f"{our_cpu / cpu:.2f}"]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("geth")
    parser.add_argument("--state")
    parser.add_argument("--chains")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    print("| | Wall, alone | Driven | Ratio | CPU, alone | Driven | Ratio |")
    print("|---|" + "---:|" * 6)
    if options.state:
        race("State tests", options.geth, "statetest", options.state, options.rounds)
    if options.chains:
        race("Chains", options.geth, "blocktest", options.chains, options.rounds)


if __name__ == "__main__":
    main()
