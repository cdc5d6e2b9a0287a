"""`t8n` and `t9n`. The values are geth's, and `test_evm_geth.py` compares with geth itself."""

import json
from pathlib import Path

import pytest
import rlp

from ethfixtures.wire.signing import address_of
from tests.cli.test_evm import evm

pytestmark = pytest.mark.usefixtures("here")

KEY = "0x" + "01" * 32
SENDER = "0x1a642f0E3c3aF545E7AcBD38b07251B3990914F1"
TARGET, MINER = "0x" + "aa" * 20, "0x" + "cc" * 20
ENV = {
    "currentCoinbase": MINER,
    "currentGasLimit": "0x1000000",
    "currentNumber": "0x2",
    "currentTimestamp": "0x10",
    "currentRandom": "0x0",
    "currentBaseFee": "0x7",
    "currentExcessBlobGas": "0x0",
    "parentBeaconBlockRoot": "0x" + "00" * 32,
    "withdrawals": [],
}
QUEUES = [
    "0x00000961ef480eb55e80d19ad83579a64c007002",
    "0x0000bbddc7ce488642fb579f8b00f3a590007251",
    "0x0000bff46984e3725691fa540a8c7589300d8282",
    "0x000064d678505ad48f8ccb093bc65613800e8282",
]
STREAMS = [f"--input.{name}=stdin" for name in ("alloc", "env", "txs")]
STREAMS += [f"--output.{name}=stdout" for name in ("alloc", "result", "body")]
CAPS = {"chainId": "0x1", "maxFeePerGas": "0xa", "maxPriorityFeePerGas": "0x1"}
BLOB = CAPS | {"type": "0x3", "maxFeePerBlobGas": "0x1", "blobVersionedHashes": ["0x" + "01" * 32]}


def tx(**fields):
    plain = {"nonce": "0x0", "to": TARGET, "gas": "0x40000", "gasPrice": "0xa", "value": "0x1"}
    return plain | {"input": "0x", "v": "0x0", "r": "0x0", "s": "0x0", "secretKey": KEY} | fields


def block(txs, code="0x600160015560006000a0", queues=QUEUES, **env):
    alloc = {SENDER: {"balance": hex(10**18)}, TARGET: {"balance": "0x0", "code": code}}
    alloc |= {address: {"balance": "0x0", "code": "0x00"} for address in queues}
    env = {key: value for key, value in (ENV | env).items() if value is not None}
    return json.dumps({"alloc": alloc, "env": env, "txs": txs})


def t8n(given, *flags, fork="Osaka", **settings):
    return evm("t8n", *STREAMS, f"--state.fork={fork}", *flags, input=given, **settings)


REJECTED = [
    (tx(nonce="0x5"), f"nonce too high: address {SENDER}, tx: 5 state: 0"),
    (tx(gas="0x1"), "intrinsic gas too low: have 1, want 21000"),
    (tx(gas="0x1000001"), "transaction gas limit too high (cap: 16777216, tx: 16777217)"),
    (
        tx(gas="0x5218", input="0x01"),
        "insufficient gas for floor data gas cost: have 21016, want 21040",
    ),
    (
        tx(gasPrice="0x1"),
        f"max fee per gas less than block base fee: address {SENDER}, maxFeePerGas: 1, baseFee: 7",
    ),
    (
        tx(value=hex(10**18)),
        f"insufficient funds for gas * price + value: address {SENDER} have {10**18} "
        f"want {10**18 + 2621440}",
    ),
    (tx(**BLOB | {"blobVersionedHashes": []}), "blob transaction missing blob hashes"),
    (tx(**BLOB | {"blobVersionedHashes": ["0x" + "02" * 32]}), "blob 0 has invalid hash version"),
    (
        tx(**BLOB | {"blobVersionedHashes": ["0x" + "01" * 32] * 10}),
        "blob gas (1310720) would exceed maximum allowance 1179648",
    ),
    (
        tx(**CAPS, type="0x4", authorizationList=[]),
        f"EIP-7702 transaction with empty auth list (sender {SENDER})",
    ),
]
MIXED = [*(each for each, _ in REJECTED), tx(), tx(nonce="0x1", **BLOB), tx(nonce="0x2", to=None)]


def test_a_rejected_transaction_has_geths_words_and_changes_nothing():
    assert address_of(bytes.fromhex(KEY[2:])).hex() == SENDER[2:].lower()
    found = json.loads(t8n(block(MIXED)).stdout)
    expected = [{"index": at, "error": error} for at, (_, error) in enumerate(REJECTED)]
    assert found["result"].pop("rejected") == expected
    assert found == json.loads(t8n(block(MIXED[len(REJECTED) :])).stdout)
    assert [each["transactionIndex"] for each in found["result"]["receipts"]] == [
        "0x0",
        "0x1",
        "0x2",
    ]


def test_rejected_transactions_take_no_index_of_the_access_list():
    with_them, without = (
        json.loads(t8n(block(txs), fork="Amsterdam").stdout)["result"]
        for txs in ([tx(nonce="0x9"), tx()], [tx()])
    )
    assert with_them["blockAccessList"] == without["blockAccessList"]
    assert bytes.fromhex(TARGET[2:]) in bytes.fromhex(without["blockAccessList"][2:])


