"""One running client: lines in, JSON out, and whatever it says on standard error."""

import os
import selectors
import signal
import subprocess
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import msgspec

from ethfixtures.engines.errors import ClientError

MOST_OUTPUT = 2**28
"""Bytes in one answer, or in one line of standard error."""

_QUOTED = 300
_PREAMBLE = b"block (index"  # geth prints a block that it wrongly accepted before its answer.

Listener = Callable[[bytes], None]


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
        self.close = weakref.finalize(self, _end, child, self.owner, own_group)
        self.remarks: deque[bytes] = deque(maxlen=200)  # The latest lines of standard error.
        self._child, self._timeout = child, timeout
        self._stdin, self._stdout, self._stderr = child.stdin, child.stdout, child.stderr
        self._unfinished_line = bytearray()
        self._selector = selectors.PollSelector()
        for stream in (self._stdout, self._stderr):
            self._selector.register(stream, selectors.EVENT_READ)

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    def ask(self, path: str, listener: Listener | None = None) -> bytes:
        """Name a file, and give the JSON list that the client answers with."""
        self.remarks.clear()
        with suppress(BrokenPipeError):  # Its last words say more.
            self._stdin.write(os.fsencode(path) + b"\n")
        answer = bytearray()
        for chunk in self._output(listener):
            answer += chunk if answer else chunk.lstrip()
            if _PREAMBLE.startswith(answer[: len(_PREAMBLE)]):
                if (start := answer.find(b"\n[")) < 0:
                    continue
                del answer[: start + 1]
            if not answer.startswith(b"["):
                raise ClientError(f"the client's answer is no list of results: {quoted(answer)}")
            if chunk.rstrip().endswith(b"]") and _is_json(answer):
                # What it wrote to standard error before answering is already in the pipe.
                while any(key.fileobj is self._stderr for key, _ in self._selector.select(0)):
                    self._read_remarks(listener)
                return bytes(answer)
            if chunk.endswith(b"\n]\n"):
                raise ClientError(f"the client's answer is not JSON: {quoted(answer)}")
        raise self.failure(self._exit_code())

    def finish(self, listener: Listener | None = None) -> tuple[int, bytes]:
        """End its input, and give its exit code and all of its output."""
        try:
            self._stdin.close()
            output = b"".join(self._output(listener))
            return self._exit_code(), output
        finally:
            self.close()

    def failure(self, code: int) -> ClientError:
        end = f"exited with {code}" if code >= 0 else f"was ended by signal {-code}"
        # A Go panic names its cause first, and then prints pages of stack.
        panics = [line for line in self.remarks if line.startswith((b"panic", b"fatal error"))]
        words = panics[:1] or [line for line in self.remarks if line.strip()][-1:]
        return ClientError(": ".join([f"the client {end} and gave no result", *map(quoted, words)]))

    def _output(self, listener: Listener | None) -> Iterator[bytes]:
        size = 0
        while self._selector.get_map():
            ready = self._selector.select(self._timeout)
            if not ready:
                raise self._silence()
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
            self.remarks.append(line[: _QUOTED * 4])
            if listener:
                listener(line)
        self._unfinished_line += rest
        _require_bounded(len(self._unfinished_line))

    def _exit_code(self) -> int:
        try:
            return self._child.wait(self._timeout)
        except subprocess.TimeoutExpired:
            raise self._silence() from None

    def _silence(self) -> ClientError:
        return ClientError(f"the client said nothing for {self._timeout:g} s")


def quoted(text: bytes | bytearray) -> str:
    return repr(text[:_QUOTED].decode(errors="replace").strip())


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
