"""py-evm as an engine: what it gets right, its own faults, and what it leaves alone."""

import sys

import pytest
from attrs import evolve

import ethfixtures
from tests.runs import WRONG_HASH, calling, python, state_test, write
from tests.samples import FIXTURES, loaded, own, result_of, wrong_claims

RECURSE = "0x" + "5f" * 5 + "305af1" + "5f546001015f55"  # Call itself, then count in slot 0.


def statuses(file, name=None):
    tests = [test for test in ethfixtures.load(FIXTURES / file) if name in (None, test.name)]
    results = [result for test in tests for result in ethfixtures.verify(test, engine="py-evm")]
    return {result.status for result in results if "has no fork" not in result.reason}


@pytest.mark.parametrize(
    "file",
    [
        "state/add",
        "state/berlin",
        "blockchain/merge",
        "blockchain/withdrawals",
        "transaction/types",
    ],
)
def test_our_fixtures_pass(file):
    assert statuses(f"{file}.json") == {"pass"}


@pytest.mark.parametrize("claim", ["hash", "logs"])
def test_a_wrong_claim_fails(claim):
    assert wrong_claims(result_of(state_test(**{claim: WRONG_HASH}), engine="py-evm")) == [claim]


def test_a_wrong_slot_after_a_chain_is_named():
    test = own("blockchain/withdrawals", "withdrawals")
    address = next(iter(test["postState"]))
    test["postState"][address]["storage"]["0x77"] = "0x01"
    assert wrong_claims(result_of(test, engine="py-evm")) == [f"postState[{address}].storage[0x77]"]


def test_a_sender_needs_no_key():
    test = state_test()
    del test["transaction"]["secretKey"], test["post"]["Cancun"][0]["txbytes"]
    assert result_of(test, engine="py-evm").status == "pass"


def test_its_modexp_fault_is_not_patched_over():
    sizes = "00" * 64 + "00" * 31 + "01"  # No base, no exponent, and a modulus of one byte.
    test = calling("0x365f5f3760015f365f5f60055af15f515f55", data=f"0x{sizes}07")
    difference = ethfixtures.diff(loaded(test), right="py-evm")
    slot = f"state[{test['transaction']['to']}].storage[0x0]"
    assert ethfixtures.Mismatch(slot, hex(1 << 248), "0x0") in difference.mismatches
    assert (difference.parting, difference.steps) == (None, None)


def test_its_crash_on_a_repeated_uncle_is_no_rejection():
    result = result_of(own("blockchain/uncles", "uncles"), engine="py-evm")
    assert (result.status, result.reason[:9]) == ("error", "TypeError")


def test_what_it_cannot_do_is_unsupported():
    altered = evolve(ethfixtures.fork_named("Cancun"), max_call_depth=5)
    blobs = {"Cancun": {"target": "0x1", "max": "0x2", "baseFeeUpdateFraction": "0x3"}}
    results = [
        result_of(state_test("Osaka"), engine="py-evm"),
        result_of(
            state_test() | {"post": {"Berlin+3855": state_test()["post"]["Cancun"]}},
            engine="py-evm",
        ),
        result_of(state_test(), engine="py-evm", forks=[altered]),
        result_of(state_test() | {"config": {"blobSchedule": blobs}}, engine="py-evm"),
        result_of(state_test(), engine="py-evm", schemes="hash/snap"),
        *ethfixtures.verify(
            next(ethfixtures.load(FIXTURES / "engine/payloads.json")), engine="py-evm"
        ),
    ]
    assert {result.status for result in results} == {"unsupported"}


def test_it_reaches_full_depth_and_leaves_the_process_as_it_was(tmp_path):
    script = """
import logging, sys, warnings, ethfixtures

def settings():
    levels = logging.getLevelNamesMapping()
    root = logging.root.level, [*logging.root.handlers]
    return sys.getrecursionlimit(), logging.getLoggerClass(), levels, root, [*warnings.filters]

before = settings()
[test] = ethfixtures.load(sys.argv[1])
after = ethfixtures.execute_state(test, test.subtests()[0], engine="py-evm").world.accounts()
print(after[test.transaction.to].storage[0])
for chain in ethfixtures.load(sys.argv[2]):
    ethfixtures.verify(chain, engine="py-evm")
assert settings() == before, (settings(), before)
"""
    deep = write(tmp_path / "deep.json", {"deep": calling(RECURSE, gas=10**13)})
    done = python("-c", script, deep, FIXTURES / "blockchain/blobs.json")
    if sys.version_info[:2] == (3, 12) and "RecursionError" in done.stderr:
        pytest.skip("this Python has a fixed limit on recursion through C, too low for py-evm")
    assert (done.stdout, done.stderr) == ("1025\n", "")


def test_a_missing_extra_is_named():
    script = "import sys; sys.modules['eth'] = None; from ethfixtures.cli.main import main; main()"
    done = python("-c", script, "run", FIXTURES / "state", "--engine", "py-evm")
    assert done.returncode == 2
    assert "pip install 'ethfixtures[py-evm]'" in done.stderr
