"""`ethfixtures coverage`, and `list --json`."""

import json
import shutil
from pathlib import Path

import pytest

import ethfixtures
from ethfixtures.drafts import op
from ethfixtures.suite.coverage.wording import as_json
from ethfixtures.suite.inputs.fork_files import forks_in
from tests.coverage.support import running
from tests.runs import failing_test, invoke, state_test, write
from tests.samples import FIXTURES

pytestmark = pytest.mark.usefixtures("here")

# Its opcode misbehaves where a transaction is one unit of gas cheaper, or dearer.
TOUCHY = """
import os, time
from ethfixtures import Opcode, fork_named

def touchy(gas):
    if gas == 978_999:
        time.sleep(60)
    if gas == 978_997:
        os._exit(3)
    return []

ours = fork_named("Osaka").derive("Ours").with_opcodes(Opcode(0x0C, "TOUCHY", 1, 1, 0, touchy))
FORKS = [ours.with_gas(base_recipient=1, transaction=20_999)]
"""


def covered(*arguments):
    done = invoke("coverage", "--json", *arguments)
    return json.loads(done.stdout)


@pytest.fixture
def suite():
    write("suite/add.json", {"add": state_test("Prague", "Osaka")})
    Path("suite/clz.json").write_text(ethfixtures.dumps(running(op.CLZ(1), name="clz")))
    return "suite"


def test_workers_and_archives_give_what_the_library_does(suite):
    archive = Path(shutil.make_archive("packed", "gztar", suite)).name
    pure = ethfixtures.coverage(ethfixtures.load(archive), mutate=True)
    found = covered(archive, "--mutate", "--jobs", 2)
    assert found == json.loads(json.dumps({name: as_json(each) for name, each in pure.items()}))
    assert list(found) == ["Prague", "Osaka"]
    assert "opcode 0x1e CLZ" in found["Osaka"]["noticed"]
    assert "opcode 0x02 MUL" in found["Osaka"]["unnoticed"]


def test_engine_tests_are_mutated_on_their_shared_genesis():
    forks = covered(FIXTURES / "engine/shared_genesis.json", "--mutate", "--since", "Berlin")
    assert forks and all("has_base_fee" in each["noticed"] for each in forks.values())


def test_the_terminal_names_what_is_missing(suite):
    done = invoke("coverage", suite, "--fork", "Osaka", "--mutate", "--since", "Prague", "-v")
    assert done.exit_code == 0
    assert "opcode 0x1e CLZ: gas -1  by suite/clz.json::clz/Osaka/0" in done.stdout
    assert "  max_transaction_gas: +1, -1\n" in done.stdout
    assert "opcodes, bad stack: CLZ\n" in done.stdout
    assert "1 of 7 rules noticed (14.2%)" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("--mutate --fail-under 14.2", 0),
        ("--mutate --fail-under 14.3", 1),
        ("--fail-under 5", 0),
        ("--fail-under 50", 1),
        ("--fail-under nan", 2),
        ("--since Osaca", 2),
        ("--fork Osaca", 1),
        ("--run nothing", 1),
        ("--html suite/add.json", 2),
    ],
)
def test_exit_codes(suite, arguments, code):
    done = invoke("coverage", suite, "--fork", "Osaka", "--since", "Prague", *arguments.split())
    assert done.exit_code == code


def test_what_does_not_pass_is_told_and_not_counted():
    write("a.json", {"good": state_test("Osaka"), "bad": failing_test("Prague"), "odd": {"pre": 1}})
    done = invoke("coverage", "a.json", "--json")
    assert list(json.loads(done.stdout)) == ["Osaka"]
    assert "2 did not pass; the first: fail a.json::bad/Prague/0" in done.stderr


def test_a_mutant_that_hangs_or_kills_its_worker_costs_no_other():
    Path("ours.py").write_text(TOUCHY)
    [ours] = forks_in(["ours.py"])
    Path("a.json").write_text(ethfixtures.dumps(running(op.GAS + b"\x0c", ours)))
    arguments = "a.json --fork-file ours.py --mutate --since Berlin --timeout 1"
    found = covered(*arguments.split())["Ours"]
    plus, minus = (each for each in found["mutations"] if each["rule"] == "gas.base_recipient")
    assert "exited with 3" in plus["undecided"][0]
    assert "no result after 1 s" in minus["undecided"][0]
    assert "gas.base_recipient" in found["unnoticed"]
    assert {"opcode 0x0c TOUCHY", "has_base_fee"} <= set(found["noticed"])


def test_the_page_has_a_cell_for_each_rule_and_fork_and_keeps_names_text():
    write("a.json", {"<script>": state_test("Prague", "Osaka")})
    for _ in range(2):  # It replaces its own kind.
        assert invoke("coverage", "a.json", "--mutate", "--html", "out/page.html").exit_code == 0
    page = Path("out/page.html").read_text()
    row = page.partition(">opcode 0x1e CLZ</th>")[2].partition("</tr>")[0]
    assert row.startswith('<td></td><td class="bad">')
    assert "&lt;script&gt;" in page and "<script" not in page


def test_list_gives_format_fork_gas_limit_and_source():
    test = state_test("Osaka") | {"_info": {"source": "src/add.yml"}}
    test["transaction"]["gasLimit"] = ["0x1", "0x7530"]
    test["post"]["Osaka"][0]["indexes"]["gas"] = 1
    write("a.json", {"add": test})
    done = invoke("list", "--json", "a.json", FIXTURES / "engine", FIXTURES / "rlp")
    first, *others = map(json.loads, done.stdout.splitlines())
    assert first == {
        "id": "a.json::add/Osaka/0",
        "path": "a.json",
        "name": "add",
        "index": 0,
        "format": "state",
        "fork": "Osaka",
        "gas_limit": 30_000,
        "source": "src/add.yml",
    }
    assert {(it["format"], bool(it["gas_limit"])) for it in others} == {
        ("engine", True),
        ("rlp", False),
    }
