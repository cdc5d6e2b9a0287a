"""`fill`, against fixtures that other implementations filled, and against real clients."""

import json
import os
import subprocess
import tarfile

import pytest
from attrs import evolve
from click.testing import CliRunner

import ethfixtures
from ethfixtures import Rejection
from ethfixtures.cli.main import main
from ethfixtures.verifiers.filling.api import FillError, fill, fill_as_chains, fill_as_transactions
from ethfixtures.verifiers.filling.state import REAL_BLOCK_EIPS
from tests.runs import WRONG_HASH, state_test
from tests.samples import FIXTURES
from tests.strategies.support import Spendthrift

ADD = next(ethfixtures.load(FIXTURES / "state/add.json"))
CHAINS = ["uncles", "side_chains", "withdrawals", "blobs", "transitions", "invalid_blocks"]


def loaded(name):
    return list(ethfixtures.load(FIXTURES / name))


def statuses(test, **options):
    (reread,) = ethfixtures.loads(ethfixtures.dumps(test))
    return {result.status for result in ethfixtures.verify(reread, **options)}


def command(*arguments):
    return CliRunner().invoke(main, ["fill", *map(str, arguments)])


@pytest.mark.parametrize("name", ["add", "berlin", "london", "prague"])
def test_a_blank_state_test_gets_the_values_that_eels_gave(name):
    for test in loaded(f"state/{name}.json"):
        blank = {
            fork: tuple(evolve(each, state_root=bytes(32), state=None) for each in cases)
            for fork, cases in test.post.items()
        }
        for fork, cases in fill(evolve(test, post=blank)).post.items():
            for ours, theirs in zip(cases, test.post[fork], strict=True):
                assert (ours.state_root, ours.logs_hash) == (theirs.state_root, theirs.logs_hash)
                assert bool(ours.exception) == bool(theirs.exception)


@pytest.mark.parametrize("name", CHAINS)
def test_rebuilt_blocks_are_the_published_ones(name):
    for test in loaded(f"blockchain/{name}.json"):
        rebuilt = fill(evolve(test, last_block_hash=bytes(32), post_state=None))
        assert [block.rlp for block in rebuilt.blocks] == [block.rlp for block in test.blocks]
        assert rebuilt.last_block_hash == test.last_block_hash
        assert statuses(rebuilt) == {"pass"}


def test_transaction_tests_keep_their_senders():
    for test in loaded("transaction/types.json"):
        senders = [[case.expected.sender for case in each.cases()] for each in (test, fill(test))]
        assert senders[0] == senders[1]


def test_a_draft_gets_every_combination_and_a_signature_that_suits_each_fork():
    draft = evolve(
        ADD, post={}, transaction=evolve(ADD.transaction, gas_limit=(10**6, 1), value=(0, 1))
    )
    filled = fill(draft, "Frontier", "Osaka")
    for cases in filled.post.values():
        assert [case.exception is None for case in cases] == [True, True, False, False]
    assert filled.post["Frontier"][2].exception == Rejection.INTRINSIC_GAS_TOO_LOW
    assert filled.post["Frontier"][0].transaction_bytes != filled.post["Osaka"][0].transaction_bytes
    assert list(fill(evolve(draft, config=None), "Prague").config.blob_schedule) == [
        "Cancun",
        "Prague",
    ]
    assert statuses(filled) == {"pass"}


def test_a_bad_signature_is_kept_and_stale_bytes_are_signed_anew():
    (case,) = ADD.post["Cancun"]
    void = evolve(case, transaction_bytes=case.transaction_bytes[:-32] + b"\xff" * 32)
    (kept,) = fill(evolve(ADD, post={"Cancun": (void,)})).post["Cancun"]
    assert kept.exception == Rejection.INVALID_SIGNATURE_VRS
    edited = fill(evolve(ADD, transaction=evolve(ADD.transaction, value=(5,))), "Cancun")
    assert edited.post["Cancun"][0].state[ADD.transaction.to].balance == 1005


def test_the_engine_computes_and_is_recorded():
    filled = fill(
        evolve(ADD, info={"comment": "kept", "hash": "stale"}), "Cancun", engine=Spendthrift()
    )
    assert filled.info["filling-transition-tool"] == "tests.strategies.support:Spendthrift"
    assert filled.info["comment"] == "kept" and "hash" not in filled.info
    assert statuses(filled) == {"fail"}


