"""Every script in benchmarks/ runs to its end on a tiny input. No figure is judged."""

import json
import os
import runpy
import sys
from pathlib import Path
from zlib import crc32

import pytest

from ethfixtures import dumps
from ethfixtures.chain.consensus.wbft.stand_ins import STAND_INS
from ethfixtures.drafts import Contract, Signer, StateDraft, Transaction, op
from tests.engines.support import our_evm
from tests.runs import python, state_test, write
from tests.samples import FIXTURES

ROOT = Path(__file__).parent.parent
SCRIPTS = ROOT / "benchmarks"

# The arguments of each script, and words from the end of its output.
CALLS = {
    "agreement": ("{evm} --cases=5 --fork=Cancun --avoid=bare_storage", "distinct post-states"),
    "causes": ("suite SLT", "1 of 1, 1 failure: stack differs after SLT\n    from"),
    "filling": ("--drafts=3", "transaction"),
    "clients": ("{evm} --state=state --rounds=1", "State tests"),
    "node_agreement": ("built-in contracts state", "{'pass': 1}"),
    "peers": ("corpus --geth={evm} --starts=1 --only=all", "ms a case"),
    "planted_faults": ("prefix", "prefix: test_"),
    "precompiles": ("--geth={evm} --scale=0 --only=BN254.pairing,.2|KZG|P-256", "P-256"),
    "relabel": ("--client={evm} --fork=Osaka state", "same: executed"),
    "runner": ("state --size=1", "pytest"),
    "scaling": ("--size=3", "On 300"),
    "storage": ("--size=4", "40 such commits"),
    "traces": ("{evm} state", "1 statetest cases"),
}


def make_corpus():
    """One test in each folder that `peers.py` reads, under a name that is held out."""
    chains = json.loads((FIXTURES / "blockchain/forks.json").read_bytes()).values()
    for folder, test in {
        "spec-tests/fixtures/state_tests": state_test(),
        "spec-tests/fixtures/blockchain_tests": next(iter(chains)),
        "evm-benchmarks/benchmarks/main": state_test("Shanghai"),
    }.items():
        names = (f"{folder}/{number}.json" for number in range(1000))
        write("corpus/" + next(n for n in names if crc32(n.encode()) % 10 == 1), {"a": test})


def make_contracts():
    for (key, version), code in STAND_INS.items():
        Path("contracts", version).mkdir(parents=True, exist_ok=True)
        Path("contracts", version, key[0].upper() + key[1:]).write_text(code.hex())


def test_every_script_has_a_call():
    assert {path.stem for path in SCRIPTS.glob("*.py") if "__main__" in path.read_text()} == {
        *CALLS
    }


@pytest.mark.parametrize("name", CALLS)
def test_a_script_runs(here, name):
    if name == "peers" and sys.platform != "linux":
        pytest.skip("it pins itself to one core")
    write("state/a.json", {"a": state_test()})
    make_corpus()
    make_contracts()
    comparing = Transaction(Signer("alice"), Contract("c", op.SSTORE(0, op.SLT(2**255, 0))))
    [test] = StateDraft("a", comparing).fill("Cancun")
    write("suite/VMTests/vmBitwiseLogicOperation/a.json", json.loads(dumps(test)))
    evm = os.environ.get("ETHFIXTURES_GETH") or our_evm(here / "evm")
    words, ending = CALLS[name]
    arguments = [word.format(evm=evm) for word in words.split()]
    # As from a shell: under PYTHONSAFEPATH a script would not find the modules beside it.
    start = f"import sys, runpy; sys.path.append({str(SCRIPTS)!r})"
    start += f"; runpy.run_path({str(SCRIPTS / f'{name}.py')!r}, run_name='__main__')"
    done = python("-c", start, *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    assert ending in done.stdout


def test_every_planted_fault_has_its_one_place():
    faults = runpy.run_path(str(SCRIPTS / "planted_faults.py"))["FAULTS"]
    sources = {module: (ROOT / f"ethfixtures/{module}.py").read_text() for _, module, *_ in faults}
    assert [name for name, module, right, _ in faults if sources[module].count(right) != 1] == []
    for name, module, right, wrong in faults:
        compile(sources[module].replace(right, wrong), name, "exec")
