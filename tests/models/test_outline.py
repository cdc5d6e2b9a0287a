"""A test that the selection rules out is never decoded, and no other is lost."""

import json

import pytest
from msgspec import Raw

import ethfixtures
from ethfixtures.models import reading
from ethfixtures.models.outline import outline_of
from ethfixtures.suite.cases import selected_under
from ethfixtures.suite.job import Job
from ethfixtures.verifiers.dispatch import cases
from tests.runs import state_test, write
from tests.samples import FIXTURES


def test_an_outline_has_the_cases_of_the_decoded_test():
    outlined = set()
    for test in ethfixtures.load(FIXTURES):
        if outline := outline_of(test.origin.text, test.path, test.name):
            found = [(case.fork, case.index) for case in cases(test)]
            assert (outline.format, outline.cases) == (test.format, found)
            outlined.add(test.format)
    assert outlined == {"state", "blockchain", "engine"}


@pytest.mark.parametrize(
    "text",
    [
        '{"env": {}, "post": {"Osaka": [{}]}, "post": {"Cancun": [{}]}}',
        '{"env": {}, "Post": {"Osaka": [{}]}, "post": {"Cancun": [{}]}}',
        '{"env": {}, "post": {"Osaka": [], "Cancun": [{}]}}',
        '{"env": {}, "post": {"Osaka": {}}}',
        '{"env": {}, "post": [[{}]]}',
        '{"env": {}, "post": {}}',
        '{"env": {}, "post": {"Osaka": [{}]}, "expect": []}',
        '{"blocks": [], "genesisRLP": "0x"}',
        '{"blocks": [], "genesisRLP": "0x", "network": 1}',
        "7",
    ],
)
def test_what_is_in_doubt_has_none(text):
    assert outline_of(Raw(text), "", "") is None


@pytest.mark.parametrize(
    ("selection", "decoded"),
    [
        ({"run": "nothing"}, []),
        ({"run": "b/Cancun/0"}, ["b"]),
        ({"forks": "Osaka"}, ["a"]),
        ({"exclude_forks": "Osaka"}, ["b"]),
        ({"formats": "blockchain"}, []),
        ({"formats": "state"}, ["a", "b"]),
    ],
)
def test_only_selected_tests_are_decoded(here, monkeypatch, selection, decoded):
    write("a.json", {"a": state_test("Osaka"), "b": state_test("Cancun")})
    names, read = [], reading._read_test
    monkeypatch.setattr(
        reading, "_read_test", lambda name, *rest: names.append(name) or read(name, *rest)
    )
    found = selected_under(["a.json"], Job(selection=ethfixtures.Selection(**selection)))
    assert [loaded.fixture.name for loaded, _ in found] == names == decoded


def test_a_damaged_test_is_reported_where_it_might_hold_a_selected_case(here):
    damaged = {fork: state_test(fork) | {"pre": 1} for fork in ("Osaka", "Cancun")}
    (here / "a.json").write_text(json.dumps({**damaged, "any": state_test() | {"post": 1}}))
    found = selected_under(["a.json"], Job(selection=ethfixtures.Selection(forks="Osaka")))
    assert [(each.fixture.name, each.fixture.format) for each, _ in found] == [
        ("Osaka", "malformed"),
        ("any", "malformed"),
    ]
