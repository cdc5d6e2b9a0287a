"""Our own WBFT chains, which go-stablenet filled, and the configs that they carry."""

import re

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures import Rejection, Scheme
from tests.chain.support import unnoticed_changes
from tests.samples import FIXTURES, changed, claims, loaded, result_of
from tests.wbft.support import CHAINS, chain, tampered, verdict

TESTS = list(ethfixtures.load(CHAINS))


@pytest.mark.parametrize("test", TESTS, ids=lambda test: test.name)
def test_chain_passes_under_every_storage_variant(test):
    results = list(ethfixtures.verify(test, schemes=list(Scheme)))
    assert [(each.status, each.reason, each.unchecked) for each in results] == [
        ("pass", "", ())
    ] * 4


def test_every_rule_of_the_client_has_an_invalid_block():
    expected = {block.exception for test in TESTS for block in test.blocks}
    uncovered = {each.name for each in Rejection if "WBFT" in each and each not in expected}
    # The client's errors do not tell these apart; the next two tests do.
    causes = {"MISSING_SEAL", "UNKNOWN_SEALER", "NO_QUORUM", "INVALID_SEAL_SIGNATURE"}
    assert uncovered == {f"WBFT_{name}" for name in (*causes, "UNKNOWN_VALIDATORS")}


@pytest.mark.parametrize(
    ("flaw", "cause"),
    [
        ("missing", "MISSING_SEAL"),
        ("by two of four", "NO_QUORUM"),
        ("naming a fifth validator", "UNKNOWN_SEALER"),
        ("of the other phase", "INVALID_SEAL_SIGNATURE"),
        ("cut short", "INVALID_SEAL_SIGNATURE"),
    ],
)
def test_a_bad_seal_gives_its_cause_and_no_other_rule(flaw, cause):
    test = chain("invalid", "seals")
    [line] = [each for each in test["_info"]["client-errors"] if f", committed {flaw}" in each]
    block = test["blocks"][int(re.search(r"\d+", line)[0])]
    block["expectException"] = "BlockException.UNKNOWN_PARENT"
    test["blocks"] = [test["blocks"][0], block, test["blocks"][-1]]
    [mismatch] = result_of(test).mismatches
    found = set(re.findall(r"BlockException\.(\w+)", mismatch.found))
    assert found == {"INVALID_SEAL", "WBFT_INVALID_COMMITTED_SEAL", f"WBFT_{cause}"}


def test_an_ethereum_genesis_has_no_validators():
    test = next(
        each
        for each in ethfixtures.load(FIXTURES / "blockchain/forks.json")
        if each.network == "London"
    )
    result = verdict(evolve(test, network="Anzeon", config=None))
    assert result.status == "fail"
    assert "WBFT_UNKNOWN_VALIDATORS" in result.reason


def test_a_config_can_demand_one_order_of_ties():
    test = chain("validators", "many_ties")
    assert "go1.26" in test["_info"]["filled-by"]
    test["config"]["anzeon"]["tieOrder"] = "go1.26"
    assert result_of(test).status == "pass"
    test["config"]["anzeon"]["tieOrder"] = "go1.23"
    assert "WBFT_INVALID_EPOCH_INFO" in result_of(test).reason


def test_every_claim_of_a_chain_is_checked():
    # `pre` is taken as written, so the settings that only a node's genesis reads claim nothing.
    inert = re.compile(r"/network|/sealEngine|/config/(?!chainId|anzeon/init)")
    assert unnoticed_changes(chain("base_fee", "wrapping_threshold"), inert) == []


def test_a_record_for_unscorable_seals_is_refused_not_crashed_on():
    def change(header, extra):
        seal = extra.previous_prepared._replace(bitmap=b"\xff" * 40)
        return header, extra._replace(previous_prepared=seal, previous_committed=None)

    result = verdict(tampered(loaded(chain("validators", "absent_signers")), 2, change))
    assert result.status == "fail"
    assert "WBFT_UNKNOWN_SEALER" in result.reason


def test_a_config_needs_only_what_differs_from_the_defaults():
    test = chain("validators", "unchecked_fields")
    test["config"] = {"chainid": "0x539"}
    assert result_of(test).status == "pass"


def test_without_fork_blocks_the_network_names_the_fork():
    test = chain("base_fee", "maximum")
    test["config"] = {key: test["config"][key] for key in ("chainId", "anzeon")}
    test["network"] = "Boho+9999"
    assert "unknown EIP" in result_of(test).reason


def test_initial_validators_must_be_those_of_the_genesis():
    test = chain("validators", "unchecked_fields")
    test["config"]["anzeon"]["init"]["validators"].reverse()
    assert claims(test) == ["genesisBlockHeader.extraData", "genesisBlockHeader.hash"]


def test_boho_without_its_code_is_unsupported_only_once_it_is_reached():
    test = chain("contracts", "boho_block")
    del test["config"]["boho"]["systemContracts"]["govMinter"]["code"]
    result = result_of(test)
    assert result.status == "unsupported"
    assert "config.boho.systemContracts.govMinter.code" in result.reason
    header = test["blocks"][0]["blockHeader"]
    test.update(blocks=test["blocks"][:1], lastblockhash=header["hash"])
    assert result_of(test | {"postStateHash": header["stateRoot"]}).status == "pass"


def changed_config(path, value):
    return changed(chain("contracts", "genesis_from_parameters"), f"config.{path}", value)


CONTRACTS = "anzeon.systemContracts"


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("anzeon", [], "config.anzeon: expected an object"),
        ("anzeon.wbft.epochLength", 1, "at least 2"),
        ("anzeon.wbft.epochLength", "soon", "config.anzeon.wbft.epochLength: expected a number"),
        ("anzeon.wbft.epochs", 5, "unknown key config.anzeon.wbft.epochs"),
        ("anzeon.init.blsPublicKeys", [], "differ in length"),
        ("anzeon.tieOrder", "stable", "expected go1.23 or go1.26"),
        ("transitions", [{"epochLength": 3}], "block: missing"),
        ("applepieBlock", 5, "bohoBlock is before"),
        ("londonBlock", 5, "London from genesis"),
        ("shanghaiTime", 0, "London from genesis"),
        (f"{CONTRACTS}.govMinter.params.quorum", "1", "quorum is 1, outside 2 to 3"),
        (f"{CONTRACTS}.govMinter.params.quorum", "4", "quorum is 4, outside 2 to 3"),
        (f"{CONTRACTS}.govMinter.params.memberVersion", "", "memberVersion is missing"),
        (f"{CONTRACTS}.govMinter.params.fiatToken", "0x0", "zero or too long"),
        (f"{CONTRACTS}.govMasterMinter.params.maxProposals", "51", "outside 1 to 50"),
        (f"{CONTRACTS}.govMasterMinter.params.minters", " , ", "minters is empty"),
        (f"{CONTRACTS}.govCouncil.params.blacklist", "alice", "is not hex"),
        (f"{CONTRACTS}.govValidator.params.blsPublicKeys", "0x01", "as many blsPublicKeys"),
        (f"{CONTRACTS}.govValidator.params.gasTip", "0x10", "not a decimal number"),
        (f"{CONTRACTS}.nativeCoinAdapter.params.minterAllowed", "1", "as many amounts"),
        (f"{CONTRACTS}.nativeCoinAdapter.params.symbol", "", "symbol is missing"),
    ],
)
def test_a_bad_config_is_named(path, value, message):
    result = result_of(changed_config(path, value))
    assert result.status == "unsupported"
    assert message in result.reason
