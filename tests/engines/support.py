"""Clients to test with: our own, the real ones where they are at hand, and scripted ones."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from tests.runs import environment


def shell_program(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def our_evm(path, source=None):
    """`ethfixtures-evm`, from a folder that holds a copy of the package if one is given."""
    folders = [str(source)] * (source is not None) + [environment()["PYTHONPATH"]]
    words = ["env", f"PYTHONPATH={os.pathsep.join(folders)}", sys.executable, "-P"]
    return shell_program(path, f'exec {shlex.join(words)} -m ethfixtures.cli.evm "$@"')


def real_client(variable):
    if variable not in os.environ:
        pytest.skip(f"set {variable} to the path of the client's evm")
    return os.environ[variable]


def scripted(folder, reaction):
    """A client that runs the shell code for each file, with the test's name in `$name`."""
    loop = f"""while read -r file; do
    name=$(grep -o 'case-[0-9a-f]*' "$file")
    {reaction}
done"""
    return shell_program(Path(folder, "client"), loop)


def answering(*results):
    """Shell code that prints these results."""
    text = shlex.quote(json.dumps([{"name": "NAME"} | result for result in results]))
    return f'echo {text} | sed "s/NAME/$name/g"'
