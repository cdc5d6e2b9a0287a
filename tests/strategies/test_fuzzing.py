"""Differential testing, and the strategies as a user meets them."""

import re
import subprocess
import sys

import pytest
from click.testing import CliRunner
from hypothesis import find, given, settings

import ethfixtures
from ethfixtures import Rejection, strategies
from ethfixtures.chain.header import misplaced_fields
from ethfixtures.cli.main import main
from ethfixtures.drafts import Code, disassemble, push
from ethfixtures.evm.trace_lines import TraceCollector
from ethfixtures.strategies.idioms import repeated, skipping, unless
from tests.samples import FIXTURES
from tests.strategies.support import Crashing, Faithful, Unwilling

SUPPORT = "tests.strategies.support"


def fuzz(*arguments):
    return CliRunner().invoke(main, ["fuzz", "--seed=1", *map(str, arguments)])


def test_a_fault_is_found_shrunk_and_saved_as_a_fixture_that_replays(tmp_path):
    run = fuzz(
        "--engine", f"{SUPPORT}:Spendthrift", "--fork=Frontier", "--examples=30", "-o", tmp_path
    )
    assert run.exit_code == 1
    # It has no tracer, so its one fault may show as several causes.
    (fixture,) = (each for each in ethfixtures.load(tmp_path) if "balances" in each.info["comment"])
    assert str(tmp_path / f"{fixture.name}.json") in run.stdout
    code = " ".join(fixture.info["code"].values()).split()
    assert "ADD" in code and len(code) <= 25
    assert [result.status for result in ethfixtures.verify(fixture)] == ["pass"]
    assert ethfixtures.verify(fixture, engine=f"{SUPPORT}:Spendthrift")[0].status == "fail"


def test_the_search_goes_on_and_keeps_one_test_for_each_cause_however_many_workers(tmp_path):
    call = "--engine=tests.faulty:Wasteful", "--fork=Frontier", "--examples=30"
    two = fuzz(*call, "-j2", "-o", tmp_path)
    assert two.exit_code == 1 and two.stdout.endswith(" disagree for 2 causes\n")
    comments = sorted(each.info["comment"].split(": ")[1] for each in ethfixtures.load(tmp_path))
    assert comments == ["gasCost differs at MSTORE", "gasCost differs at POP"]
    assert fuzz(*call, "-j1", "-o", tmp_path).stdout.splitlines()[-1] == two.stdout.splitlines()[-1]


@pytest.mark.parametrize("format_name", ["blockchain", "transaction"])
def test_a_search_ends_with_its_examples_or_its_minutes(tmp_path, format_name):
    call = "--engine=tests.faulty:Faulty", "--fork=Cancun", "--format", format_name, "-j1"
    assert fuzz(*call, "--examples=3", "-o", tmp_path).stdout.endswith("\n3 cases agree\n")
    assert "the time ran out" in fuzz(*call, "--minutes=1e-9", "-o", tmp_path).stderr


def test_engines_that_agree_save_nothing(tmp_path):
    run = fuzz("--engine", f"{SUPPORT}:Faithful", "--fork=Anzeon", "--examples=20", "-o", tmp_path)
    assert (
        run.exit_code == 0 and int(re.fullmatch(r"seed 1\n(\d+) cases agree\n", run.stdout)[1]) > 20
    )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("pair", [(Crashing(), Faithful()), (Faithful(), Crashing())])
def test_a_crash_of_either_engine_is_a_disagreement(pair):
    search = strategies.find_disagreement(pair[0], reference=pair[1], forks=["Berlin"], seed=1)
    assert search.disagreement.result.reason == "RuntimeError: on fire"
    assert ethfixtures.verify(search.disagreement.fixture)[0].status == "pass"


def test_a_fault_that_does_not_recur_is_still_reported():
    class Moody(Faithful):
        moods = iter([Faithful(), Crashing()])

        def execute(self, case):
            return next(self.moods, Faithful()).execute(case)

    search = strategies.find_disagreement(Moody(), forks=["Berlin"], examples=10)
    assert search.agreed and search.disagreement.result.status == "error"


def test_comparing_nothing_is_no_agreement():
    with pytest.raises(ValueError, match=r"no case could be compared.*not today"):
        strategies.find_disagreement(Unwilling(), forks=["Berlin"], examples=3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--engine", "built-in"], "with itself"),
        (["--engine", "nobody"], "unknown engine"),
        (["--engine", "py-evm", "--fork", "Osaka"], "no fork Osaka"),
        (["--engine", "py-evm", "--fork", "Nowhere"], "unknown fork"),
        (["--engine", "py-evm", "--avoid", "sstore"], "cannot avoid 'sstore'"),
        (["--engine", f"{SUPPORT}:Faithful", "--format", "blockchain"], "does not run"),
    ],
)
def test_a_wrong_call_names_its_cause(options, cause):
    run = fuzz(*options)
    assert run.exit_code == 2 and cause in run.stderr


@pytest.mark.parametrize(
    ("arguments", "code", "told"),
    [
        (["fuzz", "--engine", "py-evm"], 2, "pip install 'ethfixtures[strategies]'"),
        (["fill", str(FIXTURES / "state/add.json")], 0, ""),
    ],
)
def test_without_hypothesis_only_generating_is_refused(arguments, code, told):
    script = (
        "import sys; sys.modules['hypothesis'] = None; import ethfixtures.cli.main as m; m.main()"
    )
    run = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert run.returncode == code and told in run.stderr


def test_jump_targets_hold_wherever_a_piece_lands():
    code = b"\x00" + repeated(2, unless(push(1), skipping(Code())))
    assert disassemble(code) == (
        "STOP PUSH1 0x02 JUMPDEST PUSH1 0x01 PUSH2 0x000f JUMPI PUSH2 0x000e JUMP JUMPDEST JUMPDEST"
        " PUSH1 0x01 SWAP1 SUB DUP1 PUSH2 0x0003 JUMPI POP"
    )


def test_programs_shrink_to_one_statement():
    enough = settings(max_examples=500)
    code = find(
        strategies.programs("Osaka"), lambda code: "LOG" in disassemble(code), settings=enough
    )
    assert len(disassemble(code).split()) <= 25


@given(strategies.state_tests("Cancun", avoid=["EXP", "SLT", "CREATE", "TSTORE"]))
def test_avoided_opcodes_do_not_run(test):
    tracer = TraceCollector()
    ethfixtures.execute_state(test, test.subtests()[0], tracer=tracer)
    ran = {getattr(event, "opcode", None) for event in tracer.events}
    assert ran.isdisjoint({0x0A, 0x12, 0xF0, 0x5D})


@given(strategies.headers("Shanghai"))
def test_headers_have_the_fields_of_their_fork(header):
    assert misplaced_fields(header, ethfixtures.fork_named("Shanghai")) == []


def test_a_rule_that_the_fork_lacks_is_refused():
    with pytest.raises(ValueError, match="under Berlin"):
        find(strategies.state_tests("Berlin", breaking=Rejection.TYPE_3_TX_ZERO_BLOBS), bool)
