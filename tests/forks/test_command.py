"""`ethfixtures forks`."""

import json

import pytest

from ethfixtures.forks.names import FORKS
from tests.forks.test_networks import LONDON
from tests.runs import invoke, write


def rows(*arguments):
    return json.loads(invoke("forks", "--json", *arguments).stdout)


def test_it_lists_every_fork_and_the_overrides():
    text = invoke("forks").stdout
    assert [line.split()[0] for line in text.splitlines()[: len(FORKS)]] == list(FORKS)
    assert "also called Merge" in text
    assert "+1283" in text


def test_it_shows_what_a_fork_has():
    shown = rows("Anzeon+7939")
    assert shown["opcode 0x1e"] == "CLZ, gas 5"
    assert shown["precompile 0xb00001"] == "bls_possession, gas 45000"
    assert (shown["max_code_size"], shown["stablenet.council"]) == ("253952", "0x1004")


def test_it_shows_only_what_differs():
    assert rows("Anzeon", "Boho") == {
        "delegates_fees": ["no", "yes"],
        "precompile 0x000100": ["none", "p256_verify, gas 6900"],
    }
    assert "same rules" in invoke("forks", "Constantinople", "Constantinople+1283").stdout


def test_it_shows_the_schedule_of_a_fork_file(here):
    write("Ours.json", LONDON | {"londonBlock": 5})
    assert "Berlin, then London from block 5" in rows("--fork-file", "Ours.json")["Ours"]


def test_a_name_in_the_wrong_case_gets_a_hint():
    assert "did you mean Cancun" in invoke("forks", "cancun").stderr


@pytest.mark.parametrize("arguments", [["Tokyo"], ["Berlin+1"], ["Paris"] * 3, ["--fork-file=no"]])
def test_a_wrong_call(arguments):
    assert invoke("forks", *arguments).exit_code == 2
