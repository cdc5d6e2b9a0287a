"""Drafts in Python: what is meant is checked, in every format."""

import cloudpickle
import pytest
from attrs import evolve

import ethfixtures
from ethfixtures.drafts import (
    Authorization,
    Block,
    ChainDraft,
    Contract,
    Env,
    Expect,
    FillError,
    IntentError,
    Log,
    Rejection,
    Signer,
    StateDraft,
    Transaction,
    Withdrawal,
    abi_encoded,
    blob_hashes,
    calldata,
    deploying,
    op,
)
from ethfixtures.wire.signing import SECP256K1_ORDER, recover_fee_payer
from ethfixtures.wire.transaction_decoding import decode_transaction

FORMATS = ["state", "blockchain", "engine", "transaction"]
alice, bob = Signer("alice"), Signer("bob", balance=0)
adder = Contract(
    "adder", op.SSTORE(0, op.ADD(1, op.CALLVALUE)) + op.LOG1(0, 1, 7) + op.RETURN(0, 2)
)
CALL = Transaction(alice, adder, value=1)


def passes(tests, **options):
    results = [
        result
        for test in ethfixtures.loads(ethfixtures.dumps(tests))
        for result in ethfixtures.verify(test, **options)
    ]
    assert results and [(each.id, each.reason) for each in results if each.status != "pass"] == []
    return len(results)


def pay(value, **fields):
    return Transaction(alice, bob, value=value, **fields)


RIGHT = Expect(
    succeeds=True,
    storage={adder: {0: 2, 1: 0}},
    balance={adder: 1},
    nonce={alice: 1},
    code={bob: b""},
    absent=[bob],
    output=bytes(2),
    logs=[Log(adder, [7], b"\0")],
)


@pytest.mark.parametrize(
    ("format_name", "forks", "count"),
    [
        ("state", "Frontier,Berlin..Osaka", 10),
        ("blockchain", "Frontier,Berlin..Osaka,CancunToPragueAtTime15k", 11),
        ("engine", "Berlin..Osaka", 5),
        ("transaction", "Berlin..Osaka", 9),
    ],
)
def test_one_draft_gives_every_format(format_name, forks, count):
    draft = StateDraft("add", CALL, expect=RIGHT, forks=forks)
    assert passes(draft.fill(format=format_name)) == count
    assert passes(
        evolve(draft, expect=evolve(RIGHT, logs=None)).fill("Amsterdam", format=format_name)
    )


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (Expect(storage={adder: {0: 3}}), r"adder.storage\[0x0\]: expected 0x3, found 0x2"),
        (Expect(balance={bob: 1}), "bob.balance: expected 0x1, found 0x0"),
        (Expect(nonce={alice: 0}), "alice.nonce"),
        (Expect(code={adder: op.STOP}), "adder.code"),
        (Expect(absent=[adder]), "expected no account, found an account"),
        (Expect(succeeds=False), "expected failure, found success"),
        (Expect(gas_used=21_000), "gasUsed: expected 21000"),
        (Expect(output=b""), "output: expected 0x, found 0x0000"),
        (Expect(logs=[]), "logs.length"),
        (Expect(logs=[Log(topics=[8])]), r"logs\[0\].topics"),
        (Expect(rejected=True), "expected any, found no rejection"),
        (Expect(forks="Prague..", succeeds=False), "^Prague"),
    ],
)
def test_what_is_not_so_is_refused(format_name, wrong, message):
    with pytest.raises(IntentError, match=message):
        StateDraft("add", CALL, expect=wrong).fill("Cancun..Prague", format=format_name)


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_rejection_must_be_stated_with_its_reason(format_name):
    def filled(expect):
        cases = [pay(0, gas=21_000), pay(0, gas=20_999, expect=expect)]
        return StateDraft("floor", cases).fill("Cancun", format=format_name)

    meant = Expect(rejected=Rejection.INTRINSIC_GAS_TOO_LOW, nonce={alice: 0})
    assert passes(filled(meant)) == 2
    for wrong in ((), Rejection.NONCE_IS_MAX, evolve(meant, nonce={alice: 1})):
        with pytest.raises(IntentError):
            filled(wrong)


@pytest.mark.parametrize("format_name", FORMATS[:3])
def test_a_refill_checks_the_intent_again(format_name):
    counter = Contract("counter", op.SSTORE(0, op.CLZ(1)))
    draft = StateDraft(
        "clz", Transaction(alice, counter), expect=Expect(storage={counter: {0: 255}})
    )
    (test,) = ethfixtures.loads(ethfixtures.dumps(draft.fill("Osaka", format=format_name)))
    assert ethfixtures.fill(test, "Amsterdam").info["intent"] == test.info["intent"]
    with pytest.raises(IntentError, match=r"counter.storage.*0xff.*failed"):
        ethfixtures.fill(test, "Prague")


