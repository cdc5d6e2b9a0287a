import json
import pickle
from pathlib import Path

import pytest
from attrs import evolve

from ethfixtures.models.account import Account
from ethfixtures.models.text import dumps, loads
from tests.models.samples import SENDER, load_one, state

FILES = sorted((Path(__file__).parents[2] / "fixtures").rglob("*.json"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_our_files_survive_dumping_and_pickling(file):
    fixtures = loads(file.read_bytes())
    copies = pickle.loads(pickle.dumps(fixtures))
    assert copies == fixtures
    assert json.loads(dumps(copies)) == json.loads(file.read_bytes())


def test_spellings_unknown_fields_and_bad_tests_are_kept():
    odd = state() | {"out": None, "config": {"chainId": 5, "ethash": {}}}
    odd["pre"] = {SENDER.upper(): {"wei": 7, "code": None, "storage": {"1": "0x0"}, "x": [1.5]}}
    odd["post"]["Berlin"][0]["expectException"] = ""
    content = {"odd": odd, "bad": state() | {"env": 3}, "other": {"a": 1}}
    assert json.loads(dumps(loads(json.dumps(content)))) == content


def test_a_change_is_written_and_the_rest_keeps_its_spelling():
    content = state() | {"out": "0x"}
    content["env"] |= {"currentNumber": "1", "currentBaseFee": "7"}
    test = load_one(content)
    env = evolve(test.env, timestamp=256, base_fee=None, difficulty=1)
    pre = {b"\x01" * 20: Account(balance=1, extra=2)}
    content["env"] |= {"currentTimestamp": "0x0100", "currentDifficulty": "0x01"}
    del content["env"]["currentBaseFee"]
    account = {"nonce": "0x00", "balance": "0x01", "code": "0x", "storage": {}, "extra": "0x02"}
    content["pre"] = {"0x" + "01" * 20: account}
    assert json.loads(dumps(evolve(test, name="new", env=env, pre=pre))) == {"new": content}


def test_a_model_built_in_python_is_spelled_like_eest():
    assert json.loads(dumps(evolve(load_one(state()), origin=None))) == {"sample": state()}


def test_two_fixtures_of_one_name_are_refused():
    with pytest.raises(ValueError, match="named 'sample'"):
        dumps([load_one(state())] * 2)
