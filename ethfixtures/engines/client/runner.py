"""What an adapter is: one command of a client, which is given tests in files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import ClassVar, Generic, NamedTuple, TypeVar

import msgspec

from ethfixtures.engines.client.process import ClientProcess, Reply
from ethfixtures.engines.client.program import Program, Words
from ethfixtures.engines.client.traces import TraceReader
from ethfixtures.evm.tracing import Tracer
from ethfixtures.models.account import Allocation

Subject = TypeVar("Subject")


class Question(NamedTuple, Generic[Subject]):
    subject: Subject
    fork: str  # As the client spells it.
    root: bytes | None = None  # To state in place of the fixture's.


class Manner(NamedTuple):
    """What is wanted besides the outcome. Only a lone question asks for any."""

    dump: bool = False
    tracer: Tracer | None = None


PLAIN = Manner()


class Answer(NamedTuple):
    """What a client said of one case. A part is None where it did not say."""

    root: bytes | None = None
    logs_hash: bytes | None = None
    rejection: str | None = None  # Its words for rejecting the transaction.
    failure: str | None = None  # Its words for failing the test, or for giving no outcome.
    refusals: Mapping[int, str] = {}  # Its words for each block that it rejected, by position.
    accounts: Callable[[bytes], Allocation] | None = None  # Held to the root that is given.
    sender: bytes | None = None
    hash: bytes | None = None
    intrinsic_gas: int | None = None


class Runner(ABC, Generic[Subject]):
    """Questions go by unique names, so that no answer can pass for another's."""

    traces: ClassVar[bool] = False
    dumps: ClassVar[bool] = False

    def __init__(self, program: Program) -> None:
        self.program = program

    @property
    def streams(self) -> bool:
        """Whether one process reads path after path from standard input."""
        return False

    def objection(self, subject: Subject) -> str | None:
        """Why this cannot be put to the client."""
        return None

    def shares_a_batch(self, subject: Subject) -> bool:
        return True

    @abstractmethod
    def command(self, question: Question[Subject], manner: Manner) -> Words:
        """Questions that have the same command can be asked together."""

    @abstractmethod
    def write(self, questions: Mapping[str, Question[Subject]], folder: Path) -> Sequence[str]:
        """Make the files, and give the last arguments; or for a stream, the lines to send."""

    @abstractmethod
    def read(
        self, questions: Mapping[str, Question[Subject]], reply: Reply, folder: Path
    ) -> Mapping[str, Answer]:
        """The answers by name. Some may be missing, where the client stopped early."""

    def receive(self, process: ClientProcess, listener: TraceReader | None) -> Reply:
        return process.answer(listener) if self.streams else process.finish(listener)


def written(path: Path, document: object) -> str:
    path.write_bytes(msgspec.json.encode(document))
    return str(path)


class Exchange(Generic[Subject]):
    """Some questions on their way to a client and back. It works on them from `start` on."""

    def __init__(
        self, runner: Runner[Subject], questions: Sequence[Question[Subject]], manner: Manner
    ) -> None:
        self._runner, self._manner = runner, manner
        prefix = f"case-{token_hex(6)}"  # Clients that sort the names keep our order.
        self._questions = {f"{prefix}{at:04x}": each for at, each in enumerate(questions)}
        self._command = runner.command(questions[0], manner)
        self._process: ClientProcess | None = None
        self._folder = TemporaryDirectory(prefix="ethfixtures-")
        try:
            self._given = runner.write(self._questions, Path(self._folder.name))
        except BaseException:
            self.close()
            raise

    def start(self) -> None:
        program = self._runner.program
        if self._runner.streams:
            self._process = program.take(self._command)
            self._process.send(*self._given)
        else:
            self._process = ClientProcess([*self._command, *self._given], program.timeout)

    def wait(self, patience: float | None = None) -> Reply:
        process, tracer = self._process, self._manner.tracer
        assert process is not None
        process.timeout = min(process.timeout, patience or process.timeout)
        listener = TraceReader(tracer) if tracer else None
        reply = self._runner.receive(process, listener)
        if listener:
            listener.end()
        return reply

    def answers(self, reply: Reply) -> list[Answer | None]:
        """In the order of the questions. A process that went wrong is never asked again."""
        found = self._runner.read(self._questions, reply, Path(self._folder.name))
        if self._runner.streams and self._process is not None:
            self._runner.program.give_back(self._command, self._process)
            self._process = None
        return [found.get(name) for name in self._questions]

    def close(self) -> None:
        if self._process is not None:
            self._process.close()
        self._folder.cleanup()


def ask_alone(runner: Runner[Subject], question: Question[Subject], manner: Manner) -> Answer:
    exchange = Exchange(runner, [question], manner)
    try:
        exchange.start()
        reply = exchange.wait()
        [answer] = exchange.answers(reply)
    finally:
        exchange.close()
    if answer is None:
        raise reply.failure()
    return answer
