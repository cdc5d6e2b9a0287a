"""`import-chain`, on exports put together from the blocks of our own fixtures."""

import gzip
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import ethfixtures
from ethfixtures.cli.main import main
from ethfixtures.suite.inputs.importing import MAX_INPUT_SIZE
from tests.samples import FIXTURES
from tests.wbft.support import chain, verdict

ARTIFACTS = {
    "v1/NativeCoinAdapter": 0x1000,
    "v1/GovValidator": 0x1001,
    "v1/GovMasterMinter": 0x1002,
    "v1/GovMinter": 0x1003,
    "v1/GovCouncil": 0x1004,
}
BLOCK_FORKS = "homestead eip150 eip155 eip158 byzantium constantinople istanbul berlin london"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def export_of(test):
    return b"".join(
        bytes.fromhex(each["rlp"][2:]) for each in test["blocks"] if "blockHeader" in each
    )


def save(test, export=None, **changes):
    keys = ("difficulty", "gasLimit", "timestamp", "extraData", "mixHash", "nonce", "coinbase")
    header = test["genesisBlockHeader"]
    genesis = {key: header.get(key) for key in (*keys, "baseFeePerGas", "excessBlobGas")}
    genesis |= {"config": test["config"], "alloc": test["pre"]} | changes
    Path("genesis.json").write_text(json.dumps(genesis))
    Path("chain.rlp").write_bytes(export_of(test) if export is None else export)


def invoke(*options, output="out.json"):
    arguments = ["import-chain", "genesis.json", "chain.rlp", "--output", output, *options]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def imported(*options):
    done = invoke(*options)
    assert done.exit_code == 0, done.output
    [test] = ethfixtures.load("out.json")
    return test


def refusal(*options):
    done = invoke(*options)
    assert (done.exit_code, Path("out.json").exists()) == (1, False)
    return done.output


@pytest.mark.parametrize(
    ("file", "name"), [("validators", "transitions"), ("contracts", "genesis_from_parameters")]
)
def test_a_stablenet_export_becomes_a_passing_test(file, name):
    source = chain(file, name)
    save(source, extraData="0x", baseFeePerGas="0x1")  # A node replaces both.
    test = imported()
    assert (test.name, f"0x{test.last_block_hash.hex()}") == ("out", source["lastblockhash"])
    assert verdict(test).status == "pass"


def cancun_chain():
    tests = json.loads((FIXTURES / "blockchain/blobs.json").read_bytes()).values()
    test = next(each for each in tests if each["network"] == "Cancun")
    config = {f"{name}Block": 0 for name in BLOCK_FORKS.split()}
    config |= {"chainId": 1, "terminalTotalDifficulty": 0, "shanghaiTime": 0, "cancunTime": 0}
    return test | {"config": config}


def test_a_geth_export_may_be_compressed_and_start_with_the_genesis():
    source = cancun_chain()
    save(source)
    plain = imported()
    assert (plain.network, verdict(plain).status) == ("Cancun", "pass")
    genesis = bytes.fromhex(source["genesisRLP"][2:])
    save(source, gzip.compress(genesis) + gzip.compress(export_of(source)))  # Export appends so.
    Path("genesis.json").write_bytes(b"\xef\xbb\xbf" + Path("genesis.json").read_bytes())
    assert imported("--overwrite") == plain


def test_expectations_come_from_the_export_even_where_it_is_wrong():
    source = cancun_chain()
    root = bytes.fromhex(source["blocks"][-1]["blockHeader"]["stateRoot"][2:])
    save(source, export_of(source).replace(root, b"\x11" * 32))
    test = imported()
    assert test.post_state_hash == b"\x11" * 32
    assert "INVALID_STATE_ROOT" in verdict(test).reason


def test_contract_code_can_come_from_the_clients_folder():
    source = chain("contracts", "boho_block")
    upgrade = source["config"]["boho"]["systemContracts"]["govMinter"].pop("code")
    save(source)
    assert "Boho installs govMinter v2" in refusal()
    code = {name: source["pre"].pop(f"0x{at:040x}")["code"] for name, at in ARTIFACTS.items()}
    save(source)
    assert "alloc has no code for govValidator" in refusal()
    assert "the code of govMinter cannot be read" in refusal("--contracts", ".")
    for name, text in (code | {"v2/GovMinter": upgrade}).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text + "\n")
    assert verdict(imported("--contracts", ".")).status == "pass"


def test_nothing_is_overwritten_unasked():
    save(cancun_chain())
    Path("out.json").write_text("mine")
    done = invoke()
    assert (done.exit_code, "--overwrite" in done.output) == (2, True)
    export = Path("chain.rlp").read_bytes()
    assert invoke("--overwrite", output="./chain.rlp").exit_code == 2
    assert Path("chain.rlp").read_bytes() == export
    Path("chain.rlp").write_bytes(b"")
    assert invoke("--overwrite").exit_code == 1
    assert Path("out.json").read_text() == "mine"


def test_an_output_that_cannot_be_written_is_named():
    save(cancun_chain())
    done = invoke(output="genesis.json/out.json")
    assert (done.exit_code, "cannot be written" in done.output) == (1, True)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda export: b"", "holds no blocks"),
        (lambda export: export[:-1], "cut short or is no block export: after 1 blocks"),
        (lambda export: b"0x" + export.hex().encode(), "no block export: after 0 blocks"),
        (lambda export: gzip.compress(export)[:-9], "cannot be read"),
        (lambda export: export[3 + int.from_bytes(export[1:3]) :], "starts at block 2"),
        (lambda export: gzip.compress(bytes(2**20)) * (MAX_INPUT_SIZE // 2**20 + 1), "limit"),
    ],
)
def test_a_bad_export_is_named(damage, message):
    source = chain("validators", "unchecked_fields")
    save(source, damage(export_of(source)))
    output = refusal()
    assert "chain.rlp: " in output
    assert message in output


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"timestamp": "0x5"}, "but the genesis file gives 0x"),
        ({"gasLimit": "lots"}, "genesis.json: gasLimit: expected a number"),
        ({"config": None}, "genesis.json: config: expected an object"),
        ({"nonce": hex(2**64)}, "at most 64 bits"),
        ({"config": {"londonBlock": 0, "clique": {}}}, "Clique"),
        ({"config": {"anzeon": {}}}, "names no validators"),
        ({"alloc": {"11" * 20: {"extra": "0x1"}}}, "bits that mean nothing"),
    ],
)
def test_a_bad_genesis_is_named(changes, message):
    save(chain("validators", "unchecked_fields"), **changes)
    assert message in refusal()
