import re
import tarfile
from pathlib import Path

import junitparser
import pytest

from tests.runs import endless_test, failing_test, python, state_test, write

pytestmark = pytest.mark.usefixtures("here")

NAME = "tests/x.py::test_a[fork_Cancun-state_test]"


def pytest_run(*arguments):
    only = ("--disable-plugin-autoload", "-p", "ethfixtures.suite.plugin", "-p", "no:cacheprovider")
    return python("-m", "pytest", *only, *arguments)


def outcomes(done):
    counts = re.findall(r"(\d+) ([a-z]+)", done.stdout.splitlines()[-1])
    return {word: int(count) for count, word in counts}


def test_each_case_is_an_item_with_the_status_that_the_command_gives():
    tests = {"good": state_test("Berlin", "Cancun"), "wrong": failing_test()}
    write("suite/a.json", tests | {"known": failing_test(), "long": endless_test()})
    write("suite/aFiller.json", {"a": {"expect": []}})
    Path("suite/cut.json").write_text("{")
    Path("rules.toml").write_text(
        "version = 1\nfails = [{pattern = 'known', claim = 'hash', reason = 'why'}]\n"
        "slow = [{pattern = 'absent'}]"
    )
    settings = ("--ethfixtures-matcher=rules.toml", "--ethfixtures-timeout=1", "--junitxml=out.xml")
    done = pytest_run("--ethfixtures", "suite", *settings)
    assert outcomes(done) == {"passed": 2, "failed": 3, "xfailed": 1, "skipped": 1}
    assert "rerun: ethfixtures run --id suite/a.json::wrong/Cancun/0" in done.stdout
    assert "the slow rule 'absent' matches nothing" in done.stdout
    (report,) = junitparser.JUnitXml.fromfile("out.xml")
    facts = [{p.name: p.value for p in case.child(junitparser.Properties)} for case in report]
    assert {each["id"]: each["status"] for each in facts} == {
        "suite/a.json::good/Berlin/0": "pass",
        "suite/a.json::good/Cancun/0": "pass",
        "suite/a.json::wrong/Cancun/0": "fail",
        "suite/a.json::known/Cancun/0": "known-failure",
        "suite/a.json::long/Cancun/0": "timeout",
        "suite/aFiller.json": "skip",
        "suite/cut.json": "malformed",
    }


def test_keywords_markers_and_schemes_select():
    write("stTimeConsuming/slow.json", {"a": state_test()})
    write("quick.json", {"a": state_test("Berlin", "Cancun"), "b": state_test()})
    selection = ("-k", "not b/", "-m", "not slow and ethfixtures(fork='Cancun')")
    done = pytest_run("--ethfixtures", "--ethfixtures-schemes=all", *selection)
    assert outcomes(done) == {"passed": 4, "deselected": 12}


def test_node_ids_run_in_any_order():
    write("a.json", {NAME: state_test(), "b": state_test(), "c": failing_test()})
    nodes = ("a.json::state[b/Cancun/0]", f"a.json::state[{NAME}/Cancun/0]")
    assert outcomes(pytest_run("--ethfixtures", *nodes)) == {"passed": 2}


def test_an_archive_named_in_the_settings_runs_under_xdist():
    with tarfile.open("release.tar.gz", "w:gz") as archive:
        for name in "ab":
            archive.add(write(f"{name}.json", {NAME: state_test("Berlin", "Cancun")}))
    Path("pytest.ini").write_text("[pytest]\nethfixtures = release.tar.gz")
    assert outcomes(pytest_run("-p", "xdist.plugin", "-n", 2)) == {"passed": 4}


def test_a_project_that_does_not_ask_for_it_collects_and_imports_nothing():
    write("a.json", {"a": failing_test()})
    Path("test_own.py").write_text(
        "import sys\n"
        "def test_own():\n"
        "    ours = {name for name in sys.modules if name.startswith('ethfixtures.')}\n"
        "    assert ours == {'ethfixtures.suite', 'ethfixtures.suite.plugin'}\n"
    )
    assert outcomes(pytest_run()) == {"passed": 1}


def test_last_failed_reruns_the_failure_alone_and_calls_no_rule_unused():
    write("suite/a.json", {NAME: failing_test()})
    write("suite/b.json", {"long": state_test()})
    Path("rules.toml").write_text("version = 1\nslow = [{pattern = 'long'}]")
    call = ("-m", "pytest", "--disable-plugin-autoload", "-p", "ethfixtures.suite.plugin")
    call += ("--strict-markers", "--ethfixtures", "--ethfixtures-matcher=rules.toml", "suite")
    assert outcomes(python(*call)) == {"passed": 1, "failed": 1}
    again = python(*call, "--lf")
    assert outcomes(again) == {"failed": 1}
    assert "matches nothing" not in again.stdout


def test_importing_needs_no_name_that_an_older_pytest_lacks():
    done = python(
        "-c",
        "import pytest\n"
        "del pytest.TerminalReporter\n"  # New in 8.4.
        "import ethfixtures.suite.plugin.items\n"
        "del pytest.Parser, pytest.Config\n"  # New in 7.0.
        "import ethfixtures.suite.plugin\n",
    )
    assert done.returncode == 0, done.stderr


def test_forks_are_chosen_as_by_the_command():
    test = state_test("Berlin", "London", "Cancun")
    test["post"]["Zanzibar"] = test["post"]["Cancun"]
    write("a.json", {"a": test})
    done = pytest_run("--ethfixtures", "--ethfixtures-fork=London..")
    assert outcomes(done) == {"passed": 2, "failed": 1}
    assert done.stdout.count("--ethfixtures-exclude-fork Zanzibar leaves it out") == 1
    done = pytest_run("--ethfixtures", "--ethfixtures-exclude-fork=Zanzibar,Berlin")
    assert outcomes(done) == {"passed": 2}
    done = pytest_run("--ethfixtures", "--ethfixtures-fork=Berlin,Cancn")
    assert done.returncode != 0
    assert "did you mean Cancun" in done.stdout


def test_nothing_in_a_folder_of_fixtures_is_passed_over():
    with tarfile.open(write("suite/more.tgz", {}), "w:gz") as archive:
        archive.add(write("a.json", {"packed": state_test()}))
    write("suite/build/a.json", {"built": state_test()})
    Path("suite/gone").symlink_to("elsewhere")
    Path("suite/gone.json").symlink_to("elsewhere.json")
    assert outcomes(pytest_run("--ethfixtures", "suite")) == {"passed": 2, "failed": 2}


@pytest.mark.parametrize("workers", [(), ("-p", "xdist.plugin", "-n", "1")])
def test_unknown_keys_are_named(workers):
    write("suite/a.json", {"a": state_test("Berlin", "Cancun") | {"witness": 1}})
    done = pytest_run("--ethfixtures", "suite", "--junitxml=out.xml", *workers)
    assert outcomes(done) == {"passed": 2}
    assert "a/Berlin/0 has unknown, unchecked fields: witness; 2 items" in done.stdout
    assert 'name="unchecked" value="witness"' in Path("out.xml").read_text()
