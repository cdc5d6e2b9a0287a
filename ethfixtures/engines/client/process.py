"""One running client: lines in, JSON out, and whatever it says on standard error."""

import fcntl
import os
import selectors
import signal
import subprocess
import sys
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

import msgspec

from ethfixtures.engines.errors import ClientError

T = TypeVar("T")

MOST_OUTPUT = 2**28
"""Bytes in one answer, or in one line of standard error."""

_QUOTED = 300
_REMARKS = 2000
_PIPE_SIZE = 2**19
_PREAMBLE = b"block (index"  # Older geth prints a block that it wrongly accepted before its answer.

Listener = Callable[[bytes], None]


class Reply(NamedTuple):
    """What a client made of one question."""

    output: bytes
    remarks: Sequence[bytes]  # The latest lines of standard error, each cut short.
    code: int = 0

    def failure(self) -> ClientError:
        end = f"exited with {self.code}" if self.code >= 0 else f"was ended by signal {-self.code}"
        # A panic names its cause first, and then prints pages of stack.
        panics = [line for line in self.remarks if line.startswith((b"panic", b"fatal error"))]
        words = panics[:1] or [line for line in self.remarks if line.strip()][-1:]
        return ClientError(": ".join([f"the client {end} and gave no result", *map(quoted, words)]))


class ClientProcess:
    """Ends with `close`, when it is no longer referred to, or with the interpreter."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        # A worker leads a session, and is killed with its whole group. Elsewhere the client gets
        # a group of its own, so that killing a wrapper script also kills what that started.
        own_group = os.getsid(0) != os.getpid()
        pipe = subprocess.PIPE
        try:
            child = subprocess.Popen(
                command,
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=own_group,
            )
        except OSError as error:
            raise ClientError(f"cannot start {command[0]}: {error.strerror}") from None
        assert child.stdin and child.stdout and child.stderr
        self.owner = os.getpid()
        self.timeout = timeout  # Seconds of silence.
        self.close = weakref.finalize(self, _end, child, self.owner, own_group)
        self._remarks: deque[bytes] = deque(maxlen=_REMARKS)
        self._child = child
        self._stdin, self._stdout, self._stderr = child.stdin, child.stdout, child.stderr
        self._unfinished_line = bytearray()
        self._selector = selectors.PollSelector()
        for stream in (self._stdout, self._stderr):
            self._selector.register(stream, selectors.EVENT_READ)
            if sys.platform == "linux":  # Room for a batch's output while we are busy elsewhere.
                with suppress(PermissionError):  # The user's quota is spent.
                    fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    def send(self, *lines: str) -> None:
        self._remarks.clear()
        with suppress(BrokenPipeError):  # Its last words say more.
            self._stdin.write(b"".join(os.fsencode(line) + b"\n" for line in lines))

    def answer(self, listener: Listener | None = None, ending: bytes = b"") -> Reply:
        """The JSON list that it prints next. With an `ending`, whatever comes before that."""
        text = bytearray()
        for chunk in self._output(listener):
            text += chunk if text else chunk.lstrip()
            if _PREAMBLE.startswith(text[: len(_PREAMBLE)]):
                if (start := text.find(b"\n[")) < 0:
                    continue
                del text[: start + 1]
            if ending:
                is_whole = text.endswith(b"]\n" + ending) or text == ending
            elif text.startswith(b"["):
                is_whole = chunk.rstrip().endswith(b"]") and _is_json(text)
            else:
                raise ClientError(f"the client's answer is no list of results: {quoted(text)}")
            if is_whole:
                self.drain(listener)
                return Reply(bytes(text.removesuffix(ending)), self._remarks)
            if not ending and chunk.endswith(b"\n]\n"):
                raise ClientError(f"the client's answer is not JSON: {quoted(text)}")
        raise Reply(b"", self._remarks, self._exit_code()).failure()

    def drain(self, listener: Listener | None = None) -> None:
        """Take what it has written to standard error so far."""
        while any(key.fileobj is self._stderr for key, _ in self._selector.select(0)):
            self._read_remarks(listener)

    def listen_until(self, is_done: Callable[[], bool], listener: Listener) -> None:
        """Hear standard error until then, or until the client has ended it."""
        while not is_done() and self._stderr in self._selector.get_map():
            ready = self._selector.select(self.timeout)
            if not ready:
                raise silence(self.timeout)
            if any(key.fileobj is self._stdout for key, _ in ready):
                return
            self._read_remarks(listener)

    def finish(self, listener: Listener | None = None) -> Reply:
        """End its input, and wait for it to exit."""
        try:
            self._stdin.close()
            output = b"".join(self._output(listener))
            return Reply(output, self._remarks, self._exit_code())
        finally:
            self.close()

    def _output(self, listener: Listener | None) -> Iterator[bytes]:
        size = 0
        while self._selector.get_map():
            ready = self._selector.select(self.timeout)
            if not ready:
                raise silence(self.timeout)
            for key, _ in ready:
                if key.fileobj is self._stderr:
                    self._read_remarks(listener)
                elif chunk := os.read(key.fd, 2**16):
                    size += len(chunk)
                    _require_bounded(size)
                    yield chunk
                else:
                    self._selector.unregister(self._stdout)

    def _read_remarks(self, listener: Listener | None) -> None:
        chunk = os.read(self._stderr.fileno(), 2**16)
        if not chunk:
            self._selector.unregister(self._stderr)
        *endings, rest = (chunk or b"\n").split(b"\n")
        for ending in endings:
            line = bytes(self._unfinished_line + ending)
            self._unfinished_line.clear()
            self._remarks.append(line[: _QUOTED * 4])
            if listener:
                listener(line)
        self._unfinished_line += rest
        _require_bounded(len(self._unfinished_line))

    def _exit_code(self) -> int:
        try:
            return self._child.wait(self.timeout)
        except subprocess.TimeoutExpired:
            raise silence(self.timeout) from None


def silence(seconds: float) -> ClientError:
    return ClientError(f"the client said nothing for {seconds:g} s")


def quoted(text: bytes | bytearray) -> str:
    return repr(text[:_QUOTED].decode(errors="replace").strip())


def decoded(text: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except ValueError as error:
        raise ClientError(f"cannot read the client's answer: {error}") from None


def unhexed(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


def _is_json(text: bytearray) -> bool:
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except msgspec.DecodeError:
        return False
    return True


def _require_bounded(size: int) -> None:
    if size > MOST_OUTPUT:
        raise ClientError(f"the client wrote more than {MOST_OUTPUT >> 20} MiB at once")


def _end(child: "subprocess.Popen[bytes]", owner: int, own_group: bool) -> None:
    if os.getpid() != owner:  # A forked worker holds a copy of its parent's objects.
        return
    with child, suppress(ProcessLookupError, PermissionError):
        child.kill()
        if own_group:
            os.killpg(child.pid, signal.SIGKILL)
