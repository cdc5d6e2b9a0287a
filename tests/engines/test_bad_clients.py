"""Clients that crash, hang or say too little never get a pass, and leave nothing behind."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from ethfixtures.engines.client.engine import ClientEngine
from tests.engines.support import PROBE_ROOT, answering, scripted, shell_program
from tests.runs import (
    COMMAND,
    WRONG_HASH,
    environment,
    failing_test,
    python,
    run_command,
    state_test,
    write,
)
from tests.samples import own, result_of

CLAIMS = state_test()["post"]["Cancun"][0]
LOGS = f"post state logs hash mismatch: got {CLAIMS['logs'][2:]}, want {'0' * 64}"
TRUE = {"pass": False, "stateRoot": CLAIMS["hash"], "error": LOGS}
HANG = "sleep 600 & echo $$ $! > pids.new; mv pids.new pids; wait"


@pytest.mark.parametrize(
    ("reaction", "cause"),
    [
        ("exit 0", "exited with 0 and gave no result"),
        ("echo 'panic: boom' >&2; echo stack >&2; exit 2", "panic: boom"),
        ("kill -9 $$", "signal 9"),
        ("echo '[]'", "0 results"),
        ("echo null", "no list of results"),
        ("yes", "no list of results"),
        ("printf '[\\n{,\\n]\\n'", "not JSON"),
        ("echo '[1]'", "cannot read"),
        (answering(TRUE, TRUE), "2 results"),
        (answering(TRUE | {"name": "test"}), "another test"),
        (answering(TRUE | {"pass": True}), "passed a wrong logs hash"),
        (answering(TRUE | {"pass": "yes"}), "cannot read"),
        (answering({"pass": False, "error": "unexpected error: disk full"}), "no state root"),
        (answering(TRUE | {"error": "something else"}), "something else"),
    ],
)
def test_an_answer_that_proves_nothing_is_an_error(tmp_path, reaction, cause):
    result = result_of(state_test(expectException="any"), engine=scripted(tmp_path, reaction))
    assert result.status == "error"
    assert cause in result.reason


def test_one_process_serves_every_case_until_it_dies(here):
    reaction = f"echo $$ >> pids; [ $(wc -l < pids) = 3 ] && exit 1; {answering(TRUE)}"
    client = scripted(here, reaction)
    statuses = [result_of(state_test(), engine=client).status for _ in range(4)]
    assert statuses == ["pass", "pass", "error", "pass"]
    first, second, third, fourth = Path("pids").read_text().split()
    assert first == second == third != fourth


def test_a_fork_that_the_client_lacks_is_unsupported(tmp_path):
    refusal = {"pass": False, "error": 'unexpected error: unsupported fork "Cancun"'}
    result = result_of(
        state_test(expectException="any"), engine=scripted(tmp_path, answering(refusal))
    )
    assert (result.status, result.reason) == ("unsupported", "the client has no fork Cancun")


def test_a_wrong_state_is_a_failure_even_with_no_dump(tmp_path):
    result = result_of(state_test(state={}), engine=scripted(tmp_path, answering(TRUE)))
    assert result.status == "fail"
    assert "no state for --dump" in result.reason


def test_a_chain_needs_the_right_root_besides_a_pass(tmp_path):
    client = scripted(tmp_path, answering({"pass": True, "stateRoot": CLAIMS["hash"]}))
    assert result_of(own("blockchain/uncles", "uncles"), engine=client).status == "fail"


@pytest.mark.parametrize("sample", [("blockchain/uncles", "uncles"), ("engine/payloads", "paris")])
def test_a_client_that_passes_every_chain_is_found_out(tmp_path, sample):
    client = scripted(tmp_path, answering({"pass": True}), heeds_probes=False)
    result = result_of(own(*sample), engine=client)
    assert result.status == "error"
    assert "test whose state root is wrong, so its passes prove nothing" in result.reason


def test_a_client_that_echoes_the_stated_root_is_found_out(tmp_path):
    echo = answering(TRUE | {"stateRoot": "ROOT"})
    root = """$(grep -o '"hash":"[^"]*' "$file" | cut -d'"' -f4)"""
    client = scripted(tmp_path, f'{echo} | sed "s/ROOT/{root}/"', heeds_probes=False)
    assert "its passes prove nothing" in result_of(state_test(), engine=client).reason


def test_an_older_client_s_exit_code_is_not_enough(tmp_path):
    body = '[ "$1" = --help ] && echo statetest blocktest GLOBAL OPTIONS --dump; exit 0'
    test = own("blockchain/uncles", "uncles")
    assert result_of(test, engine=shell_program(tmp_path / "client", body)).status == "error"


def test_a_file_that_geth_skips_in_silence_is_no_hang(tmp_path):
    body = f"""[ "$1" = --help ] && echo statetest blocktest && exit
