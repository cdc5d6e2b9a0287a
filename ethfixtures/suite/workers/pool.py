"""Worker processes under supervision: one that hangs or dies costs only the case it was on."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial
from time import monotonic

import msgspec

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.suite.job import Batch, Job, Task, timed_out
from ethfixtures.suite.workers.channel import readable
from ethfixtures.suite.workers.processes import Process, ending, start
from ethfixtures.suite.workers.worker import LOADING, PAGE, TICK, Assignment, Message, mark, serve
from ethfixtures.verifiers.results import Result, Status

_decode = msgspec.msgpack.Decoder(Message).decode


class Supervisor:
    """Sees tasks through, one at a time, on as many workers in succession as that takes."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._process: Process | None = None
        self._task: Task = ()
        self._reached = (0, 0)
        self._casualties: dict[tuple[int, int], tuple[Status, str]] = {}
        self._deaths_in_loading: list[int] = []

    @property
    def busy(self) -> bool:
        return self._reached[0] < len(self._task)

    @property
    def process(self) -> Process:
        if self._process is None:
            makes_files = self._job.options.engine is not BUILT_IN
            self._process = start(partial(serve, self._job), makes_files=makes_files)
        return self._process

    def assign(self, task: Task) -> None:
        self._task, self._reached, self._casualties, self._deaths_in_loading = task, (0, 0), {}, []
        self._resume()

    def collect(self, *, ready: bool) -> Batch | None:
        """Take what the worker has sent if it is `ready`, or else see that it is not overdue."""
        if not ready:
            self._watch()
            return None
        try:
            message = _decode(self.process.connection.receive_bytes())
        except (EOFError, OSError):
            return self._bury()
        self._reached = message.reached
        return message.batch

    def close(self) -> None:
        if self._process:
            self._process.end()
        self._process = None

    def _resume(self) -> None:
        mark(self.process.page, self._reached[0], LOADING)
        with suppress(OSError):  # A dead worker is dealt with when it is next read from.
            self.process.connection.pour(Assignment(self._task, self._reached, self._casualties))

    def _watch(self) -> None:
        page = self.process.page
        at, step, began = PAGE.unpack_from(page)
        if monotonic() - began > self._job.timeout:
            self.close()
            if PAGE.unpack_from(page) == (at, step, began):  # It may have moved on just in time.
                self._casualties[at, step] = timed_out(self._job.timeout)
            self._resume()

    def _bury(self) -> Batch | None:
        process, self._process = self.process, None
        code = process.end()
        at, step, _ = PAGE.unpack_from(process.page)
        cause = ending(code)
        if step != LOADING:
            self._casualties[at, step] = Status.ERROR, f"the worker {cause} during this case"
        elif (at, step) in self._casualties:
            return self._give_up(f"workers cannot run: the last {cause}")
        elif at in self._deaths_in_loading:
            self._casualties[at, step] = Status.ERROR, f"the worker {cause} while loading this file"
        else:  # No case is to blame, and the file may not be either.
            self._deaths_in_loading.append(at)
        self._resume()
        return None

    def _give_up(self, reason: str) -> Batch:
        rest, self._task = self._task[self._reached[0] :], ()
        return failed(rest, reason)


def failed(task: Task, reason: str) -> Batch:
    """A line for each file of a task that could not be carried out."""
    paths = [piece.source.path for piece in task]
    results = [Result(path=path, name="", status=Status.ERROR, reason=reason) for path in paths]
    return Batch(results, files=sum(piece.part == 0 for piece in task))


def supervised(tasks: Iterator[Task], supervisors: list[Supervisor]) -> Iterator[Batch]:
    """The batches of all tasks; at least one, if only empty, each tick."""
    batches: list[Batch] = []
    while True:
        # Workers get new tasks before their last results are handed on, so that they never wait.
        for supervisor in supervisors:
            if not supervisor.busy and (task := next(tasks, None)):
                supervisor.assign(task)
        yield from batches or [Batch([])]
        busy = {each.process.connection: each for each in supervisors if each.busy}
        if not busy:
            return
        ready = readable(busy, TICK)
        collected = (each.collect(ready=connection in ready) for connection, each in busy.items())
        batches = [batch for batch in collected if batch]


def on_processes(tasks: Iterator[Task], job: Job, workers: int) -> Generator[Batch, None, None]:
    """A process starts only when there is a task for it, and none outlives the generator."""
    supervisors = [Supervisor(job) for _ in range(workers)]
    try:
        yield from supervised(tasks, supervisors)
    finally:
        for supervisor in supervisors:
            supervisor.close()
