"""A rejection gives its figures."""

import pytest

from tests.runs import calling
from tests.samples import changed, own, result_of


@pytest.mark.parametrize(
    ("where", "value", "words"),
    [
        ("transaction.gasLimit.0", "0x5207", "it has 20999 gas and needs 21000"),
        ("transaction.nonce", "0x05", "the transaction's nonce, 5, is above the sender's, 0"),
        ("env.currentGasLimit", "0x5208", "the gas, 1000000, is above the block's room, 21000"),
        ("env.currentBaseFee", "0x0b", "the base fee, 11, is above the fee cap, 10"),
        ("transaction.value.0", hex(10**30), f"the cost, {10**30 + 10**7}, is above the balance"),
        ("transaction.gasPrice", "0x:bigint 0x" + "f" * 5000, "the cost, a number of 20020 bits"),
    ],
)
def test_the_figures_of_the_rule(where, value, words):
    assert words in result_of(changed(calling("0x"), where, value)).reason


def test_both_chain_ids_and_what_sets_ours():
    test = own("state/add", "add")
    test |= {"post": {"Cancun": test["post"]["Cancun"]}, "config": {"chainid": "0x05"}}
    reason = result_of(test).reason
    assert "it is for chain 1, and this is chain 5 (config.chainid sets that)" in reason
