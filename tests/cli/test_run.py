import json
import os
import re
import shlex
import signal
import subprocess
import tarfile
import termios
import time
from html.parser import HTMLParser
from pathlib import Path

import junitparser
import pytest

from tests.runs import (
    COMMAND,
    WRONG_HASH,
    calling,
    endless_test,
    environment,
    failing_test,
    invoke,
    python,
    run_command,
    state_test,
    write,
)

pytestmark = pytest.mark.usefixtures("here")

AWKWARD = "<script>&'\"$(touch pwned) \x1b[2J\0\n\ufffe é"
BRACKETED = "tests/x.py::test_a[fork_Shanghai-state_test-z-a]"


@pytest.fixture
def suite(here):
    write("suite/a.json", {"add": state_test("Berlin", "Paris"), BRACKETED: state_test()})
    write("suite/sub/b.json", {"add2": state_test("Berlin")})


def test_a_report_line_has_the_promised_keys():
    test = state_test()
    write("a.json", {"a": test})
    outcome = run_command("a.json")
    assert outcome.code == 0
    assert outcome.lines == [
        {
            "version": 1,
            "id": "a.json::a/Cancun/0",
            "path": "a.json",
            "name": "a",
            "format": "state",
            "fork": "Cancun",
            "index": 0,
            "scheme": "hash/trie",
            "status": "pass",
            "reason": "",
            "state_root": test["post"]["Cancun"][0]["hash"],
        }
    ]


def test_a_report_among_the_fixtures_is_not_taken_for_one(suite):
    assert invoke("run", ".", "--report", "report.json").exit_code == 0


def test_each_storage_variant_gets_a_line():
    write("a.json", {"a": state_test()})
    schemes = [line["scheme"] for line in run_command(".", "--schemes", "all").lines]
    assert schemes == ["hash/trie", "hash/snap", "path/trie", "path/snap"]


def test_an_unknown_field_is_named():
    write("a.json", {"a": state_test() | {"novelty": 1}})
    outcome = run_command(".", "-v")
    assert (outcome.code, outcome.lines[0]["unchecked"]) == (0, ["novelty"])
    assert "unchecked fields: novelty" in outcome.text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name at least one"),
        (["absent"], "absent: no such file"),
        (["suite", "--run", "("], "not a regular expression"),
        (["suite", "--shard", "0/2"], "from 1 to N"),
        (["suite", "--shard", "half"], "I/N"),
        (["suite", "--schemes", "hash"], "hash/trie"),
        (["suite", "--engine", "absent"], "absent"),
        (["suite", "--format", "sate"], "state"),
        (["suite", "--jobs", "0"], "--jobs"),
        (["suite", "--timeout", "nan"], "timeout"),
        (["suite", "--matcher", "absent.toml"], "absent.toml"),
        (["suite", "--rerun", "suite/a.json"], "not a line of a report"),
        (["suite", "--html", "suite"], "also named as an input"),
        (["suite", "--junit", "suite/sub"], "directory"),
        (["suite/a.json", "--report", "suite/a.json"], "also named as an input"),
    ],
)
def test_a_wrong_call_exits_2_with_its_cause(suite, arguments, cause):
    done = invoke("run", *arguments)
    assert done.exit_code == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["--run", "^add$"], ["add/Berlin/0", "add/Paris/0"]),
        (["--run", "sub/"], ["add2/Berlin/0"]),
        (["--run", "add/Par"], ["add/Paris/0"]),
        (["--run", BRACKETED], [f"{BRACKETED}/Cancun/0"]),
        (["--run", re.escape(BRACKETED)], [f"{BRACKETED}/Cancun/0"]),
        (["--id", f"suite/a.json::{BRACKETED}/Cancun/0"], [f"{BRACKETED}/Cancun/0"]),
        (["--id", "suite/a.json::add"], ["add/Berlin/0", "add/Paris/0"]),
        (["--id", "suite/sub/b.json"], ["add2/Berlin/0"]),
        (["--fork", "Merge"], ["add/Paris/0"]),
        (["--fork", "berlin,Osaka", "--format", "state"], ["add/Berlin/0", "add2/Berlin/0"]),
    ],
)
def test_run_and_list_select_alike(suite, arguments, names):
    outcome = run_command("suite", *arguments)
    assert (outcome.code, [each.partition("::")[2] for each in outcome.ids]) == (0, names)
    assert sorted(invoke("list", "suite", *arguments).stdout.splitlines()) == outcome.ids


