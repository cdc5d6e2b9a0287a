"""What users stored with release 0.1.0 still opens, and means what it did.

That release wrote the fixtures, the report and the saved benchmark in `stored/0.1.0/`, and read the
matcher and fork files. `wrong.json` was then edited to fail. Never write these files again.
"""

import json
import shutil
from pathlib import Path

import pytest

import ethfixtures
from tests.runs import invoke, run_command

STORED = Path(__file__).parent / "stored/0.1.0"


@pytest.fixture(autouse=True)
def stored(here):
    shutil.copytree(STORED, here, dirs_exist_ok=True)


@pytest.mark.parametrize(
    ("name", "cases"), [("state", 3), ("chain", 1), ("transaction", 1), ("imported", 1)]
)
def test_a_fixture_passes_whole_and_is_written_back_unchanged(name, cases):
    text = Path(f"{name}.json").read_text()
    [test] = ethfixtures.loads(text)
    results = ethfixtures.verify(test)
    assert [(result.status, result.unchecked) for result in results] == [("pass", ())] * cases
    assert json.loads(ethfixtures.dumps(test)) == json.loads(text)


@pytest.mark.parametrize("name", ["state", "chain", "transaction"])
def test_a_filled_fixture_fills_again(name):
    assert invoke("fill", f"{name}.json", "-o", "again.json").exit_code == 0
    roots = [
        [(line["status"], line.get("state_root")) for line in run_command(path).lines]
        for path in (f"{name}.json", "again.json")
    ]
    assert roots[0] == roots[1] != []


@pytest.mark.parametrize(
    ("fixture", "fork_file"), [("cheap.json", "cheap.py"), ("ours_state.json", "Ours.json")]
)
def test_a_fork_file_gives_the_same_rules(fixture, fork_file):
    assert run_command(fixture).statuses == ["unsupported"]
    assert run_command(fixture, "--fork-file", fork_file).statuses == ["pass"]


def test_each_rule_of_a_matcher_file_applies():
    files = [f"{name}.json" for name in ("state", "wrong", "chain", "difficulty", "transaction")]
    outcome = run_command(*files, "--matcher", "matcher.toml", "--short")
    assert {line["id"]: line["status"] for line in outcome.lines} == {
        "state.json::add/Frontier/0": "skip",
        "state.json::add/Osaka/0": "pass",
        "state.json::add/Anzeon/0": "pass",
        "wrong.json::add/Osaka/0": "known-failure",
        "chain.json::add_Prague_0/Prague": "skip",
        "difficulty.json::quick": "pass",
        "transaction.json": "skip",
    }


def test_a_report_is_run_again_compared_and_replaced():
    assert run_command("--rerun", "report.jsonl").ids == ["wrong.json::add/Osaka/0"]

    invoke("run", "--jobs", 1, "state.json", "wrong.json", "--report", "new.jsonl")
    compared = invoke("compare", "report.jsonl", "new.jsonl")
    assert compared.exit_code == 0
    assert compared.stdout.splitlines()[-1] == "ok: 1 still failing, 3 unchanged"

    assert invoke("run", "--jobs", 1, "state.json", "--report", "report.jsonl").exit_code == 0


def test_a_saved_benchmark_is_compared_and_replaced():
    bench = ["bench", "state.json", "--fork", "Osaka", "--seconds", 0.001]
    done = invoke(*bench, "--compare", "bench.json", "--save", "bench.json")
    assert done.exit_code == 0
    heading, row = done.stdout.splitlines()[:2]
    assert "vs saved" in heading
    assert float(row.split()[-2].rstrip("x")) > 0
