"""The gate: our own fixtures pin every rule of the newest forks that a test can pin."""

import json

from tests.runs import invoke
from tests.samples import FIXTURES


def test_every_rule_that_can_be_noticed_is():
    """A new field of `Fork` needs a case in fixtures/sources/rules, or a row in `EXCUSES`."""
    done = invoke("coverage", FIXTURES / "rules", "--mutate", "--fail-under", 100, "--json")
    forks = json.loads(done.stdout)
    assert list(forks) == ["Osaka", "Amsterdam", "Boho"]
    for found in forks.values():
        assert set(found["unnoticed"]) == set(found["unnoticeable"])
        assert [it for it in found["mutations"] if it["noticed_by"] and it["unnoticeable"]] == []
    assert done.exit_code == 0