def test_the_accounts_that_a_draft_mentions_are_there():
    inner, token = Contract("inner", op.STOP), Contract("token", op.STOP)
    outer = Contract("outer", op.CALL(op.GAS, inner, 0, 0, 0, 0, 0))
    call = Transaction(alice, outer, calldata("f(address,address)", token, bob))
    (test,) = StateDraft("reach", call).fill("Osaka")
    assert set(test.pre) == {each.address for each in (alice, outer, inner, token)}
    rival = Contract("inner", op.INVALID)
    with pytest.raises(FillError, match="two different accounts, named 'inner'"):
        StateDraft("clash", call, expect=Expect(nonce={rival: 1})).fill("Osaka")
    (test,) = StateDraft("chosen", call, accounts=[rival, bob]).fill("Osaka")
    assert test.pre[inner.address].code == b"\xfe" and bob.address in test.pre


@pytest.mark.parametrize("format_name", FORMATS)
def test_every_type_of_transaction(format_name):
    designator = b"\xef\x01\x00" + adder.address
    own = [
        Authorization(alice, bob),
        Authorization(alice, 1, chain_id=9),
        Authorization(alice, adder),
    ]
    transactions = {
        0: Transaction(alice, None, deploying(op.CALLER, op.SSTORE(1, 1)),
            expect=Expect(code={alice.creates(): op.CALLER}, storage={alice.creates(): {1: 1}})),
        1: pay(1, access_list={adder: [0]}, expect=Expect(gas_used=25_300)),
        2: pay(1, tip=2),
        3: pay(1, blob_hashes=blob_hashes(2)),
        4: pay(1, authorizations=own, expect=Expect(code={alice: designator}, nonce={alice: 3})),
    }  # fmt: skip
    for kind, transaction in transactions.items():
        assert transaction.type == kind
        passes(StateDraft("typed", transaction).fill("Prague", format=format_name))


def test_a_fee_payer_signs_again_when_the_test_is_edited():
    payer = Signer("payer", balance=10**9)
    meant = Expect(balance={payer: 10**9 - 21_000 * 7})
    (test,) = StateDraft("paid", pay(1, payer=payer), expect=meant).fill("Applepie")
    edited = ethfixtures.fill(evolve(test, transaction=evolve(test.transaction, value=(2,))))
    sent = decode_transaction(edited.post["Applepie"][0].transaction_bytes)
    assert (sent.type, sent.value, recover_fee_payer(sent)) == (0x16, 2, payer.address)
    with pytest.raises(FillError, match="fee-payer-key"):
        ethfixtures.fill(evolve(edited, info={}, transaction=test.transaction))


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_tampered_signature_stays_so(format_name):
    high = {"s": lambda s: SECP256K1_ORDER - s, "v": lambda v: v ^ 1}
    forged = pay(1, tip=1, tamper=high, expect=Rejection.INVALID_SIGNATURE_VRS)
    tests = StateDraft("high_s", forged).fill("Cancun", format=format_name)
    passes([ethfixtures.fill(each) for each in tests])


def test_the_block_of_a_state_draft_is_the_same_in_a_chain():
    reader = Contract("reader", op.SSTORE(0, op.BASEFEE) + op.SSTORE(1, op.BLOBBASEFEE))
    draft = StateDraft(
        "fees",
        Transaction(alice, reader, expect=Expect(storage={reader: {0: 1001, 1: 19}})),
        env=Env(base_fee=1001, excess_blob_gas=10**7),
    )
    for format_name in FORMATS:
        passes(draft.fill("Cancun", format=format_name))


BRANCHES = ChainDraft(
    "branches",
    [
        Block([pay(1, expect=Expect(balance={bob: 1})), pay(2)], expect=Expect(balance={bob: 3})),
        Block(pay(1, nonce=9, expect=Rejection.NONCE_MISMATCH_TOO_HIGH)),
        Block(tamper={"gas_used": lambda gas: gas + 1}, expect=Rejection.INVALID_GAS_USED),
        Block(pay(4), parent="genesis", name="side"),
        Block(withdrawals=Withdrawal(bob, 1), parent="side"),
    ],
    expect=Expect(balance={bob: 10**9 + 4}, nonce={alice: 1}),
    forks="Shanghai..",
)


