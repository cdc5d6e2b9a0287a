"""Clients to test with: our own, the real ones where they are at hand, and scripted ones."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from ethfixtures.engines.client.engine import ClientEngine
from ethfixtures.engines.client.probes import probe_case
from tests.runs import environment

PROBE_ROOT = probe_case().expectation.state_root.hex()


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
        pytest.skip(f"set {variable} to the path of the client's program")
    return os.environ[variable]


REAL = {
    "geth": ("ETHFIXTURES_GETH", ""),
    "geth t8n": ("ETHFIXTURES_GETH", " t8n"),
    "go-stablenet": ("ETHFIXTURES_STABLENET", ""),
    "go-stablenet t8n": ("ETHFIXTURES_STABLENET", " t8n"),
    "revme": ("ETHFIXTURES_REVME", ""),
    "evmone": ("ETHFIXTURES_EVMONE", ""),
    "evmone-statetest": ("ETHFIXTURES_EVMONE", "-statetest"),
    "evmone-blockchaintest": ("ETHFIXTURES_EVMONE", "-blockchaintest"),
    "eels": ("ETHFIXTURES_EELS", ""),
}


def clients(*names):
    """The values for a parameter that `client_named` takes."""
    return [pytest.param(name, marks=[pytest.mark.clients] * (name in REAL)) for name in names]


@pytest.fixture(scope="module")
def client_named(tmp_path_factory):
    ours, engines = our_evm(tmp_path_factory.mktemp("evm") / "evm"), {}

    def engine(name):
        variable, ending = REAL.get(name, (None, name.removeprefix("ours")))
        if name not in engines:
            engines[name] = ClientEngine((real_client(variable) if variable else ours) + ending)
        return engines[name]

    yield engine
    for each in engines.values():
        each.close()


def scripted(folder, reaction, *, heeds_probes=True):
    """A client that runs the shell code for each file, with the test's name in `$name`."""
    honest = answering({"pass": False, "stateRoot": "0x" + "22" * 32, "error": "wrong root"})
    loop = f"""[ "$1" = --help ] && echo statetest blocktest enginetest && exit
while read -r file; do
    name=$(grep -o 'case-[0-9a-f]*' "$file") || exit
    if {str(heeds_probes).lower()} && grep -q {PROBE_ROOT} "$file"; then {honest}; continue; fi
    {reaction}
done"""
    return shell_program(Path(folder, "client"), loop)


def answering(*results):
    """Shell code that prints these results."""
    text = shlex.quote(json.dumps([{"name": "NAME"} | result for result in results]))
    return f'echo {text} | sed "s/NAME/$name/g"'
