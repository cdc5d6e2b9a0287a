import json

import pytest
from attrs import evolve
from hypothesis import given, settings
from py_arkworks_bls12381 import G1Point, Scalar

import ethfixtures
from ethfixtures import FillError, fill, fill_as_chains, strategies
from ethfixtures.chain.consensus.wbft.extra import decode_extra
from ethfixtures.chain.consensus.wbft.stand_ins import STAND_INS
from ethfixtures.chain.consensus.wbft.validators import bls_secret_of
from ethfixtures.drafts import (
    Block,
    ChainDraft,
    Contract,
    Env,
    Expect,
    Rejection,
    Sealing,
    Signer,
    StateDraft,
    Transaction,
    Validator,
    Votes,
    calldata,
    op,
    wbft_config,
)
from tests.wbft.support import verdict

alice, bob = Signer("alice"), Signer("bob", balance=0)
BOHO = ethfixtures.fork_named("Boho")
pusher = Contract("pusher", op.SSTORE(op.PUSH0, op.PREVRANDAO), at=0x1001)


def cancun(*transactions, **settings):
    [test] = StateDraft("t", transactions, env=Env(random=7), **settings).fill("Cancun")
    return evolve(test, info={})


def slot(test, fork):
    return test.post[fork][0].state[pusher.address].storage.get(0)


def test_a_bls_key_is_derived_as_go_stablenets_own_test_has_it():
    key = bytes.fromhex("2b3e3bef942608f06b249dc2d7e0847bda9708f3c82f3b57cd29419418553084")
    point = G1Point() * Scalar(bls_secret_of(key))
    assert bytes(point.to_compressed_bytes()).hex().startswith("a22bf1dba4afc80a1783fb8f1870d1ff")


def test_a_state_test_gets_the_opcodes_of_a_real_block():
    test = cancun(Transaction(alice, pusher))
    alone, mixed = fill(test, "Anzeon"), fill(test, "Anzeon", "Cancun")
    assert (alone.env.random, slot(alone, "Anzeon")) == (None, 7)
    assert [slot(mixed, fork) for fork in mixed.post] == [7, 7]


def test_a_test_that_was_written_for_the_other_table_keeps_it():
    [test] = StateDraft("t", Transaction(alice, pusher), env=Env(random=7)).fill("Anzeon")
    assert slot(test, "Anzeon") is slot(fill(test, "Boho"), "Boho") is None


def test_a_state_case_keeps_its_tip_its_accounts_and_the_edge_of_its_funds():
    exact = Signer("exact", balance=100_000 * 10 + 5)
    cases = [Transaction(exact, pusher, gas=100_000, price=10, value=5)]
    cases.append(evolve(cases[0], value=6, expect=Rejection.INSUFFICIENT_ACCOUNT_FUNDS))
    valid, invalid = fill_as_chains(cancun(*cases), "Boho")
    assert valid.genesis.base_fee == BOHO.stablenet.min_base_fee
    assert decode_extra(valid.blocks[0].header.extra_data).gas_tip == 3
    assert valid.blocks[0].header.gas_used > 41_000  # The account at 0x1001 has run.
    assert invalid.blocks[0].exception == Rejection.INSUFFICIENT_ACCOUNT_FUNDS
    assert verdict(valid).status == verdict(invalid).status == "pass"


def test_a_case_without_its_key_keeps_its_base_fee():
    test = cancun(Transaction(alice, pusher))
    keyless = evolve(test, transaction=evolve(test.transaction, secret_key=None))
    [chain] = fill_as_chains(keyless, "Anzeon")
    assert (chain.blocks[0].header.base_fee, verdict(chain).status) == (7, "pass")


