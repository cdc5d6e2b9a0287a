"""Time `ethfixtures fill` on a module of drafts in each format, and let a client run the result.

    python benchmarks/filling.py [--client EVM] [--drafts 800]

The drafts are seeded. They have every type of transaction, rejections, withdrawals, invalid blocks
and side branches, under forks and transitions. Exits 1 if the client fails any case.
"""

import json
import random
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import PYTHON, measure

import ethfixtures
from ethfixtures.drafts import (
    Authorization,
    Block,
    ChainDraft,
    Contract,
    Env,
    Expect,
    Rejection,
    Signer,
    StateDraft,
    Transaction,
    Withdrawal,
    blob_hashes,
    deploying,
    op,
)
from ethfixtures.forks.ranges import forks_in_range

RUNNERS = {"state": "statetest", "blockchain": "blocktest", "engine": "enginetest"}
TRANSITIONS = ("ShanghaiToCancunAtTime15k", "CancunToPragueAtTime15k")
TRANSITIONS += ("PragueToOsakaAtTime15k", "BPO2ToAmsterdamAtTime15k")
ALICE, BOB = Signer("alice"), Signer("bob", balance=0)
SHAPES = (
    ("Frontier", lambda to: {}),
    ("Berlin", lambda to: {"access_list": {to: [0]}}),
    ("London", lambda to: {"tip": 2}),
    ("Cancun", lambda to: {"blob_hashes": blob_hashes(2)}),
    ("Prague", lambda to: {"authorizations": [Authorization(BOB, to)]}),
)


def state_draft(name, chance):
    left, right = chance.getrandbits(200), chance.getrandbits(40)
    adder = Contract(name, op.SSTORE(0, op.ADD(left, right)) + op.LOG1(0, 32, op.CALLER))
    first, fields = chance.choice(SHAPES)
    forks = [each for each in forks_in_range(f"{first}..") if each not in ("BPO3", "BPO4")]
    forks += [each for each in TRANSITIONS if each.partition("To")[0] in forks]
    fields = fields(adder) | {"value": chance.randrange(1000)}
    stored = Expect(succeeds=True, storage={adder: {0: left + right}})
    cases = [Transaction(ALICE, adder, expect=stored, **fields)]
    if chance.random() < 0.2:
        cases.append(Transaction(ALICE, adder, gas=99, expect=Expect(rejected=True), **fields))
    env = Env(timestamp=chance.choice([1000, 20_000]))
    return StateDraft(name, cases, env=env, forks=chance.sample(forks, 4))


def chain_draft(name, chance):
    value = chance.randrange(1, 1000)
    pay = Transaction(ALICE, BOB, value=value, tip=1)
    blocks = [
        Block([pay, Transaction(ALICE, None, deploying(op.STOP))], timestamp=14_999, name="first"),
        Block(pay, tamper={"gas_used": 1}, expect=Rejection.INVALID_GAS_USED),
        Block(pay, withdrawals=[Withdrawal(BOB, 1)]),
        Block(withdrawals=[Withdrawal(BOB, 2)], parent="first"),
    ]
    meant = Expect(balance={BOB: value + 2 * 10**9})
    return ChainDraft(name, blocks, expect=meant, forks=chance.choice(TRANSITIONS))


def drafts(count):
    chance = random.Random(0)
    return [(state_draft if n % 10 else chain_draft)(f"draft_{n}", chance) for n in range(count)]


def main():
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--client", help="go-ethereum's `evm`")
    parser.add_argument("--drafts", type=int, default=800)
    arguments, failures = parser.parse_args(), []
    with TemporaryDirectory() as scratch:
        module, output = Path(scratch, "drafts.py"), Path(scratch, "filled.json")
        module.write_text(
            f"import sys\nsys.path.append({str(Path(__file__).parent.resolve())!r})\n"
            f"import filling\nall = filling.drafts({arguments.drafts})\n"
        )
        for name in (*RUNNERS, "transaction"):
            command = "-m", "ethfixtures", "fill", module, "--format", name
            cost = measure(*PYTHON, *command, output=output)
            tests = ethfixtures.loads(output.read_bytes())
            count = sum(len(each.subtests()) if name == "state" else 1 for each in tests)
            line = f"{name:12}{count:6} cases {count / cost.cpu:6.0f} a second of CPU"
            if arguments.client and name in RUNNERS:
                done = subprocess.run(
                    [arguments.client, RUNNERS[name], output], capture_output=True
                )
                results = json.loads(done.stdout)
                failures += [each for each in results if not each["pass"]]
                line += f"; the client passes {sum(each['pass'] for each in results)}"
            print(line)
    sys.exit("\n".join(map(json.dumps, failures[:10])) or None)


if __name__ == "__main__":
    main()
