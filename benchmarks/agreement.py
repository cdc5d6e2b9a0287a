"""Fill generated tests, and count how many of their cases a client passes.

    python benchmarks/agreement.py PATH_TO_EVM --cases 50000 --avoid bare_storage
    python benchmarks/agreement.py PATH_TO_EVM --cases 10000 --fork Anzeon
    python benchmarks/agreement.py PATH_TO_EVM --cases 1000 --fork Amsterdam --chains

One process of the client judges each batch. A test that it fails is kept in `--output`.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path

from attrs import evolve
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from programs import ask

import ethfixtures
from ethfixtures.forks.mainnet import MAINNET
from ethfixtures.strategies import blockchain_tests, state_rules, state_tests
from ethfixtures.strategies.values import weighted
from ethfixtures.verifiers.filling.api import fill

BATCH = 300


def drafts(fork, arguments):
    """Of state tests, one in ten breaks a rule."""
    options = {"avoid": arguments.avoid, "engine": None}
    if arguments.chains:
        return blockchain_tests(fork, **options)
    invalid = [state_tests(fork, breaking=rule, **options) for rule in state_rules(fork)]
    valid = state_tests(fork, variants=arguments.variants, **options)
    return weighted((9, valid), (1, st.one_of(invalid)))


def generated(strategy, size, batch_seed):
    tests = []

    @seed(batch_seed)
    @settings(
        max_examples=size,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(test):
        tests.append(test)

    collect()
    return tests


def outcomes_of(test):
    """The final root of each case, and whether its transaction is rejected."""
    if isinstance(test, ethfixtures.StateTest):
        return [
            (case.state_root, bool(case.exception))
            for cases in test.post.values()
            for case in cases
        ]
    head = next(each.header for each in test.blocks if each.header.hash == test.last_block_hash)
    return [(head.state_root, False)]


def judged(client, command, tests):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "batch.json")
        path.write_text(ethfixtures.dumps(tests))
        arrays, errors = ask([client, "--verbosity=1", command], [path])
    if not arrays:
        sys.exit(f"the client failed: {errors[:2000]}")
    [answers] = arrays
    if len(answers) != sum(len(outcomes_of(test)) for test in tests):
        sys.exit("the client left cases out")
    return answers


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("client")
    parser.add_argument("--cases", type=int, default=50_000)
    parser.add_argument("--fork", action="append", help="default: all of Ethereum's, in turn")
    parser.add_argument("--avoid", action="append", default=[])
    parser.add_argument("--chains", action="store_true", help="chains, not state tests")
    parser.add_argument("--variants", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=Path("disagreements"))
    arguments = parser.parse_args()
    forks = arguments.fork or [fork.name for fork in MAINNET]

    totals, seen, outcomes = Counter(), set(), set()
    for batch in count():
        if totals["agree"] + totals["disagree"] >= arguments.cases and batch % len(forks) == 0:
            break
        fork, label = forks[batch % len(forks)], f"{arguments.seed}-{batch}"
        tests = {}
        for draft in generated(drafts(fork, arguments), min(BATCH, arguments.cases), label):
            if (key := hash(repr(draft))) not in seen:  # No case counts twice.
                seen.add(key)
                name = f"{fork}-{label}-{len(tests)}"
                tests[name] = fill(evolve(draft, name=name), fork)
        for test in tests.values():
            outcomes.update((fork, root) for root, _ in outcomes_of(test))
            totals["rejected"] += sum(is_rejected for _, is_rejected in outcomes_of(test))
        command = "blocktest" if arguments.chains else "statetest"
        for answer in judged(arguments.client, command, tests.values()):
            totals["agree" if answer["pass"] else "disagree"] += 1
            if not answer["pass"]:
                print(answer["name"], answer["error"])
                arguments.output.mkdir(parents=True, exist_ok=True)
                text = ethfixtures.dumps(tests[answer["name"]])
                (arguments.output / f"{answer['name']}.json").write_text(text)
        print(
            f"{fork}: so far {totals['agree']:,} agree, {totals['disagree']:,} do not", flush=True
        )
    print(
        f"{len(seen):,} tests, {len(outcomes):,} distinct post-states,"
        f" {totals['rejected']:,} rejections, {time.process_time():.0f} s of our CPU"
    )
    sys.exit(totals["disagree"] > 0)


if __name__ == "__main__":
    main()
