"""Small suites made from our own fixtures, and ways to run the command on them."""

import copy
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from ethfixtures.cli.main import main
from tests.samples import own

WRONG_HASH = "0x" + "11" * 32
COMMAND = [sys.executable, "-m", "ethfixtures"]

_ADD = own("state/add", "add")


def state_test(*forks, **claims):
    """A passing test with one case under each fork, unless `claims` replace some of its own."""
    test = copy.deepcopy(_ADD)
    test["post"] = {fork: [test["post"][fork][0] | claims] for fork in forks or ["Cancun"]}
    return test


def failing_test(*forks):
    return state_test(*forks, hash=WRONG_HASH)


def calling(code, gas=10**6, to=None, data="0x"):
    """A test that runs other code. Its claims are those of the original, so it cannot pass."""
    test = state_test()
    transaction = test["transaction"]
    test["pre"][transaction["to"]]["code"] = code
    test["pre"][transaction["sender"]]["balance"] = hex(10**30)
    test["env"]["currentGasLimit"] = hex(gas)
    transaction.update(gasLimit=[hex(gas)], to=to or transaction["to"], data=[data])
    del test["post"]["Cancun"][0]["txbytes"]
    return test


def endless_test():
    return calling("0x5b600056", gas=2**62)  # JUMPDEST PUSH1 0 JUMP


def write(path, tests):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(tests))
    return path


def statuses(results):
    return {result.name: result.status for result in results}


class Outcome(NamedTuple):
    code: int
    text: str
    lines: list

    @property
    def statuses(self):
        return [line["status"] for line in self.lines]

    @property
    def ids(self):
        return sorted(line["id"] for line in self.lines)


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def run_command(*arguments):
    """`ethfixtures run` in this process, with its report less what differs from run to run."""
    done = invoke("run", "--jobs", 1, *arguments, "--report", "-")
    lines = list(map(json.loads, done.stdout.splitlines()))
    for line in lines:
        del line["seconds"]
        line.pop("run", None)
    return Outcome(done.exit_code, done.stderr, lines)


def environment():
    """Lets another interpreter, in any folder, import what this one does."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}


def python(*arguments, **settings):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, env=environment(), timeout=120, **settings
    )
