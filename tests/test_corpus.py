"""Whole published suites, through the command: `nox -s corpus`.

The numbers of cases were counted without ethfixtures, so a run that differs has lost or invented
some. The cases that do not pass are those that the default matcher lists, each with its evidence.
"""

import json
import subprocess
from collections import Counter

import pytest

from tests.runs import COMMAND

pytestmark = pytest.mark.whole_corpus


def tally(path, *flags):
    command = [*COMMAND, "run", path, "--quiet", "--report=-", *flags]
    statuses, failures = Counter(), []
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for line in map(json.loads, process.stdout):
            statuses[line["status"]] += 1
            if "rerun" in line:
                failures.append((line["id"], line["reason"]))
    assert failures[:10] == []
    assert process.returncode == 0
    return statuses


@pytest.mark.parametrize(
    ("folder", "cases", "known_failures"),
    [
        ("testdata/GeneralStateTests", 20_897, 0),
        ("testdata/BlockchainTests", 468, 0),
        ("testdata/TransactionTests", 2509, 0),
        ("testdata/DifficultyTests", 17_598, 0),
        ("testdata/LegacyTests/BasicTests", 12_270, 0),
        ("testdata/LegacyTests/Cancun/BlockchainTests", 1922, 0),
        ("testdata/LegacyTests/Constantinople/GeneralStateTests", 29_090, 0),
        ("testdata/LegacyTests/Constantinople/BlockchainTests", 1017, 0),
        ("spec-tests/fixtures/state_tests", 31_336, 0),
        ("spec-tests/fixtures/blockchain_tests", 20_712, 0),
        ("spec-tests/fixtures/transaction_tests", 19, 0),
        ("spec-tests/2026-layout", 146, 0),
        ("spec-tests/2026-engine", 3513, 0),
        ("amsterdam", 18_655, 0),
        ("evm-benchmarks", 27, 0),
    ],
)
def test_every_case_holds(corpus, folder, cases, known_failures):
    expected = Counter({"pass": cases - known_failures, "known-failure": known_failures})
    assert tally(corpus / folder) == expected


def test_drafts_of_prague_are_skipped(corpus):
    found = tally(corpus / "spec-tests/fixtures/blockchain_tests_engine")
    assert found == {"pass": 2004, "skip": 1177}
    found = tally(corpus / "go-stablenet-pin/testdata/EIPTests")
    assert found == {"pass": 1518, "skip": 4540, "known-failure": 3}


@pytest.fixture
def without_the_longest(tmp_path):
    matcher = tmp_path / "matcher.toml"
    matcher.write_text("version = 1\n[[skip_load]]\npattern = '^(CALLBlake2f_MaxRounds|loopMul)$'")
    return f"--matcher={matcher}"


def test_the_suite_that_go_stablenet_pins_holds(corpus, without_the_longest):
    """But for the same 24 cases as below. The other skips are drafts of EOF, or no fixtures."""
    found = tally(corpus / "go-stablenet-pin/testdata", without_the_longest)
    assert found == {"pass": 151_967 - 24, "known-failure": 671, "skip": 4547 + 24}


def test_the_legacy_state_tests_hold(corpus, without_the_longest):
    """But for 24 cases that take seven minutes, and that GeneralStateTests has for Cancun."""
    found = tally(corpus / "testdata/LegacyTests/Cancun/GeneralStateTests", without_the_longest)
    assert found == {"pass": 97_893 - 312 - 24, "known-failure": 312, "skip": 24}


@pytest.mark.parametrize(
    ("folder", "cases"),
    [
        ("spec-tests/fixtures/state_tests", 31_336),
        ("amsterdam", 18_655 - 26),  # Transaction tests use no storage.
        ("testdata/GeneralStateTests", 20_897 - 4),  # The longest would double this test's time.
        ("testdata/BlockchainTests", 468),
        ("testdata/LegacyTests/Cancun/BlockchainTests", 1922),
    ],
)
def test_the_other_storage_variants_hold(corpus, folder, cases, without_the_longest):
    flags = "--schemes=hash/snap,path/trie,path/snap", "--format=state,blockchain,engine"
    assert tally(corpus / folder, *flags, without_the_longest)["pass"] == 3 * cases
