"""Change, delete and misspell every value and key of a passing fixture of each format and dialect.

An edit that still passes must be on the list `HARMLESS`, and each entry there must be needed.
"""

import json
import re
from functools import cache
from pathlib import Path

import pytest
from attrs import evolve

import ethfixtures
from tests.chain.support import another
from tests.samples import FIXTURES, own, results
from tests.verify.test_dialects import before_eest_3
from tests.verify.test_side_claims import with_sequences

# Patterns for `SAMPLE: EDIT PATH`, under the reason why such an edit leaves a true fixture.
HARMLESS = {
    "a zero or empty value may be left out": [r".*: drop .*"],
    "an optional claim is no longer made": [
        r"state.*: delete /post/\w+/0/(state|txbytes)",
        r"state, rejected: delete /post/\w+/0/(hash|logs)",
        r"state.*: delete /transaction/(sender|secretKey|authorizationList/\d/(signer|v|yParity))",
        r".*: delete /(genesisRLP|postState|postStateHash|postStateDiff|config/network)",
        r".*: delete /blocks/\d(/rlp_decoded)?/(transactions|withdrawals|blockAccessList)",
        r".*: delete /blocks/\d/(rlp_decoded(/blockHeader)?|receipts|transactionSequence)",
        r".*: delete /blocks/\d(/rlp_decoded)?/blocknumber",
        r".*: delete /blocks/\d/transactions/\d/(sender|type|gasPrice|chainId)",
        r".*: delete /blocks/\d/receipts/\d/\w+(/\d/(address|topics|data))?",
        r"transaction.*: delete .*/intrinsicGas",
    ],
    "a rejection is still expected, for any reason": [
        r".*: delete .*/(expectException|expectExceptionALL|exception)",
        r"engine(, before EEST 3)?: delete /engineNewPayloads/0/validationError",
    ],
    "a whole case, or something that leaves no mark on the chain, is gone": [
        r"transaction.*: delete (/result)?/[A-Z]\w+(/\d)?",
        r"trie order: delete /tests/\d+",
        r"blockchain, (Amsterdam: delete /blocks/0|withdrawals: delete /blocks/1)",
        r"blockchain, retesteth: delete /blocks/(2(/transactionSequence/0)?|1/\w+Sequence/1)",
        r"engine.*: delete /engineNewPayloads/0",
    ],
    "an input that the case does not depend on, or that equals its default": [
        r"state.*: (change|delete) /env/\w+",
        r"state, (unsigned|Amsterdam): change /transaction/gasLimit/0",
        r".*: delete /(config|config/chainid|config/blobSchedule|sealEngine)",
        r".*: (change|delete|misspell) /config/blobSchedule/.*",
        r"(state, unsigned|\w+, (Amsterdam|withdrawals|shared genesis)): change /config/chainid",
        r"blockchain, WBFT: \w+ /config/(\w+Block|anzeon/(init|wbft.*)|.*/version)",
        r"blockchain, WBFT: change .*/govMinter/code",  # Boho replaces it in the genesis.
        r"difficulty: change .*/(currentBlockNumber|\w+Timestamp|parentUncles)",
    ],
    "what is invalid stays so for the reason that is named": [
        r"engine(, before EEST 3)?: change /engineNewPayloads/0/(params|executionPayload|parent).*",
        r"state, rejected: change /config/chainid",
        r"rlp, invalid: change /out",
        r"transaction, vectors: change /result/\w+/1/txbytes",
    ],
    "it means nothing beside a rejection": [
        r".*: change /blocks/\d/rlp_decoded/blocknumber",
        r"engine.*: change /engineNewPayloads/0/forkchoiceUpdatedVersion",
        r"transaction.*: change /result/(Cancun|\w+/1)/intrinsicGas",
    ],
    "it is a label": [
        r"blockchain, WBFT: (change|garble) /network",  # Its config sets the forks.
        r"difficulty: misspell /Byzantium/case",
    ],
    "another key has the same neighbours": [r"trie order: (change|garble) /tests/\d+/0"],
    "a key of one letter has no near miss, so it is listed as unchecked": [r".*: misspell .*/v"],
}
PATTERNS = [re.compile(pattern) for patterns in HARMLESS.values() for pattern in patterns]


def cut(file, name, *forks):
    """A state test with only its last case under these forks."""
    test = own(file, name)
    test["post"] = {fork: test["post"][fork][-1:] for fork in forks or list(test["post"])[-1:]}
    return test


def first_of(file):
    tests = json.loads((FIXTURES / f"{file}.json").read_text(encoding="utf-8"))
    return tests[:1] if isinstance(tests, list) else next(iter(tests.values()))


def genesis_hash():
    chain = own("blockchain/uncles", "uncles")
    header = chain["genesisBlockHeader"]
    return {
        "genesis_rlp_hex": chain["genesisRLP"],
        "genesis_state_root": header["stateRoot"],
        "genesis_hash": header["hash"],
    }


def retesteth_chain():
    test = with_sequences()
    test["blocks"][2]["expectExceptionALL"] = test["blocks"][2].pop("expectException")
    test["postStateHash"] = test["blocks"][1]["blockHeader"]["stateRoot"]
    del test["postState"]
    return test


def shared_genesis():
    return own("engine/shared_genesis", "account_created")


def balances():
    chain = own("blockchain/uncles", "uncles")
    inputs = {address: int(each["balance"], 16) for address, each in chain["pre"].items()}
    return {"inputs": inputs, "result": chain["genesisRLP"]}


