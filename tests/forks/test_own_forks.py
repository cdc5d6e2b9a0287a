"""Forks derived in Python."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ethfixtures
from ethfixtures import Opcode, Options, Precompile, fork_named
from ethfixtures.evm.precompiles.routines import ROUTINES
from ethfixtures.forks import opcodes, precompiles
from ethfixtures.forks.names import FORKS
from tests.forks.support import execute, gas_of, renamed
from tests.runs import run_command, state_test, write
from tests.samples import own, results, statuses
from tests.suite.test_plugin import outcomes, pytest_run

OURS = fork_named("Cancun").derive("Ours")
ANZEON = fork_named("Anzeon").derive("Ours")
RETURN_TOP = "60005260206000f3"
AT_0X99 = "0x" + "99".zfill(40)


def test_prices():
    assert gas_of("6001600101", OURS.with_opcode_gas(ADD=50)) == 56
    assert gas_of("600054", OURS.with_gas(cold_sload=7)) == 10
    assert gas_of("6001600555", OURS.with_storage_writes(set=10, cold=0)) == 16
    assert gas_of("30ff", OURS.with_self_destructs(gas=1)) == 5003


def test_limits():
    assert "stack" in execute("5f5f5f", OURS.derive("Ours", max_stack_height=2)).error
    assert execute("00", OURS.derive("Ours", max_transaction_gas=50_000)).rejected


def test_an_opcode_of_ones_own_takes_the_top_word_first():
    fork = OURS.with_opcodes(Opcode(0x0C, "MINUS", 4, 2, 1, run=lambda a, b: [a - b]))
    assert execute("600360020c" + RETURN_TOP, fork).output == b"\xff" * 32
    assert gas_of("600360020c", fork) == 10


def test_built_in_opcodes_come_and_go_by_name():
    assert gas_of("5f1e", OURS.with_opcodes("CLZ")) == 7
    assert "invalid opcode" in execute("5f", OURS.without_opcodes("PUSH0")).error


def test_precompiles():
    reverse = Precompile(0x99, "reverse", 100, 10, run=lambda data: data[::-1] or None)
    fork = OURS.with_precompiles(reverse)
    done = execute("", fork, to=AT_0X99, data="0x0102")
    assert (done.output, done.gas_used) == (b"\2\1", 21_032 + 110)
    assert execute("", fork, to=AT_0X99).error
    moved = OURS.with_precompile("identity", address=0x99, base_gas=1, unit_gas=0)
    assert execute("", moved, to=AT_0X99, data="0x01").gas_used == 21_017
    assert len(OURS.without_precompiles("sha256").with_precompiles("p256_verify").precompiles) == 10


def test_every_built_in_can_be_named():
    assert set(precompiles.BUILT_IN) == set(ROUTINES)
    assert set(opcodes.BUILT_IN) == {each.name for fork in FORKS.values() for each in fork.opcodes}


@pytest.mark.parametrize(
    "fork",
    [
        OURS.with_opcodes(Opcode(0x01, "BAD", 3, 2, 1, run=lambda a, b: a + b)),
        OURS.with_opcodes(Opcode(0x01, "BAD", 3, 2, 1, run=lambda a, b: [a, b])),
        OURS.with_precompiles(Precompile(0xC0DE00, "BAD", run=lambda data: "text")),
        OURS.with_precompiles(Precompile(0xC0DE00, "BAD", run=bytes, price=lambda data: -1)),
    ],
)
def test_a_faulty_function_is_an_error_that_names_it(fork):
    (result,) = results(renamed(state_test("Cancun"), "Cancun", "Ours"), forks=[fork])
    assert result.status == "error"
    assert "BAD" in result.reason


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Opcode(0x100, "X", 1, 0, 0), "opcode X: byte must be an integer from 0 to 255"),
        (lambda: Opcode(0x0C, "X", 1, 0, 0, run=5), "run must be a function"),
        (lambda: Precompile(2**160, "x"), "address must be"),
        (lambda: OURS.with_opcode_gas(ADD=-1), "opcode ADD: gas must be"),
        (lambda: OURS.with_opcode_gas(ADD=1.5), "opcode ADD: gas must be"),
        (lambda: OURS.with_opcode_gas(sload=1), "no opcode 'sload' .did you mean SLOAD"),
        (lambda: OURS.with_gas(log=-1), "log must be an integer of 0 or more"),
        (lambda: OURS.with_gas(refund_divisor=0), "refund_divisor must be"),
        (lambda: OURS.with_gas(cold_slod=1), "did you mean cold_sload"),
        (lambda: OURS.with_opcodes(Opcode(0x0C, "X", 1, 0, 0)), "`run` function"),
        (lambda: OURS.with_opcodes(Opcode(0x0C, "ADD", 1, 1, 1)), "pops 2 and pushes 1"),
        (lambda: OURS.with_opcodes(Opcode(0x0C, "PUSH1", 3, 0, 1)), "keep their bytes"),
        (lambda: OURS.with_opcodes(Opcode(0x60, "X", 3, 0, 0, list)), "keep their bytes"),
        (lambda: OURS.without_opcodes("STOP"), "cannot be removed"),
        (lambda: OURS.with_precompiles(Precompile(9, "blake2")), "did you mean blake2f"),
        (lambda: OURS.with_precompile("p256_verify", base_gas=1), "Ours has no precompile"),
        (lambda: OURS.with_blobs(target=7), "above the max"),
        (lambda: ANZEON.with_blobs(target=1), "has no blobs"),
        (lambda: OURS.derive(""), "needs a name"),
        (lambda: OURS.derive("X", max_code=1), "did you mean max_code_size"),
        (lambda: OURS.derive("X", max_code_size="1"), "max_code_size must be an integer"),
        (lambda: OURS.derive("X", warms_coinbase="no"), "must be a bool"),
        (lambda: OURS.derive("X", max_stack_height=0), "max_stack_height must be"),
        (lambda: OURS.derive("X", transaction_types=[0, 9]), "must be among"),
        (lambda: Options(forks=["Cancun"]), "Fork objects"),
        (lambda: Options(forks=[OURS, ANZEON]), "two different forks are named 'Ours'"),
    ],
)
def test_nonsense_is_refused_where_it_is_written(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


@pytest.mark.parametrize("merged", [False, True])
def test_changes_to_anzeon_hold_under_both_tables(merged):
    fork = ANZEON.with_opcode_gas(ADD=50).with_opcodes("CLZ", "PUSH0")
    assert gas_of("5f5f011e", fork, merged=merged) == 59
    assert execute("00", fork.derive("Ours", max_transaction_gas=1), merged=merged).rejected
    assert gas_of("60205f5ff0", fork.with_gas(initcode_word=9), merged=merged) == 32_019
    assert bool(execute("5f5c", fork, merged=merged).error) == merged


def test_ones_own_fork_takes_overrides_and_replaces_a_namesake():
    assert gas_of("5f1e", "Ours+7939", forks=[OURS]) == 7
    assert gas_of("5f", "Cancun", forks=fork_named("Cancun").with_opcode_gas(PUSH0=9)) == 9
    assert "yours are Ours" in results(renamed(state_test(), "Cancun", "X"), forks=OURS)[0].reason


def test_the_chain_id_of_a_fork_serves_fixtures_that_state_none():
    test = renamed(own("anzeon/transaction", "type_2"), "Anzeon", "Ours")
    assert "INVALID_CHAINID" in results(test, forks=OURS.derive("Ours", chain_id=5))[0].reason
    stating = test | {"config": {"chainid": "0x01"}}
    assert statuses(stating, forks=OURS.derive("Ours", chain_id=5)) == {"pass"}


FORK_FILE = """
from ethfixtures import Opcode, fork_named

