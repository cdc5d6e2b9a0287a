"""The public converter, and how values print."""

import json

import attrs
import cattrs
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis.vendor.pretty import pretty

import ethfixtures
from ethfixtures import Account, converter, strategies
from ethfixtures.models.account import Allocation
from ethfixtures.models.engine import PayloadParameters
from ethfixtures.models.primitives import Address
from ethfixtures.models.state import TransactionTemplate
from tests.models.samples import ROOT, SENDER, load_one, state
from tests.samples import FIXTURES


@pytest.mark.parametrize(
    ("key", "kind"), [("pre", Allocation), ("transaction", TransactionTemplate)]
)
def test_a_part_is_read_as_the_loader_reads_it_and_written_back(key, kind):
    part = converter.structure(state()[key], kind)
    assert part == getattr(load_one(state()), key)
    assert converter.unstructure(part, kind) == state()[key]


def test_a_whole_test_and_a_row():
    assert converter.unstructure(converter.structure(state(), ethfixtures.StateTest)) == state()
    test = next(iter(json.loads((FIXTURES / "engine/payloads.json").read_text()).values()))
    row = test["engineNewPayloads"][0]["params"]
    assert converter.unstructure(converter.structure(row, PayloadParameters)) == row


def test_a_users_own_class():
    @attrs.frozen
    class Payment:
        paid_to: Address
        amounts: tuple[int, ...]

    payment = converter.structure({"paidTo": SENDER, "amounts": ["0x10", 3]}, Payment)
    assert payment == Payment(b"\xab" * 20, (16, 3))
    assert converter.unstructure(payment) == {"paidTo": SENDER, "amounts": ["0x10", "0x03"]}


def test_faults_and_unknown_keys_are_cattrs_errors():
    with pytest.raises(cattrs.ClassValidationError) as caught:
        converter.structure({"nonce": [], "colour": 1}, Account)
    nonce, colour = cattrs.transform_error(caught.value)
    assert (nonce.endswith("$.nonce"), "colour" in colour) == (True, True)
    lenient = converter.copy(forbid_extra_keys=False)
    assert lenient.structure({"wei": 1, "colour": 1}, Account) == Account(balance=1)


def test_loaded_and_computed_bytes_print_as_hex():
    test = load_one(state())
    assert repr([*test.pre, test.post["Berlin"][0].state_root]) == f"[{SENDER}, {ROOT}]"
    assert f"{test.transaction.data[0]}" == "0xc0de"

    [test] = ethfixtures.load(FIXTURES / "state/add.json")
    execution = ethfixtures.execute_state(test, test.subtests()[0])
    address, account = next(iter(execution.world.accounts().items()))
    root = ethfixtures.verify(test)[0].state_root
    for value in execution.world.root, execution.logs_hash, address, account.code, root:
        assert repr(value) == f"0x{value.hex()}"


def test_a_counter_example_prints_as_hex():
    account = Account(code=b"\x60\x01")
    assert "code=0x6001" in pretty(account)
    program = find(strategies.programs("Osaka"), bool)
    assert pretty(program) == f"0x{program.hex()}"

    @settings(phases=[Phase.generate])
    @given(strategies.state_tests("Osaka"))
    def fails(test):
        raise AssertionError

    with pytest.raises(AssertionError) as caught:
        fails()
    shown = "".join(caught.value.__notes__).partition("@reproduce_failure")[0]
    assert "coinbase=0x" in shown
    assert "b'" not in shown
