"""Fixtures that several areas share."""

import pytest


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory, so that ids are short."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
