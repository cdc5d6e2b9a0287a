"""Faults are planted by running a right fixture under a fork with one wrong rule."""

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures import Account, Opcode, Options, fork_named
from ethfixtures.chain.probe import Probe
from ethfixtures.engines.builtin import BuiltInEngine
from ethfixtures.engines.errors import NoAccountsError
from ethfixtures.evm.trace_lines import TraceCollector
from ethfixtures.evm.tracing import Exit, Step
from ethfixtures.state.changes import Change, state_changes
from ethfixtures.verifiers.explaining import explain
from tests.runs import WRONG_HASH, calling
from tests.samples import loaded, own

CONTRACT = bytes.fromhex("c0de00").rjust(20, b"\0")
ISTANBUL = fork_named("Istanbul")
# In `same_slot_twice`, one transaction fills a slot with its value and the next rewrites it.
DEAR_REWRITE = evolve(ISTANBUL, storage_writes=evolve(ISTANBUL.storage_writes, reset=5001))


def explained(test, *forks, **settings):
    fixture = loaded(test)
    [result] = ethfixtures.verify(fixture, forks=forks)
    assert result.status == "fail"
    return explain(fixture, result, options=Options(forks=forks), **settings)


def twice(*, receipts=True):
    test = own("blockchain/forks", "same_slot_twice")
    if not receipts:
        del test["blocks"][0]["receipts"]
    return test


def opcodes(found):
    return [event.opcode for event in found.trace if isinstance(event, Step)]


def slots(found):
    return [(each.before, each.after) for each in found.changes if each.field == "storage"]


def test_changes_name_each_value_and_ignore_slots_that_hold_zero():
    old = {b"a": Account(1, 2, b"", {1: 5, 2: 0}), b"b": Account(), b"c": Account(storage={1: 0})}
    new = {b"a": Account(1, 3, b"x", {3: 7}), b"c": Account()}
    assert state_changes(old, new) == (
        Change(b"a", "balance", None, 2, 3),
        Change(b"a", "code", None, b"", b"x"),
        Change(b"a", "storage", 1, 5, 0),
        Change(b"a", "storage", 3, 0, 7),
        Change(b"b", "exists", None, True, False),
    )


def test_a_state_case_is_traced_whole_up_to_400000_gas_and_then_in_part():
    code = "0x" + "5b" * 20 + "600260005500"
    found = explained(calling(code, gas=400_000))
    assert (opcodes(found)[20:], slots(found)) == ([0x60, 0x60, 0x55, 0x00], [(0, 2)])
    assert isinstance(found.trace[-1], Exit) and not found.untraced
    found = explained(calling(code, gas=400_001))
    assert (found.first_step, opcodes(found)[12:]) == (8, [0x60, 0x60, 0x55, 0x00])
    assert found.untraced and len(explained(calling(code), gas_limit=10**6).trace) == 25


def test_a_rejected_transaction_has_neither_changes_nor_trace():
    found = explained(calling("0x00", gas=20_999))
    assert (found.changes, found.trace, found.untraced) == ((), (), False)
    assert "rejected" in found.remarks[0]


@pytest.mark.parametrize(("receipts", "ground"), [(True, "receipt differs"), (False, "root")])
def test_a_wrong_price_is_laid_on_its_transaction_with_or_without_receipts(receipts, ground):
    found = explained(twice(receipts=receipts), DEAR_REWRITE)
    assert (found.block, found.transaction) == (0, 1)
    assert found.remarks[0].endswith(ground)
    assert [event.gas_cost for event in found.trace[:-1]] == [2, 3, 5001, 0]
    [(before, after)] = slots(found)
    assert 0 != before != after
    assert {each.claim.rpartition(".")[2] for each in found.differences} == {"balance"}


def test_a_fault_in_every_transaction_is_laid_on_none_without_receipts():
    found = explained(twice(receipts=False), ISTANBUL.with_opcode_gas(CALLVALUE=3))
    assert (found.block, found.transaction, found.trace, found.untraced) == (0, None, (), True)
    assert "cannot be told" in found.remarks[0]


def test_a_wrong_value_is_found_from_the_post_state_of_the_rejected_block():
    values = iter(range(100, 200))
    counting = Opcode(0x34, "CALLVALUE", 2, 0, 1, lambda: [next(values)])
    found = explained(twice(), ISTANBUL.with_opcodes(counting))
    assert [each.claim for each in found.differences] == [
        f"postState[0x{CONTRACT.hex()}].storage[0x0]"
    ]
    assert found.transaction == 1 and "last of 2" in found.remarks[0]