@pytest.mark.parametrize(
    "arguments", [["--run", "absent"], ["--fork", "Osaka"], ["--format", "blockchain"]]
)
def test_an_empty_selection_exits_1(suite, arguments):
    for name in ("run", "list"):
        done = invoke(name, "suite", *arguments)
        assert done.exit_code == 1
        assert "nothing is selected" in done.output


def test_a_run_of_nothing_but_skips_exits_1():
    write("aFiller.json", {"a": {"expect": []}})
    outcome = run_command(".")
    assert (outcome.code, outcome.statuses) == (1, ["skip"])


def test_an_id_that_nothing_has_fails_the_run(suite):
    outcome = run_command("suite/a.json::add/Paris/0", "suite/a.json::add/Paris/1")
    assert (outcome.code, outcome.statuses) == (1, ["pass"])
    assert "nothing has the id suite/a.json::add/Paris/1" in outcome.text


def test_a_selection_hides_no_unreadable_file(suite):
    Path("suite/cut.json").write_text("{")
    assert run_command("suite", "--fork", "Paris").statuses == ["pass", "malformed"]
    listing = invoke("list", "suite")
    assert listing.exit_code == 1
    assert "malformed suite/cut.json" in listing.stderr


def test_fail_fast_stops_at_the_first_failure():
    write("a.json", {"a": state_test(), "b": failing_test(), "c": endless_test()})
    outcome = run_command(".", "--fail-fast")
    assert (outcome.code, outcome.statuses) == (1, ["pass", "fail"])


def test_a_report_is_rerun_in_place():
    write("suite/a.json", {"a": state_test(), BRACKETED: failing_test("Berlin", "Cancun")})
    Path("suite/cut.json").write_text("{")
    with tarfile.open("suite.tar.gz", "w:gz") as archive:
        archive.add("suite")
    invoke("run", "suite", "suite.tar.gz", "--report", "out/report")
    assert len(run_command("--rerun", "out/report").lines) == 6
    write("suite/cut.json", {"mended": state_test()})
    invoke("run", "--rerun", "out/report", "--report", "out/report")
    assert len(run_command("--rerun", "out/report").lines) == 5


