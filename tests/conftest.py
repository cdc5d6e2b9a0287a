"""Fixtures that several areas share."""

import signal

import pytest

import ethfixtures
from tests.samples import FIXTURES


@pytest.fixture(scope="session")
def verifiers_imported():
    """Workers are forked from this process, and so need not each import the verifiers again."""
    for name in ("state/add", "blockchain/forks", "engine/payloads"):
        list(ethfixtures.verify(next(ethfixtures.load(FIXTURES / f"{name}.json"))))


@pytest.fixture
def hang_ups():
    """Under `nohup` a command would inherit the order to ignore them."""
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, before)


@pytest.fixture
def here(tmp_path, monkeypatch, verifiers_imported):
    """An empty working directory, so that ids are short."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
