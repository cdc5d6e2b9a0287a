"""Which wrong rules a case notices."""

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures import Opcode, Precompile, Status, fork_named
from ethfixtures.drafts import Contract, Env, StateDraft, Transaction, label, op, push
from ethfixtures.forks.describing import differences, features
from ethfixtures.forks.names import FORKS
from ethfixtures.verifiers.coverage import watching
from ethfixtures.verifiers.coverage.mutants import mutants_of
from ethfixtures.verifiers.coverage.search import could_change
from ethfixtures.verifiers.dispatch import cases
from ethfixtures.verifiers.options import Options
from tests.coverage.support import ALICE, changes, running
from tests.samples import FIXTURES

OSAKA = fork_named("Osaka")


def mutated(tests, **options):
    [found] = ethfixtures.coverage(tests, mutate=True, **options).values()
    return found


@pytest.mark.parametrize("name", ["Frontier", "Amsterdam", "Boho"])
def test_every_rule_that_forks_shows_has_mutants_which_change_it_alone(name):
    fork = FORKS[name]
    shown = features(fork)
    lines = {
        f"{key} {text.split(',')[0]}" if " 0x" in key else key: key for key, text in shown.items()
    }
    mutants = mutants_of(fork)
    assert {each.rule for each in mutants} == {it for it in lines if shown[lines[it]] != "none"}
    for each in mutants[::7]:
        assert list(differences(fork, each.applied(fork))) == [lines[each.rule]]


def test_a_case_notices_what_it_pays_for_and_nothing_else():
    found = mutated(running(op.SSTORE(0, op.ADD(1, 1)), name="add"))
    assert {"opcode 0x01 ADD", "gas.transaction", "storage_writes.set"} <= set(found.noticed)
    assert {"opcode 0x02 MUL", "storage_writes.reset", "gas.log"} <= set(found.unnoticed)
    assert {each.noticed_by for each in found.rules["opcode 0x01 ADD"]} == {"add/Osaka/0"}
    assert "bomb_delay" in found.unnoticeable
    assert found.score == (len(found.noticed), len(found.rules) - len(found.unnoticeable))


def test_reaching_is_not_noticing():
    found = mutated(running(op.ADD(1, 1) + op.INVALID))
    assert "opcode 0x01 ADD: success" in found.reached
    assert changes(found, "opcode 0x01 ADD") == {"removed": False, "gas +1": False, "gas -1": False}


def test_a_limit_needs_a_case_on_each_side():
    full, over = (running(push(1) * count, name=str(count)) for count in (1024, 1025))
    assert changes(mutated(full), "max_stack_height") == {"+1": False, "-1": True}
    assert "max_stack_height" in mutated(full).unnoticed
    assert "max_stack_height" in mutated([full, over]).noticed


def test_a_precompile_that_is_only_warm_is_missed_when_removed():
    assert changes(mutated(running(op.BALANCE(2))), "precompile 0x000002 sha256")["removed"]


def test_a_fixtures_own_blob_schedule_does_not_hide_a_mutant():
    code = op.SSTORE(0, op.BLOBBASEFEE)
    [test] = StateDraft("fee", Transaction(ALICE, None, code), env=Env(excess_blob_gas=10**8)).fill(
        OSAKA
    )
    assert test.config.blob_schedule
    assert "blobs.base_fee_update_fraction" in mutated(test).noticed


def test_since_keeps_to_what_changed():
    found = mutated(running(op.CLZ(1)), since="Prague")
    assert found.noticed == ("opcode 0x1e CLZ",)
    assert {"max_block_size", "precompile 0x000100 p256_verify"} < set(found.unnoticed)
    assert len(found.rules) == len(differences(fork_named("Prague"), OSAKA))
    assert "opcode 0x01 ADD: success" not in found.unreached


def test_a_fork_of_your_own_has_mutants():
    square = Opcode(0x0C, "SQUARE", gas=5, pops=1, pushes=1, run=lambda word: [word * word])
    echo = Precompile(0x77, "echo", 9, run=lambda data: data)
    ours = OSAKA.derive("Ours").with_opcodes(square).with_precompiles(echo)
    found = mutated(running(push(3) + b"\x0c", ours), forks=[ours], since=OSAKA)
    assert found.noticed == ("opcode 0x0c SQUARE",)
    assert found.unnoticed == ("precompile 0x000077 echo",)


def test_free_rounds_are_cut_short_and_other_cases_still_decide():
    def rounds(count, name):
        call = op.CALL(5000, 9, 0, 0, 213, 0, 0)
        return running(op.MSTORE(0, count << 224) + call, name=name)

    rule, endless = "precompile 0x000009 blake2f", rounds(2**32 - 1, "endless")
    [free] = [each for each in mutated(endless).rules[rule] if each.change == "unit_gas -1"]
    assert not free.noticed_by and "far longer" in free.undecided[0]
    assert rule in mutated([endless, rounds(12, "few")]).noticed


def test_an_endless_loop_is_no_verdict(monkeypatch):
    monkeypatch.setattr(watching, "SPARE_WORK", 10_000)
    # It loops only if it has one unit of gas more than it should.
    gas = 2**50
    code = (
        op.JUMPI("again", op.EQ(op.GAS, gas - 21_004)) + op.STOP + label("again") + op.JUMP("again")
    )
    call = Transaction(ALICE, Contract("loop", code), gas=gas)
    found = mutated(StateDraft("loop", call, env=Env(gas_limit=gas)).fill("Cancun"))
    plus, minus = found.rules["gas.transaction"]
    assert plus.noticed_by and not minus.noticed_by and minus.undecided


def samples():
    yield running(op.SSTORE(0, op.CREATE(0, 0, 1)) + op.CALL(1, 4, 1, 0, 0, 0, 0), "Amsterdam")
    yield next(ethfixtures.load(FIXTURES / "engine/amsterdam.json"))
    for test in list(ethfixtures.load(FIXTURES / "anzeon/state/tables.json"))[:2]:
        yield evolve(test, post={fork: its[:1] for fork, its in test.post.items()})


@pytest.mark.parametrize("test", list(samples()), ids=lambda test: test.name)
def test_no_mutant_that_is_passed_over_would_be_noticed(test):
    """So nothing may keep what it has read of a fork from one case to the next, unseen."""
    watcher, options, case = watching.Watcher(notes_fields=True), Options(), cases(test)[0]
    survey, attempt = watcher.surveyor(test, options), watcher.trier(test, options)
    first, second = survey(case, None)[1], survey(case, None)[1]
    assert first == second
    others = [it for it in mutants_of(FORKS[first.reach.fork]) if not could_change(it)(first.reach)]
    assert len(others) > 200
    sample = [it for it in others if not it.rule.startswith("opcode") or it.step is None]
    assert [it.name for it in sample if attempt(case, first.work, it).status != Status.PASS] == []
