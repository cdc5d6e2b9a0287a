"""Files that other generators write, and shapes that are not ours to judge."""

import json

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures.wire.block import decode_block, encode_block
from ethfixtures.wire.transaction import encode_transaction
from ethfixtures.wire.transaction_decoding import decode_transaction
from tests.runs import state_test
from tests.samples import ABSENT, changed, claims, entry_of, loaded, own, result_of, statuses

ZEROS = "0x" + "00" * 32


def chain():
    return own("blockchain/forks", "two_blocks_Paris")


def unsigned():
    return changed(state_test(), "post.Cancun.0.txbytes", ABSENT)


def test_storage_without_a_prefix_is_hex():
    test = state_test()
    slots = {"10": "10", "1" * 64: "f"}
    test["pre"] = {"11" * 20: {"storage": slots}, "22" * 20: {"storage": slots, "nonce": "10"}}
    test["pre"]["22" * 20] |= {"balance": "0", "code": ""}
    sparse, full = loaded(test).pre.values()
    assert sparse.storage == full.storage == {16: 16, int("1" * 64, 16): 15}
    assert full.nonce == 10


@pytest.mark.parametrize("key", [ZEROS, "0x" + "ff" * 32, "0x" + "07" * 32])
def test_without_txbytes_the_sender_sends_whatever_the_key(key):
    assert result_of(changed(unsigned(), "transaction.secretKey", key)).status == "pass"


def test_a_key_that_is_no_key_needs_a_sender():
    test = changed(state_test(), "transaction.secretKey", ZEROS)
    assert result_of(test).status == "pass"
    assert result_of(changed(test, "transaction.sender", ABSENT)).status == "malformed"


def test_a_missing_nonce_is_zero():
    assert result_of(changed(unsigned(), "transaction.nonce", ABSENT)).status == "pass"


def test_a_header_may_leave_out_its_zeros_and_nothing_else():
    test = chain()
    for key in "parentHash", "bloom", "number", "gasUsed", "nonce", "difficulty":
        del test["genesisBlockHeader"][key]
    assert result_of(test).status == "pass"
    del test["blocks"][0]["blockHeader"]["gasUsed"]
    assert claims(test) == ["blocks[0].blockHeader.gasUsed"]


@pytest.mark.parametrize("junk", ["zz", "0", " é"])
def test_only_a_block_to_be_rejected_may_be_no_hex(junk):
    test = chain()
    test["blocks"].append({"rlp": test["blocks"][1]["rlp"] + junk})
    assert result_of(test).status == "pass"
    assert json.loads(ethfixtures.dumps(loaded(test))) == {"test": test}
    test["blocks"][0]["rlp"] += junk
    assert "blocks[0]: expected hex digits" in loaded(test).reason


@pytest.mark.parametrize("other_chain", [5, 2**64 + 1])
def test_the_chains_id_may_stand_beside_a_signature_for_another(other_chain):
    test = state_test()
    entry = entry_of(test)
    signed = decode_transaction(bytes.fromhex(entry["txbytes"][2:]))
    astray = signed.replace(chain_id=other_chain, v=35 + 2 * other_chain)
    entry |= {"txbytes": encode_transaction(astray).hex(), "state": test["pre"]}
    entry["hash"] = ethfixtures.world_of(loaded(test).pre).root.hex()
    entry["expectException"] = "TransactionException.INVALID_CHAINID"
    assert claims(changed(test, "transaction.chainId", "0x01")) == []
    assert claims(changed(test, "transaction.chainId", "0x02")) == ["transaction.chainId"]


def test_a_block_may_state_the_chains_id_beside_a_signature_for_another():
    test = chain()
    last = test["blocks"].pop()
    block = decode_block(bytes.fromhex(last["rlp"][2:]))
    signed = next(each for each in block.transactions if each.type == 0)
    spelled = last["transactions"][block.transactions.index(signed)]
    astray = block.replace(transactions=(signed.replace(chain_id=5, v=45),))
    test["blocks"].append(
        {
            "rlp": encode_block(astray).hex(),
            "expectException": "TransactionException.INVALID_CHAINID",
            "rlp_decoded": {"transactions": [spelled | {"chainId": "0x01", "v": "0x2d"}]},
        }
    )
    key = "blocks[1].rlp_decoded.transactions[0].chainId"
    assert key not in claims(test)
    assert key in claims(changed(test, "blocks.1.rlp_decoded.transactions.0.chainId", "0x02"))


