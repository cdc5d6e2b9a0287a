import json
import os
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from mmap import mmap
from multiprocessing import get_context
from pathlib import Path

import pytest

from ethfixtures.engines.builtin import BuiltInEngine
from ethfixtures.suite.inputs.source import Source
from ethfixtures.suite.job import Piece, options_named
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.patterns import Subject
from ethfixtures.suite.matching.selection import Selection
from ethfixtures.suite.pieces import tasks_of
from ethfixtures.suite.run import run
from ethfixtures.suite.workers.worker import PAGE, mark
from ethfixtures.verifiers.options import Options
from tests.runs import (
    calling,
    endless_test,
    environment,
    failing_test,
    python,
    run_command,
    state_test,
    statuses,
    write,
)
from tests.samples import FIXTURES

pytestmark = pytest.mark.usefixtures("here")


class FragileEngine(BuiltInEngine):
    """The built-in engine, except that it comes to harm on a contract that is just STOP."""

    def __init__(self, harm):
        self.harm = harm

    def load(self, accounts, scheme):
        if any(account.code == b"\0" for account in accounts.values()):
            self.harm()
        return super().load(accounts, scheme)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.fixture
def suite(here):
    """One of everything: passes, a failure, slow, skipped, unknown and unreadable files."""
    for number in range(12):
        tests = {f"t{each}": state_test("Berlin", "Cancun") for each in range(3)}
        write(f"suite/f{number}.json", tests)
    write("suite/stTimeConsuming/slow.json", {"slow": state_test("Berlin", "London", "Cancun")})
    write("suite/mixed.json", {"wrong": failing_test(), "bad": state_test(hash=1.5)})
    write("suite/.meta/index.json", {})
    for number in range(6):
        write(f"suite/package{number}.json", {"name": "not a fixture"})
    Path("suite/cut.json").write_text("{")
    results = run("suite", jobs=1)
    assert len(results) == 72 + 3 + 2 + 1 + 6 + 1
    return results


def test_any_number_of_workers_gives_the_same_results(suite):
    assert run("suite", jobs=3) == suite


def test_shards_share_out_every_result_once(suite):
    shards = [run("suite", jobs=1, selection=Selection(shard=(i, 4))) for i in (1, 2, 3, 4)]
    assert all(shards)
    assert sorted((each for shard in shards for each in shard), key=repr) == sorted(suite, key=repr)


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, lambda size: ProcessPoolExecutor(size, get_context("spawn"))]
)
def test_executors_give_the_same_results(suite, pool):
    with pool(1) as executor:
        assert run("suite", executor=executor) == suite


def test_an_empty_run_warns():
    with pytest.warns(UserWarning, match="no fixture file was found"):
        assert run(".") == []


def test_every_format_runs_in_a_worker_that_is_sent_its_job():
    options = options_named("built-in", any_reason=False, eip7610=False)
    with ThreadPoolExecutor(1) as executor:
        assert run(FIXTURES, executor=executor, options=options) == run(FIXTURES, options=options)


def test_an_executor_that_refuses_work_leaves_a_line_for_each_file():
    write("a.json", {"a": state_test()})
    executor = ThreadPoolExecutor(1)
    executor.shutdown()
    (result,) = run(".", executor=executor)
    assert (result.id, result.status) == ("a.json", "error")


def test_dask_workers_need_no_shared_disk(suite, here):
    distributed = pytest.importorskip("distributed")
    (here / "elsewhere").mkdir()
    with ExitStack() as stack:
        cluster = distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", processes=True
        )
        address = stack.enter_context(cluster).scheduler_address
        for _ in range(2):
            # In another folder, where the relative paths of the run lead nowhere.
            command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
            command += ["--host=127.0.0.1", "--nthreads=1", "--no-dashboard"]
            command += ["--dashboard-address=127.0.0.1:0"]
            worker = subprocess.Popen(command, cwd="elsewhere", env=environment())
            stack.callback(worker.wait)
            stack.callback(worker.kill)
        cluster.wait_for_workers(2, timeout=120)
        outcome = run_command("suite", "--dask", address)
    found = sorted((line["id"], line["status"]) for line in outcome.lines)
    assert found == sorted((each.id, each.status) for each in suite)


def test_the_executor_of_dask_gives_an_error_for_a_result_that_cannot_be_fetched(monkeypatch):
    distributed = pytest.importorskip("distributed")

    async def lose(*arguments):
        raise OSError("the scheduler is gone")

    local = {"protocol": "tcp", "host": "127.0.0.1", "processes": False}
    local["dashboard_address"] = local["worker_dashboard_address"] = "127.0.0.1:0"
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        write("a.json", {"a": state_test()})
        assert statuses(run(".", executor=client.get_executor())) == {"a": "pass"}
        monkeypatch.setattr(client, "_gather_remote", lose)
        (result,) = run("a.json", executor=client.get_executor(), timeout=60)
    assert result.status == "error"
    assert "is gone" in result.reason


