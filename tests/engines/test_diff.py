"""`diff` finds the step at which two engines part."""

import shutil
import tracemalloc
from pathlib import Path

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures.engines.builtin import BuiltInEngine
from ethfixtures.evm.tracing import Step
from tests.engines.support import our_evm
from tests.runs import calling, invoke, state_test, write
from tests.samples import loaded, own

STEP = Step(
    pc=0, opcode=0x5B, gas=9, gas_cost=1, stack=(), memory_size=0, memory=b"", return_data=b"",
    depth=1, refund=0,
)  # fmt: skip


class Scripted(ethfixtures.Engine):
    traces = True

    def __init__(self, steps):
        self.steps = steps

    def execute(self, case):
        for step in self.steps():
            case.tracer.record(step)
        return ethfixtures.Execution(world=ethfixtures.world_of(case.pre))


def parting(left, right, **options):
    engines = {"left": Scripted(lambda: left), "right": Scripted(lambda: right)}
    return ethfixtures.diff(loaded(state_test()), **engines, **options).parting


def test_a_wrong_gas_price_in_a_copy_of_the_engine_is_located(here):
    copy = here / "copy/ethfixtures"
    compiled = shutil.ignore_patterns("*.so", "__pycache__")
    shutil.copytree(Path(ethfixtures.__file__).parent, copy, ignore=compiled)
    table = copy / "forks/opcodes.py"
    table.write_text(table.read_text().replace('"MUL", 5,', '"MUL", 6,'))
    # PUSH1 2, PUSH1 3, ADD, PUSH1 4, MUL, PUSH0, SSTORE
    write("a.json", {"multiplies": calling("0x60026003016004025f55"), "adds": state_test()})

    done = invoke("diff", "a.json", "--engine", our_evm(here / "evm", copy.parent), "--context", 2)
    lines = [line.strip() for line in done.stdout.splitlines()]
    start = lines.index("differ: a.json::multiplies/Cancun/0")
    heading, *steps = lines[start + 1 : start + 6]
    assert heading == "the traces part at step 4, in gasCost"
    assert [step.split()[0] for step in steps] == ["2", "3", "left", "right"]
    assert all('"pc":7' in step and "MUL" in step for step in steps[2:])
    assert '"gasCost":"0x5"' in steps[2]
    assert '"gasCost":"0x6"' in steps[3]
    assert (done.exit_code, lines[-1]) == (1, "1 agree, 1 differ")


def test_chains_are_compared_step_by_step():
    class Dearer(BuiltInEngine):
        def open_chain(self, genesis, accounts, settings, scheme):
            [activation] = settings.schedule.activations
            dearer = evolve(activation, fork=activation.fork.with_opcode_gas(PUSH1=4))
            schedule = evolve(settings.schedule, activations=(dearer,))
            return super().open_chain(
                genesis, accounts, evolve(settings, schedule=schedule), scheme
            )

    fixture = loaded(own("blockchain/forks", "two_blocks_London"))
    assert not ethfixtures.diff(fixture, right="built-in")
    difference = ethfixtures.diff(fixture, right=Dearer())
    assert (difference.parting.left.opcode, difference.parting.fields) == (0x60, ("gasCost",))
    assert [mismatch.claim for mismatch in difference.mismatches] == ["verdict"]


def test_a_trace_that_ends_early_parts_there():
    short, long = parting([STEP], [STEP] * 3), parting([STEP] * 3, [STEP])
    assert (short.index, short.left, short.right) == (1, None, STEP)
    assert (long.index, long.left, long.right) == (1, STEP, None)


def test_ignored_fields_and_the_words_of_errors_are_no_difference():
    assert parting([STEP], [evolve(STEP, refund=1)]).fields == ("refund",)
    assert parting([STEP], [evolve(STEP, refund=1)], ignore=["refund"]) is None
    assert parting([evolve(STEP, error="out of gas")], [evolve(STEP, error="OOG")]) is None
    with pytest.raises(ValueError, match="has no 'refunds'"):
        parting([], [], ignore=["refunds"])


def test_a_long_trace_is_not_kept():
    def steps(last):
        for gas in range(3000):
            yield evolve(STEP, gas=gas, return_data=bytes(2000))
        yield last

    left, right = Scripted(lambda: steps(STEP)), Scripted(lambda: steps(evolve(STEP, pc=1)))
    fixture, diff = loaded(state_test()), ethfixtures.diff
    diff(fixture, right="built-in")  # Imports.
    tracemalloc.start()
    found = diff(fixture, left=left, right=right).parting
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found.index, len(found.before)) == (3000, 5)
    assert peak < 600_000  # A tenth of one trace.


def test_the_command_passes_only_where_every_case_was_compared(here):
    write("a.json", {"test": state_test("Cancun", "Osaka")})
    done = invoke("diff", "a.json", "--engine", "py-evm")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "1 agree, 1 not compared")
    assert invoke("diff", "a.json", "--engine", "py-evm", "--fork", "Cancun").exit_code == 0
    assert invoke("diff", "a.json", "--engine", "py-evm", "--run", "nothing").exit_code == 1
