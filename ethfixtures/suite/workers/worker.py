"""The inside of a worker process.

A worker writes which case it is on to a page that it shares with its supervisor, who can thus
time it, end it, and have another worker take up the task from the last result that arrived.
"""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Mapping
from math import inf
from mmap import mmap
from struct import Struct
from time import monotonic
from typing import NamedTuple, NoReturn

import msgspec

from ethfixtures.state.scheme import Scheme
from ethfixtures.suite.cases import LoadedTest, selected
from ethfixtures.suite.diagnosing import Allowance
from ethfixtures.suite.job import Batch, Job, Task
from ethfixtures.suite.matching.sightings import Sightings
from ethfixtures.suite.workers.channel import Channel
from ethfixtures.verifiers.results import Case, Result, Status

TICK = 0.2
"""Seconds between a worker's messages, and between its supervisor's looks at the clock."""

PAGE = Struct("qqd")
"""The piece, the step within it or LOADING, and when the step began."""

LOADING = -1

_LARGEST_BATCH = 2000

# A diagnosis runs its case again several times, once traced. That must not make it a timeout.
_DIAGNOSIS_SECONDS = 60
_DIAGNOSIS_RUNS = 20

# An engine may give its root as a subclass of bytes, such as HexBytes.
_encode = msgspec.msgpack.Encoder(enc_hook=bytes).encode


def mark(page: mmap, at: int, step: int, began: float = inf) -> None:
    # Not `pack_into`, which first fills the page with zeros for the supervisor to take as a time.
    page[:] = PAGE.pack(at, step, began)


class Assignment(NamedTuple):
    """A task, and what is known of it from earlier workers. A step is a case under a variant."""

    task: Task
    start: tuple[int, int]  # The first piece and step that have no result yet.
    casualties: Mapping[tuple[int, int], tuple[Status, str]]  # Steps not to try again.


class Message(msgspec.Struct):
    batch: Batch
    reached: tuple[int, int]


_Step = tuple[int, int, LoadedTest | None, Case | None, Scheme | None, tuple[Status, str] | None]
"""The piece and the number within it, what to run, and any status that it has already cost."""


def _rehearse(step: _Step) -> None:
    _, _, loaded, case, scheme, lost = step
    if loaded is not None and case is not None and not lost:
        loaded.rehearse(case, scheme)


class _Service:
    def __init__(
        self, job: Job, connection: Channel, page: mmap, parent: int, scratch: str
    ) -> None:
        self._job = job
        self._connection = connection
        self._page = page
        self._parent = parent
        self._scratch = scratch
        self._seen = Sightings()
        self._results: list[Result] = []
        self._allowance = Allowance(job.diagnoses)
        self._files = 0
        self._in_case = False
        self._due = False

    def work(self, assignment: Assignment) -> None:
        task, job = assignment.task, self._job
        for step in job.options.engine.ahead(self._steps(assignment), _rehearse, job.timeout):
            at, number, _, _, _, lost = step
            if number == LOADING:  # The end of a piece.
                self._files += task[at].part == 0
                if lost:
                    path = task[at].source.path
                    self._results.append(Result(path=path, name="", status=lost[0], reason=lost[1]))
                continue
            result = self._result(step)  # A tick may send the list meanwhile, and start another.
            self._results.append(result)
            if self._due or len(self._results) >= _LARGEST_BATCH:
                self._send((at, number + 1))
        self._send((len(task), 0))
        self._seen = Sightings()

    def _steps(self, assignment: Assignment) -> Iterator[_Step]:
        """An engine may read these ahead, so the page names a piece only while it is loaded."""
        casualties, page = assignment.casualties, self._page
        first, first_number = assignment.start
        for at, piece in enumerate(assignment.task[first:], first):
            if not (lost := casualties.get((at, LOADING))):
                number, done = 0, first_number if at == first else 0
                mark(page, at, LOADING)
                for loaded, case in selected(piece, self._job, self._seen):
                    for scheme in loaded.schemes:
                        if number >= done:
                            yield at, number, loaded, case, scheme, casualties.get((at, number))
                        number += 1
                    mark(page, at, LOADING)
            yield at, LOADING, None, None, None, lost

    def _result(self, step: _Step) -> Result:
        at, number, loaded, case, scheme, lost = step
        assert loaded is not None and case is not None
        if lost:
            return loaded.unfinished(case, scheme, *lost)
        began, page = monotonic(), self._page
        mark(page, at, number, began)
        self._in_case = True
        result = loaded.result(case, scheme)
        object.__setattr__(result, "seconds", monotonic() - began)  # A copy would cost far more.
        if result.mismatches and self._allowance.covers(result):
            grace = _DIAGNOSIS_SECONDS + _DIAGNOSIS_RUNS * (monotonic() - began)
            mark(page, at, number, monotonic() + grace)
            result = self._allowance.diagnosed(loaded, result)
        self._in_case = False
        mark(page, at, LOADING)
        return result

    def on_tick(self, *_: object) -> None:
        """Leave if orphaned, and keep a long case from holding back the results before it."""
        if os.getppid() != self._parent:
            leave(self._scratch)
        self._due = True
        if self._in_case and self._results:
            self._in_case = False
            at, step, began = PAGE.unpack_from(self._page)
            mark(self._page, at, step)  # Waiting for the reader is not its time.
            spent = monotonic() - began
            self._send((at, step))
            mark(self._page, at, step, monotonic() - spent)
            self._in_case = True

    def _send(self, reached: tuple[int, int]) -> None:
        message = Message(Batch(self._results, self._seen, self._files), reached)
        try:
            self._connection.send_bytes(_encode(message))
        except OSError:
            leave(self._scratch)
        self._results, self._files, self._due = [], 0, False


def settle(scratch: str, on_tick: Callable[[int, object], None]) -> None:
    """What every worker does first."""
    os.dup2(2, 1)  # Standard output is the command's, and may carry a report.
    if scratch:
        import tempfile

        tempfile.tempdir = os.environ["TMPDIR"] = scratch
    signal.set_wakeup_fd(-1)
    for inherited in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGCHLD):
        signal.signal(inherited, signal.SIG_DFL)
    # Cases make many objects and few cycles.
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
    signal.signal(signal.SIGALRM, on_tick)
    signal.setitimer(signal.ITIMER_REAL, TICK, TICK)


def serve(job: Job, connection: Channel, page: mmap, parent: int, scratch: str) -> NoReturn:
    """Work on assignments until the supervisor ends this process or is gone."""
    service = _Service(job, connection, page, parent, scratch)
    settle(scratch, service.on_tick)
    while True:
        try:
            assignment = connection.receive_poured()
        except (EOFError, OSError):
            leave(scratch)
        service.work(assignment)


def serve_afresh(channel: int, page_file: int, parent: int, scratch: str) -> None:
    """The start of a worker that is a new interpreter, and so is first sent what to be."""
    connection = Channel(channel)
    connection.receive_object()(connection, mmap(page_file, PAGE.size), parent, scratch)


def make_scratch() -> str:
    import tempfile

    return tempfile.mkdtemp(prefix="ethfixtures-")


def remove_scratch(scratch: str) -> None:
    if scratch:
        import shutil

        shutil.rmtree(scratch, ignore_errors=True)


def leave(scratch: str) -> NoReturn:
    """End this process and whatever its engine started: a worker leads a group of its own."""
    remove_scratch(scratch)  # The supervisor, who would do this, is gone.
    os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)
