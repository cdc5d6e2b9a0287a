"""Claims that other runners pass over."""

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures.engines.protocol import world_of
from ethfixtures.models.account import Account
from ethfixtures.verifiers.claims.headers import spell_out
from ethfixtures.wire.block import decode_block, encode_block
from ethfixtures.wire.hashing import keccak
from tests.runs import run_command, state_test, write
from tests.samples import claims, entry_of, loaded, own, result_of, results, statuses

TOO_LOW = "TransactionException.NONCE_MISMATCH_TOO_LOW"


def chain():
    return own("blockchain/forks", "two_blocks_Paris")


def raws(block):
    return [
        f"0x{raw.hex()}" for raw in decode_block(bytes.fromhex(block["rlp"][2:])).raw_transactions
    ]


def with_repeat():
    """The chain, then a block that repeats the second block's first transaction."""
    test = chain()
    last = decode_block(bytes.fromhex(test["blocks"][-1]["rlp"][2:]))
    old = last.header
    header = old.replace(parent_hash=old.hash, number=old.number + 1, timestamp=old.timestamp + 1)
    block = last.replace(header=header, transactions=last.transactions[:1])
    test["blocks"].append({"rlp": f"0x{encode_block(block).hex()}", "expectException": TOO_LOW})
    assert claims(test) == []
    return test, test["blocks"][-1]


@pytest.mark.parametrize(
    "key", ["expectExceptionALL", "expectExceptionParis", "expectExceptionMerge"]
)
def test_a_legacy_exception_holds_of_any_block(key):
    test = chain()
    test["blocks"][0][key] = "InvalidStateRoot"
    assert claims(test) == [f"blocks[0].{key}"]
    test, block = with_repeat()
    block[key] = "TooManyUncles"
    assert claims(test) == [f"blocks[2].{key}"]


def test_one_for_another_fork_does_not_and_one_for_no_fork_is_listed():
    test = chain()
    test["blocks"][0] |= {"expectExceptionBerlin": "TooManyUncles", "expectExceptionNever": "x"}
    result = result_of(test)
    assert (result.status, result.unchecked) == ("pass", ("blocks[0].expectExceptionNever",))


@pytest.mark.parametrize("spoil", [lambda rlp: rlp, lambda rlp: rlp[:-2]])
def test_a_rejected_block_has_no_receipt_for_what_did_not_run(spoil):
    test, block = with_repeat()
    block.update(rlp=spoil(block["rlp"]), expectException=None, receipts=[])
    assert claims(test) == []
    block["receipts"] = [{"status": True, "cumulativeGasUsed": "0x5208"}]
    assert claims(test)[0].startswith("blocks[2].receipts")


def offered(raw, exception=None):
    if exception:
        return {"rawBytes": raw, "valid": "false", "exception": exception}
    return {"rawBytes": raw, "valid": "true"}


def with_sequences():
    """An accepted block that left out a repeated transaction, and a rejected one that holds it."""
    test, rejected = with_repeat()
    first, *others = raws(test["blocks"][1])
    sequence = [offered(first), offered(first, TOO_LOW), *map(offered, others)]
    test["blocks"][1]["transactionSequence"] = sequence
    rejected["transactionSequence"] = [offered(first, TOO_LOW)]
    return test


def test_a_sequence_that_holds():
    result = result_of(with_sequences())
    assert (result.status, result.unchecked) == ("pass", ())


@pytest.mark.parametrize(
    ("block", "index", "change"),
    [
        (1, 0, {"valid": "false", "exception": TOO_LOW}),
        (1, 0, {"exception": TOO_LOW}),
        (1, 1, {"valid": "true", "exception": None}),
        (1, 1, {"exception": "TR_NoFunds"}),
        (1, 1, {"rawBytes": "0xc0"}),
        (2, 0, {"valid": "true", "exception": None}),
        (2, 0, {"exception": "TR_NoFunds"}),
        (2, 0, {"rawBytes": "0xc0"}),
    ],
)
def test_a_sequence_that_does_not(block, index, change):
    test = with_sequences()
    test["blocks"][block]["transactionSequence"][index] |= change
    assert claims(test)[0].startswith(f"blocks[{block}].transactionSequence")


def test_a_transaction_that_was_left_out_must_be_invalid_where_it_stands():
    test = with_sequences()
    sequence = test["blocks"][1]["transactionSequence"]
    sequence[:2] = sequence[1::-1]
    assert claims(test) == ["blocks[1].transactionSequence[0].exception"]


