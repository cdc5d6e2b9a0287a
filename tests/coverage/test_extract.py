"""`ethfixtures extract`."""

import io
import json
import shutil
import tarfile
from pathlib import Path

import pytest

import ethfixtures
from ethfixtures.drafts import op
from tests.coverage.support import running
from tests.runs import failing_test, invoke, run_command, state_test, write
from tests.samples import FIXTURES

pytestmark = pytest.mark.usefixtures("here")


def read(path):
    return json.loads(Path(path).read_text())


def files():
    return sorted(path.as_posix() for path in Path("out").rglob("*") if path.is_file())


@pytest.mark.parametrize("folder", ["engine", "rlp", "trie", "basic", "genesis", "transaction"])
def test_a_whole_folder_comes_out_as_it_went_in(folder):
    assert invoke("extract", FIXTURES / folder, "-o", "out").exit_code == 0
    originals = {
        it.relative_to(FIXTURES / folder): it for it in (FIXTURES / folder).rglob("*.json")
    }
    assert files() == sorted(f"out/{name}" for name in originals)
    assert all(read(f"out/{name}") == read(path) for name, path in originals.items())


def test_a_case_keeps_its_own_spelling_and_unknown_fields():
    test = state_test("Prague", "Osaka") | {"note": 2**70}
    [entry] = test["post"]["Osaka"]
    test["post"]["Osaka"] = [entry | {"remark": "first"}, entry | {"aside": "second"}]
    write("a.json", {"add": test, "other": state_test()})
    assert invoke("extract", "a.json::add/Osaka/1", "-o", "out").exit_code == 0
    assert read("out/a.json") == {"add": test | {"post": {"Osaka": [entry | {"aside": "second"}]}}}


@pytest.mark.parametrize("folder", ["transaction", "difficulty", "state"])
def test_any_cases_can_be_picked(folder):
    ids = invoke("list", FIXTURES / folder).stdout.splitlines()[1::7]
    assert invoke("extract", *(f"--id={each}" for each in ids), "-o", "out").exit_code == 0
    before, after = run_command(*(f"--id={each}" for each in ids)), run_command("out")
    assert after.statuses == ["pass"] * len(ids)
    told = [
        sorted((it["name"], it["fork"], it.get("state_root")) for it in run.lines)
        for run in (before, after)
    ]
    assert told[0] == told[1]


def test_groups_come_along_from_an_archive_and_namesakes_are_kept_apart():
    archive = shutil.make_archive("release", "gztar", FIXTURES / "engine")
    write("one/a.json", {"one": state_test()})
    write("two/a.json", {"two": state_test()})
    paths = archive, "one/a.json", "two/a.json"
    assert invoke("extract", *paths, "-o", "out").exit_code == 0
    assert {"out/a.json", "out/a-2.json", "out/release/shared_genesis.json"} < set(files())
    assert run_command("out").statuses == run_command(*paths).statuses


def test_no_name_in_an_archive_leads_out_of_the_folder():
    text = json.dumps({"add": state_test()}).encode()
    with tarfile.open("a.tar", "w") as archive:
        member = tarfile.TarInfo("../../escaped.json")
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text))
    invoke("extract", "a.tar", "-o", "out/deep/down")
    assert files() == ["out/deep/down/escaped.json"]


@pytest.mark.parametrize("output", ["suite", "suite/inside", "used", "used/file.json"])
def test_nothing_is_written_over(output):
    write("suite/a.json", {"add": state_test()})
    write("used/file.json", {})
    assert invoke("extract", "suite", "-o", output).exit_code == 2


def test_an_unreadable_file_costs_no_other():
    write("suite/a.json", {"add": state_test()})
    Path("suite/b.json").write_text("{")
    done = invoke("extract", "suite", "-o", "out")
    assert (done.exit_code, files()) == (1, ["out/a.json"])
    assert "malformed suite/b.json" in done.stderr


def test_the_smallest_subset_reaches_and_notices_all_that_the_whole_does():
    tests = [running(op.SSTORE(0, op.ADD(at, 1)), name=f"add{at}") for at in range(20)]
    tests += [running(op.PC * count, name=f"stack{count}") for count in range(1020, 1026)]
    write("suite/bad.json", {"bad": failing_test("Osaka")})
    Path("suite/a.json").write_text(ethfixtures.dumps(tests))
    done = invoke("extract", "suite", "--smallest", "-o", "out")
    assert done.exit_code == 1 and "1 did not pass" in done.stderr
    whole, part = (
        ethfixtures.coverage(ethfixtures.load(it), mutate=True)["Osaka"] for it in ("suite", "out")
    )
    assert (part.reached, part.noticed) == (whole.reached, whole.noticed)
    assert {"stack1024", "stack1025"} < set(read("out/a.json"))
    assert part.cases <= 5
