"""Difficulty, proof-of-work and genesis vectors."""

import json
import re

import pytest

from ethfixtures import Config
from tests.chain.support import unnoticed_changes
from tests.samples import claims, own, result_of

NOTHING = re.compile("(?!)")


@pytest.fixture
def flat():
    return own("difficulty/adjustment", "adjustment")["Byzantium"]["9s_1_uncles"]


def test_a_wrong_difficulty_fails(flat):
    assert result_of({"Byzantium": {"case": flat}}).status == "pass"
    flat["currentDifficulty"] = hex(int(flat["currentDifficulty"], 16) + 1)
    assert claims({"Byzantium": {"case": flat}}) == ["currentDifficulty"]


def test_a_flat_vector_takes_its_rules_from_the_config(flat):
    assert result_of(flat).status == "unsupported"
    assert result_of(flat, config=Config(network="Byzantium")).status == "pass"
    assert result_of(flat, config=Config(chain={"byzantiumBlock": 12_000_000})).status == "pass"
    assert result_of(flat, config=Config(chain={"byzantiumBlock": 12_000_001})).status == "fail"


def test_a_bomb_too_big_to_compute_is_refused(flat):
    flat["currentBlockNumber"] = hex(2**200)
    assert result_of({"Frontier": {"case": flat}}).status == "unsupported"


def test_every_value_of_the_mainnet_genesis_is_checked(corpus):
    test = json.loads((corpus / "testdata/BasicTests/genesishashestest.json").read_text())
    assert unnoticed_changes(test, NOTHING) == []


def test_a_genesis_from_balances():
    genesis = own("blockchain/uncles", "uncles")
    balances = {address: int(each["balance"], 16) for address, each in genesis["pre"].items()}
    test = {"inputs": balances, "result": genesis["genesisRLP"]}
    assert result_of(test).status == "pass"
    assert claims(test | {"inputs": dict.fromkeys(balances, 1)}) == ["result"]
