import json
import os
import shlex
import sys
import tarfile
from pathlib import Path

import junitparser
import pytest

import ethfixtures
from tests.runs import (
    WRONG_HASH,
    calling,
    failing_test,
    invoke,
    python,
    run_command,
    state_test,
    write,
)
from tests.samples import own

pytestmark = pytest.mark.usefixtures("here")

IDLE = "5b" * 100
STORE = "0x600260005500"
STEP = "4  SSTORE"


def storing(gas=400_000, code=STORE):
    """A failing test that does not state the accounts that it expects."""
    test = calling(code, gas=gas)
    test["post"]["Cancun"][0].pop("state", None)
    return test


def follow(command):
    done = invoke(*shlex.split(command)[1:])
    assert done.exit_code == 0, done.output
    return list(map(json.loads, done.stdout.splitlines()))


def test_every_report_has_the_changes_and_the_trace():
    write("a.json", {"a": storing()})
    done = run_command("a.json", "--junit", "a.xml", "--html", "a.html")
    diagnosis = done.lines[0]["diagnosis"]
    [change] = [each for each in diagnosis["changes"] if "storage" in each]
    assert change.endswith(".storage[0x0]: 0x0 -> 0x2")
    assert [each.get("opName") for each in diagnosis["trace"]][2:] == ["SSTORE", "STOP", None]
    [[case]] = junitparser.JUnitXml.fromfile("a.xml")
    page = Path("a.html").read_text().replace("&#34;", '"').replace("&gt;", ">")
    for text in (done.text, case.result[0].text, page):
        assert STEP in text and change in text and "rerun: ethfixtures run" in text


def test_pytest_shows_them_too():
    write("a.json", {"a": storing()})
    only = ("--disable-plugin-autoload", "-p", "ethfixtures.suite.plugin", "-p", "no:cacheprovider")
    shown = python("-m", "pytest", *only, "--ethfixtures", "a.json").stdout
    assert STEP in shown and "0x0 -> 0x2" in shown


def test_accounts_that_differ_take_the_place_of_changes():
    write("a.json", {"a": calling("0x600360005500", gas=400_000)})
    done = run_command("a.json")
    assert ".storage[0x0]: expected 0x2, found 0x3" in done.text
    assert done.lines[0]["diagnosis"]["changes"] == []


def test_a_long_trace_is_cut_to_the_wrong_write_and_the_command_given_prints_it_all():
    write("a.json", {"it's $(a) `b`": calling(f"0x{IDLE}6003600055{IDLE}", gas=10**8)})
    with tarfile.open("a b.tar", "w") as archive:
        archive.add("a.json")
    done = run_command("a b.tar", "--timeout", "9", "--any-reason")
    diagnosis = done.lines[0]["diagnosis"]
    assert (diagnosis["first_step"], diagnosis["trace"][12]["opName"]) == (90, "SSTORE")
    assert f"for the whole trace: {diagnosis['trace_command']}" in done.text
    assert follow(diagnosis["trace_command"])[90:107] == diagnosis["trace"]


def test_a_block_gets_the_trace_of_the_transaction_at_fault():
    test = own("blockchain/forks", "same_slot_twice")
    test["blocks"][0]["receipts"][1]["cumulativeGasUsed"] = "0x01"
    diagnosis = run_command(write("a.json", {"a": test})).lines[0]["diagnosis"]
    assert (diagnosis["block"], diagnosis["transaction"], len(diagnosis["trace"])) == (0, 1, 5)
    assert follow(diagnosis["trace_command"]) == diagnosis["trace"]
    assert follow("ethfixtures trace a.json")[5:] == diagnosis["trace"]


@pytest.mark.parametrize("words", ["a.json", "a.json --fork Berlin --block 0", "a.json --run none"])
def test_trace_needs_one_case_and_a_block_that_it_has(words):
    write("a.json", {"a": state_test("Berlin", "Cancun")})
    assert invoke("trace", *words.split()).exit_code == 2


def test_a_run_diagnoses_only_its_first_failures_however_many_workers_it_has():
    for file in range(4):
        write(f"suite/{file}.json", {str(name): storing() for name in range(12)})
    done = run_command("suite", "--diagnose", 20, "--jobs", 2)
    assert len(done.lines) == 48 and sum("diagnosis" in line for line in done.lines) == 20
    assert done.text.count(STEP) == 1
    assert not any("diagnosis" in line for line in run_command("suite", "--diagnose", 0).lines)


def test_the_smallest_case_of_a_cause_is_diagnosed_however_late_it_comes():
    long = storing(code=STORE + IDLE)
    write("a.json", {"a": long, "b": long, "c": storing()})
    lines = run_command("a.json", "--diagnose", 1).lines
    assert ["diagnosis" in line for line in lines] == [True, False, True]


def test_known_failures_get_none_and_the_library_gets_them_on_request():
    write("a.json", {"known": failing_test(), "new": failing_test()})
    matcher = ethfixtures.Matcher().fails("known", "why", claim="hash")
    known, new = ethfixtures.run("a.json", matcher=matcher, diagnose=1, jobs=1)
    assert (known.status, known.diagnosis) == ("known-failure", None) and new.diagnosis.remarks
    assert ethfixtures.run("a.json", jobs=1)[1].diagnosis is None


def test_a_client_gives_the_trace_and_changes_of_a_state_case_and_the_trace_of_a_whole_chain(here):
    client = here / "client"
    client.write_text(
        f"#!{sys.executable}\nimport sys\nsys.path[:] = {list(map(os.path.abspath, sys.path))}\n"
        "from ethfixtures.cli.evm import main\nmain()\n"
    )
    client.chmod(0o755)
    chain = own("blockchain/forks", "same_slot_twice") | {"lastblockhash": WRONG_HASH}
    write("a.json", {"a": storing(), "b": chain})
    state, blocks = (line["diagnosis"] for line in run_command("a.json", "--engine", client).lines)
    built_in = run_command("a.json").lines[0]["diagnosis"]
    assert (state["trace"], state["changes"]) == (built_in["trace"], built_in["changes"])
    assert blocks["transaction"] is None and len(follow(blocks["trace_command"])) == 10
