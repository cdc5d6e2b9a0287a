"""Clients with geth's commands: ours always, geth and go-stablenet where they are at hand."""

import pickle
import re

import pytest

import ethfixtures
from ethfixtures.evm.trace_lines import TraceCollector
from ethfixtures.evm.tracing import Step
from tests.engines.support import clients
from tests.runs import WRONG_HASH, calling, invoke, run_command, state_test, write
from tests.samples import FIXTURES, loaded, own, result_of, wrong_claims


@pytest.fixture(params=clients("ours", "geth", "go-stablenet"))
def client(request, client_named):
    return client_named(request.param)


def test_it_tells_its_version(client):
    assert re.search(r"\d+\.\d+\.\d+", client.version)


def chain():
    return own("blockchain/uncles", "uncles")


def test_each_case_gets_its_own_verdict(client):
    test = state_test("Berlin", "Paris")
    good = test["post"]["Berlin"][0]
    test["post"]["Berlin"] = [good, good | {"logs": WRONG_HASH}, good]
    results = ethfixtures.verify(loaded(test), engine=client)
    assert [each.status for each in results] == ["pass", "fail", "pass", "pass"]


@pytest.mark.parametrize(
    ("change", "claim"),
    [
        ({"hash": WRONG_HASH}, "hash"),
        ({"logs": WRONG_HASH}, "logs"),
        ({"logs": "0x" + "00" * 32}, "logs"),
        ({"expectException": "TR_NoFunds"}, "expectException"),
        ({"receipt": {"transactionHash": WRONG_HASH}}, "receipt.transactionHash"),
        ({"receipt": {"logs": [{"address": "0x" + "11" * 20}]}}, "receipt.logs"),
    ],
)
def test_a_wrong_claim_fails_alone(client, change, claim):
    assert wrong_claims(result_of(state_test("London", **change), engine=client)) == [claim]


def test_a_wrong_account_is_named_though_clients_never_read_it(client):
    test = state_test("London")
    address = test["transaction"]["to"]
    test["post"]["London"][0]["state"][address]["nonce"] = "0x09"
    assert wrong_claims(result_of(test, engine=client)) == [f"state[{address}].nonce"]


def test_a_rejection_is_told_from_an_execution(client):
    test = calling("0x00")
    test["transaction"]["nonce"] = "0x05"
    fixture = loaded(test)
    [subtest] = fixture.subtests()
    execution = ethfixtures.execute_state(fixture, subtest, engine=client)
    assert execution.rejected
    assert execution.world.accounts() == ethfixtures.world_of(fixture.pre).accounts()


def test_executing_gives_root_logs_accounts_and_trace(client):
    fixture = loaded(calling("0x602a60005260206000a0602a600155"))  # A log, and a slot.
    [subtest] = fixture.subtests()
    tracers = TraceCollector(wants_memory=True), TraceCollector(wants_memory=True)
    ours = ethfixtures.execute_state(fixture, subtest, tracer=tracers[0])
    theirs = ethfixtures.execute_state(fixture, subtest, engine=client, tracer=tracers[1])
    assert len(ours.logs) == 1
    assert (theirs.world.root, theirs.logs_hash) == (ours.world.root, ours.logs_hash)
    assert theirs.world.accounts() == ours.world.accounts()
    assert tracers[1].events == tracers[0].events
    assert any(isinstance(event, Step) and event.memory for event in tracers[1].events)


def test_a_chain_with_invalid_blocks_passes(client):
    assert result_of(chain(), engine=client).status == "pass"


def test_a_valid_block_that_is_called_invalid_fails(client):
    test = chain()
    valid = next(block for block in test["blocks"] if "blockHeader" in block)
    test["blocks"] = [{"rlp": valid["rlp"]}]
    assert wrong_claims(result_of(test, engine=client)) == ["blocktest"]


@pytest.mark.parametrize("claim", ["postStateHash", "genesisRLP"])
def test_claims_about_a_chain_that_clients_skip_are_checked(client, claim):
    assert wrong_claims(result_of(chain() | {claim: WRONG_HASH}, engine=client)) == [claim]


def test_receipts_are_held_to_their_root(client):
    test = own("blockchain/forks", "two_blocks_London")
    assert result_of(test, engine=client).status == "pass"
    test["blocks"][0]["receipts"][0]["cumulativeGasUsed"] = "0x01"
    assert wrong_claims(result_of(test, engine=client))[0].endswith("receipts (their root)")


def test_a_chain_is_traced_whole_or_not_at_all(client):
    arguments = "trace", FIXTURES / "blockchain/forks.json", "--fork", "London"
    ours, theirs = invoke(*arguments), invoke(*arguments, "--engine", client.name)
    assert theirs.exit_code == 0
    assert theirs.stdout.splitlines()[0] == ours.stdout.splitlines()[0]
    assert "not a block of it" in invoke(*arguments, "--engine", client.name, "--block", 0).stderr


def test_what_cannot_be_put_to_a_client_is_unsupported(client):
    results = [
        result_of(state_test(), engine=client, schemes="path/snap"),
        *ethfixtures.verify(next(ethfixtures.load(FIXTURES / "rlp")), engine=client),
    ]
    assert {result.status for result in results} == {"unsupported"}


def test_a_client_in_use_can_be_sent_to_workers(client, here):
    assert result_of(state_test(), engine=client).status == "pass"
    assert result_of(state_test(), engine=pickle.loads(pickle.dumps(client))).status == "pass"
    write("a.json", {"good": state_test(), "bad": state_test(hash=WRONG_HASH)})
    outcome = run_command("a.json", "--engine", client.name)
    assert (outcome.code, outcome.statuses) == (1, ["pass", "fail"])
    assert result_of(state_test(), engine=client).status == "pass"
