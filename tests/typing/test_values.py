"""What the library gives out can be printed, compared, hashed and pickled."""

import pickle

import pytest
from attrs import evolve, fields

import ethfixtures
from ethfixtures.forks.precompiles import PrecompileChanges
from tests.samples import FIXTURES

[ADD] = ethfixtures.load(FIXTURES / "state/add.json")
CASE = ethfixtures.Subtest("Cancun", 0)


def test_every_model_is_a_value():
    for test in ethfixtures.load(FIXTURES):
        assert len({test, pickle.loads(pickle.dumps(test)), evolve(test, name="other")}) == 2


def test_bytes_print_as_hex():
    result = ethfixtures.verify_state(ADD, CASE)
    assert f"state_root=0x{result.state_root.hex()}," in repr(result)
    assert str(result) == f"pass {result.id} [hash/trie]"
    assert f"pre={{0x{ADD.transaction.to.hex()}: Account(nonce=1," in repr(ADD)
    assert "data=(0x,)" in repr(ADD.transaction)


def test_an_execution_is_a_value():
    execution = ethfixtures.execute_state(ADD, CASE)
    copy = pickle.loads(pickle.dumps(execution))
    assert len({execution, copy, ethfixtures.execute_state(ADD, CASE, scheme="path/snap")}) == 1
    assert copy.world.accounts() == execution.world.accounts()
    assert execution != evolve(execution, world=ethfixtures.world_of(ADD.pre))


def test_verify_takes_schemes_as_run_does():
    assert {each.scheme for each in ethfixtures.verify(ADD, schemes="all")} == {*ethfixtures.Scheme}


def test_wrong_calls_say_what_is_wanted():
    with pytest.raises(TypeError, match="one fixture from `load`, not a str"):
        ethfixtures.verify("add.json")
    with pytest.raises(TypeError, match=r"Config\(chain="):
        ethfixtures.Matcher().config("a", {"chainId": 1})
    for call in ethfixtures.verify_state, ethfixtures.execute_state:
        for case in ethfixtures.Subtest("Nope", 0), ethfixtures.Subtest("Cancun", -1):
            with pytest.raises(ValueError, match="has no Subtest"):
                call(ADD, case)


def test_the_keywords_of_a_precompile_are_its_fields():
    wanted = {each.name: each.type for each in fields(ethfixtures.Precompile)}
    assert PrecompileChanges.__annotations__ == wanted


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"currentGasLimit"', '"currentGasLimt"', "is it misspelt as 'currentGasLimt'?"),
        ('"post"', '"psot"', "post: missing (is it misspelt as 'psot'?)"),
        ('"env"', '// mine\n"env"', "JSON has no comments"),
    ],
)
def test_a_slip_of_the_hand_is_named(old, new, words):
    [test] = ethfixtures.loads(ethfixtures.dumps(ADD).replace(old, new))
    assert words in test.reason
