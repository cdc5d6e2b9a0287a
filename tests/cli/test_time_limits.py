"""`diff`, `fill` and `fuzz` end, and leave no client behind."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from ethfixtures.engines.builtin import BuiltInEngine
from tests.engines.support import scripted
from tests.runs import COMMAND, calling, endless_test, environment, invoke, state_test, write

pytestmark = pytest.mark.usefixtures("here")

# BLAKE2 F with 2^32 - 1 rounds: one native call, which no signal handler interrupts.
NATIVE = calling("0x", gas=2**33, to="0x" + "09".zfill(40), data="0xffffffff" + "00" * 209)


class Twin(BuiltInEngine):
    name = "twin"


class Sleeper(Twin):
    def load(self, accounts, scheme):
        time.sleep(600)


@pytest.mark.parametrize("long", [endless_test(), NATIVE])
def test_a_test_past_the_limit_costs_no_other(long):
    write("suite/a.json", {"long": long})
    write("suite/b.json", {"after": state_test()})
    done = invoke("diff", "suite", f"--engine={__name__}:Twin", "--timeout=2")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "1 agree, 1 timeout")
    done = invoke("fill", "suite", "-o", "filled", "--timeout=2")
    assert (done.exit_code, os.listdir("filled")) == (1, ["b.json"])
    assert "a.json::long: no result after 2 s" in done.stderr


def test_an_engine_that_hangs_is_a_finding_of_fuzz():
    forks = ["--fork=Berlin..London", "--exclude-fork=Berlin"]
    done = invoke(
        "fuzz", f"--engine={__name__}:Sleeper", *forks, "--timeout=2", "--examples=5", "-o", "found"
    )
    assert (done.exit_code, "twin: no result after 2 s" in done.stdout) == (1, True)
    [test] = json.loads(next(Path("found").iterdir()).read_text()).values()
    assert list(test["post"]) == ["London"]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("command", [["diff", "a.json"], ["fill", "a.json"], ["trace", "a.json"]])
def test_a_stopped_command_takes_its_client_along(here, command, stop, hang_ups):
    psutil = pytest.importorskip("psutil")
    write("a.json", {"a": state_test()})
    client = scripted(here, "echo $$ > new; mv new pid; exec sleep 60")
    with subprocess.Popen([*COMMAND, *command, "--engine", client], env=environment()) as process:
        while process.poll() is None and not os.path.exists("pid"):
            time.sleep(0.05)
        sleeper = psutil.Process(int(Path("pid").read_text()))
        process.send_signal(stop)
    assert process.returncode == 128 + stop
    deadline = time.monotonic() + 10
    with pytest.raises(psutil.NoSuchProcess):
        while sleeper.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
        raise psutil.NoSuchProcess(sleeper.pid)
