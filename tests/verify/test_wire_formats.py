"""Transaction, RLP, key and signing tests."""

from collections import Counter

import pytest

from ethfixtures.wire.decoding import MAX_DEPTH
from tests.samples import (
    ABSENT,
    FIXTURES,
    changed,
    nudged,
    own,
    results,
    results_under,
    wrong_claims,
)
from tests.wire.test_decoding import nested

TOO_LITTLE_GAS = "TransactionException.INTRINSIC_GAS_TOO_LOW"


def tally(path):
    return Counter(result.status for result in results_under(path))


@pytest.mark.parametrize(
    ("path", "count"),
    [("transaction", 44), ("rlp", 11), ("basic/key_address.json", 1), ("basic/signing.json", 2)],
)
def test_own_cases_pass(path, count):
    assert tally(FIXTURES / path) == {"pass": count}


@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("testdata/TransactionTests", 2509),
        ("spec-tests/fixtures/transaction_tests", 19),
        ("testdata/RLPTests", 54),
        ("testdata/BasicTests/txtest.json", 2),
    ],
)
def test_published_cases_pass(corpus, path, count):
    assert tally(corpus / path) == {"pass": count}


def test_only_the_signatures_of_the_published_keys_are_wrong(corpus):
    found = results_under(corpus / "testdata/BasicTests/keyaddrtest.json")
    wrong = [[mismatch.claim for mismatch in result.mismatches] for result in found]
    assert wrong == [["sig_of_emptystring"]] * 2


@pytest.mark.parametrize(
    ("file", "name", "where", "value", "claim"),
    [
        ("transaction/types", "blob", "txbytes", nudged, "sender"),
        ("transaction/types", "blob", "result.Osaka.hash", nudged, "hash"),
        ("transaction/types", "blob", "result.Osaka.hash", ABSENT, "hash"),
        ("transaction/types", "blob", "result.Osaka.sender", nudged, "sender"),
        ("transaction/types", "blob", "result.Osaka.intrinsicGas", nudged, "intrinsicGas"),
        ("transaction/types", "blob", "result.Osaka.exception", TOO_LITTLE_GAS, "exception"),
        ("transaction/types", "blob", "result.Osaka", {}, "exception"),
        ("transaction/types", "blob", "result.Shanghai.exception", TOO_LITTLE_GAS, "exception"),
        ("transaction/types", "blob", "result.Shanghai.hash", "0x" + "11" * 32, "hash"),
        ("transaction/types", "blob", "result.Shanghai.sender", "0x" + "11" * 20, "sender"),
        ("transaction/types", "blob", "config", {"chainid": "0x05"}, "exception"),
        (
            "transaction/rules",
            "padded_nonce",
            "result.Osaka.exception",
            "TransactionException.RLP_LEADING_ZEROS_VALUE",
            "exception",
        ),
        ("transaction/anzeon", "fee_delegated", "txbytes", nudged, "exception"),
        ("transaction/layouts", "older_layout", "Byzantium.hash", nudged, "hash"),
        ("transaction/layouts", "older_layout", "Byzantium.sender", nudged, "sender"),
        ("transaction/layouts", "older_layout", "Byzantium", {}, "exception"),
        ("transaction/layouts", "vectors", "result.Osaka.0.hash", nudged, "hash"),
        ("transaction/layouts", "vectors", "result.Osaka.1.exception", "TR_NoFunds", "exception"),
        ("rlp/items", "nested", "out", nudged, "out"),
        ("rlp/items", "nested", "in", ["trie"], "in"),
        ("rlp/items", "wide_number", "in", nudged, "out"),
        ("rlp/items", "sound", "in", "INVALID", "in"),
        ("rlp/items", "sound", "out", lambda out: out + "00", "in"),
        ("rlp/items", "wrapped_byte", "in", "VALID", "in"),
        ("rlp/items", "wrapped_byte", "in", "A", "out"),
        ("basic/key_address", 0, "seed", nudged, "key"),
        ("basic/key_address", 0, "key", nudged, "key"),
        ("basic/key_address", 0, "addr", nudged, "addr"),
        *(
            ("basic/key_address", 0, f"sig_of_emptystring.{part}", nudged, "sig_of_emptystring")
            for part in "vrs"
        ),
        *(
            ("basic/signing", 0, field, 1, "unsigned")
            for field in ("nonce", "gasprice", "startgas", "value")
        ),
        *(("basic/signing", 0, field, nudged, "signed") for field in ("to", "data")),
        ("basic/signing", 0, "unsigned", nudged, "unsigned"),
        ("basic/signing", 0, "key", nudged, "signed (its sender)"),
        ("basic/signing", 0, "signed", nudged, "signed (its sender)"),
        ("basic/signing", 0, "signed", "c0", "signed"),
    ],
)
def test_a_changed_claim_fails(file, name, where, value, claim):
    assert wrong_claims(*results(own(file, name))) == []
    assert claim in wrong_claims(*results(changed(own(file, name), where, value)))


def test_any_reason_asks_only_for_a_rejection():
    test = changed(own("transaction/rules", "last_nonce"), "result.Osaka.exception", TOO_LITTLE_GAS)
    assert [result.status for result in results(test, any_reason=True)] == ["pass"]


def test_an_unknown_fork_costs_no_other_case():
    test = changed(own("transaction/rules", "last_nonce"), "result.Atlantis", {})
    assert [result.status for result in results(test)] == ["pass", "unsupported"]


def test_nesting_past_our_limit_is_not_taken_for_invalid():
    [result] = results({"in": "INVALID", "out": nested(MAX_DEPTH + 1).hex()})
    assert result.status == "unsupported"


def test_a_key_of_zero_is_malformed():
    [result] = results(changed(own("basic/signing", 0), "key", "00" * 32))
    assert (result.status, result.reason) == ("malformed", "key: not a secp256k1 secret key")
