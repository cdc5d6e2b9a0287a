"""A user's engine, by import path. The one here is the example in docs/engines.md."""

import re
from pathlib import Path

import pytest

import ethfixtures
from tests.runs import invoke, python, state_test, write
from tests.samples import FIXTURES, result_of

DOCS = (FIXTURES.parent / "docs/engines.md").read_text()
EXAMPLE = next(
    code for code in re.findall(r"```python\n(.*?)```", DOCS, re.DOTALL) if "Transfers" in code
)


def test_the_documented_engine_runs_from_the_current_folder(here):
    Path("transfers.py").write_text(EXAMPLE.partition("\n\n\nresults")[0])
    fixtures = FIXTURES / "state/frontier.json", FIXTURES / "blockchain/uncles.json"
    done = python("-P", "-m", "ethfixtures", "run", *fixtures, "--engine", "transfers:Transfers")
    assert re.fullmatch(r"FAILED: \d+ pass, \d+ unsupported in .*", done.stdout.splitlines()[-1])
    assert "transfers:Transfers does not run blockchain tests" in done.stdout


def test_an_engine_is_asked_even_about_bytes_that_do_not_decode():
    class Credulous(ethfixtures.Engine):
        def execute(self, case):
            return ethfixtures.Execution(world=ethfixtures.world_of(case.pre))

    result = result_of(state_test(txbytes="0xdeadbeef", expectException="any"), engine=Credulous())
    assert ethfixtures.Mismatch("expectException", "any", "no rejection") in result.mismatches


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pyevm", "give built-in, py-evm, a client program, or module:name"),
        ("no_such_module:Engine", "No module named 'no_such_module'"),
        ("json:nothing", "has no attribute 'nothing'"),
        ("json:JSONDecoder", "does not derive from ethfixtures.Engine"),
        ("./a.json", "it is not executable"),
    ],
)
def test_a_name_that_leads_nowhere_is_a_wrong_call(here, monkeypatch, name, cause):
    monkeypatch.syspath_prepend(here)  # Which pytest undoes.
    done = invoke("run", write("a.json", {"test": state_test()}), "--engine", name)
    assert done.exit_code == 2
    assert cause in done.stderr
