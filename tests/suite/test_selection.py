"""Which cases a run takes, and that nothing which was asked for is lost without a word."""

import bz2
import gzip
import json
import lzma
import re
import shlex
import shutil
import tarfile
from pathlib import Path

import junitparser
import pytest

import ethfixtures
from ethfixtures.forks.ranges import forks_in_range, is_chosen
from ethfixtures.suite.inputs.sources import Limits
from tests.runs import failing_test, invoke, run_command, state_test, write

pytestmark = pytest.mark.usefixtures("here")

FORKS = [
    "Shanghai",
    "ShanghaiToCancunAtTime15k",
    "Cancun",
    "Cancun+3855",
    "CancunToPragueAtTime15k",
    "Prague",
    "PragueToZanzibarAtTime15k",
    "Zanzibar",
    "Anzeon",
    "",
]


@pytest.mark.parametrize(
    ("wanted", "excluded", "positions"),
    [
        ("Cancun", "", "2"),
        ("cancun..PRAGUE", "", "2345"),
        ("..Cancun", "", "0123"),
        ("Prague..", "", "567"),
        ("Anzeon..", "", "8"),
        ("Shanghai Zanzibar", "", "07"),
        ("", "Cancun", "056789"),
        ("", "zanzibar", "01234589"),
        ("", "Prague..", "012389"),
        ("merge..Prague", "CancunToPragueAtTime15k", "01235"),
    ],
)
def test_ranges_and_exclusions(wanted, excluded, positions):
    names = frozenset(wanted.split()), frozenset(excluded.split())
    assert [fork for fork in FORKS if is_chosen(fork, *names)] == [FORKS[int(n)] for n in positions]


def test_a_range_lists_its_forks_in_order():
    assert forks_in_range("Merge..Cancun") == ("Paris", "Shanghai", "Cancun")
    assert forks_in_range("..Applepie") == ("Anzeon", "Applepie")


@pytest.fixture
def suite(here):
    test = state_test("Berlin", "London", "Cancun")
    write("suite/a.json", {"a": test, "b": test})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Osaka..Cancun", "write Cancun..Osaka"),
        ("Cancn..", "did you mean Cancun"),
        ("Cancun..Boho", "two chains"),
        ("", "empty"),
    ],
)
@pytest.mark.parametrize("option", ["--fork", "--exclude-fork"])
def test_a_faulty_range_is_a_wrong_call(suite, option, text, cause):
    for command in ("run", "fill"):
        done = invoke(command, "suite/a.json", option, text)
        assert (done.exit_code, cause in done.stderr) == (2, True)


def test_every_interface_takes_ranges_and_exclusions(suite):
    flags = ["--fork", "Berlin..", "--exclude-fork", "London"]
    outcome = run_command("suite", *flags)
    assert (outcome.code, {line["fork"] for line in outcome.lines}) == (0, {"Berlin", "Cancun"})
    assert invoke("list", "suite", *flags).stdout.split() == outcome.ids
    selection = ethfixtures.Selection(forks="Berlin..", exclude_forks="London")
    assert [each.id for each in ethfixtures.run("suite", selection=selection)] == outcome.ids
    for flags, forks in (
        (["--fork=Berlin..London"], ["Berlin", "London"]),
        (["--fork=Paris..Cancun", "--exclude-fork=Shanghai"], ["Paris", "Cancun"]),
        (["--exclude-fork=..London"], ["Cancun"]),
    ):
        assert list(json.loads(invoke("fill", "suite/a.json", *flags).stdout)["a"]["post"]) == forks


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--fork", "Berlin,Cancn"], "no case has the fork Cancn (did you mean Cancun?)"),
        (["--fork=Berlin", "--id=suite/a.json::a", "--id=suite/a.json::c"], "id suite/a.json::c"),
        (["--run=a", "--id=suite/a.json::a", "--id=suite/a.json::a/Berlin/7"], "a/Berlin/7"),
        (["empty"], "no fixture file was found in empty"),
    ],
)
def test_what_is_named_in_vain_fails_every_command(suite, flags, cause):
    Path("empty").mkdir()
    twin = "--engine=tests.strategies.support:Faithful"
    for command in (["run", "--junit=out.xml"], ["list"], ["bench", "--seconds=0"], ["diff", twin]):
        done = invoke(*command, "suite", *flags)
        assert (done.exit_code, cause in done.output) == (1, True)
    assert junitparser.JUnitXml.fromfile("out.xml").errors == 1