def test_a_plain_script_runs_from_a_thread_with_an_engine_of_its_own():
    write("a.json", {"a": state_test()})
    Path("script.py").write_text(
        "import threading\n"
        "from ethfixtures import Engine, Options, run\n"
        "class Unwilling(Engine):\n"
        "    def execute(self, case): raise AssertionError\n"
        "    def objection(self, fork, scheme): return 'not today'\n"
        "def show(**settings): print(*(each.status for each in run('a.json', **settings)))\n"
        "show()\n"
        "threading.Thread(target=lambda: show(options=Options(engine=Unwilling()))).start()\n"
    )
    assert python("script.py").stdout.split() == ["pass", "unsupported"]


@pytest.mark.parametrize(
    "test",
    [
        endless_test(),
        # BLAKE2 F with 2^32 - 1 rounds: one native call, which no signal handler interrupts.
        calling("0x", gas=2**33, to="0x" + "09".zfill(40), data="0xffffffff" + "00" * 209),
    ],
)
def test_a_case_past_the_time_limit_costs_no_other(test):
    write("a.json", {"before": state_test(), "long": test, "after": state_test()})
    expected = {"before": "pass", "long": "timeout", "after": "pass"}
    assert statuses(run(".", timeout=1)) == expected


@pytest.mark.parametrize(
    ("harm", "reason"),
    [(die, "ended by SIGKILL"), (lambda: os._exit(3), "exited with 3"), (lambda: 1 / 0, "Zero")],
)
def test_a_crash_costs_only_its_case_and_is_never_excused(harm, reason):
    tests = {"a": state_test(), "x": calling("0x00"), "b": state_test(), "y": calling("0x00")}
    for number in range(12):  # Enough that several files go to the worker together.
        write(f"{number:02}.json", tests if number == 1 else {"a": state_test()})
    matcher = Matcher().fails("^[xy]$", "expected", claim="*")
    results = run(".", options=Options(engine=FragileEngine(harm)), matcher=matcher, jobs=1)
    assert [each.status for each in results] == ["pass"] * 3 + ["error"] * 2 + ["pass"] * 10
    assert reason in results[3].reason


def test_a_worker_that_is_killed_at_any_moment_costs_at_most_one_case():
    psutil = pytest.importorskip("psutil")
    for number in range(20):
        write(f"{number}.json", {"a": state_test()})
    others, results = set(psutil.Process().children()), []

    def kill_the_worker_once(result):
        if not results:
            (worker,) = set(psutil.Process().children()) - others
            worker.kill()
        results.append(result)

    run(".", jobs=1, on_result=kill_the_worker_once)
    assert len({each.id for each in results}) == len(results) == 20
    assert sum(each.status == "pass" for each in results) >= 19


def test_workers_that_cannot_start_leave_a_line_for_each_file():
    class Unloadable(BuiltInEngine):
        def __reduce__(self):
            return os._exit, (7,)

    write("a.json", {"a": state_test()})
    with ThreadPoolExecutor(1) as thread:
        (result,) = thread.submit(run, ".", options=Options(engine=Unloadable())).result()
    assert result.status == "error"
    assert "exited with 7" in result.reason


def test_a_page_that_is_being_written_never_shows_a_false_time():
    page = mmap(-1, PAGE.size)
    mark(page, 0, 0, 1.0)
    if (writer := os.fork()) == 0:
        for step in range(300_000):
            mark(page, 0, step, 1.0)
        os._exit(0)
    times = set()
    while os.waitpid(writer, os.WNOHANG) == (0, 0):
        times.add(PAGE.unpack_from(page)[2])
    assert times == {1.0}


def test_a_large_file_is_shared_among_workers():
    padding = {"_info": {"comment": "x" * 2**20}}
    write("large.json", {f"t{number}": state_test() | padding for number in range(17)})
    results = run(".", jobs=2)
    assert sorted(each.name for each in results) == sorted(f"t{number}" for number in range(17))


def test_several_workers_get_slow_and_large_files_first():
    sizes = {"small": 10, "large": 10**6, "huge": 10**8, "slow": 10}
    pieces = [Piece(Source(n, size), Subject(n, n), n == "slow") for n, size in sizes.items()]

    def order(workers):
        return [piece.source.path for task in tasks_of(iter(pieces), workers) for piece in task]

    assert order(1) == list(sizes)
    assert order(2) == ["slow", "slow", "huge", "huge", "large", "small"]


def test_an_archive_gives_the_results_of_its_folder(suite):
    with zipfile.ZipFile("suite.zip", "w") as archive:
        for path in Path("suite").rglob("*.json"):
            archive.write(path)
    packed = [(each.id.removeprefix("suite.zip/"), each.status) for each in run("suite.zip")]
    assert packed == [(each.id, each.status) for each in suite]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf8_is_run_and_rerun():
    name = os.fsdecode(b"d\xff/caf\xe9.json")
    write(name, {"a": state_test(), "b": failing_test()})
    first = run_command(".")
    assert first.statuses == ["pass", "fail"]
    Path("report").write_text(json.dumps(first.lines[1]))
    for call in (["--rerun", "report"], [".", "--rerun", "report"], ["--id", f"{name}::b"]):
        assert run_command(*call).lines == first.lines[1:]
