"""Compare the traces, roots and dumps of `ethfixtures-evm` with those of geth's `evm`.

    python benchmarks/traces.py path/to/evm FIXTURES... [--files N] [--cases N]

Every line must be the same byte for byte, with the default fields and again with memory and return
data. Files are sampled from all folders alike, and cases from all forks alike. Cases whose trace
would be large are passed over. Exits 1 if there is a difference that is not kept on purpose.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import chain, islice, zip_longest
from pathlib import Path

from programs import ask

import ethfixtures
from ethfixtures.evm.trace_lines import TraceCollector
from ethfixtures.evm.tracing import Step

OURS = [sys.executable, "-P", "-m", "ethfixtures.cli.evm"]
FLAG_SETS = (["--dump"], ["--trace.nomemory=false", "--trace.noreturndata=false"])
LARGEST_FILE = 1_000_000
# geth no longer weighs chains by total difficulty, and so fails the fixtures that turn on it.
FORK_CHOICE = re.compile("^last block hash validation|should have failed due to: 3675")
NOT_COMPARED = "chains that geth fails on total difficulty (not compared)"
REFUSED = re.compile(r',"error":"\w+ refused its input"}$')


class Scales:
    """A tracer that stops a case once its trace would pass this many bytes."""

    wants_memory = False

    def __init__(self, left):
        self.left = left

    def record(self, event):
        if isinstance(event, Step):
            self.left -= 120 + 20 * len(event.stack)
            self.left -= 2 * (event.memory_size + len(event.return_data))
        if self.left < 0:
            raise OverflowError


def interleaved(groups):
    return [each for each in chain.from_iterable(zip_longest(*groups)) if each is not None]


def sample_files(paths, count, shuffle):
    folders = defaultdict(list)
    for path in paths:
        for file in sorted(path.rglob("*.json")) if path.is_dir() else [path]:
            if file.stat().st_size <= LARGEST_FILE:
                folders[file.parent].append(file)
    groups = list(folders.values())
    for group in (groups, *groups):
        shuffle(group)
    return interleaved(groups)[:count]


def single_cases(file, tally, shuffle):
    """Each case as a test of its own, since geth runs a file's cases in random order."""
    forks = defaultdict(list)
    tests = json.loads(file.read_bytes())
    for name, test in tests.items() if isinstance(tests, dict) else ():
        if isinstance(test, dict) and "blocks" in test:
            unsealed = test | {"sealEngine": "NoProof"}  # geth checks no Ethash seal.
            forks[test["network"]].append(("blocktest", test["network"], name, unsealed))
        elif isinstance(test, dict) and "post" in test:
            for fork, entries in test["post"].items():
                for index, entry in enumerate(entries):
                    alone = test | {"post": {fork: [entry]}}
                    forks[fork].append(("statetest", fork, f"{name}/{fork}/{index}", alone))
    for group in forks.values():
        shuffle(group)
    return interleaved(forks[fork] for fork in sorted(forks, key=tally.__getitem__))


def is_small(test, size):
    [fixture] = ethfixtures.loads(json.dumps({"test": test}))
    [result] = ethfixtures.verify(fixture, tracer=Scales(size))
    return result.status in ("pass", "fail")


def turns_on_eip7610(file):
    [fixture] = ethfixtures.load(file)
    with_it, without = TraceCollector(), TraceCollector()
    ethfixtures.verify(fixture, tracer=with_it, eip7610=True)
    ethfixtures.verify(fixture, tracer=without, eip7610=False)
    return with_it.events != without.events


def answer(command, kind, flags, files):
    """The trace lines and the result of each file, from one process."""
    arrays, errors = ask([*command, kind, "--trace", *flags], files)
    results = [array[0] for array in arrays]
    lines = [line for line in errors.splitlines() if line.startswith("{")]
    if kind == "blocktest":  # Nothing marks the end of a test's trace, so there is one file.
        return [(lines, result) for result in results]
    stream = iter(lines)
    return [(up_to_root(stream) if "stateRoot" in each else [], each) for each in results]


def up_to_root(stream):
    lines = []
    for line in stream:
        lines.append(line)
        if line.startswith('{"stateRoot"'):
            break
    return lines


def difference(ours, theirs, tally):
    (our_lines, our_result), (their_lines, their_result) = ours, theirs
    if our_result["pass"] and FORK_CHOICE.search(their_result.get("error", "")):
        return NOT_COMPARED
    for number, (mine, other) in enumerate(zip_longest(our_lines, their_lines, fillvalue=""), 1):
        tally["lines compared"] += 1
        if (refusal := REFUSED.search(mine)) and other.startswith(mine[: refusal.start() + 10]):
            tally["lines that word a precompile's refusal otherwise (kept)"] += 1
        elif mine != other:
            return f"line {number}\n  ours {mine[:600]}\n  geth {other[:600]}"
    for key in ("name", "pass", "stateRoot", "fork", "state"):
        mine, other = json.dumps(our_result.get(key)), json.dumps(their_result.get(key))
        if mine != other:
            return (
                f"{key} {their_result.get('error', '')}\n  ours {mine[:600]}\n  geth {other[:600]}"
            )
    return None


def compare(geth, kind, batch, tally):
    """`batch` maps the files that hold one case each to the ids of those cases."""
    faults = {}
    for flags in FLAG_SETS:
        answers = [answer(command, kind, flags, batch) for command in (OURS, [geth])]
        for id_, ours, theirs in zip_longest(batch.values(), *answers):
            fault = difference(ours, theirs, tally) if ours and theirs else "no answer"
            if fault:
                faults.setdefault(id_, fault)
    for file, id_ in batch.items():
        if faults.get(id_) == NOT_COMPARED:
            tally[faults.pop(id_)] += 1
        elif id_ in faults and turns_on_eip7610(file):
            del faults[id_]
            tally["cases that differ by EIP-7610, which geth leaves out (kept)"] += 1
    tally[f"{kind} cases"] += len(batch)
    tally["cases that differ"] += len(faults)
    for id_, fault in faults.items():
        print(f"{id_}: {fault}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("geth")
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=1000, help="how many files to sample")
    parser.add_argument("--cases", type=int, default=3, help="the most cases from one file")
    parser.add_argument("--size", type=int, default=2_000_000, help="the most bytes in a trace")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    shuffle = random.Random(arguments.seed).shuffle
    tally, forks, folders, batch = Counter(), Counter(), set(), {}
    with tempfile.TemporaryDirectory() as scratch:
        for file in sample_files(arguments.paths, arguments.files, shuffle):
            for kind, fork, name, test in islice(
                single_cases(file, forks, shuffle), arguments.cases
            ):
                if not is_small(test, arguments.size):
                    tally["cases passed over"] += 1
                    continue
                forks[fork] += 1
                folders.add(file.parent)
                alone = Path(scratch, f"{len(batch)}.json")
                alone.write_text(json.dumps({name: test}))
                if kind == "blocktest":
                    compare(arguments.geth, kind, {alone: f"{file}::{name}"}, tally)
                else:
                    batch[alone] = f"{file}::{name}"
                if len(batch) == 200:
                    compare(arguments.geth, "statetest", batch, tally)
                    batch = {}
        compare(arguments.geth, "statetest", batch, tally)
    print(f"{len(folders)} folders;", ", ".join(f"{fork} {n}" for fork, n in forks.most_common()))
    print("\n".join(f"{count:10,} {what}" for what, count in sorted(tally.items())))
    sys.exit(bool(tally["cases that differ"] or not forks))


if __name__ == "__main__":
    main()
