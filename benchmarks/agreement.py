"""Fill generated state tests, and count how many of their cases a client passes.

    python benchmarks/agreement.py PATH_TO_EVM --cases 50000 --avoid bare_storage
    python benchmarks/agreement.py PATH_TO_EVM --cases 10000 --fork Anzeon

One `statetest` process judges each batch. A test that it fails is kept in `--output`.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path

from attrs import evolve
from clients import ask
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

import ethfixtures
from ethfixtures.forks.mainnet import MAINNET
from ethfixtures.strategies import state_rules, state_tests
from ethfixtures.strategies.values import weighted
from ethfixtures.verifiers.filling.api import fill

BATCH = 300


def generated(fork, avoid, variants, batch_seed):
    """A batch of unfilled tests. One in ten breaks a rule."""
    invalid = [state_tests(fork, breaking=x, avoid=avoid, engine=None) for x in state_rules(fork)]
    valid = state_tests(fork, variants=variants, avoid=avoid, engine=None)
    tests = []

    @seed(batch_seed)
    @settings(
        max_examples=BATCH,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(weighted((9, valid), (1, st.one_of(invalid))))
    def collect(test):
        tests.append(test)

    collect()
    return tests


def judged(client, tests):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "batch.json")
        path.write_text(ethfixtures.dumps(tests))
        arrays, errors = ask([client, "statetest"], [path])
    if not arrays:
        sys.exit(f"the client failed: {errors[:2000]}")
    [answers] = arrays
    if len(answers) != sum(len(test.subtests()) for test in tests):
        sys.exit("the client left cases out")
    return answers


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("client")
    parser.add_argument("--cases", type=int, default=50_000)
    parser.add_argument("--fork", action="append", help="default: all of Ethereum's, in turn")
    parser.add_argument("--avoid", action="append", default=[])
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
        for draft in generated(fork, arguments.avoid, arguments.variants, label):
            if (key := hash(repr(draft))) not in seen:  # No case counts twice.
                seen.add(key)
                name = f"{fork}-{label}-{len(tests)}"
                tests[name] = fill(evolve(draft, name=name))
        for test in tests.values():
            outcomes.update((fork, case.state_root) for case in test.post[fork])
            totals["rejected"] += sum(case.exception is not None for case in test.post[fork])
        for answer in judged(arguments.client, tests.values()):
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
