"""What a whole process costs."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

SMALL = Path(__file__).parent.parent / "fixtures/state/add.json"
# With -P, the uncompiled sources in the working directory do not hide the installed package.
PYTHON = [sys.executable, "-P"]
RUN = [*PYTHON, "-m", "ethfixtures", "run", "-q"]

# A child starts with its parent's peak memory on record, so a small process stands in between.
LAUNCHER = """
import os, sys, time
output, *command = sys.argv[1:]
began = time.perf_counter()
actions = [
    (os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644),
    (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
]
_, status, use = os.wait4(os.posix_spawnp(command[0], command, os.environ, file_actions=actions), 0)
seconds = time.perf_counter() - began
print(os.waitstatus_to_exitcode(status), seconds, use.ru_utime + use.ru_stime, use.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float  # The peak of the largest single process.

    def __str__(self):
        return f"{self.seconds:8.2f} s {self.cpu:8.2f} s CPU {self.megabytes:6.0f} MB"


def measure(*command, feed="", output=os.devnull, may_crash=False):
    launch = [sys.executable, "-S", "-c", LAUNCHER, output, *map(str, command)]
    code, seconds, cpu, peak = map(
        float, subprocess.check_output(launch, input=feed.encode()).split()
    )
    if code not in (0, 1) and not may_crash:
        sys.exit(f"exit code {code:.0f} from {command}")
    return Cost(seconds, cpu, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def pytest_command(scratch, *arguments):
    """pytest with our plugin and no other."""
    settings = scratch / "pytest.ini"
    settings.write_text("[pytest]\nnorecursedirs = .git\n")
    command = [*PYTHON, "-m", "pytest", "-c", settings, "--rootdir=.", "--noconftest", "-q"]
    command += ["--disable-plugin-autoload", "-p", "ethfixtures.suite.plugin", "-pno:cacheprovider"]
    return [*command, "--ethfixtures", *arguments]
