"""Failures are told by their cause."""

import json
from pathlib import Path

import junitparser
import pytest

import ethfixtures
from ethfixtures.drafts import Block, ChainDraft, Contract, Signer, StateDraft, Transaction, op
from ethfixtures.suite.causes.stated import generalised
from ethfixtures.suite.reports.wording import short_id
from tests.runs import failing_test, invoke, run_command, state_test, write

pytestmark = pytest.mark.usefixtures("here")

ALICE = Signer("alice")
ADDING, MULTIPLYING = op.SSTORE(0, op.ADD(2, 3)), op.SSTORE(0, op.MUL(2, 3))


def save(name, code, *, chain=False, gas=10**6, forks=("Cancun",)):
    call = Transaction(ALICE, Contract("callee", code), value=1, gas=gas)
    draft = ChainDraft(name, [Block([call])]) if chain else StateDraft(name, call, description=name)
    Path(f"{name}.json").write_text(ethfixtures.dumps(draft.fill(*forks)))


def causes(*arguments):
    return {line["name"]: line.get("cause") for line in run_command(".", *arguments).lines}


def test_two_faults_are_two_causes_each_told_once_by_its_smallest_case():
    save("long_sum", op.JUMPDEST * 200 + ADDING, forks=("Berlin", "Cancun"))
    save("sum", ADDING)
    save("chain_sum", ADDING, chain=True)
    save("product", MULTIPLYING)
    done = run_command(".", "--engine", "tests.faulty:Dear", "--html", "page.html")
    assert "cause 1 of 2, 4 failures: gasCost differs at ADD\n  forks: Berlin, Cancun" in done.text
    assert "smallest: sum.json::sum/Cancun/0\n    sum\n" in done.text
    assert "cause 2 of 2, 1 failure: stack differs after MUL" in done.text
    assert done.text.count("rerun:") == 2 and "hash/trie" not in done.text
    page = Path("page.html").read_text()
    assert page.index("gasCost differs at ADD") < page.index("By folder and fork")
    long = next(line for line in done.lines if line["name"] == "long_sum")
    found = long["diagnosis"]
    assert (long["opcode"], found["parting"], found["first_step"]) == ("ADD", 202, 190)
    assert (found["reference_step"]["gasCost"], found["trace"][12]["gasCost"]) == ("0x3", "0x4")


def test_a_fault_is_the_same_whether_or_not_gas_runs_out_and_however_late_it_shows():
    save("tight", op.ADD(2, 3), gas=21_009)
    save("late", op.JUMPDEST * 5000 + ADDING)
    assert set(causes("--engine", "tests.faulty:Dear").values()) == {"gasCost differs at ADD"}


def test_what_no_instruction_causes_is_told_by_the_first_step_or_the_outcome():
    save("code", ADDING)
    save("plain", b"")
    save("tight", b"", gas=21_000)
    found = causes("--engine", "tests.faulty:Taxing")
    assert found["code"] == "gas differs at a transaction's first step"
    assert found["plain"] == "the post-state differs in balances alone"
    assert found["tight"].startswith("rejects a valid transaction: ")


def test_without_a_tracer_the_accounts_tell_the_cause_even_if_the_fixture_has_none():
    save("sum", ADDING)
    save("product", MULTIPLYING)
    tests = json.loads(Path("product.json").read_text())
    del tests["product"]["post"]["Cancun"][0]["state"]
    write("product.json", tests)
    assert causes("--engine", "tests.faulty:Blind") == {
        "sum": "the post-state differs in balances alone",
        "product": "the post-state differs in storage",
    }


def test_a_wrong_fixture_is_not_laid_on_the_engine():
    write("a.json", {"a": failing_test()})
    assert causes("--engine", "tests.faulty:Faulty") == {"a": "hash differs, on built-in too"}


def test_a_storage_variant_is_named_only_if_others_pass():
    write("a.json", {"a": state_test(), "b": failing_test()})
    Path("m.toml").write_text(
        "version = 1\n[[fails]]\nids = ['a/Cancun/0/path/snap']\nclaim = '*'\nreason = 'r'"
    )
    text = run_command("a.json", "--schemes", "all", "--matcher", "m.toml").text
    assert text.count("only under") == 1 and "only under: path/snap" in text


def test_every_report_says_what_was_tested():
    write("a.json", {"a": state_test("Berlin", "Cancun")})
    words = ["run", "a.json", "--report", "r.jsonl", "--junit", "r.xml", "--html", "r.html"]
    assert invoke(*words).exit_code == 0
    first, second = map(json.loads, Path("r.jsonl").read_text().splitlines())
    run = first["run"]
    assert (run["engine"], run["command"]) == ("built-in", " ".join(["ethfixtures", *words]))
    assert f"ethfixtures {run['ethfixtures']}\n" == invoke("--version").stdout
    assert "run" not in second and second["seconds"] > 0
    [suite] = junitparser.JUnitXml.fromfile("r.xml")
    assert {each.name: each.value for each in suite.properties()} == run
    assert [case.time for case in suite] == [first["seconds"], second["seconds"]]
    assert run["command"] in Path("r.html").read_text()


def test_figures_are_no_part_of_a_cause():
    said = "block #12 failed under EIP-7610: TYPE_3 root 0xab1 (remote: 1,000 local: 8)\nmore"
    assert generalised(said) == "block #N failed under EIP-7610: TYPE_3 root N"


@pytest.mark.parametrize(
    ("path", "name", "short"),
    [
        ("r/a/test_x.json", "tests/a/m.py::test_x[fork_Paris-b]", "a/test_x[fork_Paris-b]"),
        ("r/a/all.json", "tests/a/m.py::test_x[b]", "a/all.json::test_x[b]/Paris/0"),
        ("r/a/x.json", "x", "a/x.json::x/Paris/0"),
    ],
)
def test_a_short_id_drops_only_what_is_said_twice(path, name, short):
    result = ethfixtures.Result(path=path, name=name, fork="Paris", index=0, status="fail")
    assert short_id(result, "r/") == short
