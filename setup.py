"""Compile the hot modules with mypyc. Without a C compiler they install as plain Python."""

import os
import sys
from pathlib import Path

from setuptools import Extension, find_packages, setup

MARKER = "# Compiled by mypyc."
C_FLAGS = {
    # BLAKE2's sums must wrap, whatever CFLAGS holds. Calls into CPython are much of the work.
    "linux": ["-fwrapv", "-fno-plt"],
    "darwin": ["-fwrapv"],
}.get(sys.platform, [])


def extensions() -> list[Extension]:
    if os.environ.get("ETHFIXTURES_PURE"):
        return []
    from mypyc.build import mypycify

    hot = [
        path.as_posix()
        for path in sorted(Path("ethfixtures").rglob("*.py"))
        if MARKER in path.read_text(encoding="utf-8").splitlines()
    ]
    # The build environment holds only some of the dependencies; the rest are untyped here.
    flags = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    compiled = mypycify([*flags, *hot], group_name="ethfixtures.compiled", debug_level="0")
    for extension in compiled:
        extension.optional = True
        extension.extra_compile_args = [*extension.extra_compile_args, *C_FLAGS]
    return compiled


setup(
    ext_modules=extensions(),
    # Our own fixtures are installed too, for `ethfixtures run --examples`.
    packages=[*find_packages(include=["ethfixtures*"]), "ethfixtures.examples"],
    package_dir={"ethfixtures.examples": "fixtures"},
)
