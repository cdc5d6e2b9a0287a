"""What tests/ and properties/ share: the public corpus and Hypothesis profiles."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("quick"), max_examples=2000, derandomize=False
)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "corpus" in getattr(item, "fixturenames", ()):
            item.add_marker("corpus")


@pytest.fixture(scope="session")
def corpus():
    """The folder of published fixtures. Tests that ask for it are skipped only outside CI."""
    folder = os.environ.get("ETHFIXTURES_CORPUS")
    if folder is None and not os.environ.get("CI"):
        pytest.skip("set ETHFIXTURES_CORPUS to the folder of published fixtures")
    assert folder and Path(folder, "testdata").is_dir(), "ETHFIXTURES_CORPUS names no corpus"
    return Path(folder)
