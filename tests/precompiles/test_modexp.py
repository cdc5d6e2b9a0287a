import gmpy2
import pytest

from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.evm.precompiles import modexp
from ethfixtures.evm.precompiles.modexp import MAX_OPERAND_SIZE
from ethfixtures.evm.precompiles.routines import price
from ethfixtures.forks.precompiles import MODEXP_EIP198, MODEXP_EIP2565, MODEXP_EIP7883
from tests.precompiles.support import call, words

HUGE = 2**256 - 1


def prices(data):
    return [price(each, data) for each in (MODEXP_EIP198, MODEXP_EIP2565, MODEXP_EIP7883)]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"", [0, 200, 500]),
        (words(0, 32, 32, HUGE), [13_056, 1360, 4080]),
        (words(0, 2, 32) + b"\x80", [768, 200, 500]),  # The exponent's second byte is padding.
        (words(0, 40, 64), [13_107, 1365, 16_384]),
        (words(65, 0, 1), [211, 200, 500]),
        (words(1, 0, 2048), [52_275, 21_845, 131_072]),
    ],
)
def test_prices(data, expected):
    assert prices(data) == expected


@pytest.mark.parametrize("sizes", [(HUGE, 0, 0), (1, HUGE, 1), (0, 0, HUGE), (HUGE, HUGE, HUGE)])
def test_absurd_sizes_cost_more_than_any_call_has(sizes):
    assert min(prices(words(*sizes))) >= 2**64


def test_an_absurd_exponent_is_cheap_without_base_and_modulus():
    data = words(0, HUGE, 0)
    assert prices(data)[:2] == [0, 200]
    assert call("modexp_eip2565", data) == b""


@pytest.mark.parametrize(
    ("data", "output"),
    [
        (words(1, 1, 2) + b"\3\5\1", (243).to_bytes(2)),  # The modulus is padded to 256.
        (words(0, 0, 1) + b"\7", b"\1"),
        (words(0, 0, 1) + b"\1", b"\0"),
        (words(1, 1, 3) + b"\3\5", bytes(3)),
        (words(1, 2**40, 1) + b"\3\5", b"\0"),
    ],
)
def test_output(data, output):
    assert call("modexp_eip198", data) == output


@pytest.mark.parametrize("sizes", [(1025, 0, 0), (0, 1025, 0), (0, 0, 1025)])
def test_eip7823_bounds_each_operand(sizes):
    assert call("modexp_eip7883", words(*sizes)) is None
    assert call("modexp_eip7883", words(1024, 1024, 1024)) == bytes(1024)


def test_an_output_past_the_limit_is_refused():
    with pytest.raises(LimitExceededError, match="64 MiB"):
        call("modexp_eip2565", words(0, 0, MAX_OPERAND_SIZE + 1))


@pytest.mark.parametrize("modulus", [1, 2**255 - 19, 2**200])
def test_a_long_exponent_is_taken_in_parts(monkeypatch, modulus):
    calls, whole = [], gmpy2.powmod
    monkeypatch.setattr(modexp, "_WORK_AT_ONCE", 8 * 16 * 7)
    monkeypatch.setattr(gmpy2, "powmod", lambda *values: calls.append(values) or whole(*values))
    base, exponent = 3**150, 7**400
    data = words(32, 150, 32, base) + exponent.to_bytes(150) + words(modulus)
    assert modexp.exponentiate(data) == words(pow(base, exponent, modulus))
    assert max(power for _, power, _ in calls) < exponent
