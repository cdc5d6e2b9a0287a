"""Cases whose gas is too plentiful to bound what they hold."""

import pytest

from ethfixtures.evm.limits import MEMORY_LIMIT
from tests.runs import calling
from tests.samples import own, result_of

CALL_WITH_ALL_GAS = "5f5f5f5f5f{}5af150"
CALL_SOURCE = CALL_WITH_ALL_GAS.format("60aa")
CALL_SELF = CALL_WITH_ALL_GAS.format("30")
RETURN_512_MIB = "0x63200000005ff3"


@pytest.mark.parametrize(
    ("code", "is_refused"), [(CALL_SOURCE + CALL_SELF, True), (CALL_SOURCE * 6, False)]
)
def test_return_data_counts_for_as_long_as_a_frame_keeps_it(code, is_refused):
    test = own("state/add", "add")
    fields, [entry] = test["transaction"], test["post"]["Cancun"]
    del entry["txbytes"]
    test["post"] = {"Cancun": [entry]}
    test["env"]["currentGasLimit"] = fields["gasLimit"][0] = hex(2**50)
    test["pre"][fields["to"]]["code"] = "0x" + code
    test["pre"]["0x" + "aa".zfill(40)] = {"code": RETURN_512_MIB}
    assert ("MiB of memory and state" in result_of(test).reason) == is_refused


@pytest.mark.parametrize(
    "body",
    ["5a5a5d", "5a5f5d", "5a5a55", "5a5450", "5a3150", "5f5f5ff050", "5f5fa0"],
    ids=["transient", "journal", "writes", "reads", "accounts", "creations", "logs"],
)
def test_what_the_state_holds_counts(body):
    """Memory takes all but 8 MiB of the limit. It is never written, and so takes no room."""
    reserve = f"63{MEMORY_LIMIT - 2**23:08x}5150"
    test = calling(f"0x{reserve}5b{body}600756", gas=2**60)
    result = result_of(test)
    assert (result.status, "MiB of memory and state" in result.reason) == ("unsupported", True)
