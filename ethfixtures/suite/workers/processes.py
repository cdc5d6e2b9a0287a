"""Starting and ending one worker process. Neither way of starting imports the caller's script."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from mmap import mmap
from multiprocessing.connection import Connection, Pipe
from typing import NamedTuple

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.suite.job import Job
from ethfixtures.suite.workers.worker import PAGE, serve

_BOOT = """\
import sys
sys.path[:] = sys.argv[4:]
from ethfixtures.suite.workers.worker import serve_afresh
serve_afresh(*map(int, sys.argv[1:4]))
"""


class Process(NamedTuple):
    pid: int
    connection: Connection
    page: mmap
    wait: Callable[[], int]
    scratch: str | None

    def end(self) -> int:
        """Kill the worker and all it started. Gives its exit code, or minus its signal."""
        for kill in (os.kill, os.killpg):
            with suppress(ProcessLookupError, PermissionError):
                kill(self.pid, signal.SIGKILL)
        self.connection.close()
        code = self.wait()
        if self.scratch:
            from shutil import rmtree

            rmtree(self.scratch, ignore_errors=True)
        return code


def start(job: Job) -> Process:
    """Forking takes a hundredth of the time, but is safe only on Linux with no other thread."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    return (_fork if can_fork else _spawn)(job, _scratch(job))


def _scratch(job: Job) -> str | None:
    """A folder for the temporary files of an engine, which a killed worker cannot remove."""
    if job.options.engine is BUILT_IN:
        return None
    from tempfile import mkdtemp

    return mkdtemp(prefix="ethfixtures-")


def pickled(job: Job) -> bytes:
    """By value where need be, so that an engine or fork may be defined in a script or notebook."""
    import cloudpickle

    return bytes(cloudpickle.dumps(job))


def _fork(job: Job, scratch: str | None) -> Process:
    ours, theirs = Pipe()
    page, parent = mmap(-1, PAGE.size), os.getpid()
    sys.stdout.flush()
    sys.stderr.flush()
    if (pid := os.fork()) == 0:
        try:
            os.setsid()
            ours.close()
            if scratch:
                import tempfile

                tempfile.tempdir = os.environ["TMPDIR"] = scratch
            serve(job, theirs, page, parent)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    theirs.close()
    return Process(
        pid, ours, page, lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), scratch
    )


def _spawn(job: Job, scratch: str | None) -> Process:
    import subprocess
    import tempfile

    message = pickled(job)
    ours, theirs = Pipe()
    with theirs, tempfile.TemporaryFile() as backing:
        backing.truncate(PAGE.size)
        page = mmap(backing.fileno(), PAGE.size)
        shared = (theirs.fileno(), backing.fileno())
        child = subprocess.Popen(
            [sys.executable, "-c", _BOOT, *map(str, (*shared, os.getpid(), *sys.path))],
            stdin=subprocess.DEVNULL,
            env=os.environ | ({"TMPDIR": scratch} if scratch else {}),
            pass_fds=shared,
            start_new_session=True,
        )
    with suppress(OSError):  # If it has died already, its supervisor finds out on reading.
        ours.send_bytes(message)
    return Process(child.pid, ours, page, child.wait, scratch)
