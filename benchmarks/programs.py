"""How ethfixtures and each peer run a folder of fixtures, and what shows that they ran it all."""

import json
import re
import subprocess
import sys
from typing import NamedTuple

from measuring import RUN, Cost, measure

# For each peer: the help of its option, and its command for each format, with the option's value.
PEERS = {
    "geth": (
        "geth's evm",
        {
            "state": ("{}", "statetest"),
            "blockchain": ("{}", "blocktest"),
            "engine": ("{}", "enginetest"),
        },
    ),
    "revme": (
        "revm's revme",
        {
            "state": ("{}", "statetest", "--single-thread", "--omit-progress", "--keep-going"),
            "blockchain": ("{}", "blockchaintest", "--omit-progress", "--keep-going"),
        },
    ),
    "evmone": (
        "the folder of evmone-statetest and evmone-blockchaintest",
        {
            "state": ("{}/evmone-statetest", "--gtest_brief=1"),
            "blockchain": ("{}/evmone-blockchaintest", "--gtest_brief=1"),
        },
    ),
}


class Outcome(NamedTuple):
    cost: Cost
    cases: int  # Those that ethfixtures found.
    shortfall: str = ""  # What a peer failed or left out, by its own account.


def add_options(parser):
    for peer, (meaning, _) in PEERS.items():
        parser.add_argument(f"--{peer}", metavar="PATH", help=meaning)
    parser.add_argument("--cpu", action="store_true", help="give CPU time, for a busy machine")


def named_peers(given):
    return [peer for peer in PEERS if getattr(given, peer)]


def seconds(given, cost):
    return cost.cpu if given.cpu else cost.seconds


def ours(path, *flags):
    """Every case must hold."""
    output = path.with_suffix(".txt")
    cost = measure(*RUN, "--jobs=1", *flags, path, output=output)
    summary = output.read_text().splitlines()[-1]
    if not summary.startswith("ok"):
        sys.exit(f"{path.name}: {summary}")
    counts = re.findall(r"([\d,]+) [a-z]", summary.rpartition(" in ")[0])
    return Outcome(cost, sum(int(count.replace(",", "")) for count in counts))


def theirs(given, peer, kind, folder, cases):
    program, *arguments = PEERS[peer][1][kind]
    output = folder.with_suffix(".txt")
    command = program.format(getattr(given, peer)), *arguments, folder
    cost = measure(*command, output=output, may_crash=True)
    text = output.read_text(errors="replace")
    return Outcome(cost, cases, _shortfall(peer, text, cases, len(list(folder.rglob("*.json")))))


def ask(command, files):
    """The results of each file that a client like geth got through, and its standard error."""
    names = "".join(f"{file}\n" for file in files)
    done = subprocess.run(command, input=names, capture_output=True, text=True)
    arrays = re.findall(r"^\[$.*?^\]$", done.stdout, re.MULTILINE | re.DOTALL)
    return list(map(json.loads, arrays)), done.stderr


def _shortfall(peer, text, cases, files):
    def number(pattern):
        found = re.findall(pattern, text, re.MULTILINE)
        return int(found[-1]) if found else None

    if peer == "geth":
        unit, failed = "case", text.count('"pass": false')
        left_out = cases - text.count('"pass":')
    elif peer == "evmone":
        if (ran := number(r"\] (\d+) tests? from \d+ test suites? ran")) is None:
            return "stops early"
        unit, failed, left_out = "file", ran - number(r"PASSED +\] (\d+)"), files - ran
    else:
        failed = 0 if "All tests passed!" in text else number(r"(?:^Encountered|^  Failed:) +(\d+)")
        if failed is None:
            return "stops early"
        unit, left_out = "file", number(r"^  Skipped: +(\d+)") or 0
    counts = {"fails": failed, "skips": left_out}
    return ", ".join(f"{verb} {n:,} {unit}{'s' * (n > 1)}" for verb, n in counts.items() if n)
