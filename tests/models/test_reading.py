import json
import subprocess
import sys

import pytest

from ethfixtures.models.account import Account
from ethfixtures.models.base import Malformed, Unsupported
from ethfixtures.models.config import BlobSchedule
from ethfixtures.models.reading import read_fixtures
from ethfixtures.models.state import Subtest
from ethfixtures.models.text import loads
from tests.models.samples import ROOT, SENDER, load_one, state
from tests.samples import FIXTURES

TEXT = json.dumps({"sample": state()}, indent=1)
GOOD = json.dumps(state())


def test_a_state_test_has_decoded_values():
    test = load_one(state())
    assert (test.format, test.name, test.path) == ("state", "sample", "sample.json")
    assert test.pre == {b"\xab" * 20: Account(0, 255, b"", {26: 11})}
    assert (test.transaction.to, test.transaction.data) == (None, (b"\xc0\xde",))
    assert (test.env.gas_limit, test.env.base_fee) == (1_000_000, None)
    assert test.subtests() == (Subtest("Berlin", 0),)
    assert test.unchecked == ()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('{\n "sample"', '\ufeff{\n "sample"'),
        ("\n", "\r\n"),
        (SENDER, SENDER.upper()),
        (SENDER, SENDER[2:]),
        ('"0xc0de"', '"0xC0DE"'),
        ('"0xff"', '"255"'),
        ('"0xff"', "255"),
        ('"0xff"', "255.0"),
        ('"0x1a"', '"1a"'),
        ('"0x0b"', '"b"'),
        ('"0x1a"', f'"{26:064x}"'),
        ('"0x00"', '"0x"'),
        ('"to": ""', '"to": null'),
        ('"code": "0x"', '"code": null'),
        ('"code": "0x",', ""),
        ('"balance"', '"wei"'),
        ('"gasPrice": "0x0a"', '"gasPrice": "0x0a", "gasPrice": "0x0a"'),
    ],
)
def test_other_spellings_give_the_clean_result(old, new):
    assert old in TEXT
    assert loads(TEXT.replace(old, new)) == loads(TEXT)


