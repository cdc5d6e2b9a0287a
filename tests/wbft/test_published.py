"""go-stablenet's own data: its 500-block chain, and the genesis files of both public networks."""

import json

import pytest
from attrs import evolve

import ethfixtures
from ethfixtures import Account, Scheme
from ethfixtures.chain.consensus.wbft.extra import block_hash
from ethfixtures.suite.inputs.importing import import_chain, read_genesis
from ethfixtures.suite.inputs.node_genesis import build_genesis
from ethfixtures.wire.block import decode_block
from tests.wbft.support import tampered, verdict


@pytest.fixture(scope="module")
def folder(corpus):
    return corpus / "stablenet" / "chain"


@pytest.fixture(scope="module")
def imported(folder):
    return import_chain(folder / "genesis.json", folder / "chain.rlp")


def account(dumped):
    storage = {int(slot, 16): int(value, 16) for slot, value in dumped.get("storage", {}).items()}
    code = bytes.fromhex(dumped.get("code", "0x")[2:])
    return Account(dumped["nonce"], int(dumped["balance"]), code, storage)


@pytest.mark.parametrize("scheme", Scheme)
def test_the_chain_ends_at_the_known_head_and_state(folder, imported, scheme):
    head = json.loads((folder / "headblock.json").read_bytes())
    state = json.loads((folder / "headstate.json").read_bytes())
    accounts = {bytes.fromhex(at[2:]): account(each) for at, each in state["accounts"].items()}
    assert imported.last_block_hash.hex() == head["hash"][2:]
    assert sum(len(decode_block(each.rlp).transactions) for each in imported.blocks) == 500
    [result] = ethfixtures.verify(evolve(imported, post_state=accounts), schemes=[scheme])
    assert (result.status, result.reason) == ("pass", "")
    assert result.state_root.hex() == state["root"]


def another_seal(header, extra):
    return header, extra._replace(committed=extra.previous_committed)


def another_tip(header, extra):
    return header, extra._replace(gas_tip=extra.gas_tip + 1)


def another_base_fee(header, extra):
    return header.replace(base_fee_per_gas=header.base_fee_per_gas - 1), extra


def another_record(header, extra):
    [candidate] = extra.epoch.candidates
    candidates = (candidate._replace(diligence=candidate.diligence + 1),)
    return header, extra._replace(epoch=extra.epoch._replace(candidates=candidates))


REASONS = {
    another_seal: ("WBFT_INVALID_COMMITTED_SEAL", "the committed seal is not"),
    another_tip: ("WBFT_INVALID_GAS_TIP", "gasTip is 27600000000001 but"),
    another_base_fee: ("INVALID_BASEFEE_PER_GAS", "baseFeePerGas is 19999999999999 but"),
    another_record: ("WBFT_INVALID_EPOCH_INFO", "diligence 0 is 1918101 but should be 1918100"),
}


@pytest.mark.parametrize("change", REASONS)
def test_one_change_fails_with_its_reason(imported, change):
    result = verdict(tampered(imported, 19, change))
    assert result.status == "fail"
    assert result.mismatches[0].claim == "blocks[19]"
    assert [text for text in REASONS[change] if text not in result.reason] == []
    # Any other change breaks the seals as well, since they sign the header.
    assert {each for each in REASONS if REASONS[each][0] in result.reason} == {change, another_seal}


@pytest.mark.parametrize(
    ("network", "expected"),
    [
        ("mainnet", "f192f2ba82c9265777bad7d33b7fd561430ae5e1f60f2e99c893073c81dc5b7b"),
        ("testnet", "2bdf79b3d3cc49f9e6638ff81f3bb85065c79945a8fe4556cd0ff47bbfc02490"),
    ],
)
def test_public_genesis_hashes(corpus, network, expected):
    file = read_genesis(corpus / f"stablenet/genesis/genesis_{network}.json")
    # The files hold the results too. Without them, the config alone must give the hash.
    alloc = {at: evolve(each, storage={}) for at, each in file.alloc.items()}
    for each in (file, evolve(file, alloc=alloc, extra_data=b"")):
        assert block_hash(build_genesis(each).block.header).hex() == expected
