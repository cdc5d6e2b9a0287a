"""Change any one claim of a passing state test, and it no longer passes."""

import json
from copy import deepcopy

import pytest

from tests.samples import FIXTURES, claims, entry_of, leaves, loaded, nudged, result_of

OWN = FIXTURES / "state"
OTHER_REASON = "TransactionException.TYPE_4_INVALID_AUTHORITY_SIGNATURE"


def single_cases(file):
    """Each test of a file, cut down to its last case and to the fields that the case picks."""
    for test in json.loads(file.read_text(encoding="utf-8")).values():
        fork, entries = list(test["post"].items())[-1]
        entry, fields = entries[-1], test["transaction"]
        picks = {"data": "data", "accessLists": "data", "gasLimit": "gas", "value": "value"}
        for field in picks.keys() & fields.keys():
            fields[field] = [fields[field][entry["indexes"][picks[field]]]]
        test["post"] = {fork: [{**entry, "indexes": {"data": 0, "gas": 0, "value": 0}}]}
        yield test


def another(value):
    if not value.startswith("0x"):
        return OTHER_REASON if value else "0x" + "11" * 20
    return nudged(value)


@pytest.mark.parametrize("file", sorted(OWN.glob("*.json")), ids=lambda path: path.stem)
def test_every_value_of_the_transaction_and_the_outcome_is_checked(file):
    for test in single_cases(file):
        assert result_of(test).status == "pass"
        for _, holder, key in leaves([test["transaction"], test["post"]]):
            if not isinstance(original := holder[key], str):
                continue
            holder[key] = another(original)
            assert result_of(test).status == "fail", (test["_info"], key, original)
            holder[key] = original


@pytest.fixture
def add():
    return next(single_cases(OWN / "add.json"))


def test_an_account_too_many_or_too_few_is_named(add):
    state = entry_of(add)["state"]
    missing = min(state)
    state["0x" + "ee" * 20] = state.pop(missing)
    assert sorted(claims(add)) == [f"state[{missing}]", f"state[0x{'ee' * 20}]"]


def test_a_slot_left_out_is_named(add):
    [(address, account)] = [pair for pair in entry_of(add)["state"].items() if pair[1]["storage"]]
    account["storage"] = {}
    assert claims(add) == [f"state[{address}].storage[0x0]"]


def test_an_exception_that_does_not_happen_fails(add):
    entry_of(add)["expectException"] = "any text at all"
    assert claims(add) == ["expectException"]


def test_an_exception_that_is_not_expected_fails():
    test = next(t for t in single_cases(OWN / "london.json") if "expectException" in entry_of(t))
    del entry_of(test)["expectException"]
    assert claims(test) == ["expectException"]


def test_the_sender_sends_without_txbytes(add):
    del entry_of(add)["txbytes"]
    assert claims(add) == []
    add["transaction"]["sender"] = "0x" + "ee" * 20
    assert "INSUFFICIENT_ACCOUNT_FUNDS" in result_of(add).reason


def test_every_claim_of_a_receipt_is_checked(add):
    test = loaded(add)
    sender = test.transaction.sender
    paid = test.pre[sender].balance - next(iter(test.post.values()))[0].state[sender].balance
    gas = (paid - test.transaction.value[0]) // test.transaction.gas_price
    receipt = {"type": "0x00", "status": True, "cumulativeGasUsed": hex(gas), "logs": []}
    entry_of(add)["receipt"] = receipt
    assert claims(add) == []
    wrong = {
        "type": "0x02",
        "status": False,
        "cumulativeGasUsed": hex(gas + 1),
        "logs": [{"data": "0x"}],
        "bloom": "0x" + "01" * 256,
        "transactionHash": "0x" + "01" * 32,
        "postState": "0x" + "01" * 32,
        "rlp": "0xc0",
    }
    for key, value in wrong.items():
        altered = deepcopy(add)
        entry_of(altered)["receipt"][key] = value
        [claim] = claims(altered)
        assert claim.startswith(f"receipt.{key}")
