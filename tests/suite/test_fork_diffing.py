from pathlib import Path

import pytest

import ethfixtures
from ethfixtures import Opcode, fork_named
from ethfixtures.drafts import Block, ChainDraft, Contract, Signer, StateDraft, Transaction, op
from tests.runs import invoke
from tests.samples import FIXTURES

pytestmark = pytest.mark.usefixtures("here")

alice = Signer("alice")
OURS = fork_named("Osaka").derive("Ours", max_transaction_gas=2 * 10**6).with_opcode_gas(MUL=50)
COSTLY = op.POP(op.MUL(2, 3))
CODES = {
    "same": op.SSTORE(0, 1),
    "gas only": COSTLY + op.SSTORE(0, 1),
    "state": COSTLY + op.SSTORE(0, op.GAS),
    "state by a log": COSTLY + op.LOG1(0, 0, op.GAS),
    "state by a payment": COSTLY + op.CALL(0, op.CALLER, op.GAS, 0, 0, 0, 0),
}
CALLS = {
    name: Transaction(alice, Contract("c", code, balance=10**7), tip=3)
    for name, code in CODES.items()
} | {"validity": Transaction(alice, alice, gas=3 * 10**6)}


def written(format_name):
    drafts = [StateDraft(name, call) for name, call in CALLS.items()]
    if format_name in ("blockchain", "engine"):
        first = Block([Transaction(alice, Signer("bob"), value=1)])
        drafts = [ChainDraft(name, [first, Block([call]), Block()]) for name, call in CALLS.items()]
    tests = [test for each in drafts for test in each.fill("Osaka", format=format_name)]
    Path("tests.json").write_text(ethfixtures.dumps(tests))
    return "tests.json"


@pytest.mark.parametrize("format_name", ["state", "blockchain", "engine"])
def test_each_kind_in_each_format(format_name):
    found = ethfixtures.diff_forks(written(format_name), "Osaka", OURS, jobs=2)
    kinds = ["gas only", "same", "state", "state", "state", "validity"]
    assert [each.kind for each in found] == kinds
    assert all(each.id.startswith(f"tests.json::{each.kind}") for each in found)
    [gas] = found[0].mismatches
    assert int(gas.found) - int(gas.expected) == 45
    assert [bool(each) for each in found[:2]] == [True, False]


def test_transaction_tests_have_validity_and_intrinsic_gas():
    dear = OURS.with_gas(transaction=22_000)
    found = ethfixtures.diff_forks(written("transaction"), "Osaka", dear, jobs=1)
    assert [each.kind for each in found] == ["gas only"] * 5 + ["validity"]


def test_a_case_that_raises_or_hangs_costs_no_other():
    def stuck(a, b):
        while True:
            pass

    for run, reason in (lambda a, b: 1 // 0, "error"), (stuck, "timeout"):
        fork = OURS.with_opcodes(Opcode(0x55, "SSTORE", 0, 2, 0, run))
        Path("a.json").write_text(
            ethfixtures.dumps(
                [StateDraft(n, CALLS[n]).fill("Osaka")[0] for n in ("same", "validity")]
            )
        )
        lost, kept = ethfixtures.diff_forks("a.json", "Osaka", fork, jobs=1, timeout=2)
        assert (lost.kind, kept.kind) == ("not compared", "validity")
        assert lost.reason.startswith(reason)


def test_the_command():
    done = invoke("diff", written("state"), "--fork=Osaka", "--against=Prague", "-j1")
    assert (done.exit_code, done.stdout) == (0, "6 same\n")
    done = invoke("diff", FIXTURES / "state/add.json", "--fork=Istanbul", "--against=Berlin")
    assert done.exit_code == 1
    assert done.stdout.endswith("    transaction.gasUsed: 41012 -> 43112\n\n1 gas only\n")


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        ("--against Osaka", 2, "--fork"),
        ("--fork Osaka,Prague --against Osaka", 2, "one --fork"),
        ("--fork Osaka --against osaka", 2, "unknown fork"),
        ("--fork Merge --against Paris", 2, "both forks"),
        ("--fork Osaka --against Prague --engine py-evm", 2, "--engine"),
        ("--fork Osaka", 2, "--against"),
        ("--fork Berlin --against Osaka", 1, "nothing is selected"),
    ],
)
def test_wrong_calls(flags, code, words):
    done = invoke("diff", written("state"), *flags.split())
    assert done.exit_code == code and words in done.stderr
