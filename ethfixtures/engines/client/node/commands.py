"""The node's commands, and what its log says. None of them opens a socket."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import rlp
from msgspec import Struct

from ethfixtures.engines.client.node.genesis import Start
from ethfixtures.engines.client.process import ClientProcess, Reply, unhexed
from ethfixtures.engines.client.program import Program, Words
from ethfixtures.engines.errors import ChainFailedError, ClientError
from ethfixtures.state.scheme import Scheme

# An empty path keeps the node from looking for a smart card's daemon.
_ALWAYS = ("--cache=16", "--pcscdpath=", "--log.format=json", "--verbosity=4", "--nocompaction")
_SNAPSHOT_IS_WHOLE = ("Generated state snapshot", "Importing blockchain")


class Record(Struct):
    """One line of the log."""

    msg: str
    file: str = ""
    err: str = ""
    hash: str = ""
    root: str = ""


class Log(list[Record]):
    def hear(self, line: bytes) -> None:
        try:
            self.append(msgspec.json.decode(line, type=Record))
        except ValueError:
            return  # A panic, or a record whose keys hold other things.

    def last(self, message: str) -> Record | None:
        return next((each for each in reversed(self) if each.msg == message), None)


class Imported(NamedTuple):
    logs: Sequence[Log]  # One for each block that the node began on.
    crash: ClientError | None


class DataFolder:
    def __init__(self, program: Program, folder: Path, scheme: Scheme) -> None:
        self._program, self._folder = program, folder
        self._data = folder / "data"
        self._scheme, _, layer = scheme.partition("/")
        self.has_snapshot = layer == "snap"

    def init(self, start: Start) -> bytes:
        """Gives the hash of the block that the node has made."""
        (file := self._folder / "genesis.json").write_bytes(start.genesis)
        reply, log = self._run("init", f"--state.scheme={self._scheme}", str(file))
        if (written := log.last("Successfully wrote genesis state")) is None:
            if fatal := [each for each in reply.remarks if each.startswith(b"Fatal: ")]:
                raise ChainFailedError(f"the node refuses the genesis: {fatal[0][7:].decode()}")
            raise reply.failure()
        made = unhexed(written.hash)
        if start.config is not None:
            entry = 0, b"ethereum-config-" + made, start.config
            records = [b"gethdbdump", 0, b"config", 0], *entry
            (file := self._folder / "config.rlp").write_bytes(b"".join(map(rlp.encode, records)))
            if (reply := self._run("db", "import", str(file))[0]).code:
                raise reply.failure()
        for unused in self._data.glob("*/lightchaindata"):
            shutil.rmtree(unused)
        return made

    def files(self) -> dict[str, bytes]:
        found = (each for each in self._data.rglob("*") if each.is_file())
        return {str(each.relative_to(self._data)): each.read_bytes() for each in found}

    def restore(self, files: dict[str, bytes]) -> None:
        for name, content in files.items():
            (path := self._data / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def import_blocks(self, blocks: Sequence[bytes]) -> Imported:
        """A file for each block, since the node goes on to the next file after a bad one.

        It makes its snapshot in the background, and reads the trie until that is done. So its
        first file is its standard input, which ends when the snapshot is whole.
        """
        paths = [str(self._folder / f"{position}.rlp") for position in range(len(blocks))]
        for path, block in zip(paths, blocks, strict=True):
            Path(path).write_bytes(block)
        snapshot = f"--snapshot={str(self.has_snapshot).lower()}"
        command = self._command("import", snapshot, "/dev/stdin", *paths)
        process, log = ClientProcess(command, self._program.timeout), Log()
        if self.has_snapshot:
            process.listen_until(lambda: all(map(log.last, _SNAPSHOT_IS_WHOLE)), log.hear)
        reply = process.finish(log.hear)
        logs: list[Log] = []
        for record in log:
            if record.msg == "Importing blockchain" and record.file != "/dev/stdin":
                logs.append(Log())
            elif logs:
                logs[-1].append(record)
        has_ended = log.last("Blockchain stopped") is not None and len(logs) == len(blocks)
        return Imported(logs, None if has_ended and not reply.code else reply.failure())

    def snapshot_fault(self) -> str | None:
        """Why the flat state does not give the root of the head, if it does not."""
        reply, log = self._run("snapshot", "verify-state")
        if failed := log.last("Failed to verify state") or log.last("Failed to open snapshot tree"):
            return failed.err
        if reply.code or not log.last("Verified the state"):
            raise reply.failure()
        return None

    def dump_genesis(self) -> bytes:
        return self._run("dumpgenesis")[0].output

    def _run(self, *arguments: str) -> tuple[Reply, Log]:
        log = Log()
        return self._program.run(self._command(*arguments), log.hear), log

    def _command(self, name: str, *arguments: str) -> Words:
        return self._program.command(name, *arguments, before=(*_ALWAYS, f"--datadir={self._data}"))
