"""Plant faults, one at a time, in an uncompiled copy, and see which the quick properties catch.

python benchmarks/planted_faults.py [PART_OF_A_NAME ...] [--suite PATH ...]

With suites, those are run in place of the properties. Name a subset before its whole: once one
suite has caught a fault, the later ones are not run.
"""

import compileall
import re
import shutil
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

ROOT = Path(__file__).parents[1]
NO_SHRINKING = """
settings.register_profile("quick", settings.get_profile("quick"), phases=["explicit", "generate"])
settings.load_profile("quick")
"""
# A name, the module, what it says, and what it is made to say.
FAULTS = [
    ("interpreter: SLT is unsigned", "evm/interpreter",
     "words.signed(a) < words.signed(b)", "a < b"),
    ("interpreter: ADDMOD wraps first", "evm/interpreter",
     "reduce_sum(a + b, modulus)", "reduce_sum(words.wrap(a + b), modulus)"),
    ("interpreter: SAR forgets the sign of a long shift", "evm/words",
     "if shift < 256 else MASK", "if shift < 256 else 0"),
    ("interpreter: DELEGATECALL loses the value", "evm/instructions/system",
     "frame.caller, target, frame.value, gas", "frame.caller, target, 0, gas"),
    ("interpreter: STATICCALL may store", "evm/instructions/accounts",
     "    if frame.static:\n        raise UnpricedError(WRITE_PROTECTION)\n", ""),
    ("interpreter: a failed call's output is dropped", "evm/messages",
     "    take_back(parent.gas, child, succeeded)\n",
     "    take_back(parent.gas, child, succeeded)\n    child.output *= succeeded\n"),
    ("interpreter: a new contract has nonce 0", "evm/messages", "set_nonce(account, 1)",
     "set_nonce(account, 0)"),
    ("gas: no stipend", "evm/instructions/system", " + machine.prices.call_stipend", ""),
    ("gas: CREATE2 hashes for free", "evm/instructions/system",
     "word_price + hashing_price", "word_price"),
    ("gas: memory costs no square", "evm/frame",
     " + words * words // rules.memory_divisor", ""),
    ("gas: a call keeps a 32nd", "evm/instructions/system", "available >> 6", "available >> 5"),
    ("gas: no refund for restoring a slot", "evm/instructions/accounts",
     "if value == original:", "if False:"),
    ("gas: access list keys are free", "chain/intrinsic",
     " + len(keys) * prices.access_list_key", ""),
    ("gas: the coinbase starts cold", "chain/first_frame",
     "if machine.fork.warms_coinbase:", "if False:"),
    ("journal: a revert keeps logs", "state/journal",
     "while len(self.logs) > checkpoint.logs:", "while False:"),
    ("journal: a revert keeps the refund", "state/journal",
     "self.refund = checkpoint.refund", "pass"),
    ("journal: a revert leaves a slot warm", "state/live",
     "self.account.warm_slots.discard(self.slot)", "pass"),
    ("journal: a revert keeps a nonce", "state/live", "account.nonce = self.nonce", "pass"),
    ("journal: a revert keeps transient storage", "state/journal",
     "self._undos.append(SlotUndo(account.transient, slot, current))", "pass"),
    ("journal: a revert leaves an account warm", "state/live", "self.account.warm = False", "pass"),
    ("trie: a branch of one child stays", "state/trie",
     "if value or len(used) > 1:", "if value or used:"),
    ("trie: the path store keeps dead nodes", "state/stores",
     "self.table.put(owner + key[:depth], None)", "0"),
    ("snapshot: deletions are lost", "state/database",
     "self.snapshot.put(owner + path, value or None)",
     "value and self.snapshot.put(owner + path, value)"),
    ("snapshot: not restored in a reorganisation", "state/database",
     "self.snapshot.restore(version.snapshot)", "0"),
    ("signing: the chain id is not signed", "wire/transaction",
     "items += _signature(tx.chain_id, 0, 0)", "pass"),
    ("signing: an authority may have a high s", "wire/signing",
     " if s <= MAX_LOW_S else None", ""),
    ("signing: authorizations use another prefix", "wire/transaction", r'b"\x05"', r'b"\x04"'),
]  # fmt: skip


def first_failure(copy, area=""):
    """The property that fails. The likeliest files go first, which only saves time."""
    likely = {"trie": "trie", "snapshot": "database", "signing": "signing", "journal": "journal"}
    files = sorted(f"properties/{path.name}" for path in copy.glob("properties/test_*.py"))
    files.sort(key=lambda name: (likely.get(area, "py_evm") not in name, "py_evm" not in name))
    command = [sys.executable, "-B", "-m", "pytest", "-xq", "--tb=no", *files]
    environment = {"PYTHONPATH": str(copy)}
    run = subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True)
    failure = re.search(r"^FAILED properties/(\S+)", run.stdout, re.MULTILINE)
    if run.returncode and not failure:
        sys.exit(run.stdout + run.stderr)
    return failure and failure[1]


def first_to_fail(copy, suites):
    for suite in suites:
        options = "--fail-fast", "--quiet", "--jobs=1", "--timeout=120"
        command = [sys.executable, "-B", "-m", "ethfixtures", "run", suite.resolve(), *options]
        environment = {"PYTHONPATH": str(copy)}
        run = subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True)
        if run.returncode and "stopped at the first failure" not in run.stdout:
            sys.exit(run.stdout + run.stderr)
        if run.returncode:
            return f"{suite} ({run.stdout.splitlines()[-1]})"
    return None


def main():
    parser = ArgumentParser()
    parser.add_argument("names", nargs="*")
    parser.add_argument("--suite", type=Path, action="append")
    arguments = parser.parse_args()
    wanted, suites = arguments.names, arguments.suite

    def catcher(area=""):
        return first_to_fail(copy, suites) if suites else first_failure(copy, area)

    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        left_out = shutil.ignore_patterns(".*", "*.so", "*.pyd", "__pycache__", "build")
        shutil.copytree(ROOT, copy, ignore=left_out)
        (copy / "conftest.py").write_text((ROOT / "conftest.py").read_text() + NO_SHRINKING)
        compileall.compile_dir(copy / "ethfixtures", quiet=1)
        if not wanted and (failure := catcher()):
            sys.exit(f"{failure} fails with no fault planted")
        for name, module, right, wrong in FAULTS:
            if wanted and not any(part in name for part in wanted):
                continue
            path = copy / "ethfixtures" / f"{module}.py"
            source = path.read_text()
            if source.count(right) != 1:
                sys.exit(f"{module} no longer has the one place for: {name}")
            path.write_text(source.replace(right, wrong))
            print(f"{name}: {catcher(name.partition(':')[0]) or 'MISSED'}", flush=True)
            path.write_text(source)


if __name__ == "__main__":
    main()
