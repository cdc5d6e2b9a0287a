"""`--save-failures`, literal ids and `--rerun`, as the suite moves and changes."""

import os
import tomllib
from pathlib import Path

import pytest

import ethfixtures
from tests.runs import WRONG_HASH, failing_test, invoke, run_command, state_test, write

pytestmark = pytest.mark.usefixtures("here")

EEST = 'tests/a/test_b.py::test_c[fork_Cancun-state_test-(1+2)*"x"]'
KNOWN = Path("known.toml")


def save(*arguments):
    return run_command(*arguments, "--save-failures", KNOWN)


def judged(*arguments):
    done = run_command(*arguments, "--matcher", KNOWN)
    return {line["id"].partition("/")[2]: line["status"] for line in done.lines}


def saved_ids():
    return [
        id_ for rule in tomllib.loads(KNOWN.read_text()).get("fails", ()) for id_ in rule["ids"]
    ]


def test_saved_failures_hold_when_the_suite_moves_and_in_its_next_release():
    write("v1/x/a.json", {"a": failing_test("Berlin"), "ok": state_test(), EEST: failing_test()})
    write("v1/x/logs.json", {"logs": state_test(logs=WRONG_HASH)})
    assert save("v1").code == 0 and KNOWN.read_text().count("# Cause: ") == 2
    os.renames("v1/x", "deep/er/y")
    assert run_command("deep", "--matcher", KNOWN).code == 0
    refilled = state_test(hash="0x" + "22" * 32)
    write("v2/for_cancun/c.json", {EEST: refilled})
    write("v2/x/a.json", {"a": failing_test("Berlin", "Cancun"), "ok": failing_test()})
    write("v2/x/logs.json", {"logs": failing_test()})
    assert judged("v2") == {
        f"for_cancun/c.json::{EEST}/Cancun/0": "known-failure",
        "x/a.json::a/Berlin/0": "known-failure",
        "x/a.json::a/Cancun/0": "fail",
        "x/a.json::ok/Cancun/0": "fail",
        "x/logs.json::logs/Cancun/0": "fail",
    }


@pytest.mark.parametrize("failing", ["st", "Legacy/st"])
def test_a_namesake_is_neither_accepted_nor_rerun(failing):
    for folder in ("st", "Legacy/st"):
        write(f"old/{folder}/a.json", {"a": failing_test() if folder == failing else state_test()})
    invoke("run", "old", "--report", "r.jsonl")
    save("old")
    os.rename("old", "new")
    assert sorted(judged("new").values()) == ["known-failure", "pass"]
    assert run_command("new", "--rerun", "r.jsonl").ids == [f"new/{failing}/a.json::a/Cancun/0"]


def test_rerun_finds_failures_in_another_layout_and_notes_those_that_are_gone():
    write("v1/a.json", {EEST: failing_test(), "gone": failing_test(), "ok": state_test()})
    invoke("run", "v1", "--report", "r.jsonl")
    write("v2/for_cancun/c.json", {EEST: state_test(), "ok": state_test()})
    done = run_command("v2", "--rerun", "r.jsonl")
    assert (done.code, done.ids) == (0, [f"v2/for_cancun/c.json::{EEST}/Cancun/0"])
    assert "such as v1/a.json::gone/Cancun/0" in done.text


def test_an_update_keeps_comments_other_rules_and_the_ids_that_the_run_did_not_meet():
    write("s/a.json", {name: failing_test() for name in ("fixed", "stays")})
    write("s/b.json", {"unmet": failing_test(), "logs": state_test(logs=WRONG_HASH)})
    write("s/c.json", {"alone": state_test(logs=WRONG_HASH), "ok": state_test()})
    save("s/a.json", "s/b.json")
    text = KNOWN.read_text().replace('fixed/Cancun/0",', 'fixed/Cancun/0", # see [[ticket]] "7"')
    KNOWN.write_text(f"# Ours.\n{text}\n# Too slow.\n[[slow]]\npattern = 'none'\n")
    write("s/a.json", {"fixed": state_test(), "stays": failing_test(), "new": failing_test()})
    assert save("s/a.json").code == 0
    text = KNOWN.read_text()
    assert all(
        each in text for each in ("# Ours.", '# see [[ticket]] "7"', "# Too slow.\n[[slow]]")
    )
    assert text.count("[[fails]]") == 2
    assert sorted(each.split("::")[1] for each in saved_ids()) == [
        f"{name}/Cancun/0" for name in ("logs", "new", "stays", "unmet")
    ]
    assert save("s/a.json").code == 0 and KNOWN.read_text() == text
    write("s/b.json", {"logs": state_test()})
    assert save("s/b.json").code == 0
    assert KNOWN.read_text().count("# Cause") == 1 and "# Too slow." in KNOWN.read_text()


def test_crashes_and_unreadable_files_are_accepted_by_their_status_alone():
    write("s/a.json", {"a": state_test(), "future": state_test() | {"post": {"Far": [{}]}}})
    Path("s/bad.json").write_text("{")
    assert save("s").code == 0 and run_command("s", "--matcher", KNOWN).code == 0
    write("s/bad.json", {"a": failing_test()})
    assert judged("s")["bad.json::a/Cancun/0"] == "fail"


def test_another_file_or_an_unfinished_run_is_not_written():
    write("a.json", {"a": failing_test(), "b": failing_test()})
    before = Path("a.json").read_text()
    assert invoke("run", "a.json", "--save-failures", "a.json").exit_code == 2
    assert Path("a.json").read_text() == before
    assert save("a.json", "-x").code == 1 and not KNOWN.exists()
    KNOWN.write_text("version = 1\nfails = []")
    assert save("a.json").code == 2 and KNOWN.read_text() == "version = 1\nfails = []"


@pytest.mark.parametrize("id_", ["s/a.json::a/Cancun/0", "a.json::a", "a/Cancun", "a", "a.json"])
def test_an_id_is_literal_and_whole_and_outlasts_its_folder(id_):
    write("t/a.json", {"a": state_test()})
    write("t/aa.json", {"aa": state_test()})
    results = ethfixtures.run("t", matcher=ethfixtures.Matcher().skip_load(ids=[id_]), jobs=1)
    assert [each.status for each in results] == ["skip", "pass"]


@pytest.mark.parametrize(("lenient", "status"), [(True, "pass"), (False, "fail")])
def test_a_lenient_rule_takes_a_pass(lenient, status):
    write("a.json", {"a": state_test()})
    matcher = ethfixtures.Matcher().fails(ids="a", reason="flaky", claim="*", lenient=lenient)
    assert ethfixtures.run("a.json", matcher=matcher, jobs=1)[0].status == status
