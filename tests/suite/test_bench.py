"""What `bench` counts, and what it refuses to time. No test depends on the clock."""

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.suite.bench.timing import Timing, dump_timings, load_timings
from tests.runs import calling, failing_test, invoke, state_test, write
from tests.samples import FIXTURES, loaded

pytestmark = pytest.mark.usefixtures("here")


def settled(test):
    """The test with the claims that running it gives, since only its gas matters here."""
    fixture = loaded(test)
    root = ethfixtures.execute_state(fixture, fixture.subtests()[0]).world.root
    [entry] = test["post"]["Cancun"]
    entry["hash"] = f"0x{root.hex()}"
    del entry["state"]
    return test


def bench(tests, **options):
    return ethfixtures.bench(write("tests.json", tests), seconds=0, **options)


def test_only_the_call_is_counted_and_the_refund_is_not_capped():
    # Sets a cold slot (3 + 3 + 22,100), and clears it again (3 + 3 + 100) for a refund of 19,900.
    [timing] = bench({"test": settled(calling("0x60016000556000600055"))})
    assert (timing.timed, timing.gas, timing.refund, timing.rounds) == ("call", 22_212, 19_900, 3)


def test_the_rates_follow_from_gas_and_time():
    timing = Timing(id="", status="pass", gas=3000, refund=1000, rounds=4, total_nanoseconds=40_000)
    assert (timing.mgas_per_second, timing.effective_mgas_per_second) == (300, 200)


def test_a_case_that_fails_is_not_timed():
    wrong, right = bench({"wrong": failing_test(), "right": state_test()})
    assert (wrong.status, wrong.rounds, right.status, right.rounds) == ("fail", 0, "pass", 3)
    assert invoke("bench", "tests.json", "--seconds=0").exit_code == 1


def test_a_call_that_halts_fails_the_benchmark():
    [timing] = bench({"test": settled(calling("0xfe"))})
    assert (timing.status, timing.rounds) == ("fail", 0)
    assert "invalid opcode" in timing.reason


def test_labels_follow_the_data_index():
    test = state_test()
    test["_info"]["labels"] = {"0": "small", "1": "large"}
    assert bench({"test": test})[0].label == "small"


def test_a_chain_counts_the_gas_of_its_accepted_blocks():
    path = FIXTURES / "blockchain/invalid_blocks.json"
    gas = {
        test.name: sum(block.header.gas_used for block in test.blocks if block.header)
        for test in ethfixtures.load(path)
    }
    timed = [timing for timing in ethfixtures.bench(path, seconds=0) if timing.rounds]
    assert {timing.timed for timing in timed} == {"blocks"}
    assert [timing.gas for timing in timed] == [
        gas[timing.id.partition("::")[2].rpartition("/")[0]] for timing in timed
    ]
    assert any(timing.gas for timing in timed)


class Plain(ethfixtures.Engine):
    def load(self, accounts, scheme):
        return BUILT_IN.load(accounts, scheme)


@pytest.mark.parametrize(("engine", "timed"), [(Plain(), "transaction"), ("py-evm", "call")])
def test_other_engines_are_timed_on_the_same_gas(engine, timed):
    [ours] = bench({"test": state_test()})
    [theirs] = bench({"test": state_test()}, options=ethfixtures.Options(engine=engine))
    assert (theirs.timed, theirs.gas, theirs.rounds) == (timed, ours.gas, 3)


def test_a_saved_run_is_compared_after_its_file_has_moved(here):
    write("old/add.json", {"test": state_test()})
    assert invoke("bench", "old", "--seconds=0", "--save=saved.json").exit_code == 0
    [saved] = load_timings((here / "saved.json").read_bytes())
    (here / "saved.json").write_text(dump_timings([evolve(saved, total_nanoseconds=10**15)]))
    write("new/add.json", {"test": state_test(), "other": state_test()})
    _, moved, added, summary = invoke(
        "bench", "new", "--seconds=0", "--compare=saved.json"
    ).stdout.splitlines()
    assert ("x  new/add.json::test" in moved, " new  new/add.json::other" in added) == (True, True)
    assert summary.endswith("x the saved run")


def test_saving_replaces_nothing_but_timings():
    path = write("add.json", {"test": state_test()})
    before = path.read_text()
    assert invoke("bench", path, "--save", path).exit_code == 2
    assert invoke("bench", path, "--compare", path).exit_code == 2
    assert path.read_text() == before


def test_an_empty_selection_fails():
    write("add.json", {"test": state_test()})
    done = invoke("bench", "add.json", "--fork=Berlin")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "nothing was timed")


@pytest.mark.filterwarnings("error")
def test_an_empty_selection_is_a_note_and_not_a_warning(here):
    done = invoke("bench", write("a.json", {"a": state_test()}), "--run", "nothing")
    assert (done.exit_code, "note: nothing is selected" in done.stdout) == (1, True)
