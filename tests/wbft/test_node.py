"""A node as an engine: a program with go-stablenet's commands and log, which a script steers."""

import json
import os
import sys

import pytest

import ethfixtures
from ethfixtures.chain.consensus.wbft.stand_ins import STAND_INS
from ethfixtures.drafts import Block, ChainDraft, Rejection, Sealing, Signer
from tests.samples import FIXTURES
from tests.wbft.support import CHAINS

PROGRAM = """#!{python} -IS
import json, sys
from pathlib import Path

here, words = Path(__file__).parent, sys.argv[1:]
script = json.loads((here / "script.json").read_text())
def log(msg, **more): print(json.dumps({{"msg": msg, **more}}), file=sys.stderr, flush=True)
with open(here / "calls", "a") as calls: print(*words, file=calls)
if "--help" in words: print("dumpgenesis import init Gstable")
elif "init" in words:
    (here / "genesis.json").write_bytes(Path(words[-1]).read_bytes())
    log("Successfully wrote genesis state", hash=script["genesis"])
elif "dumpgenesis" in words: print((here / "genesis.json").read_text())
elif "snapshot" in words: log(**script["snapshot"])
elif "/dev/stdin" in words:
    log("Importing blockchain", file="/dev/stdin")
    log("Generated state snapshot")
    sys.stdin.read()
    for record in script["blocks"]:
        log("Importing blockchain", file="block")
        log(**record) if record else sys.exit("panic: it broke")
    log("Blockchain stopped")
"""
CONTRACTS = {name: code + b"\0" for name, code in STAND_INS.items()}
DRAFT = ChainDraft(
    "c",
    [Block(sealing=Sealing(tamper={"gas_tip": 1}), expect=Rejection.WBFT_INVALID_GAS_TIP), Block()],
    accounts=Signer("alice"),
)
[TEST] = DRAFT.fill("Boho", contracts=CONTRACTS)
HEAD = TEST.blocks[1].header
TAKEN = {"msg": "Inserted new block", "hash": HEAD.hash.hex(), "root": HEAD.state_root.hex()}


def sample(file, name):
    return next(it for it in ethfixtures.load(FIXTURES / f"{file}.json") if it.name == name)


def refused(text):
    return {"msg": "Import error", "err": f"invalid block 1: {text}"}


@pytest.fixture
def node(tmp_path):
    program = tmp_path / "gstable"
    program.write_text(PROGRAM.format(python=sys.executable))
    program.chmod(0o755)

    def run(test=TEST, schemes=("hash/trie",), **changes):
        script = {"genesis": test.genesis.hash.hex(), "snapshot": {"msg": "Verified the state"}}
        script["blocks"] = [refused("invalid gas tip: have 1, want 2"), TAKEN]
        (tmp_path / "script.json").write_text(json.dumps(script | changes))
        return list(ethfixtures.verify(test, engine=str(program), schemes=schemes))

    return run


def test_each_variant_imports_by_itself_after_one_init_for_each_scheme(node, tmp_path):
    assert [each.status for each in node(schemes=list(ethfixtures.Scheme))] == ["pass"] * 4
    calls = (tmp_path / "calls").read_text()
    counts = {"scheme=hash": 1, "scheme=path": 1, "snapshot=true": 2, "snapshot=false": 2}
    counts |= {"verify-state": 2, " db ": 0}
    assert {text: calls.count(text) for text in counts} == counts
    genesis = json.loads((tmp_path / "genesis.json").read_text())
    assert (len(genesis["alloc"]), genesis["extraData"], genesis["config"]["bohoBlock"]) == (
        1,
        "0x",
        0,
    )


def test_a_genesis_with_stand_ins_is_given_as_written(node, tmp_path):
    node(DRAFT.fill("Boho")[0])
    genesis = json.loads((tmp_path / "genesis.json").read_text())
    assert (len(genesis["alloc"]), "anzeon" in genesis["config"]) == (6, False)
    assert " db import " in (tmp_path / "calls").read_text()


TIP = refused("invalid gas tip")


@pytest.mark.parametrize(
    ("changes", "status", "reason"),
    [
        ({"blocks": [TAKEN, TAKEN]}, "fail", "found no rejection"),
        ({"blocks": [refused("invalid merkle root"), TAKEN]}, "fail", "INVALID_STATE_ROOT"),
        ({"blocks": [TIP, refused("unauthorized")]}, "fail", "UNAUTHORIZED_PROPOSER"),
        ({"blocks": [TIP, TAKEN | {"msg": "Inserted forked block"}]}, "fail", "lastblockhash"),
        ({"blocks": [TIP, TAKEN | {"root": "00" * 32}]}, "fail", "stateRoot"),
        ({"blocks": [TIP, {"msg": "Something else"}]}, "error", "tells nothing"),
        ({"blocks": [TIP, None]}, "error", "it broke"),
        ({"blocks": [TIP, refused("future block timestamp")]}, "unsupported", "clock"),
        ({"genesis": "00" * 32}, "fail", "has other code"),
        ({"snapshot": {"msg": "Failed to verify state", "err": "no"}}, "fail", "snapshot"),
        ({"snapshot": {"msg": "Something else"}}, "error", "no result"),
    ],
)
def test_only_what_the_log_shows_is_a_pass(node, changes, status, reason):
    [result] = node(schemes=["path/snap"], **changes)
    assert result.status == status
    assert reason in result.reason


def test_what_a_node_cannot_run_is_unsupported(node):
    tests = [
        next(ethfixtures.load(FIXTURES / "blockchain/uncles.json")),
        sample("anzeon/chains/contracts", "boho_block"),
    ]
    assert [each.status for test in tests for each in node(test)] == ["unsupported"] * 2


def test_the_shipped_matcher_covers_only_its_departures(tmp_path):
    test = sample("state/add", "add")
    text = ethfixtures.dumps(test).replace(test.post["Cancun"][0].state_root.hex(), "11" * 32)
    for name in ("add", "createCodeSizeLimit"):
        (tmp_path / f"{name}.json").write_text(text.replace('"add"', f'"{name}"'))
    results = ethfixtures.run(tmp_path, matcher=ethfixtures.load_matcher("go-stablenet"))
    found = {each.name: each.status for each in results if each.fork == "Cancun"}
    assert found == {"add": "fail", "createCodeSizeLimit": "known-failure"}


@pytest.mark.clients
@pytest.mark.skipif("ETHFIXTURES_GSTABLE" not in os.environ, reason="needs a node")
def test_a_stock_node_passes_our_chains():
    results = ethfixtures.run(CHAINS, engine=os.environ["ETHFIXTURES_GSTABLE"])
    others = {each.name: each.status for each in results if each.status != "pass"}
    assert others == dict.fromkeys(["boho_block", "boho_moves_registry"], "unsupported")
