import pytest

from ethfixtures.models.legacy_rejections import LEGACY_NAMES
from ethfixtures.models.rejections import Rejection, accepted_reasons


@pytest.mark.parametrize(
    ("expected", "names"),
    [
        ("TransactionException.SENDER_NOT_EOA", "SENDER_NOT_EOA"),
        (
            "BlockException.INVALID_GAS_USED|TransactionException.NONCE_OVERFLOW",
            "INVALID_GAS_USED NONCE_OVERFLOW",
        ),
        ("TransactionException.NONCE_TOO_BIG", "NONCE_TOO_BIG NONCE_IS_MAX"),
        ("TransactionException.TYPE_2_TX_PRE_FORK", "TYPE_2_TX_PRE_FORK TYPE_NOT_SUPPORTED"),
        (
            "BlockException.IMPORT_IMPOSSIBLE_SHANGHAI",
            "IMPORT_IMPOSSIBLE_SHANGHAI INCORRECT_BLOCK_FORMAT",
        ),
        ("SenderNotEOAorNoCASH", "SENDER_NOT_EOA INSUFFICIENT_ACCOUNT_FUNDS"),
        ("TR_IntrinsicGas", "INTRINSIC_GAS_TOO_LOW INTRINSIC_GAS_BELOW_FLOOR_GAS_COST"),
    ],
)
def test_a_name_accepts_its_rule_and_no_other(expected, names):
    assert accepted_reasons(expected) == {Rejection[name] for name in names.split()}


@pytest.mark.parametrize("expected", ["out of gas", "TR_NoFunds|too poor"])
def test_free_text_accepts_any_rejection(expected):
    assert accepted_reasons(expected) is None


def test_every_name_is_understood():
    assert all(reason in accepted_reasons(reason.value) for reason in Rejection)
    assert all(accepted_reasons(name) for name in LEGACY_NAMES)