while read -r file; do
    name=$(grep -o 'case-[0-9a-f]*' "$file") || echo null
    if grep -q {PROBE_ROOT} "$file"; then {answering({"pass": False})}; fi
done
echo 'unable to read test file' >&2; exit 2"""
    client = shell_program(tmp_path / "client", body)
    result = result_of(own("blockchain/uncles", "uncles"), engine=client)
    assert (result.status, "unable to read test file" in result.reason) == ("error", True)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def have_ended():
    """The hanging client, and the process that it started. A zombie has ended."""
    pids = ",".join(Path("pids").read_text().split())
    states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True)
    return all(state.startswith("Z") for state in states.stdout.split())


def test_silence_is_an_error_in_the_library(here):
    result = result_of(state_test(), engine=ClientEngine(scripted(here, HANG), timeout=1))
    assert (result.status, result.reason) == (
        "error",
        "ClientError: the client said nothing for 1 s",
    )
    eventually(have_ended)


def test_a_timeout_ends_the_client_and_costs_one_case(here):
    client = scripted(here, f'grep -q {WRONG_HASH} "$file" && {{ {HANG}; }}; {answering(TRUE)}')
    write("a.json", {"first": state_test(), "second": failing_test(), "third": state_test()})
    outcome = run_command("a.json", "--engine", client, "--timeout", 1.5)
    assert outcome.statuses == ["pass", "timeout", "pass"]
    eventually(have_ended)


@pytest.mark.parametrize("command", ["run", "diff"])
def test_an_interrupt_leaves_no_client_and_no_file(here, command):
    write("a.json", {"test": state_test()})
    os.mkdir("temporary")
    with subprocess.Popen(
        [*COMMAND, command, "a.json", "--engine", scripted(here, HANG)],
        env=environment() | {"TMPDIR": str(here / "temporary")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        eventually(Path("pids").exists)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 1
    eventually(have_ended)
    assert not os.listdir("temporary")


def test_a_killed_run_leaves_no_client_and_no_file(here):
    write("a.json", {"test": state_test()})
    os.mkdir("temporary")
    command = [*COMMAND, "run", "a.json", "--engine", scripted(here, HANG)]
    with subprocess.Popen(command, env=environment() | {"TMPDIR": str(here / "temporary")}) as run:
        eventually(Path("pids").exists)
        run.kill()
    eventually(have_ended)
    assert os.listdir("temporary") == []


def test_a_script_that_ends_right_after_a_run_on_threads_leaves_no_file(here):
    write("a.json", {"test": state_test()})
    os.mkdir("temporary")
    script = f"""
import concurrent.futures, tempfile, ethfixtures
tempfile.tempdir = {str(here / "temporary")!r}
options = ethfixtures.Options(engine={scripted(here, answering(TRUE))!r})
with concurrent.futures.ThreadPoolExecutor(1) as threads:
    print(ethfixtures.run("a.json", executor=threads, options=options)[0].status)
"""
    assert python("-c", script).stdout == "pass\n"
    eventually(lambda: not os.listdir("temporary"))
