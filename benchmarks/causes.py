"""Plant faults in an uncompiled copy, use it as a client, and group and shrink its failures.

python benchmarks/causes.py GENERAL_STATE_TESTS [PART_OF_A_NAME ...]
"""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from planted_faults import FAULTS, ROOT

# Part of a fault's name, and where in ethereum/tests it shows.
PLACES = {
    "SLT is unsigned": "VMTests/vmBitwiseLogicOperation",
    "ADDMOD wraps": "VMTests/vmArithmeticTest",
    "SAR forgets": "stShift",
    "DELEGATECALL loses": "stDelegatecallTestHomestead",
    "STATICCALL may store": "stStaticCall/static_callBasic.json",
    "no stipend": "stNonZeroCallsTest",
    "CREATE2 hashes": "stCreate2",
    "restoring a slot": "stSStoreTest",
    "access list keys": "stEIP2930",
    "keeps transient": "Cancun/stEIP1153-transientStorage",
}


def ethfixtures(*words):
    """Its output, and how long it took. Only perf sees the CPU time of workers and clients."""
    perf = ["perf", "stat", "-x,", "-e", "task-clock"] * bool(shutil.which("perf"))
    command = [*perf, sys.executable, "-m", "ethfixtures", *map(str, words)]
    began = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    took = f"{time.monotonic() - began:.0f} s"
    if clock := re.search(r"([\d.]+),msec,task-clock", done.stderr):
        took += f", {float(clock[1]) / 1000:.1f} s of CPU"
    return done.stdout + done.stderr, took


def measure(client, suite, folder):
    shown, _ = ethfixtures("run", suite, "--fork=Cancun", "--short", "-j1", "--engine", client)
    for cause, rerun in re.findall(r"^cause (.*)\n(?:.*\n)*? +rerun: (.*)", shown, re.MULTILINE):
        arguments = *shlex.split(rerun)[2:], "-o", folder / "small.json", "--force"
        said, took = ethfixtures("shrink", *arguments)
        sizes = re.findall(r"^(?:from|to|Error:) .*", said, re.MULTILINE)
        print(f"  {cause}\n    {' '.join(sizes)}; {took}", flush=True)


def main():
    suite, *wanted = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        folder, client = Path(scratch), Path(scratch, "client")
        left_out = shutil.ignore_patterns("*.so", "*.pyd")
        shutil.copytree(ROOT / "ethfixtures", folder / "ethfixtures", ignore=left_out)
        words = ["env", f"PYTHONPATH={folder}", sys.executable, "-P", "-m", "ethfixtures.cli.evm"]
        client.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        client.chmod(0o755)
        for part, place in PLACES.items():
            [(name, module, right, wrong)] = (each for each in FAULTS if part in each[0])
            if wanted and not any(each in name for each in wanted):
                continue
            path = folder / "ethfixtures" / f"{module}.py"
            source = path.read_text()
            if source.count(right) != 1:
                sys.exit(f"{module} no longer has the one place for: {name}")
            print(name, flush=True)
            path.write_text(source.replace(right, wrong))
            measure(client, Path(suite, place), folder)
            path.write_text(source)


if __name__ == "__main__":
    main()
