"""Turn a sample of published state cases into WBFT chains, and run those on a node."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from random import Random

from attrs import evolve

import ethfixtures

_MOST_GAS = 10**9  # Beyond it, a case may loop for minutes.


def sample(paths, least, per_test, random):
    """Tests in a random order, each cut down to a few cases of its last fork."""
    files = sorted(file for path in paths for file in Path(path).rglob("*.json"))
    random.shuffle(files)
    for file in files:
        tests = [it for it in ethfixtures.load(file) if isinstance(it, ethfixtures.StateTest)]
        test = random.choice(tests) if tests else None
        if test and test.post and max(test.transaction.gas_limit) <= _MOST_GAS:
            fork, cases = list(test.post.items())[-1]
            chosen = tuple(random.sample(cases, min(per_test, len(cases))))
            if len(chosen) >= least:
                yield evolve(test, post={fork: chosen})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gstable")
    parser.add_argument("contracts")
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--fork", default="Boho")
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--least", type=int, default=1, help="cases in a test, which share an init")
    parser.add_argument("--per-test", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    contracts, counts = ethfixtures.load_contracts(options.contracts), Counter()
    statuses = Counter()
    for test in sample(options.paths, options.least, options.per_test, Random(options.seed)):
        try:
            chains = list(ethfixtures.fill_as_chains(test, options.fork, contracts=contracts))
        except ethfixtures.FillError as error:
            counts["tests not filled"] += 1
            print(f"{test.path}: {error}")
            continue
        counts["tests"] += 1
        for chain in chains[: options.cases - statuses.total()]:
            [result] = ethfixtures.verify(chain, engine=options.gstable)
            statuses[str(result.status)] += 1
            counts["invalid blocks"] += chain.blocks[0].header is None
            if result.status != "pass":
                print(f"{test.path}::{chain.name}: {result.status}: {result.reason}")
        print(dict(statuses), dict(counts), file=sys.stderr)
        if statuses.total() >= options.cases:
            break
    print(dict(statuses), dict(counts))
    sys.exit(set(statuses) != {"pass"})


if __name__ == "__main__":
    main()
