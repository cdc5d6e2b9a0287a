import json
from pathlib import Path

import pytest

from tests.runs import failing_test, invoke, state_test, write

pytestmark = pytest.mark.usefixtures("here")


def report(folder, **tests):
    write(f"{folder}/a.json", tests)
    invoke("run", folder, "-j1", "--report", f"{folder}.jsonl")
    return f"{folder}.jsonl"


def test_each_change_is_listed_across_two_folders():
    good, bad = state_test(), failing_test()
    old = report("old", broken=good, fixed=bad, gone=good, still=bad, same=good)
    new = report("new", broken=bad, fixed=good, added=good, still=bad, same=good, born=bad)
    done = invoke("compare", old, new)
    assert done.exit_code == 1
    assert "2 newly failing\n  2: hash differs\n    a.json::born/Cancun/0\n" in done.stdout
    for change in ("fixed", "added", "gone"):
        assert f"1 {change}\n  a.json::{change}/Cancun/0\n" in done.stdout
    assert done.stdout.endswith("1 still failing, 1 unchanged\n")
    assert invoke("compare", new, new).exit_code == 0


def test_namesakes_are_not_taken_for_each_other():
    for root in ("old", "new"):
        write(f"{root}/Legacy/st/a.json", {"a": failing_test()})
        write(f"{root}/st/a.json", {"a": state_test()})
    done = invoke("compare", report("old", a=state_test()), report("new", a=state_test()))
    assert done.stdout.endswith("ok: 1 still failing, 2 unchanged\n")


def test_a_report_of_the_first_release_is_read():
    line = {"version": 1, "id": "x/a.json::a/Cancun/0", "path": "x/a.json", "name": "a"}
    line |= {"format": "state", "fork": "Cancun", "index": 0, "scheme": "hash/trie"}
    wrong = {"claim": "logs", "expected": "0x1", "found": "0x2"}
    line |= {"status": "fail", "reason": "logs: expected 0x1, found 0x2", "mismatches": [wrong]}
    Path("first.jsonl").write_text(json.dumps(line) + "\r\n", encoding="utf-8-sig")
    new = report("new", a=state_test())
    assert invoke("compare", "first.jsonl", new).stdout.endswith("ok: 1 fixed\n")
    assert "1: logs differs" in invoke("compare", new, "first.jsonl").stdout


def test_markdown_is_added_to_a_summary_and_names_stay_text():
    Path("summary.md").write_text("Earlier.\n")
    old, new = report("old", a=state_test()), report("new", **{"`<b>\n# x": failing_test()})
    assert invoke("compare", old, new, "--markdown", "summary.md").exit_code == 1
    text = Path("summary.md").read_text()
    assert text.startswith("Earlier.\n\n## ethfixtures: 1 new failure\n")
    assert "  - `` a.json::`<b>\\n# x/Cancun/0 ``\n" in text
    assert invoke("compare", old, new, "--markdown", new).exit_code == 2


@pytest.mark.parametrize(
    ("text", "cause"), [("", "no results"), ("{}", "line 1"), ('{"version":2}', "version 2")]
)
def test_what_is_no_report_is_a_wrong_call(text, cause):
    Path("bad").write_text(text)
    done = invoke("compare", report("old", a=state_test()), "bad")
    assert done.exit_code == 2 and cause in done.stderr
