import json
import re
import tarfile
import warnings
from pathlib import Path

import pytest

from ethfixtures.models.config import Config
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import default_matcher, load_matcher
from ethfixtures.suite.matching.selection import Selection
from ethfixtures.suite.run import run
from tests.runs import WRONG_HASH, failing_test, state_test, statuses, write
from tests.samples import FIXTURES

pytestmark = [pytest.mark.usefixtures("here"), pytest.mark.filterwarnings("error::UserWarning")]

LEGACY = "testdata/LegacyTests/Cancun/GeneralStateTests/stTransactionTest/HighGasPrice.json"


def test_a_matcher_never_changes():
    empty = Matcher()
    assert len(empty.slow("a").skip_load("b").rules) == 2
    assert empty == Matcher()


def test_a_skipped_file_is_not_read_and_keeps_a_line():
    write("suite/good.json", {"good": state_test()})
    Path("suite/broken.json").write_text("{")
    broken, good = run("suite", matcher=Matcher().skip_load("^broken", "cut short"))
    assert (broken.id, broken.status, broken.reason) == ("suite/broken.json", "skip", "cut short")
    assert good.status == "pass"


@pytest.mark.parametrize(
    ("pattern", "skipped"),
    [
        ("^one$", ["one/Berlin", "one/Cancun"]),
        ("one/Berlin/0$", ["one/Berlin"]),
        (r"a\.json::two", ["two/Cancun"]),
        ("Cancun/0", ["one/Cancun", "two/Cancun"]),
    ],
)
def test_tests_and_cases_are_skipped_by_name(pattern, skipped):
    write("a.json", {"one": state_test("Berlin", "Cancun"), "two": state_test()})
    results = run("a.json", matcher=Matcher().skip_load(pattern))
    assert [f"{each.name}/{each.fork}" for each in results if each.status == "skip"] == skipped
    assert len(results) == 3


@pytest.mark.parametrize(
    ("folder", "path"),
    [(".", "."), (".", "top"), ("top", "group"), ("top/group", "a.json"), (".", "link.json")],
)
def test_a_pattern_with_a_slash_holds_however_the_file_is_named(folder, path, monkeypatch):
    target = write("top/group/a.json", {"a": state_test()})
    if path == "link.json":
        Path(path).symlink_to(target)
    monkeypatch.chdir(folder)
    assert statuses(run(path, matcher=Matcher().skip_load(r"^group/a\.json"))) == {"": "skip"}


def test_a_plain_word_does_not_match_the_folders_above(here):
    write("heavy/suite/a.json", {"a": state_test()})
    with pytest.warns(UserWarning, match="the skip_load rule 'heavy' matches nothing"):
        results = run(here / "heavy/suite", matcher=Matcher().skip_load("heavy"))
    assert statuses(results) == {"a": "pass"}


def test_slow_cases_are_left_out_only_in_a_short_run():
    write("a.json", {"quick": state_test(), "long": state_test()})
    matcher = Matcher().slow("long")
    assert statuses(run(".", matcher=matcher)) == {"quick": "pass", "long": "pass"}
    short = run(".", matcher=matcher, selection=Selection(short=True))
    assert statuses(short) == {"quick": "pass", "long": "skip"}


def test_run_only_skips_other_files_and_yields_to_skip_load():
    for name in ("in1", "in2", "out"):
        write(f"sub/{name}.json", {name: state_test()})
    results = run(".", matcher=Matcher().run_only(r"in\d").skip_load("in2"))
    assert [each.status for each in results] == ["pass", "skip", "skip"]
    assert "run_only" in results[2].reason