def test_an_id_that_another_option_leaves_out_is_not_missing(suite):
    ids = [f"--id=suite/a.json::{name}/{fork}/0" for name in "ab" for fork in ("Berlin", "Cancun")]
    assert run_command(*ids, "--fork=Cancun").code == 0
    texts = [run_command(*ids, f"--shard={number}/5").text for number in range(1, 6)]
    assert not any("nothing has" in text for text in texts)


def test_an_exclusion_that_meets_nothing_is_only_noted(suite):
    outcome = run_command("suite", "--exclude-fork=Zanzibar")
    assert (outcome.code, "no case has the fork Zanzibar" in outcome.text) == (0, True)


def test_unsupported_results_are_told_once_with_an_option_that_leaves_them_out(suite):
    test = state_test()
    entries = test["post"]["Cancun"]
    test["post"] = {"Zanzibar": entries * 3, "OsakaToZanzibarAtTime15k": entries}
    write("suite/new.json", {"new": test})
    for number in range(2):
        write(f"suite/package{number}.json", {"name": "not a fixture"})
    outcome = run_command("suite")
    assert outcome.statuses.count("unsupported") == 6
    assert outcome.text.count("unknown fork") == outcome.text.count("no known fixture") == 1
    remedies = re.findall("; (.*) leaves them out", outcome.text)
    assert remedies == ["--exclude-fork Zanzibar", "--format state"]
    assert run_command("suite", *shlex.split(" ".join(remedies))).statuses == ["pass"] * 6
    assert run_command("suite", "--fork=Berlin").statuses.count("unsupported") == 2


@pytest.mark.parametrize(("suffix", "packing"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_compressed_files_and_archives_in_a_folder_are_run(suite, suffix, packing):
    packed = packing.compress(json.dumps({"wrong": failing_test()}).encode())
    Path(f"suite/b.json.{suffix}").write_bytes(packed)
    Path(f"suite/cut.json.{suffix}").write_bytes(packed[:-9])
    shutil.move(shutil.make_archive("more", "zip", "suite"), "suite")
    invoke("run", "suite", "--report=out")
    for flags in (["suite"], ["--rerun=out"]):
        lines = run_command(*flags).lines
        assert {line["path"]: line["status"] for line in lines if line["status"] != "pass"} == {
            f"suite/{folder}{name}.json.{suffix}": status
            for folder in ("", "more.zip/")
            for name, status in (("b", "fail"), ("cut", "malformed"))
        }
    [fault] = ethfixtures.load(f"suite/b.json.{suffix}", limits=Limits(file_size=len(packed)))
    assert "unpacks to more than" in fault.reason


def test_what_may_hold_fixtures_and_cannot_be_read_gets_a_line(suite):
    Path("suite/gone").symlink_to("../elsewhere")
    Path("suite/more.tar.zst").write_bytes(b"")
    with tarfile.open("suite/outer.tar", "w") as archive:
        archive.add(shutil.make_archive("inner", "zip", "suite"), "inner.zip")
        archive.add("suite/gone", "link")
    lines = run_command("suite").lines
    assert [line["path"] for line in lines if line["status"] == "malformed"] == [
        f"suite/{name}"
        for name in ("gone", "more.tar.zst", "outer.tar/inner.zip", "outer.tar/link")
    ]
