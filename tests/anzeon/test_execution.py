"""Anzeon's execution, against what go-stablenet computed."""

import json
import os
import subprocess

import pytest

import ethfixtures
from ethfixtures import Rejection, fork_named
from ethfixtures.models.state import Indexes
from ethfixtures.state.trie import ordered_root
from ethfixtures.verifiers.formats.state_transaction import described_transaction
from ethfixtures.wire.receipt import Receipt, encode_receipt
from ethfixtures.wire.signing import sign_transaction
from ethfixtures.wire.transaction import encode_transaction
from tests.forks.support import execute, renamed
from tests.samples import FIXTURES, loaded, own, results, statuses

STATE_FILES = sorted((FIXTURES / "anzeon/state").glob("*.json"))
FILES = [*STATE_FILES, FIXTURES / "anzeon/transaction.json"]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_the_suite_passes(file):
    found = [result for fixture in ethfixtures.load(file) for result in ethfixtures.verify(fixture)]
    assert {result.status for result in found} == {"pass"}


@pytest.mark.parametrize("file", STATE_FILES, ids=lambda file: file.stem)
def test_the_client_passes_the_suite(file):
    if not (client := os.environ.get("ETHFIXTURES_STABLENET")):
        pytest.skip("set ETHFIXTURES_STABLENET to go-stablenet's evm")
    found = json.loads(subprocess.check_output([client, "statetest", file]))
    assert {result["pass"] for result in found} == {True}


def test_the_table_of_rules_names_every_case():
    table = (FIXTURES / "anzeon/README.md").read_text()
    names = [name for file in FILES for name in json.loads(file.read_text())]
    assert [name for name in names if f"`{name.partition('.')[0]}`" not in table] == []


def test_the_clients_own_transition_vector(corpus):
    pre, env, (transaction,), expected = (
        json.loads((corpus / f"stablenet/t8n-33/{name}.json").read_text())
        for name in ("alloc", "env", "txs", "exp")
    )
    result = expected["result"]
    fields = "nonce", "to", "maxFeePerGas", "maxPriorityFeePerGas", "secretKey", "authorizationList"
    lists = {"data": "input", "gasLimit": "gas", "value": "value"}
    claims = {"hash": result["stateRoot"], "logs": result["logsHash"], "state": expected["alloc"]}
    test = {
        "pre": pre,
        "env": {key: value for key, value in env.items() if key.startswith("current")},
        "transaction": {key: transaction[key] for key in fields}
        | {ours: [transaction[theirs]] for ours, theirs in lists.items()},
        "post": {"Anzeon": [claims | {"indexes": {"data": 0, "gas": 0, "value": 0}}]},
    }
    assert statuses(test, schemes=ethfixtures.Scheme) == {"pass"}

    fixture = loaded(test)
    done = ethfixtures.execute_state(fixture, *fixture.subtests())
    receipt = Receipt(type=4, succeeded=True, cumulative_gas_used=done.gas_used, logs=done.logs)
    signed = sign_transaction(
        described_transaction(fixture.transaction, Indexes(0, 0, 0), 1),
        fixture.transaction.secret_key,
    )
    assert done.gas_used == int(result["gasUsed"], 16)
    assert ordered_root([encode_receipt(receipt)]).hex() == result["receiptsRoot"][2:]
    assert ordered_root([encode_transaction(signed)]).hex() == result["txRoot"][2:]


def test_only_anzeon_touches_the_coinbase_after_a_rejection():
    test = own("anzeon/state/transactions", "rejection_touches_coinbase.paris")
    (result,) = results(renamed(test, "Anzeon", "Paris"))
    assert "hash" in [mismatch.claim for mismatch in result.mismatches]


def test_a_creation_transaction_has_no_size_limit():
    test = own("anzeon/state/transactions", "creation_gas.anzeon")
    size = fork_named("Anzeon").max_initcode_size + 1
    test["transaction"] |= {"data": ["0x" + "00" * size], "gasLimit": [hex(10**7)]}
    del test["post"]["Anzeon"][0]["txbytes"]
    fixture = loaded(test)
    done = ethfixtures.execute_state(fixture, next(iter(fixture.subtests())))
    assert (done.error, done.gas_used) == ("", 53_000 + 4 * size)


def test_without_a_random_value_opcode_0x44_gives_the_difficulty():
    done = execute("4460005260206000f3", "Anzeon", merged=False)
    assert int.from_bytes(done.output) == 0x20000


@pytest.mark.parametrize(
    ("fork", "reason"),
    [("Anzeon", Rejection.TYPE_NOT_SUPPORTED), ("Applepie", Rejection.INSUFFICIENT_ACCOUNT_FUNDS)],
)
def test_the_fee_payer_of_txbytes_counts(fork, reason):
    """This payer has no funds, though the sender has."""
    test = renamed(own("anzeon/state/transactions", "tip.anzeon"), "Anzeon", fork)
    test["post"][fork][0]["txbytes"] = own("anzeon/transaction", "delegated")["txbytes"]
    fixture = loaded(test)
    assert reason in ethfixtures.execute_state(fixture, *fixture.subtests()).reasons


def test_p256_arrives_with_boho():
    to = "0x" + "0100".zfill(40)
    assert [execute("", fork, to=to).gas_used for fork in ("Applepie", "Boho")] == [21_000, 27_900]


def test_a_wbft_chain_takes_overrides_and_derived_forks():
    """The fixture's config starts forks too, but a fork of one's own wins over it."""
    chain = own("anzeon/chains/fees", "header_tip")
    assert statuses(chain | {"network": "Anzeon+7939"}) == {"pass"}
    ours, renamed_chain = fork_named("Anzeon").derive("Ours"), chain | {"network": "Ours"}
    assert statuses(renamed_chain, forks=ours) == {"pass"}
    assert statuses(renamed_chain, forks=ours.with_gas(transaction=20_000)) == {"fail"}
