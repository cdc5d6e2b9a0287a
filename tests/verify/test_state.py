"""Running state tests: forks, configs, statuses, and the functions of the Go framework."""

import json

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures import Rejection, Scheme, Subtest
from ethfixtures.models.config import BlobSchedule, Config
from ethfixtures.models.state import Indexes
from tests.samples import FIXTURES, entry_of, result_of
from tests.verify.test_state_claims import single_cases

OWN = FIXTURES / "state"
[ADD] = ethfixtures.load(OWN / "add.json")
OSAKA = Subtest("Osaka", 0)


def under(name, test=ADD, **changes):
    return evolve(test, post={name: (evolve(test.post["Osaka"][0], **changes),)})


def own_test(file, wanted):
    return next(test for test in ethfixtures.load(OWN / file) if wanted(test))


def test_own_cases_pass_under_every_variant_and_cover_every_fork():
    results = [
        result
        for test in ethfixtures.load(OWN)
        for result in ethfixtures.verify(test, schemes=Scheme)
    ]
    assert [result for result in results if result.status != "pass"] == []
    assert {result.scheme for result in results} == set(Scheme)
    assert {result.fork for result in results} >= {"Frontier", "Constantinople", "Osaka", "BPO4"}


def test_subtests_come_in_file_order():
    forks = json.loads((OWN / "add.json").read_text(encoding="utf-8"))["add"]["post"]
    assert [subtest.fork for subtest in ADD.subtests()] == list(forks)


def test_a_result_names_its_case_and_root():
    result = ethfixtures.verify_state(ADD, OSAKA, scheme="path/snap")
    assert result.id == f"{OWN / 'add.json'}::add/Osaka/0"
    assert (result.status, result.scheme) == ("pass", "path/snap")
    assert result.state_root == ADD.post["Osaka"][0].state_root


def test_executing_checks_nothing():
    execution = ethfixtures.execute_state(under("Osaka", state_root=bytes(32)), OSAKA)
    assert execution.world.root == ADD.post["Osaka"][0].state_root
    assert execution.world.accounts()[ADD.transaction.to].storage == {0: 2}


@pytest.mark.parametrize(
    ("expected", "nonce", "any_reason", "holds"),
    [
        (None, 0, False, True),
        (None, 5, False, False),
        ("TR_NonceTooHigh", 0, False, False),
        ("TR_NonceTooHigh", 5, False, True),
        ("TR_NoFunds", 5, False, False),
        ("TR_NoFunds", 5, True, True),
        ("TR_NoFunds|TransactionException.NONCE_MISMATCH_TOO_HIGH", 5, False, True),
        ("something we have never heard of", 5, False, True),
    ],
)
def test_check_error(expected, nonce, any_reason, holds):
    test = under("Osaka", exception=expected, transaction_bytes=None)
    test = evolve(test, transaction=evolve(test.transaction, nonce=nonce))
    execution = ethfixtures.execute_state(test, OSAKA)
    assert (ethfixtures.check_error(test, OSAKA, execution, any_reason=any_reason) == ()) == holds


def test_a_rejection_gives_every_rule_broken():
    fields = evolve(ADD.transaction, nonce=5, gas_limit=(1,), value=(2**200,), gas_price=0)
    test = evolve(under("Osaka", transaction_bytes=None), transaction=fields)
    assert ethfixtures.execute_state(test, OSAKA).reasons == {
        Rejection.NONCE_MISMATCH_TOO_HIGH,
        Rejection.INTRINSIC_GAS_TOO_LOW,
        Rejection.INTRINSIC_GAS_BELOW_FLOOR_GAS_COST,
        Rejection.INSUFFICIENT_ACCOUNT_FUNDS,
        Rejection.INSUFFICIENT_MAX_FEE_PER_GAS,
    }


@pytest.mark.parametrize("name", ["Osakaa", "osaka", "Bogota", "Osaka+9999", "Osaka+", ""])
def test_an_unknown_fork_is_unsupported_even_where_an_exception_is_expected(name):
    [result] = ethfixtures.verify(under(name, exception="anything"))
    assert result.status == "unsupported"


def test_merge_is_paris():
    [result] = ethfixtures.verify(evolve(ADD, post={"Merge": ADD.post["Paris"]}))
    assert (result.status, result.fork) == ("pass", "Merge")


@pytest.mark.parametrize("indexes", [Indexes(data=1), Indexes(gas=1), Indexes(value=-1)])
def test_an_index_out_of_range_is_malformed(indexes):
    [result] = ethfixtures.verify(under("Osaka", indexes=indexes, exception="anything"))
    assert result.status == "malformed"


def test_a_test_without_cases_is_malformed():
    assert [result.status for result in ethfixtures.verify(evolve(ADD, post={}))] == ["malformed"]


def test_the_chain_id_of_the_config_is_honoured():
    test = own_test("london.json", lambda test: test.transaction.max_fee_per_gas)
    execution = ethfixtures.execute_state(evolve(test, config=Config(5)), test.subtests()[-1])
    assert Rejection.INVALID_CHAINID in execution.reasons


def test_the_blob_schedule_of_the_config_is_honoured():
    test = own_test("cancun.json", lambda test: test.transaction.blob_hashes)
    subtest = Subtest("Cancun", 0)
    too_many = Rejection.TYPE_3_TX_BLOB_COUNT_EXCEEDED
    assert too_many not in ethfixtures.execute_state(test, subtest).reasons
    test = evolve(test, config=Config(1, {"Cancun": BlobSchedule(0, 0, 1)}))
    assert too_many in ethfixtures.execute_state(test, subtest).reasons


def test_a_crash_is_no_rejection():
    class Broken(ethfixtures.Engine):
        def execute(self, case):
            raise KeyError("oops")

    [result] = ethfixtures.verify(under("Osaka", exception="anything"), engine=Broken())
    assert (result.status, result.reason) == ("error", "KeyError: 'oops'")


def test_a_value_too_wide_to_decode_is_rejected_and_still_compared():
    import rlp

    test = next(single_cases(OWN / "add.json"))
    entry = entry_of(test)
    items = rlp.decode(bytes.fromhex(entry["txbytes"][2:]))
    items[4] = (2**256).to_bytes(33)
    entry["txbytes"] = "0x" + rlp.encode(items).hex()
    entry["expectException"] = "TransactionException.RLP_INVALID_VALUE"
    del test["transaction"]["sender"], test["transaction"]["secretKey"]

    def claims(value):
        test["transaction"]["value"] = [f"0x:bigint {value:#x}"]
        return {each.claim for each in result_of(test).mismatches} & {"txbytes", "expectException"}

    assert claims(2**256) == set()
    assert claims(2**256 + 1) == {"txbytes"}
