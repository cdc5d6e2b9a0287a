"""Starting and ending one worker process. Neither way of starting imports the caller's script."""

import os
import signal
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from mmap import mmap
from multiprocessing.connection import Connection, Pipe
from typing import NamedTuple

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.suite.job import Job
from ethfixtures.suite.workers.worker import PAGE, remove_scratch, serve

_BOOT = """\
import sys
sys.path[:] = sys.argv[5:]
from ethfixtures.suite.workers.worker import serve_afresh
serve_afresh(*map(int, sys.argv[1:4]), sys.argv[4])
"""


class Process(NamedTuple):
    pid: int
    connection: Connection
    page: mmap
    wait: Callable[[], int]
    scratch: str

    def end(self) -> int:
        """Kill the worker and all it started. Gives its exit code, or minus its signal."""
        for kill in (os.kill, os.killpg):
            with suppress(ProcessLookupError, PermissionError):
                kill(self.pid, signal.SIGKILL)
        self.connection.close()
        code = self.wait()
        remove_scratch(self.scratch)
        return code


def start(job: Job) -> Process:
    """Forking takes a hundredth of the time, but is safe only on Linux with no other thread."""
    # The kernel's list, since `threading` does not know the threads of native libraries.
    can_fork = sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    scratch = _scratch(job)
    try:
        return _fork(job, scratch) if can_fork else _spawn(job, scratch)
    except BaseException:
        remove_scratch(scratch)
        raise


def _scratch(job: Job) -> str:
    """A folder for an engine's temporary files, which a killed worker leaves. Ours makes none."""
    return "" if job.options.engine is BUILT_IN else tempfile.mkdtemp(prefix="ethfixtures-")


def pickled(job: Job) -> bytes:
    """By value where need be, so that an engine or fork may be defined in a script or notebook."""
    import cloudpickle

    return bytes(cloudpickle.dumps(job))


def _fork(job: Job, scratch: str) -> Process:
    ours, theirs = Pipe()
    page, parent = mmap(-1, PAGE.size), os.getpid()
    sys.stdout.flush()
    sys.stderr.flush()
    if (pid := os.fork()) == 0:
        try:
            os.setsid()
            ours.close()
            serve(job, theirs, page, parent, scratch)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    theirs.close()
    return Process(
        pid, ours, page, lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), scratch
    )


def _spawn(job: Job, scratch: str) -> Process:
    message = pickled(job)
    ours, theirs = Pipe()
    with theirs, tempfile.TemporaryFile() as backing:
        backing.truncate(PAGE.size)
        page = mmap(backing.fileno(), PAGE.size)
        shared = (theirs.fileno(), backing.fileno())
        child = subprocess.Popen(
            [sys.executable, "-c", _BOOT, *map(str, (*shared, os.getpid())), scratch, *sys.path],
            stdin=subprocess.DEVNULL,
            pass_fds=shared,
            start_new_session=True,
        )
    with suppress(OSError):  # If it has died already, its supervisor finds out on reading.
        ours.send_bytes(message)
    return Process(child.pid, ours, page, child.wait, scratch)
