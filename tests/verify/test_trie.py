"""Trie, trie order and hex-prefix tests."""

import pytest

from tests.samples import FIXTURES, changed, own, result_of, results_under

OWN = FIXTURES / "trie"


def test_own_cases_pass():
    assert [result.status for result in results_under(OWN)] == ["pass"] * 17


@pytest.mark.parametrize(
    ("path", "count"), [("TrieTests", 26), ("BasicTests/hexencodetest.json", 12)]
)
def test_published_cases_pass(corpus, path, count):
    found = results_under(corpus / "testdata" / path)
    assert [result.status for result in found] == ["pass"] * count


@pytest.mark.parametrize(
    ("file", "name", "where", "value", "claim"),
    [
        ("roots", "value_in_a_branch", "root", "0x" + "11" * 32, "root"),
        ("roots", "value_in_a_branch", "in.sea", "2", "root"),
        ("roots", "value_in_a_branch", "in.sea", None, "root"),
        ("roots", "last_write_wins", "in.3.0", "ebb", "root"),
        ("roots", "extensions_are_joined", "in.3.1", "kept", "root"),
        ("roots_secureTrie", "last_write_wins", "root", "0x" + "11" * 32, "root"),
        ("roots_secureTrie", "last_write_wins", "in.3.1", "low", "root"),
        ("order", "keys_that_share_a_prefix", "in.3", "bays", "tests[0][2]"),
        ("order", "keys_that_share_a_prefix", "tests.2.0", "b", "tests[2][1]"),
        ("order", "keys_that_share_a_prefix", "tests.4.1", "", "tests[4][1]"),
        ("order", "keys_that_share_a_prefix", "tests.7.2", "bay", "tests[7][2]"),
        ("hex_prefix", "odd_leaf", "seq.0", 1, "out"),
        ("hex_prefix", "odd_leaf", "term", False, "out"),
        ("hex_prefix", "odd_leaf", "out", "30ae", "out"),
    ],
)
def test_changing_one_claim_fails(file, name, where, value, claim):
    test = own(f"trie/{file}", name)
    assert result_of(test).status == "pass"
    result = result_of(changed(test, where, value))
    assert (result.status, result.mismatches[0].claim) == ("fail", claim)


def test_a_file_named_secure_must_hash_its_keys(tmp_path):
    path = tmp_path / "roots_secureTrie.json"
    path.write_bytes((OWN / "roots.json").read_bytes())
    assert {result.status for result in results_under(path)} == {"fail"}


def test_a_nibble_out_of_range_is_malformed():
    assert result_of({"seq": [16], "term": False, "out": "0010"}).status == "malformed"


@pytest.mark.parametrize(("longest", "status"), [(96, "fail"), (97, "unsupported")])
def test_the_deepest_trie_is_run_and_a_deeper_one_is_refused(longest, status):
    keys = ["0x" + "00" * length + last for length in range(longest) for last in ("01", "10")]
    keys = [key for key in keys if len(key) <= 130 or key.endswith("1")]
    test = {"in": dict.fromkeys(keys, "value"), "root": "0x" + "11" * 32}
    assert result_of(test).status == status