def test_an_oversized_number_is_kept():
    (test,) = loads(TEXT.replace('"0x5208"', f'"0x:bigint {2**256:#x}"'))
    assert test.transaction.gas_limit == (2**256,)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"0xff"', "true", f"pre.{SENDER}.balance: expected a whole number"),
        ('"0xff"', "-1", "balance: expected a whole number"),
        ('"0xff"', "1e18", "balance: 1e+18 may have been rounded"),
        ('"0xff"', '"0xf_f"', "balance: expected a number"),
        ('"0xff"', f'"{2**256}"', "balance: expected a number of at most 256 bits"),
        ('"0xc0de"', '"0xc0d"', "transaction.data[0]: expected hex digits in pairs"),
        ('["0x5208"]', '"0x5208"', "transaction.gasLimit: expected a list"),
        (f'"hash": "{ROOT}"', '"hash": "0x01"', "post.Berlin[0].hash: expected a hash of 32"),
        ('"currentNumber": "0x01", ', "", "env.currentNumber: missing"),
        ('"post"', '"pots"', "post: missing"),
        ('"hash"', '"hash": "0x00", "hash"', "post.Berlin[0].hash: given twice"),
        ('"0x1a"', '"1a": "0x01", "0x1a"', "storage: '0x1a' is the same key as '1a'"),
        ('"balance"', '"wei": "1", "balance"', "balance is given under two names"),
        ('"0xff"', "[" * 100_000 + "]" * 100_000, "nested too deeply"),
        (GOOD, "7", "expected an object"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_test_names_its_fault_and_costs_no_other(old, new, reason):
    assert old in GOOD
    bad, good = loads(f'{{"bad": {GOOD.replace(old, new)}, "good": {GOOD}}}', path="a.json")
    assert (type(bad), bad.name, bad.path) == (Malformed, "bad", "a.json")
    assert reason in bad.reason
    assert good.format == "state"


def test_nesting_is_refused_under_the_recursion_limit_that_py_ecc_sets():
    bottomless = '["]\\"",' * 200_000 + "0" + "]" * 200_000
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(1_000_000)
    try:
        bad, good = loads(f'{{"bad": {{"pre": {bottomless}}}, "good": {GOOD}}}')
    finally:
        sys.setrecursionlimit(limit)
    assert (bad.reason, good.format) == ("JSON nested too deeply", "state")


def test_a_repeated_name_hides_no_test():
    repeated, other = loads(f'{{"a": {GOOD}, "b": {GOOD}, "a": {GOOD}}}')
    assert "repeated" in repeated.reason
    assert other.format == "state"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b" \n", "empty"),
        (b"{}", "no tests"),
        (b"7", "not a JSON object"),
        (TEXT[:-30].encode(), "truncated"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (TEXT.encode("utf-16"), "UTF-16"),
        (TEXT.replace("note", "n\xf6te").encode("latin-1"), "not UTF-8"),
        (b'{\n"a": {},\n}', "line 3"),
        (b"```json\n{}\n```", "line 1, at '```json"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gives_one_value(content, reason):
    (fault,) = loads(content)
    assert isinstance(fault, Malformed)
    assert reason in fault.reason


def test_unknown_fields_are_named():
    test = state()
    test["out"] = "0x"
    test["pre"][SENDER]["colour"] = "red"
    test["post"]["Berlin"][0]["witness"] = {"a": 1}
    assert set(load_one(test).unchecked) == {
        "out",
        f"pre.{SENDER}.colour",
        "post.Berlin[0].witness",
    }


def test_config_keeps_the_keys_of_a_chain_config():
    blobs = {"cancun": {"target": 3, "max": 6, "baseFeeUpdateFraction": 9}}
    test = load_one(state() | {"config": {"chainId": 5, "blobSchedule": blobs, "bohoBlock": 0}})
    assert test.config.chain_id == 5
    assert test.config.blob_schedule == {"cancun": BlobSchedule(3, 6, 9)}
    assert test.config.chain == {"bohoBlock": 0}


@pytest.mark.parametrize(
    ("test", "cases"),
    [
        ({"txbytes": "0x01", "result": {"Berlin": {"hash": ROOT}}}, [("Berlin", 0, b"\x01")]),
        ({"rlp": "0x01", "EIP150": {}}, [("EIP150", 0, b"\x01")]),
        (
            {"txbytes": "0x01", "result": {"Berlin": [{}, {"txbytes": "0x02"}]}},
            [("Berlin", 0, b"\x01"), ("Berlin", 1, b"\x02")],
        ),
    ],
)
def test_each_layout_of_transaction_tests(test, cases):
    assert [(c.fork, c.index, c.transaction_bytes) for c in load_one(test).cases()] == cases


def test_both_layouts_of_difficulty_tests():
    keys = "parentTimestamp parentDifficulty currentTimestamp currentBlockNumber currentDifficulty"
    vector = dict.fromkeys(keys.split(), "7") | {"parentUncles": "0x01"}
    (flat,) = load_one(vector).cases()
    (nested,) = load_one({"_info": {}, "Berlin": {"first": vector}}).cases()
    assert (flat.fork, nested.fork, nested.name) == (None, "Berlin", "first")
    assert flat.vector == nested.vector
    assert flat.vector.parent_has_uncles


def test_a_fault_in_a_payload_has_the_files_own_path():
    test = next(iter(json.loads((FIXTURES / "engine/payloads.json").read_text()).values()))
    test["engineNewPayloads"][0]["params"][0]["gasUsed"] = []
    assert load_one(test).reason.startswith("engineNewPayloads[0].params[0].gasUsed: expected")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ({"a": {"env": {}, "transaction": {}, "expect": []}, "b": {"expect": []}}, "a filler"),
        ({"a": {"env": {}, "exec": {}, "post": {}}}, "VM test"),
        ({"a": {"args": [], "types": []}}, "ABI"),
        ({"a": {"json": {}, "password": ""}}, "key-store"),
        ({"a": {"vectors": {}}}, "EOF"),
        ({"test_count": 0, "test_cases": []}, "an index"),
        ({"name": "package", "version": "1"}, "no known fixture format"),
    ],
)
def test_other_files_say_what_they_are(content, reason):
    (other,) = loads(json.dumps(content))
    assert isinstance(other, Unsupported)
    assert reason in other.reason


def test_only_wanted_tests_are_read():
    content = f'{{"bad": {{"env": 1, "post": 2}}, "good": {GOOD}}}'.encode()
    assert [test.name for test in read_fixtures(content, wanted="good".__eq__)] == ["good"]


def test_loading_a_state_test_imports_no_evm_and_no_other_format():
    code = (
        "import sys, ethfixtures; list(ethfixtures.load(sys.argv[1])); print(*sorted(sys.modules))"
    )
    command = [sys.executable, "-c", code, FIXTURES / "state/add.json"]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "ethfixtures.models.state" in modules
    assert not {"ethfixtures.evm", "ethfixtures.models.blockchain"}.intersection(modules)
