"""Amsterdam in each format and command, and as fork data."""

import json

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures import fork_named
from ethfixtures.forks.describing import differences
from ethfixtures.verifiers.filling.blockchain import _FACTORY, _FACTORY_ADDRESS
from ethfixtures.wire.addresses import create2_address, create_address
from tests.runs import calling, invoke, write
from tests.samples import ABSENT, FIXTURES, changed, loaded, nudged, own, result_of, statuses
from tests.wbft.test_importing import BLOCK_FORKS, save

AMSTERDAM = fork_named("Amsterdam")
PAYLOAD = "engineNewPayloads.0"


@pytest.mark.parametrize(
    ("file", "where", "value"),
    [
        ("blockchain", "genesisBlockHeader.slotNumber", nudged),
        ("blockchain", "genesisBlockHeader.blockAccessListHash", nudged),
        ("blockchain", "blocks.0.blockHeader.slotNumber", nudged),
        ("blockchain", "blocks.0.blockHeader.slotNumber", ABSENT),
        ("blockchain", "blocks.0.blockHeader.blockAccessListHash", nudged),
        ("engine", f"{PAYLOAD}.params.0.slotNumber", nudged),
        ("engine", f"{PAYLOAD}.params.0.slotNumber", ABSENT),
        ("engine", f"{PAYLOAD}.params.0.blockAccessList", nudged),
        ("engine", f"{PAYLOAD}.params.0.blockAccessList", ABSENT),
        ("engine", f"{PAYLOAD}.params.3.0", nudged),
        ("engine", f"{PAYLOAD}.newPayloadVersion", "4"),
        ("engine", f"{PAYLOAD}.forkchoiceUpdatedVersion", "3"),
    ],
)
def test_a_changed_claim_fails(file, where, value):
    assert statuses(changed(own(f"{file}/amsterdam", "builder_requests"), where, value)) == {"fail"}


def test_a_state_test_s_slot_number_is_read():
    test = changed(own("state/amsterdam", "slot_number"), "env.slotNumber", ABSENT)
    assert [each.status for each in ethfixtures.verify(loaded(test))] == ["pass", "fail"]


@pytest.mark.parametrize(
    ("position", "version", "has_fields", "code"),
    [
        (0, "5", True, -38005),
        (0, "4", True, -32602),
        (1, "4", False, -38005),
        (1, "5", False, -32602),
    ],
)
def test_a_call_of_the_wrong_version_or_shape_is_refused(position, version, has_fields, code):
    test = own("engine/amsterdam", "transition")
    call = json.loads(json.dumps(test["engineNewPayloads"][position]))
    for key, value in ("slotNumber", "0x0"), ("blockAccessList", "0xc0"):
        call["params"][0].pop(key, None)
        call["params"][0] |= {key: value} if has_fields else {}
    call |= {"newPayloadVersion": version, "errorCode": str(code)}
    test["engineNewPayloads"].insert(position, call)
    assert statuses(test) == {"pass"}


def test_tests_that_share_a_genesis(here):
    test = own("engine/amsterdam", "access_list")
    group = {"network": "Amsterdam", "genesis": test.pop("genesisBlockHeader")}
    pre, post = test.pop("pre"), test.pop("postState")
    write("suite/pre_alloc/0x01.json", group | {"pre": pre})
    changes = {key: post.get(key) for key in pre | post if pre.get(key) != post.get(key)}
    write("suite/a.json", {"a": test | {"preHash": "0x01", "postStateDiff": changes}})
    assert [each.status for each in ethfixtures.run("suite", schemes="all")] == ["pass"] * 4


def test_a_node_s_chain_is_imported_by_its_config(here):
    test = own("blockchain/amsterdam", "access_list")
    config = {f"{name}Block": 0 for name in BLOCK_FORKS.split()}
    config |= {f"{name}Time": 0 for name in ("shanghai", "cancun", "prague", "osaka", "amsterdam")}
    save(test, config=config | {"chainId": 1, "terminalTotalDifficulty": 0})
    assert invoke("import-chain", "genesis.json", "chain.rlp", "-o", "out.json").exit_code == 0
    [result] = ethfixtures.verify(next(ethfixtures.load("out.json")))
    assert (result.fork, result.status) == ("Amsterdam", "pass")


def test_refilling_gives_geth_s_blocks_and_lists():
    for test in ethfixtures.load(FIXTURES / "blockchain/amsterdam.json"):
        for ours, geths in zip(ethfixtures.fill(test).blocks, test.blocks, strict=True):
            assert (ours.rlp, ours.access_list) == (geths.rlp, geths.access_list)


def test_a_state_test_becomes_a_chain_with_its_slot_number_and_a_factory():
    test = loaded(own("state/amsterdam", "slot_number"))
    [chain] = ethfixtures.fill_as_chains(test, "Amsterdam")
    assert chain.post_state[test.transaction.to].storage == {0: test.env.slot_number}
    assert chain.pre[_FACTORY_ADDRESS] == _FACTORY


def test_the_stand_in_factory_creates():
    test = loaded(calling("0x" + _FACTORY.code.hex(), data="0x" + "00" * 31 + "07" + "00"))
    output = ethfixtures.execute_state(test, test.subtests()[0]).output
    assert output == create2_address(test.transaction.to, 7, b"\0")


def test_a_transaction_test_knows_the_sender_s_own_price():
    test = loaded(own("state/amsterdam", "self_transfer"))
    found = [each.cases()[0].expected for each in ethfixtures.fill_as_transactions(test)]
    assert [each.intrinsic_gas for each in found if not each.exception] == [12_000] * 2


