"""The compiled build agrees with its own sources, run by the plain interpreter."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given

import ethfixtures
from ethfixtures.evm import interpreter
from ethfixtures.strategies import blockchain_tests, state_tests, transaction_tests
from properties.support import ETHEREUM, NEWEST_FIRST, on_any, times

pytestmark = pytest.mark.skipif(interpreter.__file__.endswith(".py"), reason="nothing is compiled")

JUDGE = """
import sys
sys.path.insert(0, sys.argv[1])
import ethfixtures
from ethfixtures.evm import interpreter
assert interpreter.__file__.endswith(".py")
for line in sys.stdin:
    (test,) = ethfixtures.loads(line)
    results = ethfixtures.verify(test, schemes=ethfixtures.Scheme)
    print(sorted({str(each.status) + each.reason for each in results}), flush=True)
"""


@pytest.fixture(scope="module")
def uncompiled(tmp_path_factory):
    folder, package = tmp_path_factory.mktemp("sources"), Path(ethfixtures.__file__).parent
    shutil.copytree(package, folder / package.name, ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", JUDGE, folder], text=True, **pipes) as process:
        yield process


@times(3)
@given(
    on_any(NEWEST_FIRST, state_tests, variants=2)
    | on_any(ETHEREUM, blockchain_tests, branches=True)
    | on_any(NEWEST_FIRST, transaction_tests)
)
def test_what_the_compiled_build_fills_the_uncompiled_one_passes(uncompiled, test):
    print(ethfixtures.dumps(test).replace("\n", ""), file=uncompiled.stdin, flush=True)
    assert uncompiled.stdout.readline() == "['pass']\n"