def test_a_fork_of_your_own():
    dear = evolve(ethfixtures.fork_named("Cancun").with_opcode_gas(ADD=4), name="Dear")
    filled = fill(ADD, dear, "Cancun")
    assert filled.post["Dear"][0].state_root != filled.post["Cancun"][0].state_root
    assert statuses(filled, forks=[dear]) == {"pass"}


def test_a_state_test_in_the_other_formats():
    (chain,) = fill_as_chains(ADD, "Prague", engine="py-evm")
    assert chain.blocks[0].header.base_fee == ADD.env.base_fee
    assert chain.post_state[ADD.transaction.to].storage == {0: 2}
    assert chain.info["confirmed-by"] == "py-evm"
    (transaction,) = fill_as_transactions(ADD, "Prague")
    assert transaction.cases()[0].expected.sender == ADD.transaction.sender
    assert statuses(chain) == statuses(transaction) == {"pass"}


@pytest.mark.parametrize(
    ("attempt", "reason"),
    [
        (lambda: fill(ADD, "Nowhere"), "unknown fork"),
        (lambda: fill(ADD, "Osaka", engine="py-evm"), "no fork Osaka"),
        (lambda: fill(evolve(ADD, post={})), "name one"),
        (lambda: fill(loaded("rlp/items.json")[0]), "cannot be filled"),
        (lambda: fill(loaded("blockchain/uncles.json")[0], "Berlin", "London"), "one fork"),
        (lambda: fill(loaded("anzeon/chains/fees.json")[0]), "not a test validator's"),
        (
            lambda: [
                fill(evolve(x, info={}), "Osaka") for x in loaded("blockchain/invalid_blocks.json")
            ],
            "mend",
        ),
    ],
)
def test_what_cannot_be_filled_says_why(attempt, reason):
    with pytest.raises(FillError, match=reason):
        attempt()


def test_the_command_overwrites_only_when_asked(tmp_path):
    path = tmp_path / "test.json"
    path.write_text(before := json.dumps({"add": state_test(hash=WRONG_HASH)}))
    refused = command(path, "-o", path)
    assert (refused.exit_code, path.read_text()) == (1, before)
    assert "--overwrite" in refused.stderr
    assert command(path, "-o", path, "--overwrite", "--fork", "Nowhere").exit_code == 2
    assert command(path, "-o", path, "--overwrite").exit_code == 0
    assert statuses(*ethfixtures.load(path)) == {"pass"}


def test_without_an_output_the_command_prints_only_the_file():
    run = command(FIXTURES / "state/add.json", "--fork", "Anzeon,Cancun")
    assert list(ethfixtures.loads(run.stdout)[0].post) == [f"Anzeon{REAL_BLOCK_EIPS}", "Cancun"]


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_keeps_its_layout_and_a_bad_file_costs_no_other(tmp_path, packed):
    source, output = tmp_path / "in", tmp_path / "out"
    (source / "deep").mkdir(parents=True)
    (source / "bad.json").write_text("{")
    (source / "deep/good.json").write_text(json.dumps({"add": state_test()}))
    if packed:
        with tarfile.open(tmp_path / "in.tar.gz", "w:gz") as archive:
            for name in ("bad.json", "deep"):
                archive.add(source / name, name)
        source = tmp_path / "in.tar.gz"
    run = command(source, "-o", output)
    assert run.exit_code == 1 and "bad.json" in run.stderr
    assert list(output.rglob("*.json")) == [output / "deep/good.json"]


@pytest.mark.clients
@pytest.mark.parametrize(
    ("variable", "runner", "source", "options"),
    [
        ("GETH", "statetest", "state/berlin.json", ["--fork", "Frontier,London,Amsterdam"]),
        (
            "GETH",
            "blocktest",
            "state/add.json",
            ["--format", "blockchain", "--fork", "EIP150,Osaka,Amsterdam"],
        ),
        ("GETH", "blocktest", "blockchain/forks.json", ["--fork", "London,Prague"]),
        ("STABLENET", "statetest", "state/cancun.json", ["--fork", "Anzeon"]),
    ],
)
def test_clients_pass_what_was_filled(tmp_path, variable, runner, source, options):
    client = os.environ.get(f"ETHFIXTURES_{variable}") or pytest.skip("no client")
    path = tmp_path / "filled.json"
    assert command(FIXTURES / source, "-o", path, *options).exit_code == 0
    answers = json.loads(subprocess.run([client, runner, path], capture_output=True).stdout)
    assert answers and [each for each in answers if not each["pass"]] == []
