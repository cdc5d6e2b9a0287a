"""`ethfixtures fill` and the pytest plugin, on drafts in JSON and in Python."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import ethfixtures
from ethfixtures.cli.main import main
from tests.runs import state_test, write
from tests.samples import FIXTURES
from tests.suite.test_plugin import outcomes, pytest_run

pytestmark = pytest.mark.usefixtures("here")

ZERO = "0x" + "00" * 32
TARGET = state_test()["transaction"]["to"]
MODULE = """
from ethfixtures.drafts import *

alice = Signer("alice")
adder = Contract("adder", op.SSTORE(0, op.ADD(1, 1)))
call = Transaction(alice, adder, expect=Expect(storage={adder: {0: SUM}}))
print("noise")
add = StateDraft("add", call, forks="London..Cancun")
more = [add, ChainDraft("two", [Block(call), Block()], forks="Cancun..Prague")]
_private = StateDraft("private", call)
"""


def module(path, total=2):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(MODULE.replace("SUM", str(total)))


def fill(*arguments):
    return CliRunner().invoke(main, ["fill", *map(str, arguments)])


def json_draft(intent=None, case=None, **changes):
    test = state_test() | {"post": {}, "_info": {} if intent is None else {"intent": intent}}
    if case is not None:
        test["post"] = {"Cancun": [{"hash": ZERO, "logs": ZERO, "indexes": {}} | case]}
    write("draft.json", {"draft": test | changes})
    return fill("draft.json", "--fork", "Cancun")


def slot(word):
    return {"state": {TARGET: {"storage": {"0x00": word}}}}


@pytest.mark.parametrize(
    "draft",
    [
        {"intent": [slot("0x02") | {"succeeds": True}, slot("0x03") | {"forks": "..Berlin"}]},
        {"intent": slot("0x02") | {"indexes": {"data": 0}}},
        {"case": slot("0x02")},
    ],
)
def test_what_a_json_draft_states_is_kept_and_checked_again(draft):
    done = json_draft(**draft)
    assert done.exit_code == 0, done.stderr
    filled = json.loads(done.stdout)
    filled["draft"]["pre"][TARGET]["code"] = "0x00"
    write("edited.json", filled)
    again = fill("edited.json")
    assert again.exit_code == 1 and "storage[0x0]: expected 0x2, found 0x0" in again.stderr


@pytest.mark.parametrize(
    ("draft", "message"),
    [
        ({"intent": [slot("0x03")]}, "expected 0x3, found 0x2"),
        ({"intent": [{"suceeds": True}]}, "suceeds"),
        ({"intent": [{"state": {TARGET: {"storge": {}}}}]}, "storge"),
        ({"intent": [{"expectException": "TransactionException.NONCE_IS_MAXX"}]}, "nearest known"),
        ({"intent": [{"indexes": {"gas": 1}}]}, "gas index 1, of 1"),
        ({"intent": [{"block": 0}]}, "only a chain"),
        ({"intent": [{"forks": "Cancum"}]}, "did you mean Cancun"),
        ({"_info": {"intents": []}}, "did you mean intent"),
        ({"case": slot("0x09")}, "expected 0x9, found 0x2"),
        ({"case": {"state": {TARGET: {"nonce": "0x00"}}}}, "nonce: expected 0x0, found 0x1"),
        ({"case": {"expectException": "too little gas"}}, "found no rejection"),
        ({"case": slot("0x09") | {"hash": "0x" + "11" * 32}}, "written by hand"),
        ({"colour": "red"}, "unknown key colour"),
        ({"transaction": state_test()["transaction"] | {"feePayer": TARGET}}, "fee-payer-key"),
    ],
)
def test_a_json_draft_is_refused(draft, message):
    done = json_draft(**draft)
    assert (done.exit_code, done.stdout) == (1, "") and message in done.stderr


def test_an_exception_added_to_a_filled_case_is_not_dropped():
    write("a.json", {"a": state_test(expectException="TransactionException.NONCE_IS_MAX")})
    assert "found no rejection" in fill("a.json").stderr


@pytest.mark.parametrize("format_name", ["state", "blockchain", "engine"])
def test_a_refill_reports_what_changed(format_name):
    tests = json.loads((FIXTURES / "state/osaka.json").read_text())
    for test in tests.values():
        test["post"], test["_info"] = {"Osaka": test["post"]["Osaka"]}, {}
    write("osaka.json", tests)
    assert fill("osaka.json", "--format", format_name, "-o", "published.json").exit_code == 0
    done = fill("published.json", "--fork", "Prague", "-o", "prague.json")
    assert done.exit_code == 0
    assert (
        "2 changed: 0 valid to rejected, 1 rejected to valid, 1 success to failure" in done.stderr
    )
    assert "success to failure: clz" in done.stderr
    assert "changed" not in fill("published.json").stderr


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ([], ["add", "two_Cancun", "two_Prague"]),
        (["--format=state"], ["add"]),
        (["--fork=Prague..Osaka"], ["two"]),
        (["--format=engine", "--fork=..Paris"], ["add_Paris_0"]),
        (["--format=transaction", "--exclude-fork=Paris.."], None),
    ],
)
def test_a_module_of_drafts(options, names):
    module("drafts.py")
    done = fill("drafts.py", *options)
    tests = ethfixtures.loads(done.stdout)
    assert names is None or [each.name for each in tests] == names
    assert {result.status for each in tests for result in ethfixtures.verify(each)} == {"pass"}


def test_every_wrong_draft_is_told_and_costs_no_other_file():
    module("in/right.py")
    module("in/deep/wrong.py", total=3)
    Path("in/broken.py").write_text("\nimport nowhere_at_all")
    Path("in/helper.py").write_text("ONE = 1")
    done = fill("in", "-o", "out")
    assert done.exit_code == 1 and list(Path("out").rglob("*")) == [Path("out/right.json")]
    for told in ("wrong.py::add: London: adder.storage", "wrong.py::two", "broken.py: line 2"):
        assert told in done.stderr
    assert list(json.loads(fill("in/right.py::add").stdout)) == ["add"]
    assert fill("in/right.py", "-o", "in/right.py", "--overwrite").exit_code == 2


def test_the_scripts_of_a_published_suite_are_not_run():
    write("suite/a.json", {"a": state_test()})
    Path("suite/script.py").write_text("open('ran', 'w')")
    assert fill("suite", "-o", "out").exit_code == 0 and not Path("ran").exists()


def test_pytest_runs_drafts_on_any_engine(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(FIXTURES.parent), prepend=":")
    module("test_right.py")
    module("test_wrong.py", total=3)
    done = pytest_run(
        "--ethfixtures", "--ethfixtures-fork=Cancun", "--ethfixtures-format=engine,state"
    )
    assert outcomes(done) == {"passed": 3, "failed": 3}
    assert "adder.storage[0x0]: expected 0x3, found 0x2" in done.stdout
    engine = "--ethfixtures-engine=tests.strategies.support:Spendthrift"
    done = pytest_run("--ethfixtures", "test_right.py::state[add/Cancun]", engine)
    assert outcomes(done) == {"failed": 1} and "hash: expected" in done.stdout
