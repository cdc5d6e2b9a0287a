"""A run gives a client many cases at once, and each still gets its own result."""

from pathlib import Path

import pytest

from tests.engines.support import our_evm, shell_program
from tests.runs import WRONG_HASH, failing_test, run_command, state_test, write

pytestmark = pytest.mark.usefixtures("here")


def watched(here, action):
    """Our own client, which first runs the shell code on each file."""
    loop = f'while read -r file; do {action}; echo "$file"; done'
    return shell_program(here / "watched", f'{loop} | {our_evm(here / "evm")} "$@"')


def suite(odd_one):
    for file in range(6):
        tests = {f"t{at}": state_test("Berlin", "Cancun") for at in range(10)}
        write(f"suite/{file}.json", tests | ({"t4": odd_one} if file == 3 else {}))


def test_cases_go_in_batches_and_come_back_apart(here):
    test = state_test("Berlin", "Cancun")
    good = test["post"]["Cancun"][0]
    test["post"]["Cancun"] = [good, good | {"logs": WRONG_HASH}, good]
    suite(test)
    outcome = run_command("suite", "--engine", watched(here, "echo >> files"), "--diagnose", 0)
    assert len(set(outcome.ids)) == len(outcome.ids) == 122
    failed = [line["id"] for line in outcome.lines if line["status"] != "pass"]
    assert failed == ["suite/3.json::t4/Cancun/1"]
    assert len(Path("files").read_text()) < 20


def test_a_crash_costs_only_its_own_case(here):
    suite(failing_test())
    client = watched(here, f'grep -q {WRONG_HASH} "$file" && exit')
    outcome = run_command("suite", "--engine", client)
    others = {line["id"]: line["status"] for line in outcome.lines if line["status"] != "pass"}
    assert (len(outcome.lines), others) == (119, {"suite/3.json::t4/Cancun/0": "error"})