def test_files_traces_and_counts():
    for name, part in json.loads(block([tx(), tx()])).items():
        Path(f"{name}.json").write_text(json.dumps(part))
    flags = ["--output.basedir", "out/deep", "--output.body", "body.rlp", "--opcode.count", "n"]
    done = evm("--verbosity", 0, "transition", "--state.fork", "Cancun", "--trace", *flags)
    made = {each.name.partition("-0x")[0]: each.read_text() for each in Path("out/deep").iterdir()}
    assert (done.exit_code, done.stdout) == (0, "")
    assert json.loads(made["alloc.json"])[TARGET]["storage"] == {f"0x{1:064x}": f"0x{1:064x}"}
    assert json.loads(made["n"]) == {"LOG0": 1, "PUSH1": 4, "SSTORE": 1, "STOP": 1}
    assert (len(made["trace-0"].splitlines()), made["trace-1"]) == (8, "")
    [check] = json.loads(evm("t9n", "--input.txs", "out/deep/body.rlp").stdout)
    [receipt] = json.loads(made["result.json"])["receipts"]
    assert check == {
        "address": SENDER.lower(),
        "hash": receipt["transactionHash"],
        "intrinsicGas": "0x5208",
    }


@pytest.mark.parametrize(
    ("given", "flags", "code", "words"),
    [
        (block([]), ["--state.fork=Osaka+1"], 3, "unknown EIP"),
        (block([], withdrawals=None), [], 3, "missing 'withdrawals'"),
        (block([], currentBaseFee=None), [], 3, "missing 'parentBaseFee'"),
        (block([], currentDifficulty="0x1"), [], 3, "difficulty must be zero"),
        (block([]), ["--trace.tracer=callTracer"], 3, "tracer"),
        (block([tx()], code="0x600140"), [], 4, "getHash(1)"),
        (block([], queues=[]), [], 2, "empty system contract"),
        (block([], currentNumber="soon"), [], 10, "env.currentNumber"),
        (block([tx(type="0x2")]), [], 10, "missing required field 'chainId'"),
        (block([tx(secretKey="0x" + "00" * 32)]), [], 10, "secretKey"),
        ("{", [], 10, "stdin"),
        ("{}", [], 10, "env"),
        (block([]), ["--input.alloc=absent.json"], 11, "failed reading alloc file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_exit_codes(given, flags, code, words):
    done = t8n(given, *flags)
    assert (done.exit_code, done.stdout) == (code, "")
    assert done.stderr.startswith(f"ERROR({code}): ") and words in done.stderr


def test_an_invalid_block_has_a_result_for_execution_specs():
    given, as_fill_calls = block([], queues=[]), ("--opcode.count", "opcodes.json")
    assert t8n(given, *as_fill_calls, "--as-geth").exit_code == 2
    done = t8n(given, *as_fill_calls)
    assert json.loads(done.stdout)["result"]["blockException"].startswith("empty system contract")


def test_a_reward_of_0_makes_an_empty_coinbase_only_as_geth():
    given = block([], currentDifficulty="0x1")
    assert MINER in t8n(given, fork="Homestead").stdout
    assert MINER not in t8n(given, "--as-eels", fork="Homestead").stdout


def test_a_bad_signature_or_encoding_costs_no_other_transaction():
    good = bytes.fromhex(json.loads(t8n(block([tx()])).stdout)["body"][2:])
    [fields] = rlp.decode(good)
    body = rlp.encode([b"\x02\xc0", [b"\0\1", *fields[1:]], [*fields[:-1], b""], fields])
    given = json.dumps(json.loads(block([])) | {"txsRlp": "0x" + body.hex()})
    found = json.loads(t8n(given).stdout)
    errors = [
        "rlp: too few elements for types.DynamicFeeTx",
        "rlp: non-canonical integer (leading zero bytes) for uint64, "
        "decoding into (types.Transaction)(types.LegacyTx).Nonce",
        "invalid transaction v, r, s values",
    ]
    assert [each["error"] for each in found["result"]["rejected"]] == errors
    assert found["body"] == "0x" + good.hex()
    checks = json.loads(evm("t9n", "--input.txs=stdin", input=given).stdout)
    assert [each.get("error") for each in checks] == [*errors, None]


def test_rewards_and_a_difficulty_from_the_parent():
    env = {"currentRandom": None, "parentDifficulty": "0x200000", "parentTimestamp": "0xf"}
    given = block([], **env, ommers=[{"delta": 1, "address": TARGET}])
    found = json.loads(t8n(given, "--state.reward=0x80", fork="Berlin").stdout)
    assert [found["alloc"][each]["balance"] for each in (MINER, TARGET)] == ["0x84", "0x70"]
    assert found["result"]["currentDifficulty"] == "0x200400"


def test_the_help_names_the_forks_for_execution_specs():
    assert {"Amsterdam,", "Merge,", "ConstantinopleFix,"} <= set(
        evm("t8n", "--help").stdout.split()
    )
