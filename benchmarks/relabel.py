"""Run published state cases under other fork names, here and in a Go client, and compare.

    python benchmarks/relabel.py --client EVM --fork Anzeon --no-random FOLDER...
    python benchmarks/relabel.py --client EVM --overrides FOLDER...

Each sampled case is written to a temporary folder with our root, logs hash and verdict as its
claims, and the client's `evm statetest` judges it. Exits 1 if the two differ on any case.
"""

import json
import random
import sys
from argparse import ArgumentParser
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from programs import ask

import ethfixtures
from ethfixtures.forks.eips import EIPS
from ethfixtures.forks.fork import Consensus
from ethfixtures.forks.mainnet import MAINNET
from ethfixtures.wire.receipt import logs_hash

SLOW_FOLDERS = {"stTimeConsuming", "vmPerformance"}
MAX_GAS = 10**9  # Under other rules, a case with more may loop for hours.
CASES_PER_FILE = 4
BLANK = "0x" + "00" * 32


def sampled_cases(folders, chance):
    """Tests and one expectation of each, a few from every file, so that no subject dominates."""
    files = sorted(file for folder in folders for file in folder.rglob("*.json"))
    files = [file for file in files if SLOW_FOLDERS.isdisjoint(file.parts)]
    for file in chance.sample(files, len(files)):
        cases = {
            (name, *entry["indexes"].values()): (test, entry)
            for name, test in json.loads(file.read_bytes()).items()
            for entries in test["post"].values()
            for entry in entries
            if int(test["transaction"]["gasLimit"][entry["indexes"]["gas"]], 16) <= MAX_GAS
        }
        for key in chance.sample(list(cases), min(len(cases), CASES_PER_FILE)):
            yield f"{file} {key}", *cases[key]


def override_names(chance):
    """Every EIP that geth takes over every fork to Osaka, by turns with mixes of two to five."""
    numbers = [str(number) for number in EIPS if number != 1283]
    bases = [fork.name for fork in MAINNET if not fork.name.startswith("BPO")]
    for single in cycle([f"{base}+{number}" for number in numbers for base in bases]):
        yield single
        yield "+".join([chance.choice(bases), *chance.sample(numbers, chance.randint(2, 5))])


def relabelled(test, entry, name, no_random):
    """One case under another name, in a block with the fields that the fork needs."""
    fork = ethfixtures.fork_named(name)
    env = {"currentDifficulty": "0x020000", "currentExcessBlobGas": "0x00"} | test["env"]
    if fork.consensus is Consensus.ETHASH or no_random:
        env.pop("currentRandom", None)
    else:
        env.setdefault("currentRandom", "0x" + "5a" * 32)
    kept = {key: entry[key] for key in ("indexes", "txbytes") if key in entry}
    claims = kept | {"hash": BLANK, "logs": BLANK}
    inputs = {"env": env, "pre": test["pre"], "transaction": test["transaction"]}
    return inputs | {"post": {name: [claims]}}


def execute(test):
    (fixture,) = ethfixtures.loads(json.dumps({"case": test}))
    return ethfixtures.execute_state(fixture, *fixture.subtests(), eip7610=True)


def fill(test):
    """Write our outcome into the test's only case."""
    execution = execute(test)
    ((claims,),) = test["post"].values()
    claims["hash"] = "0x" + execution.world.root.hex()
    claims["logs"] = "0x" + logs_hash(execution.logs).hex()
    if execution.rejected:
        claims["expectException"] = "|".join(sorted(each.name for each in execution.reasons))


def client_results(client, files):
    """The client's result for each file. After a crash it starts again at the next file."""
    while files:
        results, errors = ask([client, "statetest"], files)
        yield from (result for (result,) in results)
        if len(results) < len(files):
            yield {"crash": crash_site(errors)}
        files = files[len(results) + 1 :]


def crash_site(errors):
    lines = errors.strip().splitlines()
    opcode = next((line for line in lines if "/core/vm.op" in line), None)
    return opcode.rpartition("/")[2].partition("(")[0] if opcode else lines[-1]


def sender_is_delegated_early(test):
    (name,) = test["post"]
    code = test["pre"][test["transaction"]["sender"]]["code"]
    return code.startswith("0xef0100") and not ethfixtures.fork_named(name).follows_delegations


def outcome(test, result):
    ((claims,),) = test["post"].values()
    if "crash" in result:
        return f"client crashed in {result['crash']}"
    if result["pass"] and result["stateRoot"] == claims["hash"]:
        return "same: rejected" if "expectException" in claims else "same: executed"
    if claims.get("expectException") == "SENDER_NOT_EOA" and sender_is_delegated_early(test):
        return "explained: geth lets a sender hold a designator before EIP-7702"
    if execute(test).eip7610:
        return "explained: geth does not apply EIP-7610"
    return "DIFFERENT"


def parse_arguments():
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path, help="folders of state tests")
    parser.add_argument("--client", required=True, help="the `evm` of geth or go-stablenet")
    names = parser.add_mutually_exclusive_group(required=True)
    names.add_argument("--fork", action="append", help="the new name; several take turns")
    names.add_argument("--overrides", action="store_true", help="each Fork+N, and mixes")
    parser.add_argument("--no-random", action="store_true", help="selects the Anzeon table")
    parser.add_argument("--cases", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    chance = random.Random(arguments.seed)
    names = override_names(chance) if arguments.overrides else cycle(arguments.fork)
    sample = islice(sampled_cases(arguments.folders, chance), arguments.cases)
    tally = Counter()
    with TemporaryDirectory() as folder:
        cases = {}
        for (source, original, entry), name in zip(sample, names, strict=False):
            test = relabelled(original, entry, name, arguments.no_random)
            file = Path(folder, f"{len(cases)}.json")
            fill(test)
            cases[file] = f"{name} {source}"
            file.write_text(json.dumps({"case": test}))
        results = client_results(arguments.client, list(cases))
        for (file, label), result in zip(cases.items(), results, strict=True):
            kind = outcome(json.loads(file.read_text())["case"], result)
            tally[kind] += 1
            if kind == "DIFFERENT":
                print(f"{label}\n  client: {result.get('error', 'another root')}")
    for kind, count in tally.most_common():
        print(f"{count:7,} {kind}")
    sys.exit("DIFFERENT" in tally or not any(kind.startswith("same") for kind in tally))


if __name__ == "__main__":
    main()