@pytest.mark.parametrize(
    ("test", "rule", "status"),
    [
        (failing_test(), {"claim": "hash"}, "known-failure"),
        (failing_test(), {"claim": "h*", "expected": WRONG_HASH}, "known-failure"),
        (failing_test(), {"claim": "has"}, "fail"),
        (failing_test(), {"claim": "logs"}, "fail"),
        (failing_test(), {"claim": "hash", "expected": "0x22"}, "fail"),
        (failing_test(), {"claim": "hash", "found": "0x22"}, "fail"),
        (state_test(hash=WRONG_HASH, logs=WRONG_HASH), {"claim": "hash"}, "fail"),
        (state_test(hash=WRONG_HASH, logs=WRONG_HASH), {"claim": "*"}, "known-failure"),
        (state_test(hash=[]), {"claim": "*"}, "malformed"),
    ],
)
def test_a_known_failure_covers_its_own_mismatch_only(test, rule, status):
    write("a.json", {"a": test})
    assert statuses(run(".", matcher=Matcher().fails("a", "why", **rule))) == {"a": status}


def test_a_surprise_pass_fails():
    write("a.json", {"a": state_test()})
    (result,) = run(".", matcher=Matcher().fails("a", "root is wrong", claim="hash"))
    assert result.status == "fail"
    assert re.match("passed, but .* root is wrong", result.reason)


def test_the_first_config_rule_wins_and_comes_before_the_default_ones():
    # Worked by hand: 10 s is quick under Frontier's rule, and exactly on time under Homestead's.
    vector = {
        "parentTimestamp": "100",
        "currentTimestamp": "110",
        "currentBlockNumber": "5",
        "parentDifficulty": "2048000",
        "currentDifficulty": "2049000",
    }
    write("difficultyFrontier.json", {"a": vector})
    frontier, homestead = Config(network="Frontier"), Config(chain={"homesteadBlock": 0})
    assert [each.status for each in run(".")] == ["pass"]
    matcher = Matcher().config("difficulty", homestead).config("difficulty", frontier)
    assert [each.status for each in run(".", matcher=matcher)] == ["fail"]


def test_a_file_gives_the_same_matcher_as_python():
    text = """
        version = 1
        defaults = false
        skip_load = [{ pattern = "a", reason = "b" }]
        slow = [{ file = "c" }]
        run_only = [{ pattern = "d" }]
        fails = [{ pattern = "e", reason = "f", claim = "hash", found = "0x01" }]
        config = [{ pattern = "g", config = { chainId = 3, berlinBlock = 4 } }]
    """
    Path("rules.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_matcher("rules.toml") == (
        Matcher(defaults=False)
        .skip_load("a", "b")
        .slow(file="c")
        .run_only("d")
        .fails("e", "f", claim="hash", found="0x01")
        .config("g", Config(chain_id=3, chain={"berlinBlock": 4}))
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "version = 1"),
        ("version = 2", "version = 1"),
        ("version = ", "Invalid value"),
        ("version =\xa01", r"at '\\xa01'"),
        ("version = '1'\nskipLoad = []", "skip_load: missing .is it misspelt as 'skipLoad'"),
        ("version = 1\nskip = []", "unknown key skip"),
        ("version = 1\nslow = [{}]", "needs a pattern"),
        ("version = 1\nslow = [{pattern = '('}]", "not a regular expression"),
        ("version = 1\nslow = [{pattern = 1}]", r"slow\[0\].pattern: expected a string"),
        ("version = 1\nfails = [{pattern = 'a', reason = 'b'}]", "needs a claim"),
        ("version = 1\nfails = [{pattern = 'a', claim = 'b'}]", "needs a reason"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(text, cause):
    Path("rules.toml").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=f"^rules.toml: .*{cause}"):
        load_matcher("rules.toml")


def test_a_partial_run_reports_no_unused_rule():
    write("a.json", {"a": state_test()})
    with warnings.catch_warnings(record=True) as caught:
        run(".", matcher=Matcher().slow("other"), selection=Selection(forks="Cancun"))
    assert not [each for each in caught if each.category is UserWarning]


def test_own_rules_add_to_the_default_ones():
    write(".meta/index.json", {"test_count": 1})
    write("a.json", {"a": state_test()})
    assert [each.status for each in run(".", matcher=Matcher().skip_load("^a"))] == ["skip"] * 2
    assert [each.status for each in run(".", matcher=Matcher(defaults=False))] == [
        "unsupported",
        "pass",
    ]


