import json
import re
import shutil

import pytest

import ethfixtures
from tests.chain.support import another, unnoticed_changes
from tests.samples import FIXTURES, claims, leaves, own, result_of


def valid_only(name):
    test = own("engine/payloads", name)
    calls = test["engineNewPayloads"]
    calls[:] = [each for each in calls if not each.keys() & {"validationError", "errorCode"}]
    return test


@pytest.mark.parametrize("name", ["paris", "prague"])
def test_every_claim_about_valid_payloads_is_checked(name):
    inert = re.compile("^/config/blobSchedule")
    assert unnoticed_changes(valid_only(name), inert) == []


@pytest.mark.parametrize("name", ["paris", "cancun", "prague"])
def test_every_expected_error_is_checked(name):
    # An invalid payload stays invalid when it is changed, and no fork choice follows it.
    inert = re.compile("^(?!.*(validationError|errorCode))")
    assert unnoticed_changes(own("engine/payloads", name), inert) == []


def test_an_error_code_must_be_expected_and_must_happen():
    test = own("engine/payloads", "prague")
    del test["engineNewPayloads"][1]["errorCode"]
    test["engineNewPayloads"][2]["errorCode"] = "-32602"
    assert claims(test) == [f"engineNewPayloads[{index}].errorCode" for index in (1, 2)]


def test_a_valid_payload_that_is_expected_to_be_invalid_fails():
    test = valid_only("paris")
    test["engineNewPayloads"][0]["validationError"] = "BlockException.INVALID_STATE_ROOT"
    [mismatch] = result_of(test).mismatches
    assert mismatch.found == "no rejection"


def test_wrong_requests_are_named_although_they_also_change_the_hash():
    test = valid_only("prague")
    calls = test["engineNewPayloads"]
    *params, requests = calls[0]["params"]
    calls.insert(0, calls[0] | {"params": [*params, requests[1:]]})
    for name, status in {
        "INVALID_REQUESTS": "pass",
        "INVALID_BLOCK_HASH": "pass",
        "INVALID_STATE_ROOT": "fail",
    }.items():
        calls[0]["validationError"] = f"BlockException.{name}"
        assert result_of(test).status == status


def test_a_wrong_hash_alone_satisfies_no_other_name():
    test = valid_only("paris")
    call = test["engineNewPayloads"][0]
    call["params"][0]["blockHash"] = "0x" + "11" * 32
    call["validationError"] = "BlockException.INVALID_STATE_ROOT"
    [mismatch] = result_of(test).mismatches
    assert mismatch.found.startswith("BlockException.INVALID_BLOCK_HASH (")


@pytest.mark.parametrize(
    ("name", "version", "arguments", "code"),
    [
        ("prague", 3, 3, "-38005"),
        ("prague", 3, 4, "-32602"),
        ("prague", 2, 1, "-32602"),
        ("prague", 9, 4, "-32601"),
        ("paris", 3, 1, "-32602"),
    ],
)
def test_the_method_must_suit_the_fork_and_its_arguments(name, version, arguments, code):
    test = valid_only(name)
    call = test["engineNewPayloads"][0]
    call.update(newPayloadVersion=str(version), params=call["params"][:arguments])
    [mismatch] = result_of(test).mismatches
    assert mismatch.found.startswith(code)


def refused_first(name):
    """A test, and a copy of its first call that is sent ahead of it."""
    test = valid_only(name)
    call = json.loads(json.dumps(test["engineNewPayloads"][0]))
    test["engineNewPayloads"].insert(0, call)
    return test, call


def test_version_one_after_paris_gives_an_invalid_payload_and_no_error():
    test, call = refused_first("cancun")
    later = ("withdrawals", "blobGasUsed", "excessBlobGas")
    call["params"] = [{key: each for key, each in call["params"][0].items() if key not in later}]
    call.update(newPayloadVersion="1", validationError="BlockException.INVALID_BLOCK_HASH")
    assert result_of(test).status == "pass"


@pytest.mark.parametrize("place", [1, 2, 3, "withdrawals", "blobGasUsed", "excessBlobGas"])
def test_null_counts_as_not_provided(place):
    test, call = refused_first("prague")
    holder = call["params"] if isinstance(place, int) else call["params"][0]
    holder[place] = None
    call["errorCode"] = "-32602"
    assert result_of(test).status == "pass"


def test_an_empty_transaction_gives_an_invalid_payload_and_no_error():
    test, call = refused_first("paris")
    call["params"][0]["transactions"] = ["0x"]
    [mismatch] = result_of(test).mismatches
    assert mismatch.claim == "engineNewPayloads[0].validationError"
    assert "does not decode" in mismatch.found


def test_version_two_also_serves_paris():
    test = valid_only("paris")
    test["engineNewPayloads"][0]["newPayloadVersion"] = "2"
    assert result_of(test).status == "pass"


def test_a_shared_genesis_needs_its_folder():
    result = result_of(own("engine/shared_genesis", "account_created"))
    assert result.status == "unsupported"
    assert "pre_alloc/" in result.reason


def test_every_claim_of_a_difference_is_checked(tmp_path):
    shutil.copytree(FIXTURES / "engine" / "pre_alloc", tmp_path / "pre_alloc")

    def status(test):
        (tmp_path / "test.json").write_text(json.dumps({"test": test}))
        [fixture] = ethfixtures.load(tmp_path / "test.json")
        return ethfixtures.verify(fixture)[0].status

    test = own("engine/shared_genesis", "account_deleted")
    changes = test["postStateDiff"]
    assert status(test) == "pass"
    assert None in changes.values()
    for left_out in changes:
        rest = {key: value for key, value in changes.items() if key != left_out}
        assert status(test | {"postStateDiff": rest}) == "fail"
    for path, holder, key in leaves(changes):
        if (original := holder[key]) is not None:
            holder[key] = another(original)
            assert status(test) == "fail", path
            holder[key] = original


def test_a_group_that_holds_only_the_inputs_of_its_genesis(corpus):
    folder = corpus / "spec-tests/benchmark/blockchain_tests_engine_x/benchmark"
    [path] = folder.rglob("selfdestruct_created.json")
    test = next(each for each in ethfixtures.load(path) if each.name.endswith("value_1M]"))
    assert test.group.genesis is None
    assert ethfixtures.verify(test)[0].status == "pass"
