"""Creating a contract over bare storage: EIP-7610's collision, or the wipe that it replaced."""

import json

import pytest
import rlp
from click.testing import CliRunner
from hypothesis import given, settings

import ethfixtures
from ethfixtures.cli.evm import main as evm
from ethfixtures.evm.tracing import Exit
from ethfixtures.strategies import allocations
from ethfixtures.strategies.cast import scope_of
from ethfixtures.verifiers.filling.api import refill
from ethfixtures.wire.hashing import keccak
from tests.runs import WRONG_HASH, calling, invoke, run_command, state_test, write
from tests.samples import claims, entry_of, loaded, result_of, results
from tests.suite.test_plugin import pytest_run


def draft():
    """It stores the address that an empty CREATE gives, which is zero after a collision."""
    test = calling("0x600060006000f0600055", gas=3 * 10**6)
    creator = bytes.fromhex(test["transaction"]["to"][2:])
    address = keccak(rlp.encode([creator, 1]))[12:]
    test["pre"][f"0x{address.hex()}"] = {"balance": "0x00", "storage": {"0x01": "0x01"}}
    del test["post"]["Cancun"][0]["state"]
    return loaded(test)


def as_json(fixture):
    [test] = json.loads(ethfixtures.dumps(fixture)).values()
    return test


def following(collides, kind="state", fork="Cancun"):
    [filled] = refill(draft(), [fork], kind, ethfixtures.Options(eip7610=collides))
    return as_json(filled.test)


@pytest.mark.parametrize("collides", [True, False])
@pytest.mark.parametrize("kind", ["state", "blockchain", "engine"])
@pytest.mark.parametrize("fork", ["Cancun", "Amsterdam"])
def test_either_rule_passes_unless_one_is_pinned(collides, kind, fork):
    test = following(collides, kind, fork)
    result = result_of(test)
    assert (result.status, result.eip7610) == ("pass", collides)
    assert result.reason.startswith("with EIP-7610" if collides else "without EIP-7610")
    assert result_of(test, eip7610=collides).status == "pass"
    assert result_of(test, eip7610=not collides).status == "fail"


@pytest.mark.parametrize("collides", [True, False])
def test_a_wrong_claim_is_told_under_the_rule_that_the_rest_follow(collides):
    test, chain = following(collides), following(collides, "blockchain")
    entry_of(test)["logs"] = chain["lastblockhash"] = WRONG_HASH
    assert (claims(test), claims(chain)) == (["logs"], ["lastblockhash"])


@pytest.mark.parametrize("kind", ["state", "blockchain"])
def test_the_wipe_holds_under_every_storage_variant(kind):
    found = results(following(False, kind), schemes=ethfixtures.Scheme)
    assert [(each.status, each.eip7610) for each in found] == [("pass", False)] * 4


def test_claims_cannot_mix_the_rules():
    test = following(True)
    entry_of(test)["state"] = entry_of(following(False))["state"]
    assert result_of(test).status == "fail"


def test_a_case_that_does_not_reach_it_says_nothing():
    assert (result_of(state_test()).eip7610, result_of(state_test()).reason) == (None, "")


def test_anzeon_and_filling_always_wipe():
    assert result_of(following(True, fork="Anzeon"), eip7610=True).eip7610 is False
    for filled in (
        ethfixtures.fill(draft(), "Cancun"),
        *ethfixtures.fill_as_chains(draft(), "Cancun"),
    ):
        assert result_of(as_json(filled), eip7610=False).status == "pass"


def test_a_fork_of_ones_own_that_wipes_always_does():
    wiping = ethfixtures.fork_named("Cancun").derive("Cancun", storage_blocks_creation=False)
    assert result_of(following(True), forks=[wiping]).status == "fail"


@pytest.mark.parametrize("collides", [True, False])
def test_a_trace_and_an_execution_are_of_the_run_that_counts(collides):
    test, tracer = following(collides), ethfixtures.TraceCollector()
    assert result_of(test, tracer=tracer).status == "pass"
    ends = [each for each in tracer.events if isinstance(each, Exit)]
    assert [bool(each.error) for each in ends] == [collides, False]
    fixture = loaded(test)
    execution = ethfixtures.execute_state(fixture, *fixture.subtests())
    assert f"0x{execution.world.root.hex()}" == entry_of(test)["hash"]


def test_the_commands_say_which_and_pin_it(here):
    write("both.json", {"collides": following(True), "wipes": following(False)})
    done = run_command("both.json")
    assert (done.code, [line["eip7610"] for line in done.lines]) == (0, [True, False])
    assert "1 follow EIP-7610 and 1 do not" in done.text
    for flag, passes in (("--eip7610", [True, False]), ("--no-eip7610", [False, True])):
        lines = run_command("both.json", flag).lines
        assert [line["status"] == "pass" for line in lines] == passes
        assert lines[passes.index(False)]["rerun"].endswith(f" {flag}")
        entries = json.loads(CliRunner().invoke(evm, ["statetest", flag, "both.json"]).stdout)
        assert [entry["pass"] for entry in entries] == passes


@settings(max_examples=150, database=None, deadline=None)
@given(allocations("Cancun"))
def test_generated_tests_keep_clear_of_it(accounts):
    unborn = scope_of("Cancun", ()).unborn
    assert not any(accounts[address].storage for address in unborn if address in accounts)


@pytest.mark.parametrize(
    ("flags", "summary"),
    [
        ((), "1 passed"),
        (("--ethfixtures-no-eip7610",), "1 passed"),
        (("--ethfixtures-eip7610",), "1 failed"),
    ],
)
def test_the_pytest_plugin_pins_it(here, flags, summary):
    write("wipes.json", {"wipes": following(False)})
    assert summary in pytest_run("--ethfixtures", *flags, "wipes.json").stdout


def test_a_quiet_run_tells_only_of_a_mix(here):
    write("both.json", {"collides": following(True), "wipes": following(False)})
    assert "1 follow EIP-7610 and 1 do not" in invoke("run", "both.json", "--quiet").output
    assert "0 follow EIP-7610 and 1 do not" in invoke("run", "both.json::wipes").output
    assert invoke("run", "both.json::wipes", "--quiet").output.startswith("ok: 1 pass")
