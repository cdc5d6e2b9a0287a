import json
from pathlib import Path

import pytest

import ethfixtures
from ethfixtures import Rejection
from ethfixtures.drafts import (
    Block,
    ChainDraft,
    Contract,
    Signer,
    StateDraft,
    Transaction,
    Withdrawal,
    label,
    op,
)
from ethfixtures.suite.shrinking.code import assembled, placed, pushed
from ethfixtures.suite.shrinking.search import reduced
from tests.runs import failing_test, invoke, python, run_command, state_test, write

pytestmark = pytest.mark.usefixtures("here")

DEAR = "tests.faulty:Dear"
ALICE, BOB = Signer("alice"), Signer("bob")
# The product is worked out behind a jump, from calldata and storage, in a callee.
INNER = Contract(
    "inner",
    op.JUMPI("go", op.CALLDATASIZE)
    + op.STOP
    + label("go")
    + op.LOG0(0, 32)
    + op.SSTORE(7, op.MUL(op.CALLDATALOAD(0), op.SLOAD(1))),
    storage={1: 2**200, 2: 5, 3: 6},
)
OUTER = Contract(
    "outer", op.CALLDATACOPY(0, 0, 32) + op.SSTORE(0, op.CALL(op.GAS, INNER, 0, 0, 32, 0, 0))
)
IDLE = Contract("idle", op.SSTORE(op.NUMBER, op.CALLER))
FAULTY = Transaction(ALICE, OUTER, bytes(range(1, 70)), value=3)


def shrink(draft, *arguments, format="state", engine=DEAR):
    Path("big.json").write_text(ethfixtures.dumps(draft.fill("Shanghai", format=format)))
    done = invoke("shrink", "big.json", *arguments, "--engine", engine, "-o", "small.json")
    assert done.exit_code == 0, done.output
    [test] = ethfixtures.load("small.json")
    assert run_command("small.json").code == 0
    [line] = run_command("small.json", "--engine", engine).lines
    assert f"cause: {line['cause']}\n" in done.stdout
    return test, line["cause"]


def test_a_state_case_comes_down_to_the_instruction_at_fault():
    draft = StateDraft("big", [Transaction(ALICE, OUTER), FAULTY], accounts=[IDLE, BOB])
    test, cause = shrink(draft, "--run", "Shanghai/1")
    assert (cause, len(test.pre), test.transaction.data) == ("stack differs after MUL", 2, (b"",))
    assert not any(each.storage for each in test.pre.values())
    [code] = test.info["code"].values()
    assert "MUL" in code and sum(len(each.code) for each in test.pre.values()) <= 8


@pytest.mark.parametrize("format", ["blockchain", "engine"])
def test_a_chain_comes_down_to_one_transaction(format):
    noise = [Transaction(ALICE, IDLE), Transaction(BOB, IDLE)]
    blocks = [
        Block(noise),
        Block(tamper={"gas_used": 1}, expect=Rejection.INVALID_GAS_USED),
        Block([*noise, FAULTY, *noise], withdrawals=[Withdrawal(BOB, 1)]),
        Block(noise),
    ]
    test, cause = shrink(ChainDraft("big", blocks), format=format)
    assert (cause, test.format, len(test.pre)) == ("stack differs after MUL", format, 2)
    written = json.loads(Path("small.json").read_text())["small"]
    [block] = written.get("blocks") or [each["params"][0] for each in written["engineNewPayloads"]]
    assert (len(block["transactions"]), block["withdrawals"]) == (1, [])
    assert sum(len(each.code) for each in test.pre.values()) <= 8


def test_the_initcode_of_a_chain_is_shrunk_and_listed():
    creating = Transaction(ALICE, None, op.LOG0(0, 1) + op.SSTORE(0, op.ADD(1, 2)))
    test, _ = shrink(ChainDraft("big", [Block([creating])]), format="blockchain")
    [(place, code)] = test.info["code"].items()
    assert place == "transaction 0" and code.endswith("ADD") and len(code.split()) <= 5


def test_the_cause_is_kept_though_another_would_give_a_smaller_test():
    both = Contract("both", op.SSTORE(0, op.MUL(2, 3)) + op.ADD(1, 1))
    assert shrink(StateDraft("big", Transaction(ALICE, both)))[1] == "stack differs after MUL"


def test_a_case_too_long_to_trace_shows_its_cause_once_it_is_shorter(monkeypatch):
    monkeypatch.setattr("ethfixtures.suite.causes.parting.MOST_WORK", 5000)
    monkeypatch.setattr("ethfixtures.suite.causes.parting._FIRST_LOOK", 5000)
    late = Contract("late", op.JUMPDEST * 200 + op.SSTORE(0, op.MUL(2, 3)))
    assert shrink(StateDraft("big", Transaction(ALICE, late)))[1] == "stack differs after MUL"
    # In a process without threads, whose workers are forked and so have the lower limits too.
    script = (
        "from ethfixtures.suite.causes import parting; from ethfixtures.cli.main import main;"
        "parting.MOST_WORK = parting._FIRST_LOOK = 5000; main()"
    )
    line = json.loads(
        python("-c", script, "run", "big.json", "--engine", DEAR, "--report=-").stdout
    )
    assert line["cause"] == "the post-state differs in storage, in a case too long to trace"


def test_an_engine_without_a_tracer_is_served_too():
    test, cause = shrink(StateDraft("big", FAULTY), engine="tests.faulty:Blind")
    assert cause == "the post-state differs in storage"
    assert sum(len(each.code) for each in test.pre.values()) <= 40


def test_when_the_time_is_up_the_smallest_so_far_is_saved():
    test, _ = shrink(StateDraft("big", FAULTY), "--minutes", "1e-9")
    assert len(test.pre) == 3


@pytest.mark.parametrize(
    ("words", "code", "told"),
    [
        ("--run good --engine tests.faulty:Faulty -o new.json", 1, "does not fail"),
        ("--run bad --engine tests.faulty:Faulty -o new.json", 1, "on built-in too"),
        ("--run good -o new.json", 2, "--engine"),
        (f"--engine {DEAR} -o new.json", 2, "exactly one case"),
        (f"--run good --engine {DEAR} -o a.json", 2, "exists"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(words, code, told):
    before = write("a.json", {"good": state_test(), "bad": failing_test()}).read_text()
    done = invoke("shrink", "a.json", *words.split())
    assert (done.exit_code, told in done.stderr) == (code, True)
    assert not Path("new.json").exists() and Path("a.json").read_text() == before


def test_reducing_keeps_just_what_is_needed():
    assert reduced(range(100), lambda rest: {3, 4, 77} <= set(rest)) == [3, 4, 77]


def test_a_jump_follows_its_target_and_a_word_is_pushed_briefly():
    parts = placed(bytes.fromhex("600556 5f5f 5b"))
    assert assembled(parts[:2] + parts[4:]).hex() == "6003565b"
    assert [pushed(word, True).hex() for word in (0, 256, 2**256 - 2)] == ["5f", "610100", "600119"]
