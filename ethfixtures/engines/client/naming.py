"""From what `--engine` says of a client to its command line: a path, words, or a TOML file."""

import os
import shlex
import tomllib
from collections.abc import Sequence
from pathlib import Path
from shutil import which

import msgspec
from msgspec import Struct

from ethfixtures.engines.client.program import Words
from ethfixtures.engines.errors import UnknownEngineError

_COMMANDS = ("statetest", "blocktest", "enginetest", "t9n", "t8n")


class Description(Struct, forbid_unknown_fields=True):
    """A client file, or what a command line amounts to."""

    command: str | list[str]
    arguments: dict[str, list[str]] = {}  # For one command of the client each.
    reasons: dict[str, str] = {}
    unsupported: dict[str, str] = {}


def described(name: str) -> tuple[str, Description]:
    """A name that means the same in any folder, and a description whose command is a list."""
    if not name.endswith(".toml") or not os.path.isfile(name):
        words = _located(name, "")
        return words[0] if len(words) == 1 else shlex.join(words), Description(words)
    try:
        found = msgspec.convert(tomllib.loads(Path(name).read_text("utf-8-sig")), Description)
    except (ValueError, OSError) as error:
        raise UnknownEngineError(f"{name}: {error}") from None
    if unknown := set(found.arguments) - set(_COMMANDS):
        known = ", ".join(_COMMANDS)
        raise UnknownEngineError(f"{name}: arguments are for {known}, not for {min(unknown)}")
    found.command = _located(found.command, os.path.dirname(name))
    return os.path.abspath(name), found


def split_at_command(description: Description) -> tuple[Words, dict[str, Words], bool]:
    """The words before any command, those after each, and whether `t8n` is to run everything."""
    words: list[str] = []
    flags: dict[str, list[str]] = {}
    current = words
    for word in description.command:
        if word in _COMMANDS:
            current = flags.setdefault(word, [])
        else:
            current.append(word)
    more = description.arguments
    joined = {name: (*flags.get(name, ()), *more.get(name, ())) for name in _COMMANDS}
    return tuple(words), joined, "t8n" in flags


def _located(command: str | Sequence[str], folder: str) -> list[str]:
    """A path with spaces in it needs no quotes where it is the whole command."""
    if not isinstance(command, str):
        words = list(command)
    elif os.path.isfile(os.path.join(folder, command)):
        words = [command]
    else:
        try:
            words = shlex.split(command)
        except ValueError as error:
            raise UnknownEngineError(f"cannot read the engine {command!r}: {error}") from None
    name = os.path.expanduser(words[0]) if words else ""
    path = os.path.join(folder, name)
    if found := which(path if os.sep in name else name):
        return [os.path.abspath(found), *words[1:]]
    if os.path.isfile(path):
        advice = f"write ./{name}" if os.access(path, os.X_OK) else "it is not executable"
        raise UnknownEngineError(f"cannot run {name!r} as an engine: {advice}")
    if os.sep in name and ":" not in name:  # With a colon, it is likely meant as module:name.
        fault = "it is a folder" if os.path.isdir(path) else "no such file"
        raise UnknownEngineError(f"cannot run {name!r} as an engine: {fault}")
    raise UnknownEngineError(
        f"unknown engine {name!r}: give built-in, py-evm, a client program, or module:name"
    )
