"""The block access list: as a claim, on the wire, and as the library gives it."""

import copy

import pytest
import rlp

import ethfixtures
from ethfixtures import Account
from ethfixtures.chain.system import WITHDRAWAL_QUEUE
from ethfixtures.models.access_list import AccountAccess, BalanceChange
from ethfixtures.verifiers.filling.blockchain import draft_chain
from ethfixtures.wire.access_list import decode_access_list, encode_access_list
from ethfixtures.wire.block import Block, Withdrawal
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header
from tests.samples import leaves, loaded, nudged, own, result_of, statuses

CONTRACT = "0x" + "c0de00".zfill(40)


@pytest.fixture
def chain():
    return own("blockchain/amsterdam", "access_list")


@pytest.fixture
def payloads():
    return own("engine/amsterdam", "access_list")


def row(chain):
    return next(x for x in chain["blocks"][0]["blockAccessList"] if x["address"] == CONTRACT)


def test_every_value_of_the_list_is_a_claim(chain):
    changed = 0
    for path, holder, key in leaves(chain["blocks"][0]["blockAccessList"]):
        kept, holder[key] = holder[key], nudged(holder[key])
        assert statuses(chain) == {"fail"}, path
        holder[key], changed = kept, changed + 1
    assert changed > 50 and statuses(chain) == {"pass"}


def test_a_mismatch_names_the_account_field_index_and_transaction(chain):
    row(chain)["storageChanges"][0]["slotChanges"][1]["postValue"] = "0x09"
    result = result_of(chain)
    assert list(map(str, result.mismatches)) == [
        f"blocks[0].blockAccessList[{CONTRACT}].storageChanges[0x0] at index 2 (transaction 1):"
        " expected 0x9, found 0x0"
    ]
    assert ethfixtures.explain(loaded(chain), result).transaction == 1


@pytest.mark.parametrize(
    ("spoil", "claim"),
    [
        (lambda rows, one: rows.remove(one), f"[{CONTRACT}]: expected nothing, found an entry"),
        (lambda rows, one: rows.reverse(), "found each once, in rising order"),
        (lambda rows, one: rows.insert(rows.index(one), one), "each once, in rising order"),
        (lambda rows, one: one["storageReads"].pop(), ".storageReads[0x2]: expected nothing"),
        (lambda rows, one: one["nonceChanges"].reverse(), ".nonceChanges: expected 0x1 after 0x2"),
        (
            lambda rows, one: one["storageChanges"].append({"slot": "0x07", "slotChanges": []}),
            ".storageChanges[0x7]: expected a slot without changes",
        ),
    ],
)
def test_a_list_of_another_form_fails(chain, spoil, claim):
    spoil(chain["blocks"][0]["blockAccessList"], row(chain))
    assert any(claim in str(each) for each in result_of(chain).mismatches)


def test_the_list_of_an_invalid_block_is_a_claim_too():
    for name in ("invalid_blocks", "list_size"):
        test = own("blockchain/amsterdam", name)
        test["blocks"][0]["rlp_decoded"]["blockAccessList"].pop()
        assert "rlp_decoded.blockAccessList" in result_of(test).reason


def test_a_block_before_the_fork_has_no_list():
    test = own("blockchain/amsterdam", "transition")
    test["blocks"][0]["blockAccessList"] = []
    assert "blocks[0].blockAccessList" in result_of(test).reason


def test_a_payload_with_other_bytes_names_the_entry(payloads):
    payload = payloads["engineNewPayloads"][0]["params"][0]
    accounts = decode_access_list(bytes.fromhex(payload["blockAccessList"][2:]))
    others = tuple(each for each in accounts if each.address.hex() != CONTRACT[2:])
    payload["blockAccessList"] = "0x" + encode_access_list(others).hex()
    claims = [each.claim for each in result_of(payloads).mismatches]
    where = f"engineNewPayloads[0].blockAccessList[{CONTRACT}]"
    assert f"{where}.balanceChanges at index 1 (transaction 0)" in claims


@pytest.mark.parametrize(
    "tree",
    [b"", [b""], [[bytes(20), [], [], [], []]], [[bytes(20), [], [b"\0\1"], [], [], []]]],
)
def test_bytes_that_are_no_list_make_a_payload_invalid(payloads, tree):
    with pytest.raises(DecodeError):
        decode_access_list(rlp.encode(tree))
    [call] = payloads["engineNewPayloads"]
    spoilt = copy.deepcopy(call) | {"validationError": "BlockException.INVALID_BLOCK_ACCESS_LIST"}
    spoilt["params"][0]["blockAccessList"] = "0x" + rlp.encode(tree).hex()
    payloads["engineNewPayloads"] = [spoilt, call]
    assert statuses(payloads) == {"pass"}


def test_the_library_gives_the_list_that_geth_made(chain, payloads):
    expected = (loaded(chain).blocks[0].access_list,)
    del chain["blocks"][0]["blockAccessList"]
    assert ethfixtures.block_access_lists(loaded(chain)) == expected
    assert ethfixtures.block_access_lists(loaded(payloads)) == expected
    before, after = ethfixtures.block_access_lists(loaded(own("engine/amsterdam", "transition")))
    assert before is None and after


def test_a_chain_that_cannot_start_has_no_lists(chain):
    with pytest.raises(ValueError, match="unknown fork"):
        ethfixtures.block_access_lists(loaded(chain | {"network": "Bogota", "config": {}}))


def test_changes_net_over_a_whole_index():
    """The specification's rule, which geth v1.17.12 lacks. The queue passes its withdrawal on."""
    heir = b"\xbb" * 20
    forward = bytes.fromhex("5f5f5f5f4773") + heir + bytes.fromhex("5af100")
    genesis = Header(gas_limit=30_000_000)
    header = Header(parent_hash=genesis.hash, gas_limit=genesis.gas_limit, timestamp=1)
    block = Block(header=header, withdrawals=(Withdrawal(0, 0, WITHDRAWAL_QUEUE, 1),))
    draft = draft_chain("netting", genesis, {WITHDRAWAL_QUEUE: Account(1, 0, forward)}, [block])
    [accounts] = ethfixtures.block_access_lists(ethfixtures.fill(draft, "Amsterdam"))
    assert AccountAccess(WITHDRAWAL_QUEUE) in accounts
    assert AccountAccess(heir, balance_changes=(BalanceChange(1, 10**9),)) in accounts
