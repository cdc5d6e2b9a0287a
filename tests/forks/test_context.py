"""Opcodes and precompiles that take a context."""

import pytest

import ethfixtures
from ethfixtures import Opcode, Precompile, TraceCollector, fork_named
from ethfixtures.drafts import Assembler, Contract, Expect, Log, Signer, StateDraft, Transaction, op
from ethfixtures.evm.trace_lines import trace_line

HOME, OTHER, NATIVE = 0x1000, 0x2000, 0x99
OWN = b"\x0c"
alice = Signer("alice")
other = Contract("other", b"\x00", at=OTHER, balance=5, storage={1: 9})

WRITES = {
    "store": (lambda c: c.store(1, 2), Expect(storage={HOME: {1: 2}})),
    "store there": (lambda c: c.store(1, 2, OTHER), Expect(storage={OTHER: {1: 2}})),
    "transfer": (lambda c: c.transfer(OTHER, 3), Expect(balance={HOME: 7, OTHER: 8})),
    "balance": (lambda c: c.set_balance(OTHER, 1), Expect(balance={OTHER: 1})),
    "nonce": (lambda c: c.set_nonce(OTHER, 4), Expect(nonce={OTHER: 4})),
    "code": (lambda c: c.set_code(OTHER, b"\xfe"), Expect(code={OTHER: b"\xfe"})),
    "log": (lambda c: c.log([7], b"hi"), Expect(logs=[Log(HOME, [7], b"hi")])),
    "transient": (lambda c: c.store_transient(1, 2), Expect(succeeds=True)),
}
UNTOUCHED = Expect(
    storage={HOME: {1: 0}, OTHER: {1: 9}},
    balance={HOME: 10, OTHER: 5},
    nonce={OTHER: 1},
    code={OTHER: b"\x00"},
    logs=[],
)


def forked(act, base="Osaka"):
    """Both the opcode and the precompile do `act`."""

    def opcode(context):
        act(context)
        return []

    def precompile(context, data):
        act(context)
        return data

    return (
        fork_named(base)
        .derive("Ours")
        .with_opcodes(Opcode(0x0C, "OWN", 0, 0, 0, opcode, takes_context=True))
        .with_precompiles(Precompile(NATIVE, "own", run=precompile, takes_context=True))
    )


def filled(fork, code, expect=(), *others, format="state"):
    call = Transaction(alice, Contract("home", code, at=HOME, balance=10))
    draft = StateDraft("t", call, expect=expect, accounts=[other, *others])
    [test] = draft.fill(fork, format=format)
    return test


def executed(fork, code, **options):
    test = filled(fork, code)
    return ethfixtures.execute_state(test, test.subtests()[0], forks=[fork], **options)


@pytest.mark.parametrize("code", [OWN, op.DELEGATECALL(op.GAS, NATIVE, 0, 0, 0, 0)])
@pytest.mark.parametrize("name", WRITES)
def test_a_write_lasts_unless_a_frame_above_fails(name, code):
    act, expect = WRITES[name]
    filled(forked(act), code, expect)
    filled(forked(act), code + op.REVERT(0, 0), UNTOUCHED)


@pytest.mark.parametrize("callee", [NATIVE, 0x3000])
@pytest.mark.parametrize("name", WRITES)
def test_a_write_halts_in_a_static_frame(name, callee):
    code = op.SSTORE(0, op.ISZERO(op.STATICCALL(50_000, callee, 0, 0, 0, 0)))
    expect = [UNTOUCHED, Expect(storage={HOME: {0: 1}})]
    filled(forked(WRITES[name][0]), code, expect, Contract("callee", OWN, at=0x3000))


def test_what_it_sees():
    seen = []

    def look(c):
        c.store_transient(3, 4)
        seen.append((c.address, c.caller == c.origin, c.value, c.is_static, c.fork.name))
        seen.append((c.balance(OTHER), c.nonce(OTHER), c.code(OTHER), c.load(1, OTHER)))
        seen.append((c.is_empty(OTHER), c.is_empty(77), c.load_transient(3), c.transfer(OTHER, 11)))
        seen.append((c.warm(OTHER), c.warm(OTHER), c.warm(1), c.warm_slot(1), c.warm_slot(1)))

    filled(forked(look), OWN)
    assert seen[:4] == [
        (HOME, True, 0, False, "Ours"),
        (5, 1, b"\x00", 9),
        (False, True, 4, False),
        (True, False, False, True, False),
    ]


