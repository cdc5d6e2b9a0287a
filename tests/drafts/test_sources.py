"""The fixtures are what their drafts give: other implementations and ours fill them alike."""

import pytest

import ethfixtures
from ethfixtures.drafts import load_drafts
from tests.samples import FIXTURES

SOURCES = FIXTURES / "sources"
PAIRS = [
    (source, FIXTURES / folder / f"{source.stem}.json")
    for name, folder in (("state", "state"), ("chains", "blockchain"), ("anzeon", "anzeon/state"))
    for source in sorted((SOURCES / name).glob("*.py"))
    if source.stem not in ("world", "encodings")
]


def essence(test, folder):
    if test.format == "blockchain":
        # Engines differ in what they put into the header of a block that ends early.
        return test.info["intent"], [each.rlp for each in test.blocks if each.header]
    roots = {fork: [each.state_root for each in cases] for fork, cases in test.post.items()}
    is_template = folder == FIXTURES / "state" or test.name.startswith("blob_transaction_unsigned")
    return is_template or test.info["intent"], roots  # A template keeps no intent.


@pytest.mark.parametrize(("source", "filled"), PAIRS, ids=lambda path: path.stem)
def test_a_file_is_up_to_date(source, filled, monkeypatch):
    monkeypatch.chdir(FIXTURES.parent)
    ours = {draft.name: essence(*draft.fill(), filled.parent) for draft in load_drafts(source)}
    assert ours == {test.name: essence(test, filled.parent) for test in ethfixtures.load(filled)}
