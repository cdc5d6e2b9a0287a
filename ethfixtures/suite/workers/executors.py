"""Running tasks on any `concurrent.futures.Executor`.

Each of the executor's workers supervises a process of ours, so timeouts and crashes are handled
alike on threads, which cannot be stopped, and in pools that one death would break.
"""

import os
import pickle
import sys
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import Executor, Future
from itertools import islice
from queue import Empty, SimpleQueue

from attrs import evolve

from ethfixtures.suite.inputs.sources import with_content
from ethfixtures.suite.job import Batch, Job, Task
from ethfixtures.suite.workers.pool import Supervisor, failed, supervised
from ethfixtures.suite.workers.processes import pickled
from ethfixtures.suite.workers.worker import TICK

_LINGER = 1.0
"""Seconds that a process waits for another task. An executor does not say when a run is over."""

_idle: dict[Supervisor, tuple[bytes, threading.Timer]] = {}
_idle_lock = threading.Lock()


def _disown_idle() -> None:
    """A pool that forks must not hand our processes on to its own."""
    _idle.clear()
    _idle_lock.release()


os.register_at_fork(
    before=_idle_lock.acquire, after_in_parent=_idle_lock.release, after_in_child=_disown_idle
)


def on_executor(
    tasks: Iterator[Task], job: Job, executor: Executor, workers: int
) -> Generator[Batch, None, None]:
    """Tasks carry their files' contents, so the executor needs no access to our disk."""
    if not hasattr(executor, "submit") or isinstance(executor, type):
        raise TypeError(f"executor must be an Executor, such as a pool, not {executor!r}")
    message = pickled(job)
    pending: dict[Future[list[Batch]], Task] = {}
    done: SimpleQueue[Future[list[Batch]]] = SimpleQueue()
    try:
        while True:
            for task in islice(tasks, 2 * workers - len(pending)):
                future = _submit(executor, message, task)
                pending[future] = task
                future.add_done_callback(done.put)
            if not pending:
                return
            try:
                future = done.get(timeout=TICK)
            except Empty:
                yield Batch([])
            else:
                yield from _outcome(future, pending.pop(future))
    finally:
        for future in pending:
            future.cancel()


def _submit(executor: Executor, job: bytes, task: Task) -> Future[list[Batch]]:
    task = tuple(evolve(piece, source=with_content(piece.source)) for piece in task)
    try:
        if "distributed" in sys.modules and _is_dask(executor):
            return _awaited(executor.map(carry_out, [job], [pickle.dumps(task)]))
        return executor.submit(carry_out, job, pickle.dumps(task))
    except Exception as refusal:
        future: Future[list[Batch]] = Future()
        future.set_exception(refusal)
        return future


def _is_dask(executor: Executor) -> bool:
    from distributed.cfexecutor import ClientExecutor

    return isinstance(executor, ClientExecutor)


def _awaited(outcomes: Iterator[list[Batch]]) -> Future[list[Batch]]:
    """Dask's `map` raises if the scheduler is lost. The futures of its `submit` may never end."""
    future: Future[list[Batch]] = Future()
    future.set_running_or_notify_cancel()

    def wait() -> None:
        try:
            [batches] = outcomes
            future.set_result(batches)
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=wait, daemon=True).start()
    return future


def _outcome(future: Future[list[Batch]], task: Task) -> list[Batch]:
    try:
        return future.result()
    except Exception as error:
        return [failed(task, f"the executor failed: {type(error).__name__}: {error}")]


def carry_out(job: bytes, task: bytes) -> list[Batch]:
    """What the executor calls. Its arguments are bytes, which no executor looks into."""
    supervisor = _wake(job) or Supervisor(pickle.loads(job))
    try:
        batches = list(supervised(iter([pickle.loads(task)]), [supervisor]))
    except BaseException:
        supervisor.close()
        raise
    timer = threading.Timer(_LINGER, _dismiss, [supervisor])
    timer.daemon = True
    with _idle_lock:
        _idle[supervisor] = job, timer
        timer.start()
    return batches


def _wake(job: bytes) -> Supervisor | None:
    with _idle_lock:
        supervisor = next((each for each, (its, _) in _idle.items() if its == job), None)
        if supervisor:
            _idle.pop(supervisor)[1].cancel()
        return supervisor


def _dismiss(supervisor: Supervisor) -> None:
    with _idle_lock:
        if _idle.pop(supervisor, None):
            supervisor.close()