def test_a_chain_with_invalid_blocks_and_a_side_branch():
    chains, engines = BRANCHES.fill(), BRANCHES.fill(format="engine")
    assert passes(chains) == passes(engines) > 4
    for chain, engine in zip(chains, engines, strict=True):
        assert list(ethfixtures.fill_as_payloads(chain)) == [engine]
        assert list(ethfixtures.fill_as_chains(engine)) == [chain]
    assert cloudpickle.loads(cloudpickle.dumps(BRANCHES)).fill() == chains


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        (Block(tamper={"gas_used": 1}), "block 0: expectException: expected no rejection"),
        (Block(expect=Rejection.INVALID_GAS_USED), "found no rejection"),
        (Block(gas_limit=1), "INVALID_GASLIMIT"),
        (Block([pay(1, expect=Expect(balance={bob: 3})), pay(2)]), "transaction 0: bob.balance"),
        (Block([pay(1, expect=Expect(rejected=True)), pay(1, nonce=7)]), "another transaction"),
        (Block(CALL, expect=Expect(logs=[])), "logs.length"),
        (Block(withdrawals=Withdrawal(bob, 1)), "no rejection"),
        (
            [Block(name="a", gas_limit=1, expect=Expect(rejected=True)), Block(parent="a")],
            "invalid",
        ),
    ],
)
def test_a_block_that_is_not_as_meant(blocks, message):
    with pytest.raises(FillError, match=message):
        ChainDraft("wrong", blocks).fill("London")


def test_uncles_and_a_transition():
    blocks = [Block(), Block(uncles=[Block(coinbase=bob)]), *[Block(pay(0))] * 4]
    draft = ChainDraft("uncle", blocks, expect=Expect(balance={bob: 2 * 10**18 * 7 // 8}))
    passes(draft.fill("BerlinToLondonAt5"))
    with pytest.raises(IntentError, match="at the head"):
        evolve(draft, expect=Expect(balance={bob: 1})).fill("Berlin")


def test_a_fault_that_no_payload_can_carry_becomes_a_wrong_hash():
    draft = ChainDraft("mined", Block(tamper={"difficulty": 1}, expect=Expect(rejected=True)))
    (test,) = draft.fill("Osaka", format="engine")
    assert test.payloads[0].validation_error == Rejection.INVALID_BLOCK_HASH
    passes([test])


def test_a_fork_of_your_own():
    dear = ethfixtures.fork_named("Cancun").derive("Dear").with_gas(transaction=30_000)
    draft = StateDraft("dear", pay(0), expect=Expect(forks="Dear", gas_used=30_000), forks=dear)
    for format_name in FORMATS:
        passes(draft.fill(format=format_name), forks=[dear])


def test_abi_values():
    assert bytes(calldata("transfer(address, uint)", bob, 5)) == (
        bytes.fromhex("a9059cbb") + bob.address.rjust(32, b"\0") + (5).to_bytes(32)
    )
    assert bytes(calldata("totalSupply()")).hex() == "18160ddd"
    assert len(abi_encoded("string,(uint8,address[])", "a", (1, [bob]))) == 8 * 32


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: pay(1e18), "value must be a whole number"),
        (lambda: pay(-1), "negative"),
        (lambda: Transaction(adder, bob), "a Signer"),
        (lambda: Transaction(alice, "0x12"), "not an address"),
        (lambda: Transaction(alice, bob, "0x12"), "data must be"),
        (lambda: pay(1, tamper={"nonse": 1}), "did you mean nonce"),
        (lambda: pay(1, payer=bob, authorizations=[]), "no type"),
        (lambda: Expect(storage={0: 2}), "contract: "),
        (lambda: Expect(rejected=True, succeeds=True), "what is rejected"),
        (lambda: Contract(op.STOP), "comes first"),
        (lambda: StateDraft("x", [CALL, pay(1)]), "ChainDraft"),
        (lambda: StateDraft("x", CALL, forks="Osaka..Berlin"), "backwards"),
        (lambda: StateDraft("x", CALL).fill(), "name one"),
        (lambda: StateDraft("x", CALL).fill("Berlin", format="engine"), "Engine API"),
        (lambda: StateDraft("x", CALL, expect=Expect(forks="Osakka")).fill("Osaka"), "mean Osaka"),
        (lambda: ChainDraft("x", Block(parent="nowhere")), "no earlier block"),
        (lambda: ChainDraft("x", CALL), "of the type Block"),
        (lambda: ChainDraft("x", Block(), expect=Expect(succeeds=True)).fill("Osaka"), "say which"),
        (lambda: BRANCHES.fill(format="state"), "blockchain, engine"),
        (lambda: calldata("f(uint8)", 256), r"f\(uint8\)"),
        (lambda: calldata("f(uint256 amount)", 1), "not a signature"),
    ],
)
def test_a_slip_is_named(attempt, message):
    with pytest.raises((TypeError, ValueError), match=message):
        attempt()
