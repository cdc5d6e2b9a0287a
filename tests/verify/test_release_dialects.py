"""What newer releases of EEST write, shown on fixtures of our own."""

from copy import deepcopy

import pytest

from ethfixtures.chain.payload import payload_block
from ethfixtures.wire.block import decode_block, encode_block
from ethfixtures.wire.hashing import EMPTY_LIST_HASH, keccak
from ethfixtures.wire.signing import MAX_LOW_S, address_of, sign_transaction
from ethfixtures.wire.transaction import Transaction, encode_transaction
from ethfixtures.wire.transaction_decoding import decode_transaction
from tests.samples import claims, loaded, own, result_of

BAD_SIGNATURE = "TransactionException.INVALID_SIGNATURE_VRS"
NO_X_COORDINATE = 5
FORGERIES = [
    ({"r": 1, "s": MAX_LOW_S + 1}, BAD_SIGNATURE),
    ({"r": NO_X_COORDINATE}, BAD_SIGNATURE),
    ({"v": 35}, "TransactionException.INVALID_CHAINID"),
]


def spelled(data):
    return "0x" + data.hex()


def forged_state_test(changes, exception):
    test = own("state/add", "add")
    [entry] = test["post"]["Cancun"]
    forged = decode_transaction(bytes.fromhex(entry["txbytes"][2:])).replace(**changes)
    entry.update(txbytes=spelled(encode_transaction(forged)), expectException=exception)
    entry.update(state=test["pre"], logs=spelled(EMPTY_LIST_HASH))
    test["post"] = {"Cancun": [entry]}
    entry["hash"] = spelled(result_of(test).state_root)
    return test


@pytest.mark.parametrize(("changes", "exception"), FORGERIES)
def test_a_forged_signature_need_not_be_the_senders(changes, exception):
    test = forged_state_test(changes, exception)
    assert claims(test) == []
    test["transaction"]["sender"] = "0x" + "ee" * 20
    assert claims(test) == ["transaction.sender"]


def test_a_forged_signature_in_a_block_need_not_be_the_senders():
    test = own("blockchain/invalid_blocks", "one_fault_each")
    block = next(each for each in test["blocks"] if "NONCE" in each["expectException"])
    real = decode_block(bytes.fromhex(block["rlp"][2:]))
    *others, last = real.transactions
    forged = real.replace(transactions=(*others, last.replace(r=1, s=MAX_LOW_S + 1)))
    block["rlp"] = spelled(encode_block(forged))
    block["rlp_decoded"]["transactions"][-1].update(r="0x01", s=hex(MAX_LOW_S + 1))
    assert [claim.rpartition(".")[2] for claim in claims(test)] == ["sender"]
    block["expectException"] = BAD_SIGNATURE
    assert claims(test) == []


@pytest.mark.parametrize(
    ("fork", "gas", "status"),
    [
        ("Prague", 22_600, "pass"),
        ("Prague", 25_000, "pass"),
        ("Prague", 24_999, "fail"),
        ("Prague", 25_001, "fail"),
        ("Cancun", 25_000, "fail"),
    ],
)
def test_intrinsic_gas_may_include_the_calldata_floor(fork, gas, status):
    key = bytes([1]) * 32
    unsigned = Transaction(type=2, chain_id=1, gas_limit=30_000, to=bytes(20), data=b"\1" * 100)
    raw = encode_transaction(sign_transaction(unsigned, key))
    claim = {"hash": spelled(keccak(raw)), "sender": spelled(address_of(key))}
    test = {"txbytes": spelled(raw), "result": {fork: claim | {"intrinsicGas": hex(gas)}}}
    assert result_of(test).status == status


@pytest.mark.parametrize("damage", [lambda text: text[:-2], lambda text: text + "00"])
@pytest.mark.parametrize(("name", "status"), [("set_code", "pass"), ("dynamic_fee", "fail")])
def test_broken_rlp_is_a_bad_authorization_format_in_type_four_alone(damage, name, status):
    claim = {"exception": "TransactionException.TYPE_4_INVALID_AUTHORIZATION_FORMAT"}
    raw = damage(own("transaction/types", name)["txbytes"])
    assert result_of({"txbytes": raw, "result": {"Prague": claim}}).status == status


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"max_fee_per_blob_gas": 2**256}, "GASPRICE_OVERFLOW"),
        ({"blob_hashes": (b"\1" * 31,)}, "TYPE_3_TX_INVALID_BLOB_VERSIONED_HASH"),
        ({"blob_hashes": (b"\1" * 33,)}, "TYPE_3_TX_INVALID_BLOB_VERSIONED_HASH"),
    ],
)
def test_blob_fields_of_the_wrong_width_have_names(changes, name):
    sound = decode_transaction(bytes.fromhex(own("transaction/types", "blob")["txbytes"][2:]))
    raw = spelled(encode_transaction(sound.replace(**changes)))
    claim = {"exception": f"TransactionException.{name}"}
    assert claims({"txbytes": raw, "result": {"Cancun": claim}}) == []


def test_an_invalid_payload_still_needs_its_own_hash():
    test = own("engine/payloads", "paris")
    test["engineNewPayloads"][0]["params"][0]["blockHash"] = "0x" + "11" * 32
    [mismatch] = result_of(test).mismatches
    assert mismatch.found.startswith("BlockException.INVALID_BLOCK_HASH (")


def rehash(test, call):
    fixture = loaded(test | {"engineNewPayloads": [call]})
    call["params"][0]["blockHash"] = spelled(payload_block(fixture.payloads[0].params).header.hash)


@pytest.fixture
def syncing():
    """A chain whose last payload has become its sync payload."""
    test = own("engine/payloads", "cancun")
    call = test["engineNewPayloads"].pop()
    del test["postState"]
    test["lastblockhash"] = call["params"][0]["parentHash"]
    return test, call


def test_a_sync_payload_is_run_and_leaves_the_head(syncing):
    test, call = syncing
    test["syncPayload"] = call
    head = test["engineNewPayloads"][-1]["params"][0]
    assert (claims(test), spelled(result_of(test).state_root)) == ([], head["stateRoot"])
    call["params"][0]["stateRoot"] = "0x" + "11" * 32
    rehash(test, call)
    assert claims(test) == ["syncPayload.validationError"]


def test_a_sync_payload_above_an_invalid_one_need_only_have_its_hash():
    test = own("engine/payloads", "paris")
    calls = test["engineNewPayloads"]
    call = deepcopy(calls[-1])
    test["syncPayloads"] = [call]
    call["params"][0]["parentHash"] = calls[0]["params"][0]["blockHash"]
    assert claims(test) == ["syncPayloads[0].blockHash"]
    rehash(test, call)
    assert claims(test) == []
    call["params"][0]["parentHash"] = "0x" + "11" * 32
    rehash(test, call)
    assert claims(test) == ["syncPayloads[0].validationError"]