def test_only_a_rejection_needs_no_hash_or_logs():
    test = changed(changed(unsigned(), "post.Cancun.0.hash", ABSENT), "post.Cancun.0.logs", ABSENT)
    result = result_of(test)
    assert (result.status, result.reason) == ("malformed", "post.Cancun[0].hash: missing")
    test["transaction"]["nonce"] = "0x09"
    entry_of(test).update(
        expectException="TransactionException.NONCE_MISMATCH_TOO_HIGH", state=None
    )
    assert result_of(test).status == "pass"


def before_eest_3(name):
    test = own("engine/payloads", name)
    del test["lastblockhash"]
    for call in test["engineNewPayloads"]:
        names = "executionPayload", "expectedBlobVersionedHashes", "parentBeaconBlockRoot"
        call.update(zip(names, call.pop("params"), strict=False))
        call["version"] = call.pop("newPayloadVersion")
        test["engineFcuVersion"] = call.pop("forkchoiceUpdatedVersion")
    return test


@pytest.mark.parametrize("name", ["paris", "cancun"])
def test_the_engine_layout_before_eest_3(name):
    test = before_eest_3(name)
    assert (result_of(test).status, result_of(test).unchecked) == ("pass", ())
    assert loaded(test).last_block_hash == loaded(own("engine/payloads", name)).last_block_hash
    assert claims(test | {"engineFcuVersion": "2"}) == ["engineFcuVersion"]
    assert "forkchoiceUpdatedVersion" in loaded(changed(test, "engineFcuVersion", ABSENT)).reason


def test_that_layout_keeps_its_own_paths_and_keys():
    test = before_eest_3("cancun")
    model = loaded(test)
    *earlier, last = model.payloads
    last = evolve(last, params=evolve(last.params, blob_hashes=(bytes(32),)))
    changed(test, "engineNewPayloads.2.expectedBlobVersionedHashes", [ZEROS])
    assert json.loads(ethfixtures.dumps(evolve(model, payloads=(*earlier, last)))) == {"test": test}
    changed(test, "engineNewPayloads.1.executionPayload.gasUsed", [])
    assert loaded(test).reason.startswith("engineNewPayloads[1].executionPayload.gasUsed: expected")


def test_eest_1_says_only_whether_a_payload_is_valid():
    test = before_eest_3("paris")
    for call in test["engineNewPayloads"]:
        call["valid"] = call.pop("validationError", None) is None
    assert result_of(test).status == "pass"
    assert result_of(changed(test, "engineNewPayloads.4.valid", False)).status == "fail"


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ({"rlp": "0x01"}, "retired layout"),
        ({"rlp": "0x01", "blocknumber": "5", "sender": "ab", "transaction": {}}, "retired layout"),
        (state_test() | {"postStateRoot": ZEROS}, "retired layout"),
        (chain() | {"blocks": {}, "steps": []}, "reorg"),
        (chain() | {"blocks": 1, "_info": {"fixture-format": "tree_test"}}, "format 'tree_test'"),
        (chain() | {"network": "Later", "blocks": [{"frames": []}]}, "unknown fork 'Later'"),
        (state_test() | {"transaction": {}, "post": {"Later": []}}, "unknown fork 'Later'"),
        ({"txbytes": "0x01", "result": {"Later": {"hash": []}}}, "unknown fork 'Later'"),
    ],
)
def test_another_format_or_fork_is_unsupported_whatever_its_shape(test, reason):
    result = result_of(test)
    assert result.status == "unsupported"
    assert reason in result.reason


def test_a_wrong_shape_under_a_fork_that_is_known_or_ones_own_is_malformed():
    test = state_test() | {"transaction": {}, "post": {"Later": [], "Cancun": []}}
    assert result_of(test).status == "malformed"
    del test["post"]["Cancun"]
    later = ethfixtures.fork_named("Osaka").derive("Later")
    assert result_of(test, forks=[later]).status == "malformed"


def test_an_empty_seal_engine_names_none():
    assert statuses(own("blockchain/amsterdam", "access_list") | {"sealEngine": ""}) == {"pass"}