@pytest.mark.parametrize("name", [BRACKETED, AWKWARD.replace("\0", "")])
def test_the_printed_command_reruns_the_case_in_a_shell(name):
    write("my suite/a.json", {"other": failing_test(), name: failing_test("Berlin", "Cancun")})
    first = run_command("my suite", "--any-reason", "-v")
    line = first.lines[-1]
    assert line["rerun"] in first.text
    script = f'ethfixtures() {{ {shlex.join(COMMAND)} "$@"; }}; {line["rerun"]} --report -'
    done = subprocess.run(["bash", "-c", script], capture_output=True, env=environment())
    varying = {"seconds": 0, "run": None}
    assert json.loads(done.stdout) | varying == line | varying
    assert "--any-reason" in line["rerun"]
    assert not Path("pwned").exists()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_reports_agree_and_keep_awkward_names_as_text():
    unknown = state_test()
    unknown["post"] = {AWKWARD: unknown["post"]["Cancun"]}
    write("<i>/a.json", {"good": state_test(), AWKWARD: failing_test(), "unknown": unknown})
    write("other/aFiller.json", {"a": {"expect": []}})
    outcome = run_command(".", "--junit", "out.xml", "--html", "out.html")
    assert outcome.lines[1]["name"] == AWKWARD
    assert outcome.text.replace("\n", "").isprintable()

    (suite,) = junitparser.JUnitXml.fromfile("out.xml")
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (4, 1, 1, 1)
    kinds = [[result.type for result in case.result] for case in suite]
    assert kinds == [[], ["fail"], ["unsupported"], ["skip"]]
    assert WRONG_HASH in list(suite)[1].result[0].text

    page = Page("out.html")
    assert not {"script", "i", "link", "img"} & {tag for tag, _ in page.tags}
    assert all(text in page.text for text in ("<script>", "<i>", WRONG_HASH, "filler"))
    links = {each["href"] for _, each in page.tags if "href" in each}
    assert links == {f"#{each['id']}" for _, each in page.tags if "id" in each}
    assert len(links) == 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_run_leaves_valid_reports_and_no_process(stop, hang_ups):
    psutil = pytest.importorskip("psutil")
    write("a.json", {"done": state_test(), "endless": endless_test()})
    reports = ["--report", "out", "--junit", "out.xml", "--html", "out.html"]
    with subprocess.Popen(
        [*COMMAND, "run", "a.json", *reports], env=environment(), stdout=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not (os.path.exists("out") and os.path.getsize("out")):
            time.sleep(0.05)
        workers = psutil.Process(process.pid).children()
        process.send_signal(stop)
        output = process.communicate(timeout=60)[0]
    assert workers
    assert json.loads(Path("out").read_text())["name"] == "done"
    deadline = time.monotonic() + 30
    while any(is_alive(psutil, worker) for worker in workers):
        assert stop == signal.SIGKILL and time.monotonic() < deadline
        time.sleep(0.05)
    if stop != signal.SIGKILL:
        assert process.returncode == 1
        assert "interrupted" in output
    assert_red(tests=1 if stop == signal.SIGKILL else 2)


def assert_red(tests):
    (suite,) = junitparser.JUnitXml.fromfile("out.xml")
    assert (suite.tests, suite.errors) == (tests, 1)
    assert "interrupted" in list(suite)[-1].result[0].message
    assert Page("out.html").text.count("ethfixtures: failed") == 1


@pytest.mark.parametrize("talk", ["-v", "--report=-"])
def test_a_closed_pipe_leaves_red_reports(talk):
    write("a.json", {"done": state_test(), "endless": endless_test()})
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "run", "a.json", talk, "--junit=out.xml", "--html=out.html"]
    done = subprocess.run(command, env=environment(), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
    assert_red(tests=2)


@pytest.mark.parametrize("option", ["--report", "--junit", "--html"])
def test_a_report_replaces_only_one_of_its_kind(suite, option):
    kinds = ["--report", "--junit", "--html"]
    invoke("run", "suite", *(f"{kind}=old{kind}" for kind in kinds))
    Path("notes.html").write_text("<!DOCTYPE html><title>mine</title>")
    others = [f"old{kind}" for kind in kinds if kind != option]
    for path in map(Path, ("suite/a.json", "notes.html", *others)):
        before = path.read_bytes()
        done = invoke("run", option, path, "suite/sub/b.json")
        assert (done.exit_code, path.read_bytes()) == (2, before)
        assert "left alone" in done.stderr
    assert invoke("run", option, f"old{option}", "suite/sub").exit_code == 0
    assert "add/Paris" not in Path(f"old{option}").read_text()


def test_a_long_trace_is_shown_by_its_end_with_the_command_for_the_rest():
    # 200 words on the stack, and then a loop until the gas runs out.
    write("a.json", {"a": calling("0x" + "5f19" * 200 + "5b61019056", gas=30_000)})
    outcome = run_command(".", "--junit", "out.xml", "--html", "out.html")
    whole = outcome.lines[0]["diagnosis"]["trace"]
    assert len(whole) == 17
    for text in (outcome.text, Path("out.xml").read_text(), Page("out.html").text):
        assert len(text) < 10_000
        assert "the trace shows those at the end" in text
        assert whole[-1]["error"] in text
        assert "for the whole trace: ethfixtures trace --id a.json::a/Cancun/0" in text


@pytest.mark.parametrize(
    "setting", ["export PYTHONIOENCODING=latin-1", "exec >&-", "exec <&- >&- 2>&-", "trap '' CHLD"]
)
def test_what_a_process_inherits_causes_no_traceback(setting):
    write("a.json", {"名前": state_test()})
    script = "import ethfixtures as e; assert e.run('a.json')[0].status == 'pass'"
    for command in (
        [*COMMAND, "run", "-v", "a.json", "--report=out"],
        [*COMMAND, "list", "a.json"],
        [*COMMAND[:2], "ethfixtures.cli.evm", "statetest", "--human", "a.json"],
        [COMMAND[0], "-c", script],
    ):
        call = ["bash", "-c", f"{setting}; exec {shlex.join(command)}"]
        done = subprocess.run(call, env=environment(), capture_output=True)
        assert done.returncode == 0, done.stderr
    assert json.loads(Path("out").read_bytes())["status"] == "pass"


def is_alive(psutil, process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_terminal_gets_a_progress_bar():
    write("a.json", {"endless": endless_test()})
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run([*COMMAND, "run", ".", "--timeout=1"], env=environment(), stderr=theirs)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        assert b"0/1 files" in terminal.read(4096)


def test_a_small_run_imports_nothing_heavy():
    write("a.json", {"a": state_test()})
    done = python("-X", "importtime", *COMMAND[1:], "run", "a.json")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "click" in imported
    assert not imported & {"jinja2", "tqdm", "cloudpickle", "distributed", "pytest", "rlp"}


def test_the_version_names_the_build():
    assert re.fullmatch(r"ethfixtures \S+ \((compiled|pure Python)\)\n", invoke("--version").stdout)