def difficulty():
    vectors = own("difficulty/adjustment", "adjustment")["Byzantium"]
    return {"Byzantium": {"case": vectors["9s_1_uncles"]}}


def unsigned():
    test = cut("state/add", "add", "Berlin")
    del test["post"]["Berlin"][0]["txbytes"], test["transaction"]["sender"]
    return test


SAMPLES = {
    "state": lambda: cut("state/prague", "set_code"),
    "state, blobs": lambda: cut("state/cancun", "blob_transaction"),
    "state, rejected": lambda: cut("state/cancun", "no_blobs"),
    "state, unsigned": unsigned,
    "state, Amsterdam": lambda: cut("state/amsterdam", "access_list"),
    "state, Anzeon": lambda: cut("anzeon/state/accounts", "extra_in_the_trie.anzeon"),
    "blockchain": lambda: own("blockchain/forks", "same_slot_twice"),
    "blockchain, retesteth": retesteth_chain,
    "blockchain, withdrawals": lambda: own("blockchain/withdrawals", "withdrawals"),
    "blockchain, Amsterdam": lambda: own("blockchain/amsterdam", "list_size"),
    "blockchain, access list": lambda: own("blockchain/amsterdam", "access_list"),
    "blockchain, WBFT": lambda: own("anzeon/chains/contracts", "genesis_from_parameters"),
    "engine": lambda: own("engine/payloads", "cancun"),
    "engine, before EEST 3": lambda: before_eest_3("cancun"),
    "engine, Amsterdam": lambda: own("engine/amsterdam", "list_size"),
    "engine, shared genesis": shared_genesis,
    "transaction": lambda: own("transaction/types", "set_code"),
    "transaction, older": lambda: own("transaction/layouts", "older_layout"),
    "transaction, vectors": lambda: own("transaction/layouts", "vectors"),
    "difficulty": difficulty,
    "rlp": lambda: own("rlp/items", "nested"),
    "rlp, invalid": lambda: own("rlp/items", "trailing_byte"),
    "trie": lambda: own("trie/roots", "value_in_a_branch"),
    "trie order": lambda: first_of("trie/order"),
    "hex prefix": lambda: own("trie/hex_prefix", "odd_leaf"),
    "genesis": lambda: own("genesis/genesis", "code_and_storage"),
    "genesis hash": genesis_hash,
    "block genesis": balances,
    "signing": lambda: first_of("basic/signing")[0],
    "key and address": lambda: first_of("basic/key_address")[0],
}


def misspelt(word):
    """With its middle letter doubled. A slot or an address becomes another."""
    if word.startswith("0x"):
        return word[:-1] + ("e" if word[-1] == "d" else "d")
    return word[: len(word) // 2 + 1] + word[len(word) // 2 :]


def is_nothing(value):
    if isinstance(value, dict | list):
        return all(map(is_nothing, value.values() if isinstance(value, dict) else value))
    return not str(value or "").removeprefix("0x").strip("0")


def edits(holder, path=""):
    """Make each edit in turn, and give its name while it lasts."""
    whole = holder.copy()
    for key, value in whole.items() if isinstance(whole, dict) else enumerate(whole):
        where = f"{path}/{key}"
        if key == "_info":
            continue
        if isinstance(value, dict | list):
            yield from edits(value, where)
        elif value is not None:
            holder[key] = another(value) if value != "" else "0x" + "11" * 20
            yield f"change {where}"
            if isinstance(value, str) and value[:1].isalpha():
                holder[key] = misspelt(value)
                yield f"garble {where}"
        del holder[key]
        yield f"{'drop' if is_nothing(value) else 'delete'} {where}"
        if isinstance(holder, dict):
            holder[misspelt(key)] = value
            yield f"misspell {where}"
        holder.clear()
        holder.update(whole) if isinstance(holder, dict) else holder.extend(whole)


@cache
def group():
    [test, *_] = ethfixtures.load(FIXTURES / "engine/shared_genesis.json")
    return test.group


def statuses(test):
    if test.get("preHash") != Path(group().path).stem:
        return {result.status for result in results(test)}
    [fixture] = ethfixtures.loads(json.dumps({"test": test}))
    if fixture.format == "engine":
        fixture = evolve(fixture, group=group())
    return {result.status for result in ethfixtures.verify(fixture)}


@cache
def survivors(sample):
    return survivors_of(sample, SAMPLES[sample]())


def survivors_of(sample, test):
    assert statuses(test) == {"pass"}
    found = {edit: statuses(test) for edit in edits(test)}
    assert [edit for edit, each in found.items() if "error" in each] == []
    return [f"{sample}: {edit}" for edit, each in found.items() if each == {"pass"}]


@pytest.mark.parametrize("sample", SAMPLES)
def test_an_edit_is_noticed_unless_it_is_harmless(sample):
    unnoticed = survivors(sample)
    assert [edit for edit in unnoticed if not any(x.fullmatch(edit) for x in PATTERNS)] == []


def test_no_edit_of_an_ethash_vector_is_harmless(corpus):
    pytest.importorskip("ethash")
    tests = json.loads((corpus / "testdata/PoWTests/ethash_tests.json").read_text())
    assert survivors_of("pow", tests["first"]) == []


def test_each_harmless_kind_occurs():
    unnoticed = [edit for sample in SAMPLES for edit in survivors(sample)]
    assert [x for x in PATTERNS if not any(x.fullmatch(edit) for edit in unnoticed)] == []
