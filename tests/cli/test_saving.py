"""Writing fixture files."""

import os
from pathlib import Path

from tests.runs import python

FULL_DISK = """
import pathlib, resource
from ethfixtures.cli.saving import save
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
save(pathlib.Path("a.json"), "new" * 100_000, overwrite=True)
"""


def test_a_write_that_fails_leaves_the_old_file_and_no_other(here):
    Path("a.json").write_text("old")
    assert "a.json cannot be written" in python("-c", FULL_DISK).stderr
    assert (os.listdir(), Path("a.json").read_text()) == (["a.json"], "old")
