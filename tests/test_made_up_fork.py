"""The architecture page says that a fork is a value. This one exists only here."""

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures import Opcode, Options, Precompile
from tests.samples import FIXTURES

LISBON = (
    ethfixtures.fork_named("Osaka")
    .derive("Lisbon", max_transaction_gas=2**21)
    .with_opcodes(Opcode(0x0C, "SQUARE", 5, 1, 1, run=lambda word: [word * word]))
    .with_precompiles(Precompile(0x77, "length", 40, run=lambda data: len(data).to_bytes(32)))
    .with_storage_writes(set=1000, cold=0)
)
# Slot 0 gets 9 squared. Slot 1 gets what the precompile says of 5 bytes.
CODE = bytes.fromhex("60090c5f55" + "60205f60055f60775afa50" + "5f51600155")

[ADD] = ethfixtures.load(FIXTURES / "state/add.json")
CONTRACT = ADD.transaction.to
DRAFT = evolve(ADD, pre={**ADD.pre, CONTRACT: evolve(ADD.pre[CONTRACT], code=CODE)})


def test_it_has_its_own_opcode_precompile_and_prices():
    test = ethfixtures.fill(DRAFT, LISBON)
    execution = ethfixtures.execute_state(test, test.subtests()[0], forks=[LISBON])
    assert execution.world.accounts()[CONTRACT].storage == {0: 81, 1: 5}
    first_write = 3 + 5 + 2 + 1000
    call = 3 + 2 + 3 + 2 + 3 + 2 + (100 + 3 + 40) + 2
    second_write = 2 + 3 + 3 + 1000
    assert execution.gas_used == 21_000 + first_write + call + second_write


def test_it_has_its_own_limit():
    draft = evolve(DRAFT, transaction=evolve(DRAFT.transaction, gas_limit=(2**21 + 1,)))
    [expectation] = ethfixtures.fill(draft, LISBON).post["Lisbon"]
    assert "GAS_LIMIT_EXCEEDS_MAXIMUM" in expectation.exception


@pytest.mark.parametrize(("forks", "status"), [((LISBON,), "pass"), ((), "unsupported")])
def test_every_format_runs_under_it_on_workers(here, forks, status):
    [chain] = ethfixtures.fill_as_chains(DRAFT, LISBON)
    [transaction] = ethfixtures.fill_as_transactions(DRAFT, LISBON)
    for test in (ethfixtures.fill(DRAFT, LISBON), chain, transaction):
        (here / f"{test.format}.json").write_text(ethfixtures.dumps(test))
    results = ethfixtures.run(here, schemes="all", options=Options(forks=forks), jobs=2)
    assert [result.status for result in results] == [status] * 9
