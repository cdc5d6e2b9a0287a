"""A slip in an exception's name never turns the check of the reason off, in any format."""

import json

import pytest
from click.testing import CliRunner

from ethfixtures.cli.evm import main as evm
from tests.runs import run_command, write
from tests.samples import FIXTURES, leaves, own, result_of, results

KEYS = ("expectException", "exception", "validationError")


def first_rejection(file):
    """A test that expects a rejection, and a function that renames its first."""
    for test in json.loads((FIXTURES / f"{file}.json").read_text()).values():
        for path, holder, key in leaves(test):
            if key in KEYS and not path.startswith("/_info"):
                return test, holder, key
    raise AssertionError(file)


@pytest.fixture(
    params=["state/frontier", "blockchain/invalid_blocks", "engine/payloads", "transaction/rules"]
)
def naming(request):
    test, holder, key = first_rejection(request.param)
    right = holder[key].split("|")[0]

    def result(text, **options):
        holder[key] = text.format(right=right, bare=right.partition(".")[2])
        found = results(test, **options)
        return next((each for each in found if each.status != "pass" or each.unchecked), found[0])

    return result, right


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("{right}", "pass"),
        ("{bare}", "pass"),
        (" {right} |", "pass"),
        ("BlockException.FROM_NEXT_YEAR|{right}", "pass"),
        ("UNCLE_IN_CHAIN", "fail"),
        ("BlockException.UNCLE_IN_CHAIN|", "fail"),
        ("|UncleTooOld", "fail"),
        ("|", "fail"),
        ("BlockException_UNCLE_IN_CHAIN", "unsupported"),
        ("BlockException.UNCLE_IN_CHAIN|BlockException.FROM_NEXT_YEAR", "unsupported"),
        ("BlockException.FROM_NEXT_YEAR|some words", "unsupported"),
        ("TransactionException.", "unsupported"),
        ("TransactionException.UNCLE_IN_CHAIN", "unsupported"),
        ("BlokException.UNCLE_IN_CHAIN", "unsupported"),
        ("UNCLE_IN_CHIAN", "unsupported"),
        ("TR_NoFund", "unsupported"),
        ("BlockException.UNCLE_IN_CHAIN, BlockException.TOO_MANY_UNCLES", "unsupported"),
    ],
)
def test_a_name_is_read_or_refused(naming, text, status):
    result, _ = naming
    assert (result(text).status, result(text).unchecked) == (status, ())
    assert result(text, any_reason=True).status == "pass"


def test_a_misspelt_name_is_told_the_nearest(naming):
    result, right = naming
    assert result("{right}X").reason.endswith(f"the nearest known name is {right}")


@pytest.mark.parametrize("text", ["intrinsic gas too low", "rejected"])
def test_free_text_needs_a_rejection_and_is_listed(naming, text):
    result = naming[0](text)
    assert result.status == "pass"
    assert [path.rpartition(".")[2] in KEYS for path in result.unchecked] == [True]


def test_the_commands(here):
    test, holder, key = first_rejection("state/frontier")
    holder[key] += "X"
    write("slip.json", {"slip": test})
    assert "unsupported" in run_command("slip.json").statuses
    assert run_command("slip.json", "--any-reason").code == 0
    entries = json.loads(CliRunner().invoke(evm, ["statetest", "slip.json"]).stdout)
    assert {entry["pass"] for entry in entries} == {True}


def test_free_text_is_not_met_by_acceptance():
    test = own("blockchain/withdrawals", "withdrawals")
    test["blocks"][0]["expectException"] = "some words"
    assert result_of(test).status == "fail"
