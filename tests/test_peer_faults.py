"""Faults that users of other runners have reported, each tried on fixtures of our own."""

import json
import tracemalloc
from pathlib import Path

import pytest
import rlp
from eth_keys.datatypes import PrivateKey
from eth_utils import keccak

from ethfixtures.suite.run import run
from tests.runs import WRONG_HASH, calling, failing_test, invoke, run_command, state_test, write
from tests.samples import entry_of, own

pytestmark = pytest.mark.usefixtures("here")

STRANGER = "0x" + "22" * 20


def cut(file, name, fork=None):
    """One of our tests; of a state test, the first case of one fork."""
    test = own(file, name)
    if fork:
        test["post"] = {fork: test["post"][fork][:1]}
    return test


def line_of(test, *flags):
    write("a.json", {"a": test})
    outcome = run_command("a.json", *flags)
    (line,) = outcome.lines
    assert outcome.code == (line["status"] != "pass")
    return line


def found(test, *flags):
    """What was found in place of each claim that does not hold."""
    line = line_of(test, *flags)
    assert line["status"] == ("fail" if "mismatches" in line else "pass"), line
    return {each["claim"]: each["found"] for each in line.get("mismatches", ())}


def stored(test, *flags):
    """What the contract of `calling` leaves in slot 0, where the original claims 2."""
    return int(found(test, *flags)[f"state[{test['transaction']['to']}].storage[0x0]"], 16)


def poor_sender(**claims):
    test = cut("state/frontier", "poor_sender", "Frontier")
    entry_of(test).update(claims)
    return test


def test_the_root_is_checked_after_a_rejection():
    assert not found(poor_sender())
    assert list(found(poor_sender(hash=WRONG_HASH))) == ["hash"]


def test_a_published_wrong_root_is_counted_apart_from_passes():
    right = entry_of(poor_sender())["hash"]
    write("a.json", {"wrong": poor_sender(hash=WRONG_HASH), "sound": state_test()})
    Path("known.toml").write_text(
        "version = 1\n[[fails]]\npattern = '^wrong/Frontier'\nclaim = 'hash'\n"
        f"found = '{right}'\nreason = 'the filler touched an empty coinbase'"
    )
    outcome = run_command("a.json", "--matcher", "known.toml")
    assert (outcome.code, outcome.statuses) == (0, ["known-failure", "pass"])
    assert "coinbase" in outcome.lines[0]["reason"]
    assert "1 pass, 1 known-failure" in outcome.text


def test_a_transaction_rejected_for_another_reason_fails():
    funds = "TransactionException.INSUFFICIENT_ACCOUNT_FUNDS"
    nonce = "TransactionException.NONCE_IS_MAX"
    reason = line_of(poor_sender(expectException=nonce))["reason"]
    assert nonce in reason and funds in reason
    assert not found(poor_sender(expectException=f"{nonce}|{funds}"))
    assert not found(poor_sender(expectException="TR_NoFunds"))
    assert found(poor_sender(expectException="TR_NonceHasMaxValue"))
    assert not found(poor_sender(expectException=nonce), "--any-reason")


def test_a_block_rejected_for_another_reason_fails():
    test = cut("blockchain/invalid_blocks", "one_fault_each")
    limit = "BlockException.INVALID_GASLIMIT"
    time = "BlockException.INVALID_BLOCK_TIMESTAMP_OLDER_THAN_PARENT"
    block = next(block for block in test["blocks"] if block["expectException"] == limit)
    block["expectException"] = time
    reason = line_of(test)["reason"]
    assert limit in reason and time in reason
    assert not found(test, "--any-reason")


def test_a_transaction_that_cannot_be_built_is_still_judged():
    test = cut("state/cancun", "blob_transaction", "Cancun")
    test["transaction"]["to"] = ""
    entry_of(test)["expectException"] = "TransactionException.NONCE_IS_MAX"
    del entry_of(test)["txbytes"]
    wrong = found(test)
    assert "TYPE_3_TX_CONTRACT_CREATION" in wrong["expectException"]
    assert "hash" in wrong


def test_logs_are_checked():
    assert list(found(state_test(logs=WRONG_HASH))) == ["logs"]