def add(a, b):
    return [a + b]

OURS = fork_named("Cancun").derive("Ours").with_opcodes(Opcode(0x01, "PLUS", 3, 2, 1, add))
FORKS = [OURS, OURS.derive("Dear").with_opcode_gas(PLUS=4)]
"""


@pytest.fixture
def suite(here):
    Path("forks.py").write_text(FORK_FILE)
    for name in ("Ours", "Dear"):
        write(f"suite/{name}.json", {name: renamed(state_test(), "Cancun", name)})
    return "suite"


@pytest.mark.parametrize("spawned", [False, True])
def test_forks_reach_the_workers(suite, spawned):
    ours = OURS.with_opcodes(Opcode(0x01, "PLUS", 3, 2, 1, run=lambda a, b: [a + b]))
    options = Options(forks=[ours, ours.derive("Dear").with_opcode_gas(PLUS=4)])
    with ThreadPoolExecutor(1) as pool:
        found = ethfixtures.run(suite, options=options, jobs=2, executor=pool if spawned else None)
    assert {each.fork: each.status for each in found} == {"Ours": "pass", "Dear": "fail"}


def test_the_command_reads_a_python_file(suite):
    done = run_command(suite, "--fork-file", "forks.py", "--no-eip7610")
    assert sorted(done.statuses) == ["fail", "pass"]
    assert "--fork-file forks.py" in done.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1", "must set FORKS"),
        ("FORKS = [", "SyntaxError"),
        (FORK_FILE.replace("PLUS=4", "PLUS=-4"), "forks.py, line 8: ValueError: opcode PLUS"),
    ],
)
def test_a_faulty_python_file_is_a_wrong_call(suite, text, message):
    Path("forks.py").write_text(text)
    done = run_command(suite, "--fork-file", "forks.py")
    assert (done.code, message in done.text) == (2, True)


def test_the_pytest_plugin_takes_fork_files(suite):
    done = pytest_run("--ethfixtures", suite, "--ethfixtures-fork-file=forks.py")
    assert outcomes(done) == {"passed": 1, "failed": 1}
    assert "--fork-file forks.py" in done.stdout
    Path("pytest.ini").write_text("[pytest]\nethfixtures = suite\nethfixtures_fork_file = forks.py")
    assert outcomes(pytest_run()) == {"passed": 1, "failed": 1}