def test_a_namesake_of_a_wrong_fixture_is_neither_excused_nor_a_surprise():
    write("right/" + LEGACY, {"HighGasPrice": state_test("Frontier")})
    write("wrong/" + LEGACY, {"HighGasPrice": failing_test("Frontier")})
    assert [each.status for each in run(".")] == ["pass", "fail"]


def test_wrong_legacy_roots_are_known_wherever_the_file_lies(corpus):
    with tarfile.open("moved.tar.gz", "w:gz") as archive:
        archive.add(corpus / LEGACY, "renamed.json")
    for path in (corpus / LEGACY, "moved.tar.gz"):
        others = {each.fork: each.status for each in run(path) if each.status != "pass"}
        assert others == dict.fromkeys(["Frontier", "Homestead", "EIP150"], "known-failure")


def test_what_cannot_be_run_says_what_it_is(corpus):
    folder = corpus / "not-runnable"
    kinds = {
        "src": "filler",
        "VMTests": "VM test",
        "ABITests": "ABI",
        "KeyStoreTests": "key.?store",
    }
    for matcher in (Matcher(), Matcher(defaults=False)):
        results = run(folder, matcher=matcher)
        assert {Path(each.path) for each in results} == set(folder.rglob("*.json"))
        for result in results:
            kind = Path(result.path).relative_to(folder).parts[0]
            if kind == "for_amsterdam":  # A draft's prices under the final fork's name.
                assert result.status == "fail"
            else:
                assert result.status in ("skip", "unsupported")
                assert re.search(kinds[kind], result.reason)


def test_every_default_known_failure_gives_both_values():
    failures = [rule for rule in default_matcher().rules if rule.kind == "fails"]
    assert failures
    assert [rule for rule in failures if not (rule.expected and rule.found)] == []


def test_a_namesake_of_a_wrong_difficulty_file_is_not_excused():
    keys = ("parentTimestamp", "currentTimestamp", "currentBlockNumber", "parentDifficulty")
    vector = dict.fromkeys(keys, "0x100000") | {"currentDifficulty": "0x01"}
    write("difficultyCustomHomestead.json", {"DifficultyTest1": vector})
    assert statuses(run(".")) == {"DifficultyTest1": "fail"}


@pytest.mark.parametrize(
    "path",
    [
        "ourCopier.json",
        "src/ourFiller/aFiller.json",
        "src/Templates/a.json",
        "EOFTests/a.json",
        "ABITests/a.json",
        "JSONSchema/a.json",
        "Constantinople/VMTests/a.json",
    ],
)
def test_a_name_skips_what_is_no_fixture_and_nothing_else(path):
    write(path, {"a": {"vectors": {}}})
    assert statuses(run(".")) == {"": "skip"}
    write(path, {"wrong": failing_test(), "bad": state_test(hash=[])})
    assert statuses(run(".")) == {"wrong": "fail", "bad": "malformed"}


def test_a_draft_of_prague_is_told_by_its_contracts_and_not_by_its_name():
    final, old = (
        "0x00000961ef480eb55e80d19ad83579a64c007002",
        "0x0c15f14308530b7cdb8460094bbb9cc28b9aaaaa",
    )
    files = (json.loads(path.read_bytes()) for path in sorted(FIXTURES.glob("blockchain/*.json")))
    chains = (test for tests in files for test in tests.values())
    sound = next(test for test in chains if test["network"] == "Prague" and final in test["pre"])
    queue = sound["pre"][final]
    without = {address: each for address, each in sound["pre"].items() if address != final}
    pres = {"none": without, "both": sound["pre"] | {old: queue}, "draft": without | {old: queue}}
    write("a.json", {"sound": sound} | {name: sound | {"pre": pre} for name, pre in pres.items()})
    assert statuses(run(".")) == {"sound": "pass", "none": "fail", "both": "fail", "draft": "skip"}


def test_a_draft_of_eof_is_told_by_its_source():
    source = {"_info": {"source": "src/EIPTestsFiller/StateTests/stEOF/aFiller.yml"}}
    test = failing_test("Cancun", "Prague")
    write("stEOF/a.json", {"draft": test | source, "ours": test})
    assert [each.status for each in run(".")] == ["fail", "skip", "fail", "fail"]
