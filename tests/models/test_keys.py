"""Keys in another letter case, near misses, and keys that nobody knows."""

import json

import pytest
from attrs import evolve

from ethfixtures import dumps, loads
from ethfixtures.forks.chain_config import THRESHOLDS
from ethfixtures.models.config import CHAIN_KEYS
from tests.models.samples import ROOT, SENDER, load_one, state
from tests.runs import run_command, state_test, write
from tests.samples import FIXTURES, claims, loaded, own, result_of

FILES = [file for file in sorted(FIXTURES.rglob("*.json")) if file.parent.name != "pre_alloc"]
# Their own keys are names or data, not fields.
BY_NAME = {"post", "result", "blobSchedule", "in", "params"}


def chain():
    return own("blockchain/forks", "two_blocks_Paris")


def shouted(value, are_fields=True):
    if isinstance(value, list):
        return [shouted(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key.upper() if are_fields and key[0].islower() else key: (
            item if key == "_info" else shouted(item, key not in BY_NAME and key[0].islower())
        )
        for key, item in value.items()
    }


def first_test(file):
    content = json.loads(file.read_bytes())
    return content[0] if isinstance(content, list) else next(iter(content.values()))


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_another_letter_case_is_the_known_key_and_is_kept(file):
    plain = loaded(first_test(file))
    loud = loaded(written := shouted(first_test(file)))
    if getattr(plain, "config", None) and "anzeon" in plain.config.chain:  # Held as JSON.
        assert result_of(written).status == "pass"
    else:
        assert loud == plain
    assert json.loads(dumps(loud)) == {"test": written}


def test_a_claim_in_another_case_is_checked():
    test = chain()
    test["poststate"] = test.pop("postState") | {SENDER: {"balance": "0x01"}}
    assert claims(test) == [f"postState[{SENDER}]"]


def test_a_setting_in_another_case_is_followed():
    test = load_one(state() | {"config": {"ChainID": 5, "LONDONBLOCK": 3}})
    assert (test.config.chain_id, test.config.chain, test.unchecked) == (5, {"londonBlock": 3}, ())


def test_a_change_goes_under_the_files_own_key():
    content = state()
    content["env"]["CurrentNumber"] = content["env"].pop("currentNumber")
    test = load_one(content)
    content["env"]["CurrentNumber"] = "0x09"
    assert json.loads(dumps(evolve(test, env=evolve(test.env, number=9)))) == {"sample": content}


@pytest.mark.parametrize(
    "slip", ["postStat", "psotState", "postSttate", "post_state", "postState ", "pistState"]
)
def test_a_near_miss_is_malformed(slip):
    test = chain()
    test[slip] = test.pop("postState")
    assert loaded(test).reason == f"postState: missing (is it misspelt as {slip!r}?)"


@pytest.mark.parametrize(
    ("test", "meant"),
    [
        (state() | {"config": {"chainidd": 1}}, "config.chainid"),
        (state() | {"config": {"londnBlock": 0}}, "config.londonBlock"),
        (state_test(expectedException="x"), "post.Cancun[0].expectException"),
        (state_test(reciept={}), "post.Cancun[0].receipt"),
        (chain() | {"blocks": [{"rlp": "0x", "expectExceptionAL": "x"}]}, "expectExceptionALL"),
        ({"txbytes": "0x01", "result": {"Berlin": {"sendr": SENDER}}}, "result.Berlin.sender"),
    ],
)
def test_a_near_miss_at_any_depth(test, meant):
    assert f"{meant}: missing (is it misspelt" in loaded(test).reason


@pytest.mark.parametrize(
    "key", ["postStateDiff", "postStateRoot", "//postState", "_postState", "witness"]
)
def test_another_word_is_only_unchecked(key):
    test = chain()
    test[key] = test.pop("postState")
    result = result_of(test)
    assert (result.status, result.unchecked) == ("pass", (key,))
    assert str(result).endswith(f"(unchecked: {key})")


def test_a_near_miss_beside_the_known_key_is_only_unchecked():
    assert loaded(chain() | {"postStat": {}}).unchecked == ("postStat",)


def test_one_key_in_two_cases_is_malformed():
    assert "postState is given under two names" in loaded(chain() | {"poststate": {}}).reason


def test_an_unknown_setting_is_kept_and_listed():
    test = load_one(state() | {"config": {"colour": 1, "eip160Block": 0, "ethash": {}}})
    assert test.unchecked == ("config.colour", "config.eip160Block")
    assert test.config.chain == {"colour": 1, "eip160Block": 0, "ethash": {}}
    assert set(CHAIN_KEYS) >= THRESHOLDS


def test_the_inert_fields_of_published_suites_are_known():
    test = state_test()
    test["env"] |= {"currentBeaconRoot": ROOT, "currentWithdrawalsRoot": ROOT}
    test["env"] |= {"parentBlobGasUsed": "0x2000", "parentExcessBlobGas": "0x1000"}
    result = result_of(test)
    assert (result.status, result.unchecked) == ("pass", ())


def test_the_command_and_its_reports_name_an_unknown_key(here):
    write("a.json", {"a": state_test() | {"config": {"colour": 1}}})
    done = run_command("a.json", "--junit", "out.xml", "--html", "out.html")
    assert done.code == 0
    for text in done.text, (here / "out.xml").read_text(), (here / "out.html").read_text():
        assert "config.colour" in text


@pytest.mark.parametrize("escape", ["\\u003a", "\\u003A"])
def test_a_repeated_key_is_seen_beside_an_escaped_colon(escape):
    text = json.dumps({"a": state()}).replace("note:", f"note{escape}")
    assert loads(text)[0].format == "state"
    assert "given twice" in loads(text.replace('"hash"', '"hash": "0x", "hash"'))[0].reason


def test_one_and_true_are_different_values():
    text = json.dumps({"a": state()}).replace('"gas": 0', '"gas": false, "gas": 0')
    assert "indexes.gas: given twice" in loads(text)[0].reason
