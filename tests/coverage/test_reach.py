"""What a case is counted as reaching."""

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures import Rejection
from ethfixtures.drafts import Contract, label, op, push
from ethfixtures.evm.tracing import Step
from ethfixtures.forks.names import FORKS
from tests.coverage.support import running
from tests.runs import failing_test
from tests.samples import FIXTURES, loaded

STORE = Contract("store", op.SSTORE(0, 1))


def reached(test):
    [found] = ethfixtures.coverage(test).values()
    return {name.split(" ", 2)[-1] for name in found.reached}


@pytest.mark.parametrize(
    ("code", "gas", "some", "none"),
    [
        # Each is one block, which is checked as a whole before any of it runs.
        (op.ADD(1, 2) + op.MUL + op.NOT, 100, ["ADD: success", "MUL: bad stack"], "NOT"),
        (op.ADD(1, 2) + op.NOT + op.POP, 10, ["ADD: success", "NOT: out of gas"], "POP"),
        (op.NOT(1) + op.MLOAD + op.ISZERO, 100, ["NOT: success", "MLOAD: out of gas"], "ISZERO"),
        (op.MSTORE(0, 1) + op.NOT(1), 12, ["MSTORE: success", "PUSH1: out of gas"], "NOT"),
        (push(1) * 1024 + op.PC + op.NOT, 9000, ["PC: bad stack"], "NOT"),
        (op.JUMP("on") + op.NOT + label("on"), 100, ["JUMP: success", "JUMPDEST: success"], "NOT"),
        (op.JUMP(0) + op.NOT, 100, ["JUMP: bad input"], "NOT"),
        (op.STATICCALL(30_000, STORE, 0, 0, 0, 0), 50_000, ["SSTORE: static"], "SSTORE: su"),
        (op.CALL(14, 4, 0, 0, 0, 0, 0), 1000, ["identity: out of gas"], "identity: success"),
        (op.CALL(15, 4, 0, 0, 0, 0, 0), 1000, ["identity: success"], "identity: out"),
        (op.CALL(15, 9, 0, 0, 0, 0, 0), 1000, ["blake2f: bad input"], "blake2f: success"),
        (op.BALANCE(4), 1000, ["BALANCE: success"], "identity"),
    ],
)
def test_an_ending_goes_to_the_opcode_that_had_it(code, gas, some, none):
    names = reached(running(code, gas=21_000 + gas))
    assert names >= set(some)
    assert not [name for name in names if name.startswith(none)]


class Steps:
    wants_memory = False

    def __init__(self):
        self.seen = set()

    def record(self, event):
        if isinstance(event, Step):
            self.seen.add((event.opcode, not event.error))


def test_counting_by_block_agrees_with_a_trace():
    tests = [each for each in ethfixtures.load(FIXTURES / "state") if "Cancun" in each.post]
    assert len(tests) > 10
    known = {each.byte for each in ethfixtures.fork_named("Cancun").opcodes}
    for whole in tests:
        test, steps = evolve(whole, post={"Cancun": whole.post["Cancun"]}), Steps()
        ethfixtures.verify(test, tracer=steps)
        counted = {
            (int(target.subject.split()[1], 16), target.ending == "success")
            for target, count in ethfixtures.coverage(test)["Cancun"].reach.items()
            if count and target.kind == "opcodes"
        }
        assert counted == {each for each in steps.seen if each[0] in known}, test.name


def test_a_rejected_transaction_reaches_its_rule_and_not_its_type():
    assert "2" in reached(running(b"", tip=1))
    too_high = Rejection.NONCE_MISMATCH_TOO_HIGH
    assert reached(running(b"", tip=1, nonce=1, expect=too_high)) == {too_high.value}


@pytest.mark.parametrize("folder", ["blockchain", "engine", "transaction"])
def test_other_formats_reach_rejections(folder):
    forks = ethfixtures.coverage(ethfixtures.load(FIXTURES / folder))
    assert any("Exception." in name for found in forks.values() for name in found.reached)
    assert set(forks) <= set(FORKS)  # A transition counts for its end.


def test_only_what_a_fork_has_is_missed():
    frontier, osaka = (
        " ".join(ethfixtures.coverage(running(b"", fork))[fork].unreached)
        for fork in ("Frontier", "Osaka")
    )
    for word in "CLZ", "SSTORE: static", "p256_verify", "type 3", "ZERO_BLOBS":
        assert word in osaka and word not in frontier
    for word in "TOO_MANY_UNCLES", "TYPE_2_TX_PRE_FORK":
        assert word in frontier and word not in osaka


def test_a_case_that_fails_counts_for_nothing():
    assert ethfixtures.coverage(loaded(failing_test())) == {}


@pytest.mark.parametrize("wrong", [{"fixtures": "fixtures"}, {"fixtures": [], "since": 1}])
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(TypeError, match=list(wrong)[-1]):
        ethfixtures.coverage(**wrong)