def test_a_refill_keeps_rounds_absences_and_invalid_blocks():
    blocks = [
        Block(Transaction(alice, bob, value=1), sealing=Sealing(round=2, absent=[1])),
        Block(sealing=Sealing(absent=[0, 1]), expect=Rejection.WBFT_NO_QUORUM),
        Block(
            extra_data=b"v", sealing=Sealing(previous_round=1, previous_prepared=Votes(absent=2))
        ),
        Block(coinbase=Validator(0, balance=0)),
    ]
    [test] = ChainDraft("c", blocks, config=wbft_config(epoch_length=2)).fill("Anzeon")
    assert fill(test).blocks == test.blocks
    assert fill(test, "Boho").config.chain["bohoBlock"] == 0


@pytest.mark.parametrize(
    ("blocks", "config", "reason"),
    [
        ([Block(coinbase=alice)], None, "must be a Validator"),
        ([Block(sealing=Sealing(absent=[9]))], None, "validator 9 is not among"),
        (
            [Block()],
            wbft_config(
                bohoBlock=1,
                boho={
                    "systemContracts": {"govMinter": {"address": "0x" + "00" * 20, "version": "v2"}}
                },
            ),
            "--contracts",
        ),
    ],
)
def test_what_cannot_be_sealed_says_why(blocks, config, reason):
    with pytest.raises(FillError, match=reason):
        ChainDraft("c", blocks, config=config).fill("Boho")


def test_a_fork_sets_its_own_fees_and_prices():
    fork = BOHO.derive("Next").with_stablenet(
        min_base_fee=1000,
        base_fee_step_percent=50,
        busy_percent=0,
        idle_percent=0,
        manager_balance_gas=7,
        manager_new_account_gas=100,
    )
    mint = Transaction(alice, 0x1000, calldata("mint(address,uint256)", bob, 1))
    draft = ChainDraft("c", [Block(mint), Block()], expect=Expect(balance={bob: 1}))
    [usual], [ours] = draft.fill(BOHO), draft.fill(fork)
    assert [each.header.base_fee for each in ours.blocks] == [1000, 1500]
    assert usual.blocks[0].header.gas_used - ours.blocks[0].header.gas_used == 29_500 - 107
    assert [each.status for each in ethfixtures.verify(ours, forks=[fork])] == ["pass"]
    with pytest.raises(ValueError, match="idle_percent"):
        BOHO.with_stablenet(idle_percent=21)


def test_contracts_come_from_a_folder_or_a_genesis(tmp_path):
    for (key, version), code in STAND_INS.items():
        (tmp_path / version).mkdir(exist_ok=True)
        (tmp_path / version / (key[0].upper() + key[1:])).write_text(f"0x{code.hex()}00\n")
    contracts = ethfixtures.load_contracts(tmp_path)
    assert contracts == {name: code + b"\0" for name, code in STAND_INS.items()}
    [test] = ChainDraft("c", Block()).fill("Boho", contracts=contracts)
    entries = test.config.chain["anzeon"]["systemContracts"]
    entries = entries | test.config.chain["boho"]["systemContracts"]
    alloc = {it["address"]: {"balance": "0", "code": it["code"]} for it in entries.values()}
    genesis = {"config": dict(test.config.chain), "alloc": alloc, "difficulty": 1, "gasLimit": 1}
    (tmp_path / "genesis.json").write_text(json.dumps(genesis))
    dumped = ethfixtures.load_contracts(tmp_path / "genesis.json")
    assert contracts.keys() - dumped.keys() == {("govMinter", "v1")}
    assert ChainDraft("c", Block()).fill("Boho", contracts=dumped)[0].genesis == test.genesis
    with pytest.raises(FillError, match="govMinter v1 is not among"):
        ChainDraft("c", Block()).fill("Anzeon", contracts=dumped)
    with pytest.raises(ValueError, match="holds no system contracts"):
        ethfixtures.load_contracts(tmp_path / "v1")


@settings(max_examples=10)
@given(strategies.wbft_chains("Boho"))
def test_a_generated_chain_passes_and_refills_to_itself(test):
    assert verdict(test).status == "pass"
    assert fill(test).blocks == test.blocks