def test_bench_counts_both_kinds_of_gas():
    timings = ethfixtures.bench(FIXTURES / "state/amsterdam.json", selection=SLOT_NUMBER, seconds=0)
    assert [each.gas for each in timings] == [2 + 3 + 2100 + 10_000 + 97_920]


SLOT_NUMBER = ethfixtures.Selection(run="slot_number/Amsterdam")


@pytest.mark.parametrize(
    ("changes", "file", "name"),
    [
        ({"logs_transfers": False}, "state", "transfer"),
        ({"max_execution_gas": None}, "state", "gas_limit_cap"),
        ({"charges_recipient_delegation": False}, "state", "delegated_recipient"),
        (
            {"self_destructs": evolve(AMSTERDAM.self_destructs, burns=True)},
            "state",
            "self_destruct",
        ),
        ({"counts_refunded_gas": False}, "blockchain", "two_kinds_of_gas"),
        ({"has_builder_requests": False}, "blockchain", "builder_requests"),
        ({"gas_per_listed_item": 1999}, "blockchain", "list_size"),
        ({"has_block_access_list": False}, "blockchain", "access_list"),
        ({"has_slot_number": False}, "blockchain", "access_list"),
    ],
)
def test_each_rule_is_a_field_that_derive_sets(changes, file, name):
    fork = AMSTERDAM.derive("Amsterdam", **changes)
    assert "fail" in statuses(own(f"{file}/amsterdam", name), forks=[fork])
    [field] = changes
    assert any(key.startswith(field) for key in differences(fork, AMSTERDAM))


def test_an_own_opcode_is_given_its_immediate():
    plus = ethfixtures.Opcode(0x0C, "PLUS", 3, 1, 1, lambda more, word: [word + more], immediate=2)
    test = loaded(calling("0x60010c0100" + "5f55"))
    fork = fork_named("Cancun").with_opcodes(plus)
    world = ethfixtures.execute_state(test, test.subtests()[0], forks=[fork]).world
    assert world.accounts()[test.transaction.to].storage == {0: 0x101}


def test_a_stray_gas_price_beside_the_fee_cap_of_type_4_is_no_claim():
    test = own("blockchain/requests", "requests")
    transactions = test["blocks"][0]["transactions"]
    transactions[4]["gasPrice"] = "0x63"
    assert result_of(test).status == "pass"
    transactions[2]["gasPrice"] = "0x63"
    assert result_of(test).status == "fail"


@pytest.mark.parametrize(("name", "status"), [("Amsterdam", "pass"), ("Osaka", "fail")])
def test_a_creation_may_keep_bare_storage_only_where_there_are_lists(name, status):
    draft = loaded(calling("0x5f5f5ff0"))
    unborn = create_address(draft.transaction.to, 1)
    draft = evolve(draft, pre={**draft.pre, unborn: ethfixtures.Account(storage={1: 2})})
    test = ethfixtures.fill(draft, fork_named(name).derive(name, creation_keeps_storage=True))
    assert test.post[name][0].state[unborn] == ethfixtures.Account(nonce=1, storage={1: 2})
    [result] = ethfixtures.verify(test)
    assert (result.status, "keeps it, as in geth" in result.reason) == (status, status == "pass")
    assert [each.status for each in ethfixtures.verify(test, eip7610=False)] == ["fail"]
    assert ethfixtures.execute_state(test, test.subtests()[0]).world.root == result.state_root


@pytest.mark.parametrize(
    ("listed", "code", "status"),
    [("0x", None, "pass"), ("0x", "-32602", "pass"), ("0xc0", None, "fail")],
)
def test_a_list_of_no_bytes_before_the_fork_is_refused_or_taken_for_none(listed, code, status):
    test = own("engine/amsterdam", "transition")
    call = json.loads(json.dumps(test["engineNewPayloads"][0]))
    call["params"][0] |= {"blockAccessList": listed, "blockHash": "0x" + "11" * 32}
    call |= {"validationError": "BlockException.INVALID_BLOCK_HASH", "errorCode": code}
    test["engineNewPayloads"].insert(0, call)
    assert statuses(test) == {status}


def test_a_valid_payload_before_the_fork_has_no_list_at_all():
    test = changed(
        own("engine/amsterdam", "transition"), f"{PAYLOAD}.params.0.blockAccessList", "0x"
    )
    assert statuses(test) == {"fail"}


def test_a_group_that_gives_only_the_environment_of_its_genesis(here):
    test = own("engine/amsterdam", "access_list")
    header = test.pop("genesisBlockHeader")
    keys = {"Coinbase": "coinbase", "GasLimit": "gasLimit", "Number": "number"}
    keys |= {"Timestamp": "timestamp", "BaseFee": "baseFeePerGas", "Random": "mixHash"}
    environment = {f"current{key}": header[name] for key, name in keys.items()}
    environment |= {key: header[key] for key in ("extraData", "slotNumber", "blockAccessListHash")}
    environment |= {"blockHeaders": {}, "parentSlotNumber": "0x00"}
    group = {"network": "Amsterdam", "environment": environment, "pre": test.pop("pre")}
    write("suite/pre_alloc/0x01.json", group)
    write("suite/a.json", {"a": test | {"preHash": "0x01"}})
    [loaded_test] = ethfixtures.load("suite")
    assert loaded_test.group.unchecked == ()
    assert [each.status for each in ethfixtures.verify(loaded_test)] == ["pass"]
