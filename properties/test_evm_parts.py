"""The EVM's arithmetic and memory, against models too simple to be wrong."""

from fractions import Fraction
from math import trunc

from hypothesis import example, given
from hypothesis import strategies as st

from ethfixtures.evm import words
from ethfixtures.evm.memory import Memory

edges = [0, 1, 2, 30, 31, 32, 255, 256, 2**62, 2**63, 2**255 - 1, 2**255, 2**256 - 1]
word = st.sampled_from(edges) | st.integers(0, 300) | st.integers(0, 2**256 - 1)


def signed(value):
    return int.from_bytes(value.to_bytes(32), signed=True)


@given(word, word)
@example(2**255, 2**256 - 1)
def test_signed_division_rounds_towards_zero(a, b):
    quotient = trunc(Fraction(signed(a), signed(b))) if b else 0
    assert words.signed_divide(a, b) == quotient % 2**256
    assert words.signed_modulo(a, b) == ((signed(a) - quotient * signed(b)) % 2**256 if b else 0)


@given(word, word, word.filter(bool))
def test_sums_are_reduced(a, b, modulus):
    assert words.reduce_sum(a + b, modulus) == (a + b) % modulus


@given(word, word)
def test_power(base, exponent):
    assert words.power(base, exponent) == pow(base, exponent, 2**256)


@given(word, word)
def test_bytes_and_shifts(a, b):
    digits, shift = b.to_bytes(32), min(a, 300)
    assert words.byte_at(a, b) == (digits[a] if a < 32 else 0)
    assert words.sign_extend(a, b) == int.from_bytes(digits[-shift - 1 :], signed=True) % 2**256
    assert words.shift_left(a, b) == b * 2**shift % 2**256
    assert words.shift_right(a, b) == b // 2**shift
    assert words.shift_right_signed(a, b) == signed(b) // 2**shift % 2**256


offset = st.sampled_from([0, 32, 64, 96, 2**17 - 32, 2**17]) | st.integers(0, 130)


@given(st.lists(st.tuples(offset, st.none() | word | st.binary(max_size=70) | st.just(range(40)))))
def test_memory_is_a_row_of_bytes(accesses):
    memory, model = Memory(), bytearray(2**17 + 100)
    for at, what in accesses:
        if what is None:
            assert memory.load(at) == int.from_bytes(model[at : at + 32])
        elif isinstance(what, range):
            assert memory.read(at, len(what)) == model[at : at + len(what)]
        elif isinstance(what, int):
            memory.store(at, what)
            model[at : at + 32] = what.to_bytes(32)
        else:
            memory.write(at, what)
            model[at : at + len(what)] = what
    assert memory.read(0, len(model)) == model
