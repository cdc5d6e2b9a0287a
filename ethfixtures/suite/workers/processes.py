"""Starting and ending one worker process. Neither way of starting imports the caller's script."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from mmap import mmap
from typing import NamedTuple

from ethfixtures.suite.workers.channel import Channel, channel_pair
from ethfixtures.suite.workers.streams import open_closed_streams
from ethfixtures.suite.workers.worker import PAGE, make_scratch, remove_scratch

_BOOT = """\
import sys
sys.path[:] = sys.argv[5:]
from ethfixtures.suite.workers.worker import serve_afresh
serve_afresh(*map(int, sys.argv[1:4]), sys.argv[4])
"""

Serve = Callable[[Channel, mmap, int, str], None]
"""A worker's life, given its pipe, its page, its parent's id and its folder for temporary files."""


class Process(NamedTuple):
    pid: int
    connection: Channel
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


def start(serve: Serve, *, makes_files: bool) -> Process:
    """Forking takes a hundredth of the time, but is safe only on Linux with no other thread.

    An engine that `makes_files` gets a folder for them, since a killed worker leaves them behind.
    """
    open_closed_streams()
    # The kernel's list, since `threading` does not know the threads of native libraries.
    can_fork = sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    scratch = make_scratch() if makes_files else ""
    try:
        return _fork(serve, scratch) if can_fork else _spawn(serve, scratch)
    except BaseException:
        remove_scratch(scratch)
        raise


def ending(code: int) -> str:
    """In words, what `Process.end` gave."""
    return f"was ended by {signal.Signals(-code).name}" if code < 0 else f"exited with {code}"


def pickled(value: object) -> bytes:
    """By value where need be, so that an engine or fork may be defined in a script or notebook."""
    import cloudpickle

    return bytes(cloudpickle.dumps(value))


def _fork(serve: Serve, scratch: str) -> Process:
    ours, theirs = channel_pair()
    page, parent = mmap(-1, PAGE.size), os.getpid()
    sys.stdout.flush()
    sys.stderr.flush()
    if (pid := os.fork()) == 0:
        try:
            os.setsid()
            ours.close()
            serve(theirs, page, parent, scratch)
        except BaseException as error:
            sys.__excepthook__(type(error), error, error.__traceback__)
        finally:
            os._exit(1)
    theirs.close()
    return Process(pid, ours, page, lambda: _exit_code(pid), scratch)


def _exit_code(pid: int) -> int:
    try:
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    except ChildProcessError:  # The caller ignores SIGCHLD, so the code is lost: as `subprocess`.
        return 0


def _spawn(serve: Serve, scratch: str) -> Process:
    import subprocess
    import tempfile

    message = pickled(serve)
    ours, theirs = channel_pair()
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
