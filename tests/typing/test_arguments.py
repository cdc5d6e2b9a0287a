"""A wrong argument to a public function gets an error that says what is wanted."""

import pytest

import ethfixtures
from ethfixtures import Account, Subtest
from tests.samples import FIXTURES

[ADD] = ethfixtures.load(FIXTURES / "state/add.json")
CHAIN = next(ethfixtures.load(FIXTURES / "blockchain/forks.json"))
CASE = Subtest("Cancun", 0)
RESULT = ethfixtures.verify_state(ADD, CASE)


@pytest.mark.parametrize(
    ("function", "arguments", "keywords", "words"),
    [
        ("execute_state", (ADD, "Osaka"), {}, r"such as Subtest.*, not 'Osaka'"),
        ("execute_state", (CHAIN, CASE), {}, "a StateTest, not BlockchainTest"),
        ("verify_state", ([ADD], CASE), {}, "a StateTest, not list"),
        ("verify_state", (ADD, Subtest("Cancun", "0")), {}, "index must be an int, not '0'"),
        ("check_error", (ADD, CASE, RESULT), {}, "`execute_state` gave, not Result"),
        ("check_error", (ADD, Subtest("Nope", 0), None), {}, "has no Subtest"),
        ("verify", (ADD,), {"tracer": print}, "such as TraceCollector"),
        ("verify", (ADD,), {"tracer": ethfixtures.TraceCollector}, "such as TraceCollector"),
        ("verify", (ADD,), {"config": {}}, "config must be a Config"),
        ("verify", (ADD,), {"forks": "Osaka"}, "Fork objects, not 'Osaka'"),
        ("explain", (ADD, (RESULT,)), {}, "results of `verify`, not tuple"),
        ("explain", (RESULT, ADD), {}, "one test from `load`, not Result"),
        ("explain", (CHAIN, RESULT), {}, "is not a case of the test"),
        ("explain", (ADD, RESULT), {"options": {}}, "an Options, not dict"),
        ("fill", ("add.json",), {}, "one test from `load`, not 'add.json'"),
        ("fill", (ADD, ["Osaka"]), {}, "a name or a Fork, not list"),
        ("fill_as_chains", ("add.json",), {}, "not 'add.json'"),
        ("diff", (ADD, "Osaka"), {"right": "built-in"}, "case must be a Subtest"),
        ("diff", (ADD, CASE), {"right": "built-in", "context": -1}, "count of steps"),
        ("fork_named", (3,), {}, "a fork's name, not 3"),
        ("run", (ADD,), {}, "`verify` takes a loaded test"),
        ("run", ("add.json",), {"matcher": "rules.toml"}, "`load_matcher` reads"),
        ("run", ("add.json",), {"options": {}}, "an Options, not dict"),
        ("world_of", ([],), {}, "a mapping from addresses"),
        ("world_of", ({"0x01": Account()},), {}, "20 bytes, not '0x01'"),
        ("world_of", ({b"\1": Account()},), {}, "20 bytes, not 1"),
        ("world_of", ({bytes(20): {}},), {}, "an Account, not dict"),
        ("loads", (FIXTURES,), {}, "`load` takes a path"),
        ("loads", ({},), {}, "the text of a file.*, not dict"),
        ("dumps", (RESULT,), {}, "a test, as `load` gives, not Result"),
        ("dumps", ([ADD, None],), {}, "a test, as `load` gives, not None"),
        ("verify", (ADD,), {"schemes": 3}, "names of storage variants.*, not 3"),
        ("verify", (ADD,), {"schemes": [3]}, "storage variants are `all` or some of"),
        ("run", ("add.json",), {"executor": 3}, "an Executor.*, not 3"),
        ("bench", ("add.json",), {"selection": "add"}, "a Selection, not 'add'"),
    ],
)
def test_a_wrong_argument_is_named(function, arguments, keywords, words):
    with pytest.raises((TypeError, ValueError), match=words):
        list(getattr(ethfixtures, function)(*arguments, **keywords))