@pytest.mark.parametrize("engine", ["built-in", "py-evm"])
def test_a_chain_id_counts_without_txbytes(engine):
    test = state_test()
    entry = entry_of(test)
    del entry["txbytes"]
    for chain_id, status in (("0x00", "pass"), ("0x01", "pass"), ("0x02", "fail")):
        test["transaction"]["chainId"] = chain_id
        assert result_of(test, engine=engine).status == status
    assert "config.chainid" in result_of(test).reason
    root = world_of(loaded(test).pre).root
    entry.update(hash=f"0x{root.hex()}", expectException="INVALID_CHAINID", state=None)
    assert claims(test, engine=engine) == []


BLOCKS = "homestead eip150 eip155 eip158 byzantium constantinople istanbul berlin london"
SHANGHAI = {f"{name}Block": 0 for name in BLOCKS.split()} | {
    "terminalTotalDifficulty": 0,
    "shanghaiTime": 0,
}


@pytest.mark.parametrize(
    ("name", "later", "status"),
    [
        ("Shanghai", {}, "pass"),
        ("Cancun", {}, "malformed"),
        ("Cancun+3855", {}, "malformed"),
        ("ParisToShanghaiAt1", {"cancunTime": 0}, "malformed"),
        ("Paris", {}, "malformed"),
        ("Cancun", {"cancunTime": 2**60}, "malformed"),
        ("OurChain", {}, "pass"),
    ],
)
def test_a_fork_name_must_be_one_that_the_config_gives(name, later, status):
    test, blocks = state_test("Shanghai"), own("blockchain/withdrawals", "withdrawals")
    test["post"] = {name: test["post"]["Shanghai"]}
    blocks["network"] = name
    test["config"] = blocks["config"] = SHANGHAI | later
    assert (statuses(test), statuses(blocks)) == ({status}, {status})


def test_a_misspelt_fork_in_the_blob_schedule_is_not_passed_over():
    test = state_test()
    test["config"]["blobSchedule"]["Cancunn"] = test["config"]["blobSchedule"].pop("Cancun")
    assert "'Cancunn' and no Cancun" in result_of(test).reason


def test_so_must_that_of_a_transaction_test():
    test = {"txbytes": "0xc0", "result": {"Shanghai": {}, "Osaka": {}}, "config": SHANGHAI}
    assert [result.status for result in results(test)] == ["pass", "malformed"]


def test_an_empty_coinbase_is_named_as_the_cause_of_a_wrong_root(here):
    test = state_test()
    entry, fixture = entry_of(test), loaded(test)
    test["transaction"]["nonce"] = "0x05"
    del entry["txbytes"], entry["state"]
    root = world_of({**fixture.pre, fixture.env.coinbase: Account()}).root
    entry.update(hash=f"0x{root.hex()}", expectException="TR_NonceTooHigh")
    done = run_command(write("coinbase.json", {"test": test}))
    assert done.statuses == ["fail"]
    assert "with an empty coinbase" in done.text
    assert "with an empty coinbase" in result_of(test, engine="py-evm").reason
    entry["hash"] = f"0x{keccak(b'').hex()}"
    assert "coinbase" not in result_of(test).reason


def test_and_of_a_wrong_root_in_a_block():
    [test] = ethfixtures.fill_as_chains(loaded(free_of_tips()), "Cancun")
    block = decode_block(test.blocks[0].rlp)
    root = world_of({**test.post_state, block.header.coinbase: Account()}).root
    block = block.replace(header=block.header.replace(state_root=root))
    stated = evolve(test.blocks[0], rlp=encode_block(block), header=spell_out(block.header))
    [result] = ethfixtures.verify(evolve(test, blocks=(stated,)))
    assert "with an empty coinbase" in result.reason


def free_of_tips():
    test = state_test()
    test["transaction"]["gasPrice"] = test["env"]["currentBaseFee"]
    return test


@pytest.mark.parametrize(("network", "status"), [("Merge", "pass"), ("Berlin", "fail")])
def test_the_network_of_a_config_is_a_fork_of_the_test(network, status):
    state = own("state/add", "add")
    state["post"] = {"Paris": state["post"]["Paris"]}
    for test in state, {"txbytes": "0xc0", "result": {"Paris": {}}}:
        assert statuses(test | {"config": {"network": network}}) == {status}


def test_the_hash_of_a_transaction_that_was_never_signed_is_listed():
    test = own("state/add", "add")
    test["post"] = {"Osaka": test["post"]["Osaka"]}
    del entry_of(test)["txbytes"]
    entry_of(test)["receipt"] = {"transactionHash": "0x" + "11" * 32}
    assert result_of(test).unchecked == ("post.Osaka[0].receipt.transactionHash",)


def test_an_error_code_of_zero_is_a_claim():
    test = own("engine/amsterdam", "access_list")
    test["engineNewPayloads"][0]["errorCode"] = "0"
    assert result_of(test).mismatches[0].expected == "0"
