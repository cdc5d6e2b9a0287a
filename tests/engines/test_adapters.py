"""Under every adapter, a right fixture passes and each wrong claim fails."""

import json
import shlex

import pytest

import ethfixtures
from tests.engines.support import clients, shell_program
from tests.runs import WRONG_HASH, calling, state_test
from tests.samples import changed, entry_of, loaded, own, result_of, results, wrong_claims

TOOLS = ["ours t8n", "geth t8n", "go-stablenet t8n", "evmone", "eels"]
STATE = clients("ours", "geth", "go-stablenet", "revme", "evmone-statetest", *TOOLS)
CHAIN = clients("ours", "geth", "evmone-blockchaintest", *TOOLS)
ENGINE = clients("ours", "geth", *TOOLS)
TOO_HIGH = "TransactionException.NONCE_MISMATCH_TOO_HIGH"
NO_FUNDS = "TransactionException.INSUFFICIENT_ACCOUNT_FUNDS"


def filled(draft):
    return json.loads(ethfixtures.dumps(ethfixtures.fill(loaded(draft), "Cancun")))["test"]


def logging_test():
    return filled(calling("0x602a60005260206000a04340600155"))


def rejected_test(**fields):
    draft = calling("0x00")
    draft["transaction"] |= {"nonce": "0x05"} | fields
    return filled(draft)


@pytest.mark.parametrize("name", STATE)
def test_a_state_test(client_named, name):
    def claims(test, **change):
        entry_of(test).update(change)
        result = result_of(test, engine=client_named(name))
        assert result.status in ("pass", "fail"), result
        return wrong_claims(result)

    assert claims(logging_test()) == claims(rejected_test()) == []
    assert claims(logging_test(), hash=WRONG_HASH) == ["hash"]
    assert claims(logging_test(), logs=WRONG_HASH) == ["logs"]
    assert claims(logging_test(), expectException=TOO_HIGH) == ["expectException"]
    assert claims(rejected_test(), expectException=NO_FUNDS) == ["expectException"]
    assert claims(rejected_test(), hash=WRONG_HASH) == ["hash"]


@pytest.mark.parametrize("name", STATE)
@pytest.mark.parametrize("reason", [TOO_HIGH, NO_FUNDS])
def test_of_two_broken_rules_a_fixture_may_name_either(client_named, name, reason):
    test = rejected_test(value=[hex(10**31)])
    entry_of(test)["expectException"] = reason
    assert result_of(test, engine=client_named(name)).status == "pass"


def faulty_chain():
    """A wrong root, a transaction with a wrong nonce, and then a valid block."""
    test = own("blockchain/invalid_blocks", "one_fault_each")
    test["blocks"] = [test["blocks"][at] for at in (1, 16, 18)]
    return test


@pytest.mark.parametrize("name", CHAIN)
def test_a_chain(client_named, name):
    def status(test):
        return result_of(test, engine=client_named(name)).status

    assert status(faulty_chain()) == "pass"
    assert status(faulty_chain() | {"postStateHash": WRONG_HASH}) == "fail"
    assert status(faulty_chain() | {"lastblockhash": WRONG_HASH}) == "fail"
    assert status(changed(faulty_chain(), "blocks.1.expectException", NO_FUNDS)) == "fail"
    wrong_root, _, valid = (test := faulty_chain())["blocks"]
    as_valid = {"rlp": wrong_root["rlp"]} | wrong_root["rlp_decoded"]
    head = {"lastblockhash": as_valid["blockHeader"]["hash"], "blocks": [as_valid]}
    assert status(test | head) == "fail"
    as_invalid = {"rlp": valid.pop("rlp"), "expectException": TOO_HIGH, "rlp_decoded": valid}
    unmoved = {"lastblockhash": test["genesisBlockHeader"]["hash"], "postState": test["pre"]}
    assert status(test | unmoved | {"blocks": [as_invalid]}) == "fail"


@pytest.mark.parametrize("name", clients("go-stablenet"))
def test_a_reason_that_the_client_does_not_give_is_unchecked(client_named, name):
    result = result_of(faulty_chain(), engine=client_named(name))
    assert result.status == "pass"
    assert "blocks[1].expectException (the client gives no reason)" in result.unchecked


@pytest.mark.parametrize("name", ENGINE)
def test_an_engine_test(client_named, name):
    def status(*change):
        test = own("engine/payloads", "paris")
        return result_of(
            changed(test, *change) if change else test, engine=client_named(name)
        ).status

    assert status() == "pass"
    assert status("postStateHash", WRONG_HASH) == "fail"
    assert status("engineNewPayloads.0.validationError", NO_FUNDS) == "fail"
    assert status("engineNewPayloads.4.validationError", TOO_HIGH) == "fail"


@pytest.mark.parametrize("name", clients("ours", "geth", "go-stablenet"))
def test_a_transaction_test(client_named, name):
    [test] = ethfixtures.fill_as_transactions(loaded(state_test("London")), "London")
    text = next(iter(json.loads(ethfixtures.dumps(test)).values()))

    def claims(raw=text["txbytes"], **change):
        stated = {"txbytes": raw, "result": {"London": change or text["result"]["London"]}}
        result = result_of(stated, engine=client_named(name))
        assert result.status in ("pass", "fail"), result
        return wrong_claims(result)

    assert claims() == []
    assert claims(**text["result"]["London"] | {"hash": WRONG_HASH}) == ["hash"]
    assert claims(exception=NO_FUNDS) == ["exception"]
    assert claims(text["txbytes"][:-2], exception="TransactionException.RLP_ERROR_SIZE") == []
    assert claims(text["txbytes"] + "00", exception="TransactionException.RLP_ERROR_SIZE") == []
    assert claims(text["txbytes"][:-2], exception=NO_FUNDS) == ["exception"]


