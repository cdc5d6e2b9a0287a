"""What a newcomer tries: Go's habits, near misses, and the same option on another command."""

import json
from pathlib import Path

import click
import pytest

from ethfixtures.cli.main import COMMANDS, main
from tests.runs import failing_test, invoke, run_command, state_test, write

pytestmark = pytest.mark.usefixtures("here")

OURS = """
from ethfixtures import fork_named
FORKS = [fork_named("Cancun").derive("Ours").with_opcode_gas(ADD=9)]
"""


@pytest.fixture(autouse=True)
def files(here):
    write("a.json", {"add": failing_test("Berlin", "Cancun"), "add2": state_test()})
    write("chain.json", {"chainId": 1, "homesteadBlock": 0})
    Path("ours.py").write_text(OURS)


@pytest.mark.parametrize(
    ("call", "code", "words"),
    [
        ("run a.json -run add", 2, "Go's -run, there is --run"),
        ("run a.json -parallel=2", 2, "--jobs"),
        ("run ./...", 2, "leave out Go's"),
        ("blocktest a.json", 2, "ethfixtures-evm blocktest"),
        ("a.json", 2, "put `run` before it"),
        ("run a.json --fork Anzoen", 1, "did you mean Anzeon?"),
        ("run a.json --run TestState/a.json", 1, "PATH::NAME/FORK/INDEX"),
        ("run a.json --engine target/release/revme", 2, "as an engine: no such file"),
        ("run a.json --engine ./", 2, "as an engine: it is a folder"),
        ("run a.json --engine src/ours.py:Ours", 2, "module:name"),
        ("run a.json --shard 1/1000", 1, "nothing is selected in shard 1/1000"),
        ("fill b.json", 2, "no such file"),
        ("fill a.json::nope", 1, "holds no tests"),
        ("fill a.json::add -o a.json --overwrite", 2, "cannot replace the whole"),
        ("fill a.json --fork-file chain.json", 2, "not a chain config"),
        ("fuzz --engine py-evm --fork-file chain.json", 2, "not a chain config"),
        ("fuzz --engine py-evm --fork-file ours.py", 2, "--fork"),
    ],
)
def test_a_wrong_call_points_to_the_right_one(call, code, words):
    done = invoke(*call.split())
    assert (done.exit_code, words in done.output) == (code, True), done.output


def test_every_option_is_described_in_full():
    for name in COMMANDS:
        command = main.get_command(click.Context(main), name)
        options = [each for each in command.params if each.opts[0][0] == "-"]
        assert [each.name for each in options if not each.help or each.help[0] == "["] == []


def test_the_environment_gives_a_path_only_where_the_call_has_none(monkeypatch):
    monkeypatch.setenv("ETHFIXTURES_PATH", "a.json")
    assert run_command("--fork", "Berlin").ids == ["a.json::add/Berlin/0"]
    assert run_command(write("b.json", {"b": state_test()})).ids == ["b.json::b/Cancun/0"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's full device")
def test_a_report_that_cannot_be_written_is_not_called_ok():
    done = invoke("run", "a.json::add2", "--junit", "/dev/full")
    assert (done.exit_code, "ok" in done.output, "No space" in done.output) == (1, False, True)


def test_a_misspelt_claim_is_named_at_the_end():
    write("typo.json", {"add": state_test(stat={})})
    assert "unchecked field post.Cancun[0].stat" in run_command("typo.json").text


def test_one_failing_case_is_kept_by_its_id():
    assert invoke("fill", "a.json::add/Cancun/0", "-o", "kept.json").exit_code == 0
    kept = run_command("kept.json")
    assert (kept.ids, kept.code) == (["kept.json::add/Cancun/0"], 0)
    assert list(json.loads(invoke("fill", "a.json::add").stdout)) == ["add"]


@pytest.mark.parametrize("kind", [[], ["--format", "blockchain"], ["--format", "transaction"]])
def test_fill_takes_a_fork_file(kind):
    file = "ours.py"
    done = invoke("fill", "a.json", "--fork", "Ours", "--fork-file", file, "-o", "b.json", *kind)
    assert done.exit_code == 0, done.output
    assert run_command("b.json", "--fork-file", file).code == 0
    assert set(run_command("b.json").statuses) == {"unsupported"}


def test_fuzz_takes_a_fork_file():
    Path("twin.py").write_text(
        "from ethfixtures.engines.builtin import BUILT_IN\n"
        "from ethfixtures import Engine\n"
        "class Twin(Engine):\n"
        "    def load(self, accounts, scheme): return BUILT_IN.load(accounts, scheme)\n"
    )
    done = invoke(
        "fuzz",
        "--engine",
        "twin:Twin",
        "--fork-file",
        "ours.py",
        "--fork",
        "Ours",
        "--examples",
        "3",
    )
    assert (done.exit_code, "cases agree" in done.output) == (0, True), done.output


def test_a_test_of_ones_own_fork_asks_for_its_file():
    filled = invoke("fill", "a.json::add2", "--fork=Ours", "--fork-file=ours.py", "-o", "ours.json")
    assert filled.exit_code == 0
    assert "--fork-file" in run_command("ours.json").text
    done = run_command("ours.json", "--fork-file=ours.py")
    assert (done.code, "--fork-file" in done.text) == (0, False)