def test_memory_is_paid_for_and_an_immediate_follows_the_context():
    def copy(context, size, source, target):
        context.write_memory(target, context.read_memory(source, size))
        return []

    own = Opcode(0x0C, "COPY", 1, 2, 0, copy, immediate=1, takes_context=True)
    fork = fork_named("Osaka").derive("Ours").with_opcodes(own)
    start = op.MSTORE8(0, 7) + op.PUSH1(64) + op.PUSH1(0)
    done = executed(fork, start + b"\x0c\x02" + op.RETURN(64, 2))
    built_in = executed(fork, start + op.POP * 2 + op.MCOPY(64, 0, 2) + op.RETURN(64, 2))
    assert done.output == built_in.output == b"\7\0"
    assert built_in.gas_used - done.gas_used == 2 * 2 + 3 * 3 + 6 - 1
    assert executed(fork, op.PUSH32(2**255) * 2 + b"\x0c\x02").error == "gas uint64 overflow"


def test_gas_of_both_kinds():
    def used(act, code=OWN):
        return executed(forked(act, "Amsterdam"), code).gas_used

    def both(c):
        c.charge(100, state_gas=5000)

    free, reverting = used(lambda c: None), OWN + op.REVERT(0, 0)
    assert used(both) == free + 5100
    assert used(both, reverting) == used(lambda c: None, reverting) + 100
    assert used(lambda c: (both(c), c.refund(10, state_gas=5000))) == free + 90
    assert executed(forked(lambda c: c.charge(10**9)), OWN).error == "out of gas"


def test_a_halt_takes_the_gas_and_a_revert_gives_output():
    halted = executed(forked(lambda c: c.halt("no")), OWN)
    assert (halted.error, halted.gas_used) == ("no", 10**6)
    fork = forked(lambda c: (c.log(), c.revert(b"why")))
    reverted = executed(fork, OWN + op.STOP)
    assert (reverted.output, reverted.gas_used, reverted.logs) == (b"why", 21_000, ())
    call = op.SSTORE(0, op.ISZERO(op.CALL(op.GAS, NATIVE, 0, 0, 0, 0, 3))) + op.RETURN(0, 3)
    filled(fork, call, Expect(output=b"why", storage={HOME: {0: 1}}, logs=[]))


def test_reads_are_in_the_access_list_even_if_the_frame_fails():
    fork = forked(lambda c: (c.balance(0x55), c.load(3, OTHER), c.warm(0x66)), "Amsterdam")
    chain = filled(fork, OWN + op.REVERT(0, 0), format="blockchain")
    listed = {int.from_bytes(it.address): it.storage_reads for it in chain.blocks[0].access_list}
    assert (listed[0x55], listed[OTHER], 0x66 in listed) == ((), (3,), False)


def test_storage_goes_with_an_empty_account_and_transfers_are_logged():
    fork = forked(lambda c: (c.store(1, 2, 0x55), c.transfer(OTHER, 1)), "Amsterdam")
    filled(fork, OWN, Expect(absent=[0x55]), format="blockchain")
    assert [int.from_bytes(log.data) for log in executed(fork, OWN).logs] == [1]


@pytest.mark.parametrize(
    "act", [lambda c: c.charge(-1), lambda c: c.transfer(OTHER, -1), lambda c: c.log([], "text")]
)
def test_a_senseless_argument_is_an_error_and_no_verdict(act):
    test = filled(forked(lambda c: None), OWN)
    [result] = ethfixtures.verify(test, forks=[forked(act)])
    assert result.status == "error"


def test_a_trace_has_the_opcodes_own_name():
    fork, tracer = forked(lambda c: c.charge(9)), TraceCollector()
    list(ethfixtures.verify(filled(fork, Assembler(fork).OWN), forks=[fork], tracer=tracer))
    assert '"gasCost":"0x9"' in trace_line(tracer.events[0])
    assert trace_line(tracer.events[0]).endswith('"opName":"OWN"}')


@pytest.mark.parametrize(
    ("fork", "name"), [("Byzantium", "198"), ("Berlin", "2565"), ("Amsterdam", "7883")]
)
def test_modexp_is_the_forks_own(fork, name):
    changed = fork_named(fork).with_precompile("modexp", base_gas=7).precompiles[4]
    assert (changed.name, changed.base_gas) == (f"modexp_eip{name}", 7)
    assert 5 not in [
        it.address for it in fork_named(fork).without_precompiles("modexp").precompiles
    ]
