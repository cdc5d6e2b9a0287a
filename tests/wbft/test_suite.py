"""The suite for nodes, on the built-in engine and, if ETHFIXTURES_GSTABLE names one, on a node."""

import os

import pytest

import ethfixtures
from ethfixtures.drafts import load_drafts
from tests.samples import FIXTURES

MODULES = sorted((FIXTURES / "anzeon/drafts").glob("[a-z]*.py"))


@pytest.fixture(scope="module")
def contracts(corpus):
    """Between them, the two public networks have both versions of GovMinter."""
    return ethfixtures.load_contracts(*sorted((corpus / "stablenet/genesis").glob("*.json")))


@pytest.mark.parametrize("module", MODULES, ids=lambda path: path.stem)
def test_the_suite_does_what_it_says(module, contracts):
    tests = [test for each in load_drafts(module) for test in each.fill(contracts=contracts)]
    assert len(tests) >= 10
    engine = os.environ.get("ETHFIXTURES_GSTABLE", "built-in")
    for test in ethfixtures.loads(ethfixtures.dumps(tests)):
        [result] = ethfixtures.verify(test, engine=engine, schemes=["path/snap"])
        assert result.status == "pass", (result.id, result.reason)


@pytest.mark.parametrize("module", ["governance", "upgrades"])
def test_what_needs_the_real_contracts_asks_for_them(module):
    with pytest.raises(ethfixtures.FillError, match="--contracts"):
        for draft in load_drafts(FIXTURES / f"anzeon/drafts/{module}.py"):
            draft.fill()
