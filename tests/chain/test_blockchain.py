import re
import sys
from types import SimpleNamespace

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures.engines.builtin import BuiltInEngine
from ethfixtures.engines.chains import Import
from ethfixtures.evm.tracing import Exit
from ethfixtures.wire.block import decode_block, encode_block
from tests.chain.support import unnoticed_changes
from tests.samples import FIXTURES, claims, own, result_of

# Inputs that these chains do not depend on, and the filler's count of a rejected block.
INERT = re.compile(r"^/config/(blobSchedule|chainid)|rlp_decoded/blocknumber")


@pytest.mark.parametrize("folder", ["blockchain", "engine", "difficulty", "genesis"])
def test_own_fixtures_pass_under_every_storage_variant(folder):
    results = [
        result
        for fixture in ethfixtures.load(FIXTURES / folder)
        for result in ethfixtures.verify(fixture, schemes=ethfixtures.Scheme)
    ]
    assert results
    assert [(each.id, each.reason) for each in results if each.status != "pass"] == []
    assert not any(each.unchecked for each in results)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("forks", "two_blocks_Frontier"),
        ("requests", "requests"),
        ("withdrawals", "withdrawals"),
        ("uncles", "uncles"),
    ],
)
def test_every_claim_is_checked(file, name):
    test = own(f"blockchain/{file}", name)
    if name == "uncles":
        del test["blocks"][3:8]
        for block in test["blocks"]:
            block.pop("blocknumber", None)
    assert unnoticed_changes(test, INERT) == []


@pytest.fixture
def faulty():
    return own("blockchain/invalid_blocks", "one_fault_each")


@pytest.fixture
def simple():
    return own("blockchain/forks", "two_blocks_London")


def test_a_block_rejected_for_another_reason_fails(faulty):
    invalid = faulty["blocks"][:-1]
    names = [block["expectException"] for block in invalid]
    for block, name in zip(invalid, names[1:] + names[:1], strict=True):
        block["expectException"] = name
    assert claims(faulty) == [f"blocks[{index}].expectException" for index in range(len(invalid))]
    assert result_of(faulty, any_reason=True).status == "pass"


def test_a_mismatch_names_the_transaction_at_fault(faulty):
    faulty["blocks"][-3]["expectException"] = "TransactionException.INSUFFICIENT_ACCOUNT_FUNDS"
    [mismatch] = result_of(faulty).mismatches
    assert mismatch.claim == f"blocks[{len(faulty['blocks']) - 3}].expectException"
    assert mismatch.found == (
        "TransactionException.NONCE_MISMATCH_TOO_HIGH"
        " (transaction 1 is invalid: the transaction's nonce, 2, is above the sender's, 1)"
    )


def test_every_rule_that_a_block_breaks_is_a_reason(simple):
    block = decode_block(bytes.fromhex(simple["blocks"][1]["rlp"][2:]))
    header = block.header.replace(extra_data=bytes(33), gas_used=1, difficulty=7)
    spoiled = "0x" + encode_block(block.replace(header=header)).hex()
    for name in ("EXTRA_DATA_TOO_BIG", "INVALID_GAS_USED", "INVALID_DIFFICULTY"):
        extra = {"rlp": spoiled, "expectException": f"BlockException.{name}"}
        assert result_of(simple | {"blocks": [*simple["blocks"], extra]}).status == "pass"


def test_a_valid_block_without_a_header_fails(simple):
    del simple["blocks"][1]["blockHeader"]
    [mismatch] = result_of(simple).mismatches
    assert (mismatch.claim, mismatch.found) == ("blocks[1].expectException", "no rejection")


def test_an_invalid_block_with_a_header_fails_and_says_why(faulty):
    block = faulty["blocks"][1]
    faulty["blocks"] = [{"rlp": block["rlp"], **block["rlp_decoded"]}]
    [mismatch] = result_of(faulty).mismatches
    assert mismatch.claim == "blocks[0]"
    assert re.match(r"BlockException.INVALID_STATE_ROOT \(stateRoot is 0x", mismatch.found)


@pytest.mark.parametrize("rlp", ["0x", "0xc0", "0xf9ffff00", "0xc3c0c0c0"])
def test_bytes_that_are_no_block_are_a_rejection(simple, rlp):
    simple["blocks"].insert(
        0, {"rlp": rlp, "expectException": "BlockException.RLP_STRUCTURES_ENCODING"}
    )
    assert result_of(simple).status == "pass"