@pytest.mark.parametrize(
    ("change", "claim"),
    [
        (lambda test, slots: slots.update({"0x01": "0x01"}), "storage[0x1]"),
        (lambda test, slots: slots.pop("0x01"), "storage[0x1]"),
        (lambda test, slots: test["postState"].popitem(), "postState["),
        (lambda test, slots: test.update(lastblockhash=WRONG_HASH), "lastblockhash"),
    ],
)
def test_the_final_state_and_head_are_checked(change, claim):
    test = cut("blockchain/forks", "two_blocks_London")
    change(test, next(each["storage"] for each in test["postState"].values() if each["storage"]))
    assert any(claim in each for each in found(test))


def test_a_failure_is_not_exit_code_0():
    write("a.json", {"good": state_test(), "wrong": failing_test()})
    outcome = run_command("a.json")
    assert (outcome.code, outcome.statuses) == (1, ["pass", "fail"])


def test_running_nothing_is_no_success():
    write("state_tests/a.json", {"chain": cut("blockchain/forks", "two_blocks_Paris")})
    assert run_command(".", "--run", "chian").code == 1
    assert run_command(".", "--format", "state").code == 1
    assert [(x["format"], x["status"]) for x in run_command(".").lines] == [("blockchain", "pass")]


def test_what_is_unreadable_stays_in_the_report():
    tests = {name: cut("blockchain/forks", "two_blocks_London") for name in "abc"}
    tests["b"]["blocks"][0]["rlp"] = tests["b"]["blocks"][0]["rlp"][:100]
    Path("cut.json").write_text(write("a.json", tests).read_text()[:500])
    assert run_command(".").statuses == ["pass", "fail", "pass", "malformed"]


def test_a_known_failure_hides_neither_a_broken_case_nor_a_pass():
    broken = failing_test()
    del broken["env"]["currentNumber"]
    write("a.json", {"known": failing_test(), "broken": broken, "mended": state_test()})
    Path("known.toml").write_text("version = 1\nfails = [{file='a', claim='hash', reason='why'}]")
    outcome = run_command("a.json", "--matcher", "known.toml")
    assert outcome.statuses == ["known-failure", "malformed", "fail"]


def test_an_oversized_number_rejects_the_transaction_or_block_and_not_the_file():
    test = poor_sender(expectException="TransactionException.RLP_INVALID_VALUE")
    test["transaction"]["value"] = [f"0x:bigint {2**256:#x}"]
    del entry_of(test)["txbytes"]
    assert not found(test)
    chain = cut("blockchain/withdrawals", "withdrawals")
    for withdrawal in chain["blocks"][1]["rlp_decoded"]["withdrawals"]:
        withdrawal["amount"] = f"0x:bigint {withdrawal['amount']}"
    assert not found(chain)


def test_other_dialects_load_and_faults_give_their_place():
    test = state_test()
    del test["_info"]
    test["env"]["currentCoinbase"] = test["env"]["currentCoinbase"].removeprefix("0x")
    test["transaction"]["value"] = ["0x"]
    assert not found(test)
    test["env"]["currentNumber"] = []
    line = line_of(test)
    assert (line["status"], line["id"]) == ("malformed", "a.json::a")
    assert "env.currentNumber" in line["reason"]


def test_a_post_state_hash_is_checked_with_or_without_the_state():
    test = cut("blockchain/forks", "two_blocks_London")
    root = test["blocks"][-1]["blockHeader"]["stateRoot"]
    hashed = {key: value for key, value in test.items() if key != "postState"}
    for variant in (test, hashed):
        assert not found(variant | {"postStateHash": root})
        assert list(found(variant | {"postStateHash": WRONG_HASH})) == ["postStateHash"]


@pytest.mark.parametrize(
    "absent", [("sender", "txbytes"), ("secretKey",), ("secretKey", "txbytes"), ("sender",)]
)
def test_the_sender_comes_from_whichever_field_has_it(absent):
    test = state_test()
    for key in absent:
        (entry_of(test) if key == "txbytes" else test["transaction"]).pop(key)
    assert not found(test)


def test_a_sender_that_did_not_sign_is_flagged():
    test = state_test()
    test["transaction"]["sender"] = STRANGER
    assert any("sender" in claim for claim in found(test))


def test_txbytes_are_what_is_executed():
    assert "RLP" in found(state_test(txbytes="0xdeadbeef"))["expectException"]
    test = state_test()
    fields = rlp.decode(bytes.fromhex(entry_of(test)["txbytes"][2:]))[:6]
    key = PrivateKey(bytes.fromhex(test["transaction"]["secretKey"][2:]))
    signature = key.sign_msg_hash(keccak(rlp.encode([*fields, 2, 0, 0])))
    for_chain_2 = rlp.encode([*fields, 35 + 2 * 2 + signature.v, signature.r, signature.s])
    assert "CHAINID" in found(state_test(txbytes=f"0x{for_chain_2.hex()}"))["expectException"]


