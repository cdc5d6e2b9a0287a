"""`t8n` and `t9n` against the real geth, on the inputs of its own tests."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.cli.test_evm import evm
from tests.cli.test_t8n import MIXED, STREAMS, block

GETH = os.environ.get("ETHFIXTURES_GETH", "")


def geth(*arguments, **settings):
    return subprocess.run([GETH, *map(str, arguments)], capture_output=True, text=True, **settings)


def inputs_of_geths_tests():
    """They are where `go install` left the source."""
    if not (GETH and shutil.which("go")):
        return None
    modules = subprocess.check_output(["go", "env", "GOMODCACHE"], text=True).strip()
    version = geth("-v").stdout.split()[2].partition("-")[0]
    return Path(modules, f"github.com/ethereum/go-ethereum@v{version}/cmd/evm/testdata")


TESTDATA = inputs_of_geths_tests()
FORKS = ["Frontier", "Homestead", "EIP158", "Byzantium", "Berlin", "London", "ArrowGlacier"]
FORKS += ["Paris", "Shanghai", "Cancun", "Prague", "Osaka", "Amsterdam"]

pytestmark = [
    pytest.mark.clients,
    pytest.mark.usefixtures("here"),
    pytest.mark.skipif(not GETH, reason="set ETHFIXTURES_GETH"),
]


def files(folder):
    texts = {each.name: each.read_text() for each in Path(folder).glob("*")}
    return {name: json.loads(t) if name == "alloc.json" else t for name, t in texts.items()}


def found(pattern):
    return sorted(TESTDATA.glob(pattern)) if TESTDATA else []


def blocks():
    for env in found("*/env*.json"):
        for txs in sorted(env.parent.glob("*txs*")):
            yield pytest.param(env, txs, id=f"{env.parent.name}/{env.name}/{txs.name}")


@pytest.mark.parametrize("fork", FORKS)
@pytest.mark.parametrize(("env", "txs"), list(blocks()))
def test_t8n(env, txs, fork):
    call = ["t8n", f"--input.alloc={env.parent}/alloc.json", f"--input.env={env}"]
    call += [f"--input.txs={txs}", f"--state.fork={fork}", "--state.reward=128"]
    call += ["--output.body=stdout", "--opcode.count=counts.json"]
    call += ["--trace", "--trace.callframes", "--trace.memory"]
    theirs = geth(*call, "--output.basedir=theirs")
    if "panic" in theirs.stderr:
        pytest.skip("geth crashes")
    ours = evm(*call, "--output.basedir=ours")
    assert (ours.exit_code, ours.stdout) == (theirs.returncode, theirs.stdout), ours.stderr
    if not ours.exit_code:
        assert files("ours") == files("theirs")


@pytest.mark.parametrize("fork", FORKS)
@pytest.mark.parametrize(
    "txs", [each for each in found("*/*.rlp") if "0x" in each.read_text()], ids=str
)
def test_t9n(txs, fork):
    call = ["t9n", f"--input.txs={txs}", f"--state.fork={fork}"]
    theirs, ours = geth(*call), evm(*call)
    assert (ours.exit_code, ours.stdout) == (theirs.returncode, theirs.stdout), ours.stderr


@pytest.mark.parametrize("fork", ["Cancun", "Prague", "Osaka", "Amsterdam"])
def test_t8n_on_a_block_with_rejections(fork):
    readable = [each for each in MIXED if each.get("blobVersionedHashes") != []]  # To geth.
    call, given = ["t8n", *STREAMS, f"--state.fork={fork}"], block(readable)
    assert evm(*call, input=given).stdout == geth(*call, input=given).stdout != ""
