"""EELS, whose `daemon` serves `t8n` without the second that Python takes to start."""

import os
import socket
import time
import weakref
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from secrets import token_hex
from tempfile import gettempdir
from urllib.parse import urlencode

from ethfixtures.engines.client.process import ClientProcess, Reply, silence
from ethfixtures.engines.client.program import Program, Words

# The arguments that follow these in the query are the ones that count.
_REQUEST = b'{"input": {}, "state": {"fork": "", "chainid": 1, "reward": 0}}'
_LONGEST_SOCKET_PATH = 100
_ADDRESSES: "weakref.WeakKeyDictionary[ClientProcess, str]" = weakref.WeakKeyDictionary()
_DAEMONS = ("daemon",)


def serve(program: Program, arguments: Words) -> Reply | None:
    """Have the daemon make a call of `t8n`. Where it cannot, a plain call will tell why."""
    address = os.path.join(gettempdir(), f"ethfixtures-{token_hex(6)}")
    if len(os.fsencode(address)) > _LONGEST_SOCKET_PATH:
        return None
    process = program.take(_DAEMONS, program.command("daemon", "--timeout=0", f"--uds={address}"))
    if process not in _ADDRESSES:
        _ADDRESSES[process] = address
        weakref.finalize(process, _remove, address, os.getpid())
    try:
        _post(process, [*program.flags.get("t8n", ()), *arguments])
    except (HTTPException, ConnectionError):
        process.close()
        return None
    except BaseException:
        process.close()
        raise
    process.drain()
    program.give_back(_DAEMONS, process)
    return Reply(b"", ())


def _post(process: ClientProcess, arguments: list[str]) -> None:
    with closing(HTTPConnection("localhost")) as connection:
        connection.sock = _connected(process)
        try:
            connection.request("POST", "/?" + urlencode({"arg": arguments}, doseq=True), _REQUEST)
            with connection.getresponse() as response:
                response.read()
        except TimeoutError:
            raise silence(process.timeout) from None


def _connected(process: ClientProcess) -> socket.socket:
    deadline = time.monotonic() + process.timeout
    while process.is_running and time.monotonic() < deadline:
        channel = socket.socket(socket.AF_UNIX)
        if channel.connect_ex(_ADDRESSES[process]) == 0:
            channel.settimeout(process.timeout)
            return channel
        channel.close()
        time.sleep(0.02)  # It is still starting.
    raise ConnectionError


def _remove(address: str, owner: int) -> None:
    if os.getpid() == owner:
        with suppress(FileNotFoundError):
            os.unlink(address)