def test_a_rejected_transaction_of_a_block_is_named():
    test = own("blockchain/invalid_blocks", "one_fault_each")
    position = next(
        at
        for at, block in enumerate(test["blocks"])
        if "NONCE_MISMATCH" in block.get("expectException", "")
    )
    test["blocks"][position]["expectException"] = "BlockException.TOO_MANY_UNCLES"
    found = explained(test)
    assert (found.block, found.transaction, found.trace) == (position, 1, ())
    assert "did not run" in found.remarks[1]


def test_a_wrong_post_state_leads_to_the_transaction_that_wrote_the_slot():
    test = twice()
    test["postState"][f"0x{CONTRACT.hex()}"]["storage"] = {"0x00": "0x99"}
    assert explained(test).transaction == 1
    found = explained(twice() | {"lastblockhash": WRONG_HASH})
    assert (found.block, found.trace) == (None, ())


def test_a_payload_is_explained_as_a_block_is():
    paris = fork_named("Paris").with_gas(transaction=21_001)
    found = explained(own("engine/payloads", "paris"), paris)
    assert (found.block, found.transaction) == (3, 0) and found.trace


def test_a_probe_picks_out_its_transaction_for_an_engine_that_does_not_know_it():
    fixture = loaded(twice())
    everything, known, unknown = TraceCollector(), TraceCollector(), TraceCollector()
    ethfixtures.verify(fixture, tracer=everything)
    ethfixtures.verify(fixture, tracer=Probe(1, known))
    probe = Probe(1, unknown)
    for event in everything.events:
        probe.record(event)
    assert known.events == unknown.events == everything.events[5:]


def test_a_trace_past_the_size_limit_is_cut():
    deep_loop = "0x" + "5f19" * 1000 + "5b6107d056"  # 1,000 full words, at every step.
    found = explained(calling(deep_loop, gas=400_000))
    assert (len(found.trace), found.untraced) == (17, True) and "of the first" in found.remarks[-1]


def test_a_chain_is_verified_once_and_then_only_the_block_at_fault_is_run(monkeypatch):
    test = twice()
    test["postState"][f"0x{CONTRACT.hex()}"]["storage"] = {"0x00": "0x99"}
    fixture = loaded(test)
    [result] = ethfixtures.verify(fixture)
    opened, open_chain = [], BuiltInEngine.open_chain
    monkeypatch.setattr(
        BuiltInEngine, "open_chain", lambda *given: opened.append(given) or open_chain(*given)
    )
    found = explain(fixture, result)
    assert found.transaction == 1 and found.trace and slots(found)
    assert len(opened) == 1


@pytest.mark.parametrize("scheme", list(ethfixtures.Scheme))
def test_every_storage_variant_gives_the_same_explanation(scheme):
    fixture, options = loaded(twice()), Options(forks=[DEAR_REWRITE])
    usual, other = (
        explain(fixture, *ethfixtures.verify(fixture, forks=options.forks, **how), options=options)
        for how in ({}, {"schemes": [scheme]})
    )
    assert other == usual and other.changes and other.differences


def test_a_probe_of_one_block_is_given_to_no_other():
    fixture = loaded(own("engine/payloads", "paris"))
    everything, by_block = TraceCollector(), []
    ethfixtures.verify(fixture, tracer=everything)
    for position in range(len(fixture.payloads)):
        ethfixtures.verify(fixture, tracer=Probe(None, one := TraceCollector(), block=position))
        by_block += one.events
    assert by_block == everything.events != []


def test_a_client_that_lists_no_accounts_still_has_its_trace_shown():
    class Hidden:
        root = bytes(32)

        def accounts(self):
            raise NoAccountsError("the client does not show its accounts")

    class Secretive(BuiltInEngine):
        def load(self, accounts, scheme):
            execute = super().load(accounts, scheme)
            return lambda case: evolve(execute(case), world=Hidden())

    test = calling("0x600100")
    del test["post"]["Cancun"][0]["state"]
    fixture, options = loaded(test), Options(engine=Secretive())
    [result] = ethfixtures.verify(fixture, engine=options.engine)
    assert result.status == "fail", result.reason
    found = explain(fixture, result, options=options)
    assert (found.changes, opcodes(found)) == ((), [0x60, 0x00])
