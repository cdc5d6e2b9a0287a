import pytest
from attrs import evolve

from ethfixtures import Config, fork_named
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.names import UnknownForkError, canonical_name
from ethfixtures.forks.schedule import schedule_named


@pytest.mark.parametrize(
    ("name", "last", "before", "first", "after"),
    [
        ("HomesteadToEIP150At5", (4, 9), "Homestead", (5, 0), "EIP150"),
        ("ByzantiumToConstantinopleAt5", (4, 0), "Byzantium", (5, 0), "ConstantinopleFix"),
        ("MergeToShanghaiAtTime15k", (9, 14_999), "Paris", (1, 15_000), "Shanghai"),
        ("BPO1ToBPO2AtTime15k", (9, 14_999), "BPO1", (1, 15_000), "BPO2"),
        (
            "ArrowGlacierToMergeAtDiffC0000",
            (9, 9, 0xBFFFF),
            "ArrowGlacier",
            (1, 1, 0xC0000),
            "Paris",
        ),
        ("BerlinToLondonAt5+3855", (4, 0), "Berlin+3855", (5, 0), "London+3855"),
    ],
)
def test_transitions(name, last, before, first, after):
    schedule = schedule_named(name)
    assert (schedule.fork_at(*last).name, schedule.fork_at(*first).name) == (before, after)


@pytest.mark.parametrize(
    "name", ["OsakaToBogotaAtTime15k", "BerlinToLondon", "HomesteadToDaoAtTime15k", "London+1"]
)
def test_unknown_names(name):
    with pytest.raises(UnknownForkError):
        schedule_named(name)


def test_own_forks_can_be_in_a_transition():
    tokyo = evolve(fork_named("Osaka"), name="Tokyo")
    assert schedule_named("OsakaToTokyoAt7", (tokyo,)).fork_at(7, 0) is tokyo


def configured(**settings):
    return schedule_for("Osaka", Config(chain_id=5, chain=settings))


def test_a_geth_config_sets_the_forks():
    schedule = configured(
        homesteadBlock=0,
        daoForkBlock=2,
        daoForkSupport=True,
        eip155Block=3,
        constantinopleBlock="0x10",
        berlinBlock=18,
        londonBlock="20",
        terminalTotalDifficulty=1000,
        shanghaiTime=500,
        cancunTime=None,
    )
    moments = (0, 0), (16, 0), (20, 0, 999), (20, 0, 1000), (21, 10**9, 1000)
    names = [schedule.fork_at(*each).name for each in moments]
    assert names == ["Homestead", "ConstantinopleFix", "London", "Paris", "Shanghai"]
    assert [schedule.fork_at(number, 0).has_replay_protection for number in (2, 3)] == [False, True]
    assert schedule.fork_at(18, 0).bomb_delay == 5_000_000
    assert (schedule.chain_id, schedule.dao_block) == (5, 2)


def test_a_config_that_sets_no_fork_leaves_the_network_in_charge():
    schedule = configured(depositContractAddress="0x" + "42" * 20)
    assert (schedule.fork_at(0, 0).name, schedule.deposit_contract) == ("Osaka", b"\x42" * 20)


def test_a_stablenet_config():
    schedule = configured(anzeon={}, londonBlock=0, applepieBlock=2, bohoBlock=4)
    assert [schedule.fork_at(each, 0).name for each in (1, 2, 4)] == ["Anzeon", "Applepie", "Boho"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bogotaTime": 0}, "unknown forks: bogotaTime"),
        ({"londonBlock": ""}, "londonBlock is empty"),
        ({"londonBlock": -1}, "londonBlock: expected a whole number"),
        ({"londonBlock": True}, "londonBlock: expected a whole number"),
        ({"londonBlock": 0, "clique": {}}, "Clique"),
        ({"depositContractAddress": "0x42"}, "expected an address"),
    ],
)
def test_a_config_that_cannot_be_followed_says_why(settings, message):
    with pytest.raises(UnknownForkError, match=message):
        configured(**settings)


@pytest.mark.parametrize(
    ("name", "usual"),
    [
        ("Merge+3855", "Paris+3855"),
        ("ArrowGlacierToMergeAtDiffC0000", "ArrowGlacierToParisAtDiffC0000"),
        ("SpuriousDragonToByzantiumAt5", "EIP158ToByzantiumAt5"),
        ("OurMergeTwo", "OurMergeTwo"),
    ],
)
def test_an_alias_is_respelled_wherever_it_names_a_fork(name, usual):
    assert canonical_name(name) == usual
