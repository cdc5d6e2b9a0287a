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

# Minutes each, in a few precompile calls. They run once, and not under every storage variant.
LONGEST = "stTimeConsuming|vmPerformance"


def tally(path, *flags):
    command = [*COMMAND, "run", path, "--quiet", "--report=-", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        lines = [json.loads(line) for line in process.stdout]
    accepted = ("pass", "known-failure", "skip")
    assert [line for line in lines if line["status"] not in accepted][:10] == []
    assert process.returncode == 0
    return Counter(line["status"] for line in lines)


@pytest.mark.parametrize(
    ("folder", "cases", "known_failures"),
    [
        ("testdata/GeneralStateTests", 20_897, 0),
        ("testdata/LegacyTests/Cancun/GeneralStateTests", 97_893, 312),
        ("testdata/LegacyTests/Constantinople/GeneralStateTests", 29_090, 0),
        ("spec-tests/fixtures/state_tests", 31_336, 0),
    ],
)
def test_every_case_holds(corpus, folder, cases, known_failures):
    expected = Counter({"pass": cases - known_failures, "known-failure": known_failures})
    assert tally(corpus / folder) == expected
