"""Forks given as a geth-style chain config in a file."""

import json
from pathlib import Path

import pytest

from ethfixtures.forks.network_file import load_network
from ethfixtures.forks.standalone import latest_fork
from tests.forks.support import execute, renamed
from tests.runs import run_command, state_test, write
from tests.samples import own, results, statuses

pytestmark = pytest.mark.usefixtures("here")

EARLY = "homestead eip150 eip155 eip158 byzantium constantinople petersburg istanbul berlin london"
LONDON = {"chainId": 1, **{f"{name}Block": 0 for name in EARLY.split()}}
CANCUN = LONDON | {"terminalTotalDifficulty": 0, "shanghaiTime": 0, "cancunTime": 0}
BLOBS = {"target": 1, "max": 2, "baseFeeUpdateFraction": 3}


def network(config):
    return load_network(write("Ours.json", config))


def test_a_state_test_runs_under_the_fork_of_its_block():
    merged = LONDON | {"terminalTotalDifficulty": 58750000000000000000000}
    assert not execute("5f", "Ours", network(merged | {"shanghaiTime": 1000})).error
    later = network(merged | {"shanghaiTime": 1001})
    assert execute("5f", "Ours", later).error
    assert not execute("5f", "Ours+3855", later).error


def test_a_transaction_test_runs_under_the_last_fork_and_the_chain_id():
    test = renamed(own("anzeon/transaction", "type_2"), "Anzeon", "Ours")
    assert statuses(test, forks=network(LONDON | {"londonBlock": 99})) == {"pass"}
    assert statuses(test, forks=network(LONDON | {"londonBlock": None})) == {"fail"}
    assert "INVALID_CHAINID" in results(test, forks=network(LONDON | {"chainId": 5}))[0].reason


def test_a_chain_follows_the_schedule():
    test = own("blockchain/transitions", "london")
    test = test | {"network": "Ours", "config": {"network": "Ours"}}
    settings = LONDON | {"muirGlacierBlock": 0}
    assert statuses(test, forks=network(settings | {"londonBlock": 5})) == {"pass"}
    assert statuses(test, forks=network(settings | {"londonBlock": 4})) == {"fail"}


def test_a_blob_schedule_lasts_until_the_next():
    settings = CANCUN | {"pragueTime": 0, "osakaTime": 0, "blobSchedule": {"prague": BLOBS}}
    fork = latest_fork("Ours", None, (network(settings),))
    assert (fork.name, fork.blobs.max) == ("Osaka", 2)


def test_a_stablenet_config_moves_the_coin_adapter():
    adapter = {"nativeCoinAdapter": {"address": "0x" + "77" * 20, "version": "v1"}}
    ours = network(LONDON | {"anzeon": {"systemContracts": adapter}})
    (log,) = execute("6000808080600160ff5af1", "Ours", ours).logs
    assert log.address == b"\x77" * 20


def test_the_public_stablenet_genesis_files(corpus):
    files = sorted((corpus / "stablenet/genesis").glob("*.json"))
    forks = [latest_fork("Ours", None, (load_network(file, "Ours"),)) for file in files]
    assert [(fork.name, fork.chain_id) for fork in forks] == [("Boho", 8282), ("Applepie", 8283)]


def test_the_command_takes_a_genesis_as_editors_save_it():
    genesis = {"config": CANCUN | {"//": "ours", "pragueTime": None, "ethash": {}}, "alloc": {}}
    Path("Ours.json").write_text(json.dumps(genesis), encoding="utf-8-sig")
    write("a.json", {"a": renamed(state_test(), "Cancun", "Ours")})
    assert run_command("a.json").statuses == ["unsupported"]
    assert run_command("a.json", "--fork-file", "Ours.json").statuses == ["pass"]
    write("b.json", {"b": state_test("Istanbul")})
    assert run_command("b.json", "--fork-file", "Ours.json").statuses == ["pass"]
    assert run_command("b.json", "--fork-file", "Istanbul=Ours.json").statuses == ["fail"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"shanghiTime": 0}, "shanghaiTime: missing .is it misspelt as 'shanghiTime'"),
        ({"chainID": 1}, "chainid is given under two names"),
        ({"cancunBlock": None}, "unknown key config.cancunBlock"),
        ({"chainId": None}, "chainId is missing"),
        ({"chainId": "one"}, "chainId: expected a number"),
        ({"londonBlock": 1.5}, "londonBlock: expected a whole number"),
        ({"chainId": ""}, "chainId is empty"),
        ({"terminalTotalDifficulty": 5.875e22}, "may have been rounded"),
        ({"berlinBlock": None}, "londonBlock is set, but berlinBlock"),
        ({"berlinBlock": 7}, r"londonBlock \(0\) comes before berlinBlock \(7\)"),
        ({"shanghaiTime": 0}, "but terminalTotalDifficulty"),
        ({"bogotaTime": 0}, "bogotaTime is not implemented"),
        ({"clique": {}}, "clique is not implemented"),
        ({"daoForkSupport": "no"}, "true or false"),
        ({"applepieBlock": 0}, "but anzeon"),
        ({"anzeon": {"wbft": {"epochLenght": 5}}}, "epochLenght"),
        ({"blobSchedule": {"cancum": BLOBS}}, "did you mean cancun"),
        ({"blobSchedule": {"cancun": {"max": 1}}}, "blobSchedule.cancun.target: missing"),
        (CANCUN | {"blobSchedule": {"cancun": BLOBS | {"target": 3}}}, "above the max"),
        ({"config": []}, "config: expected an object"),
        ({"alloc": {}}, "has no `config`"),
    ],
)
def test_a_fault_names_the_file_and_the_key(change, message):
    with pytest.raises(ValueError, match=rf"Ours\.json: .*{message}"):
        network(LONDON | change)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ('{"chainId": 1,\n}', "line 2"),
        ('{"chainId": 1}', "starts no fork"),
        ('{"chainId": 1, "chainId": 2}', "given twice"),
        ('{"a":' * 100_000, "too deeply"),
    ],
    ids=range(5),
)
def test_a_faulty_file_is_a_wrong_call(text, message):
    Path("Ours.json").write_text(text)
    done = run_command(".", "--fork-file", "Ours.json")
    assert (done.code, message in done.text) == (2, True)