def test_accounts_and_slots_that_the_post_state_leaves_out_are_noticed(simple):
    contract = next(key for key, each in simple["postState"].items() if each["storage"])
    slot, _ = simple["postState"][contract]["storage"].popitem()
    other = next(key for key in simple["postState"] if key != contract)
    del simple["postState"][other]
    expected = {f"postState[{other}]", f"postState[{contract}].storage[{int(slot, 16):#x}]"}
    assert set(claims(simple)) == expected


def test_post_state_hash(simple):
    del simple["postState"]
    roots = [block["blockHeader"]["stateRoot"] for block in simple["blocks"]]
    assert claims(simple | {"postStateHash": roots[0]}) == ["postStateHash"]
    assert result_of(simple | {"postStateHash": roots[1]}).status == "pass"


def test_a_missing_part_of_a_list_is_noticed(simple):
    for key in ("transactions", "receipts"):
        simple["blocks"][0][key].pop()
    assert claims(simple) == ["blocks[0].transactions.length", "blocks[0].receipts.length"]


def test_the_genesis_must_suit_the_network(simple):
    del simple["config"]
    assert claims(simple | {"network": "Berlin"})[0] == "genesisBlockHeader.baseFeePerGas"


def test_the_config_gives_the_chain_id_and_the_blob_schedule():
    test = own("blockchain/blobs", "blobs_Cancun")
    other_chain = test | {"config": test["config"] | {"chainid": "0x02"}}
    assert "INVALID_CHAINID" in result_of(other_chain).reason
    test["config"]["blobSchedule"]["Cancun"]["max"] = "0x05"
    assert "BLOB_GAS_USED_ABOVE_LIMIT" in result_of(test).reason


def test_an_own_fork_sets_the_rules(simple):
    del simple["config"]
    simple["network"] = "Mine"
    same = evolve(ethfixtures.fork_named("London"), name="Mine")
    assert result_of(simple).status == "unsupported"
    assert result_of(simple, forks=[same]).status == "pass"
    assert "INVALID_STATE_ROOT" in result_of(simple, forks=[evolve(same, block_reward=1)]).reason


def test_a_tracer_sees_the_transactions_and_no_system_call():
    events = []
    tracer = SimpleNamespace(wants_memory=False, record=events.append)
    assert result_of(own("blockchain/requests", "requests"), tracer=tracer).status == "pass"
    assert sum(isinstance(each, Exit) and each.depth == 1 for each in events) == 5


def test_seals_are_checked_only_where_the_fixture_says_so(simple):
    pytest.importorskip("ethash")
    assert "INVALID_SEAL" in result_of(simple | {"sealEngine": "Ethash"}).reason
    assert result_of(simple | {"sealEngine": "Clique"}).status == "unsupported"


def test_seals_without_the_extra_are_unsupported(simple, monkeypatch):
    monkeypatch.setitem(sys.modules, "ethash", None)
    result = result_of(simple | {"sealEngine": "Ethash"})
    assert result.status == "unsupported"
    assert "ethfixtures[ethash]" in result.reason


class Altered(BuiltInEngine):
    """The built-in engine with some methods of its chains wrapped."""

    def __init__(self, **wrappers):
        self.wrappers = wrappers

    def open_chain(self, *arguments):
        chain = super().open_chain(*arguments)
        for name, wrap in self.wrappers.items():
            method = getattr(chain, name)
            setattr(chain, name, lambda *values, method=method, wrap=wrap: wrap(method(*values)))
        return chain


def test_an_engine_need_only_say_whether_it_rejected(faulty):
    terse = Altered(import_block=lambda result: Import(rejected=result.rejected))
    assert result_of(faulty, engine=terse).status == "pass"
    faulty["blocks"][-1]["transactions"][0]["sender"] = "0x" + "11" * 20
    last = len(faulty["blocks"]) - 1
    assert claims(faulty, engine=terse) == [f"blocks[{last}].transactions[0].sender"]


def test_an_engine_that_stores_another_header_fails(simple):
    forgetful = Altered(header=lambda header: header.replace(extra_data=b"other"))
    assert claims(simple, engine=forgetful) == [f"ancestry[{simple['lastblockhash']}]"]


@pytest.mark.parametrize(
    "folder", ["InvalidBlocks/bcUncleHeaderValidity", "ValidBlocks/bcMultiChainTest"]
)
def test_published_uncles_side_chains_and_seals(corpus, folder):
    pytest.importorskip("ethash")
    path = corpus / "testdata/LegacyTests/Constantinople/BlockchainTests" / folder
    tests = [each for each in ethfixtures.load(path) if each.seal_engine == "Ethash"]
    results = [one for each in tests for one in ethfixtures.verify(each, schemes=["path/snap"])]
    assert results
    assert [(each.id, each.reason) for each in results if each.status != "pass"] == []
