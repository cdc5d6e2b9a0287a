"""`Fork+N+M`. The figures are geth's; benchmarks/relabel.py compares with it at length."""

import json

import pytest

from ethfixtures import Config
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.eips import EIPS
from tests.forks.support import execute, gas_of, renamed
from tests.runs import state_test
from tests.samples import FIXTURES, own, results, statuses

SLOAD, BALANCE, SSTORE = "600054", "60ff31", "6001600555"
PUSH = 3


@pytest.mark.parametrize(
    ("base", "number", "code", "gas"),
    [
        ("Byzantium", 1344, "46", 2),
        ("Byzantium", 1884, "47", 5),
        ("Berlin", 3198, "48", 2),
        ("Frontier", 3855, "5f", 2),
        ("London", 1153, "600060005d60005c", 209),
        ("London", 5656, "6001600060005e", 18),
        ("Prague", 7939, "60011e", 8),
    ],
)
def test_an_override_adds_its_opcodes(base, number, code, gas):
    assert "invalid opcode" in execute(code, base).error
    assert gas_of(code, f"{base}+{number}") == gas


@pytest.mark.parametrize(
    ("fork", "code", "gas"),
    [
        ("Berlin+1884+1283", SLOAD, PUSH + 2900),
        ("Berlin+1884+1283", SLOAD * 2, 2 * PUSH + 2900 + 900),
        ("Berlin+1884+1283", BALANCE * 2, 2 * PUSH + 3200 + 700),
        ("Berlin+1884+1283", SSTORE * 2, 4 * PUSH + 20_000 + 200),
        ("Byzantium+2200", SSTORE * 2, 4 * PUSH + 20_000 + 800),
        ("Istanbul+1884+2929", SLOAD, PUSH + 2100),
        ("Istanbul+2929+1884", SLOAD, PUSH + 2900),
        ("London+3860", "602160006000f0", 3 * PUSH + 32_000 + 6 + 4),
        # Before Berlin nothing starts warm, but reading a slot warms its account.
        ("Istanbul+2929", "3031", 2 + 2600),
        ("Istanbul+2929", SLOAD + "3031", PUSH + 2100 + 2 + 100),
    ],
)
def test_overrides_reprice_from_left_to_right(fork, code, gas):
    assert gas_of(code, fork) == gas


def test_an_override_leaves_the_transaction_rules_alone():
    dynamic_fee = renamed(own("state/london", "fee_market"), "London", "Berlin+3198+3529")
    assert "TYPE_2_TX_PRE_FORK" in results(dynamic_fee)[0].reason


@pytest.mark.parametrize("suffix", ["4844", "", "03855", "3855+x", " 3855"])
def test_an_unknown_number_is_unsupported_and_the_known_ones_are_named(suffix):
    (result,) = results(renamed(state_test("Cancun"), "Cancun", f"Cancun+{suffix}"))
    assert result.status == "unsupported"
    assert all(str(number) in result.reason for number in EIPS)


def with_network(file, name, suffix):
    test = own(file, name)
    network = test["network"] + suffix
    return test | {"network": network, "config": test.get("config", {}) | {"network": network}}


def first_of(file):
    return file, next(iter(json.loads((FIXTURES / f"{file}.json").read_text())))


def in_format(kind, suffix):
    match kind:
        case "transaction":
            return renamed(own("anzeon/transaction", "type_2"), "Anzeon", "London" + suffix)
        case "difficulty":
            test = own(*first_of("difficulty/adjustment"))
            return {key if key == "_info" else key + suffix: item for key, item in test.items()}
    return with_network(*first_of(kind), suffix)


@pytest.mark.parametrize(
    "kind",
    ["transaction", "difficulty", "blockchain/forks", "blockchain/transitions", "engine/payloads"],
)
def test_every_format_takes_overrides(kind):
    assert statuses(in_format(kind, "+7939+1344")) == {"pass"}
    assert statuses(in_format(kind, "+7939+9999")) == {"unsupported"}


def test_an_override_changes_how_blocks_run():
    assert statuses(with_network("blockchain/forks", "same_slot_twice", "+2929")) == {"fail"}
    assert statuses(with_network(*first_of("engine/payloads"), "+1283")) == {"fail"}


def test_overrides_hold_over_the_forks_that_a_config_sets():
    config = Config(chain={"homesteadBlock": 0, "eip150Block": 5})
    forks = [each.fork for each in schedule_for("Ours+3855", config).activations]
    assert [fork.name for fork in forks] == ["Homestead+3855", "EIP150+3855"]
    assert all("PUSH0" in [opcode.name for opcode in fork.opcodes] for fork in forks)


def test_a_state_test_under_a_transition_goes_by_its_block():
    assert not execute("5f", "ParisToShanghaiAtTime1000").error
    assert execute("5f", "ParisToShanghaiAtTime1001").error


def test_petersburg_with_1283_is_constantinople(corpus):
    folder = corpus / "testdata/LegacyTests/Constantinople/GeneralStateTests/stSStoreTest"
    files = sorted(folder.glob("sstore_[0X]to*.json"))[::3]
    tests = [test for file in files for test in json.loads(file.read_text()).values()]

    def outcomes(name):
        return set().union(*(statuses(renamed(test, "Constantinople", name)) for test in tests))

    assert outcomes("ConstantinopleFix+1283") == {"pass"}
    assert "fail" in outcomes("ConstantinopleFix")
