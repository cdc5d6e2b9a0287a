"""The assembler and the disassembler."""

import pytest

import ethfixtures
from ethfixtures.drafts import Assembler, Code, Contract, deploying, disassemble, label, op, push

LOOP = label("again") + op.JUMPI("again", 1)


@pytest.mark.parametrize(
    ("code", "assembled"),
    [
        (op.SSTORE(0, op.SUB(2, 1)), "6001 6002 03 6000 55"),
        (push(-1), "7f" + "ff" * 32),
        (push(256) + push(1, 3) + op.PUSH2(1), "610100 62000001 610001"),
        (op.BALANCE(Contract("c", at=2**159)), "73 80" + "00" * 19 + "31"),
        (b"\0" + LOOP, "00 5b 6001 610001 57"),
        (op.JUMP("end") + op.INVALID + label("end"), "610005 56 fe 5b"),
        (LOOP * 2, "5b 6001 610000 57 5b 6001 610007 57"),
        (LOOP.closed() + LOOP, "5b 6001 610000 57 5b 6001 610007 57"),
        (op.DUPN(0x80) + op.PREVRANDAO, "e680 44"),
        (deploying(LOOP), "6007 61000d 6000 39 6007 6000 f3 5b 6001 610000 57"),
    ],
)
def test_assembling(code, assembled):
    assert bytes(code) == bytes.fromhex(assembled)
    assert len(code) == len(bytes(code))


def test_code_is_a_value():
    assert {op.ADD(1, 2), push(2) + push(1) + op.ADD, Code(b"\x60\x02\x60\x01\x01")} == {
        op.ADD(1, 2)
    }
    assert op.ADD != op.SUB


def test_the_opcodes_of_a_fork():
    scale = ethfixtures.Opcode(0x0C, "SCALE", 5, 1, 1, lambda by, word: [by * word], immediate=1)
    lisbon = ethfixtures.fork_named("Prague").derive("Lisbon").with_opcodes(scale)
    code = Assembler(lisbon).SCALE(3, 7) + op.CLZ
    assert disassemble(code, lisbon) == "PUSH1 0x07 SCALE 0x03 INVALID(0x1e)"
    with pytest.raises(AttributeError, match="Lisbon has no opcode CLZ"):
        Assembler(lisbon).CLZ(1)


def test_disassembling_what_is_cut_short_or_refused():
    assert disassemble(bytes.fromhex("e65b e680 6101")) == "DUPN JUMPDEST DUPN 0x80 PUSH2 0x01"


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: op.SSTOR, "did you mean SSTORE"),
        (lambda: op.CALL(1, 2), "CALL takes 7 operands, not 2"),
        (lambda: op.PUSH1(256), "fits 1 bytes"),
        (lambda: push(2**256), "does not fit"),
        (lambda: push(256, 1), "as 1 bytes"),
        (lambda: op.ADD + 1, "needs `push`"),
        (lambda: Contract("c", op.JUMP("end")), r"no label\('end'\)"),
        (lambda: bytes(LOOP + LOOP), "twice"),
        (lambda: bytes(bytes(2**16) + LOOP), "65,536"),
    ],
)
def test_a_slip_is_named(attempt, message):
    with pytest.raises((AttributeError, TypeError, ValueError), match=message):
        attempt()