@pytest.mark.parametrize("name", clients(*TOOLS))
def test_t8n_fills_a_chain_as_the_built_in_engine_does(client_named, name):
    draft = loaded(own("blockchain/forks", "two_blocks_London"))
    ours, theirs = ethfixtures.fill(draft), ethfixtures.fill(draft, engine=client_named(name))
    assert (theirs.blocks, theirs.post_state) == (ours.blocks, ours.post_state)
    assert theirs.info["filling-transition-tool"] != ours.info["filling-transition-tool"]


@pytest.mark.parametrize("name", clients("ours t8n", "geth t8n"))
@pytest.mark.parametrize("sample", [("requests", "requests"), ("amsterdam", "access_list")])
def test_t8n_gives_requests_and_access_lists(client_named, name, sample):
    test = loaded(own(f"blockchain/{sample[0]}", sample[1]))
    assert ethfixtures.fill(test, engine=client_named(name)).last_block_hash == test.last_block_hash


def renaming(folder, client, old, new):
    """The client, which knows the fork `new` by the name `old`."""
    words = f"""for word; do shift; set -- "$@" "$(echo "$word" | sed s/={old}/={new}/)"; done"""
    files = f"""while read -r file; do sed -i 's/"{old}"/"{new}"/g' "$file"; echo "$file"; done"""
    program = shlex.split(client.name)[0]
    back = f"""sed -u 's/"fork": "{new}"/"fork": "{old}"/'"""
    stream = f'{files} | {program} "$@" | {back}'
    body = f'{words}\ncase $1 in *test) {stream};; *) exec {program} "$@";; esac'
    return shell_program(folder / "renaming", body) + " t8n" * client.name.endswith(" t8n")


@pytest.mark.parametrize("name", clients("ours t8n", "geth t8n"))
def test_a_chain_s_values_are_the_tool_s_even_where_we_disagree(client_named, name, tmp_path):
    draft = loaded(own("blockchain/forks", "same_slot_twice"))
    tool = renaming(tmp_path, client_named(name), "Istanbul", "Berlin")
    [theirs], [berlin] = (
        each.blocks
        for each in (ethfixtures.fill(draft, engine=tool), ethfixtures.fill(draft, "Berlin"))
    )
    assert theirs.header.gas_used == berlin.header.gas_used != draft.blocks[0].header.gas_used
    assert theirs.header.state_root == berlin.header.state_root


@pytest.mark.parametrize("name", clients("ours", "ours t8n", "geth", "geth t8n"))
def test_a_fork_that_only_the_client_knows(client_named, name, tmp_path):
    engine = renaming(tmp_path, client_named(name), "Lisbon", "Cancun")

    def renamed(test):
        return json.loads(json.dumps(test).replace('"Cancun"', '"Lisbon"'))

    def status(test, **options):
        return result_of(renamed(test), engine=engine, **options).status

    assert result_of(renamed(logging_test())).status == "unsupported"
    assert status(logging_test()) == status(rejected_test()) == status(faulty_chain()) == "pass"
    assert status(changed(logging_test(), "post.Cancun.0.logs", WRONG_HASH)) == "fail"
    assert status(changed(rejected_test(), "post.Cancun.0.expectException", NO_FUNDS)) == "fail"
    assert status(faulty_chain() | {"postStateHash": WRONG_HASH}) == "fail"
    assert status(changed(faulty_chain(), "blocks.1.expectException", NO_FUNDS)) == "fail"
    own_fork = ethfixtures.fork_named("Cancun").derive("Lisbon")
    assert status(logging_test(), forks=[own_fork]) == "pass"


@pytest.mark.parametrize("name", clients("geth"))
def test_a_new_fork_s_header_field_reaches_the_client(client_named, name, tmp_path):
    engine = renaming(tmp_path, client_named(name), "Lisbon", "Cancun")
    test = changed(faulty_chain(), "genesisBlockHeader.weather", "0x01")
    test |= {"network": "Lisbon", "config": {}}
    result = result_of(test, engine=engine)
    assert (result.status, result.unchecked) == ("pass", ("genesisBlockHeader.weather",))
    assert result_of(test | {"postStateHash": WRONG_HASH}, engine=engine).status == "fail"


@pytest.mark.parametrize("name", STATE)
def test_a_fork_that_nobody_knows_is_unsupported(client_named, name):
    test = state_test()
    test["post"] = {"Lisbon": test["post"]["Cancun"] * 2}
    reasons = {(each.status, each.reason) for each in results(test, engine=client_named(name))}
    assert reasons == {("unsupported", "the client has no fork Lisbon")}


@pytest.mark.parametrize("name", STATE)
def test_traces_agree(client_named, name):
    # A slot set and cleared, memory, a call that returns data, a log and a jump that fails.
    code = "0x6001600155600060015560016020526020600060206020600060045af160206000a0600056"
    difference = ethfixtures.diff(loaded(calling(code)), right=client_named(name))
    assert (difference.parting, difference.mismatches) == (None, ())
    assert difference.steps == 22