@pytest.mark.parametrize(
    ("name", "reason"), [("highest_nonce", "NONCE_IS_MAX"), ("sender_with_code", "SENDER_NOT_EOA")]
)
def test_validity_rules_are_those_of_a_node(name, reason):
    test = cut("state/london", name, "London")
    assert not found(test)
    del entry_of(test)["expectException"]
    assert reason in found(test)["expectException"]


def test_no_fork_stands_in_for_another():
    test = state_test("Cancun", "Paris", "Constantinople")
    test["post"] = dict(
        zip(("Cancunn", "Merge", "Constantinople"), test["post"].values(), strict=True)
    )
    write("a.json", {"a": test})
    outcome = run_command(".")
    assert (outcome.code, outcome.statuses) == (1, ["unsupported", "pass", "pass"])
    metered = cut("state/constantinople", "storage_metering", "Constantinople")
    assert not found(metered)
    assert found(metered | {"post": {"ConstantinopleFix": [entry_of(metered)]}})


def test_the_fork_filter_looks_at_the_case_and_not_at_names():
    write("stHomestead/Homestead.json", {"Homestead": state_test("Frontier", "Homestead")})
    assert [line["fork"] for line in run_command(".", "--fork", "Homestead").lines] == ["Homestead"]


def test_the_fixtures_config_and_transitions_are_honoured():
    test = cut("state/cancun", "blob_transaction", "Cancun")
    assert not found(test)
    test["config"]["blobSchedule"]["Cancun"].update(target="0x01", max="0x01")
    assert "BLOB" in found(test)["expectException"]
    chain = cut("blockchain/transitions", "bpo")
    assert not found(chain)
    assert found(json.loads(json.dumps(chain).replace("OsakaToBPO1AtTime15k", "Osaka")))


def test_blockhash_in_a_state_test_is_geths():
    assert stored(calling("0x60004060005500")) == int.from_bytes(keccak(b"0"))


def test_memory_does_not_hold_files_or_results():
    def peak(files):
        for number in range(files):
            write(f"{files}/{number}.json", {"a": state_test("Berlin", "London", "Cancun")})
        tracemalloc.start()
        try:
            run(str(files), jobs=1, on_result=lambda result: None)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(800) - peak(200) < 600 * 400  # A file's three results alone take twice this.


def test_namesakes_get_ids_of_their_own():
    for folder in "abc":
        write(f"{folder}/same.json", {"same": cut("state/frontier", "transfer")})
    ids = run_command(".").ids
    assert len(set(ids)) == len(ids) > 6
    assert ids == sorted(invoke("list", ".").stdout.splitlines())


@pytest.mark.parametrize("option", ["--id", "--run"])
def test_a_printed_id_selects_its_case(option):
    test = state_test("Shanghai")
    test["post"]["Shanghai"] *= 12
    write("a.json", {"t.py::test_a[fork_Shanghai-state_test-1+1]": test})
    printed = run_command(".").lines[1]["id"]
    assert run_command(".", option, printed).ids == [printed]


def test_modexp_with_an_empty_base_and_exponent_gives_1():
    # Lengths 0, 0 and 1, and the modulus 7; then CALL 5 and store the byte that it returns.
    code = "6001604052 6007606053 6001609f 60616000 6000 6005 5a f1 608051 600055"
    assert stored(calling("0x" + code.replace(" ", ""))) == 1


def test_original_storage_values_are_reset_for_each_transaction():
    test = cut("blockchain/forks", "same_slot_twice")
    assert (test["network"], len(test["blocks"][-1]["transactions"])) == ("Istanbul", 2)
    assert not found(test)


@pytest.mark.parametrize(
    ("index", "key", "value"),
    [(0, "errorCode", "-38005"), (2, "validationError", "BlockException.INVALID_STATE_ROOT")],
)
def test_engine_fixtures_are_verified_in_process(index, key, value):
    test = cut("engine/payloads", "prague")
    assert not found(test)
    test["engineNewPayloads"][index][key] = value
    assert list(found(test)) == [f"engineNewPayloads[{index}].{key}"]
