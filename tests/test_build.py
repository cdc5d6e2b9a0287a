"""What kind of build this is, and what importing it costs."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import iter_modules

import pytest

import ethfixtures
from tests.samples import FIXTURES

PACKAGE = Path(ethfixtures.__file__).parent
SAMPLE = FIXTURES / "state/add.json"


def modules_after(statement):
    script = f"import sys, ethfixtures; {statement}; print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()


@pytest.mark.skipif("ETHFIXTURES_BUILD" not in os.environ, reason="nox says which build it made")
def test_the_build_is_the_one_asked_for():
    hot = [
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        for path in PACKAGE.rglob("*.py")
        if "# Compiled by mypyc." in path.read_text(encoding="utf-8").splitlines()
    ]
    assert "ethfixtures.evm.interpreter" in hot
    compiled = {not importlib.import_module(name).__file__.endswith(".py") for name in hot}
    assert compiled == {os.environ["ETHFIXTURES_BUILD"] == "compiled"}


def test_every_data_file_of_the_sources_is_installed():
    sources = FIXTURES.parent / "ethfixtures"
    data = [
        path.relative_to(sources)
        for path in sources.rglob("*.*")
        if path.is_file() and path.suffix not in (".py", ".pyc", ".so")
    ]
    assert data
    assert [path for path in data if not (PACKAGE / path).exists()] == []


def test_importing_the_package_imports_nothing_else_of_it():
    assert [name for name in modules_after("pass") if name.startswith("ethfixtures.")] == []


def test_loading_imports_no_evm():
    modules = modules_after(f"ethfixtures.dumps(ethfixtures.load({str(SAMPLE)!r}))")
    assert "ethfixtures.models.state" in modules
    heavy = ("ethfixtures.evm", "ethfixtures.chain", "ethfixtures.engines", "eth.", "coincurve")
    assert [name for name in modules if name.startswith(heavy)] == []


@pytest.mark.parametrize("name", ethfixtures.__all__)
def test_every_public_name_exists(name):
    assert not isinstance(getattr(ethfixtures, name), type(os))


def test_no_public_name_hides_a_subpackage():
    assert {module.name for module in iter_modules([PACKAGE])}.isdisjoint(ethfixtures.__all__)


def test_type_checkers_see_the_same_names_in_the_same_modules():
    source = (PACKAGE / "__init__.py").read_text(encoding="utf-8")
    declared = re.findall(r"from (ethfixtures\S+) import (\w+) as \2\n", source)
    assert sorted(name for _, name in declared) == ethfixtures.__all__
    for module, name in declared:
        assert getattr(importlib.import_module(module), name) is getattr(ethfixtures, name)


def test_a_state_test_imports_no_block_rules():
    modules = modules_after(f"ethfixtures.verify(*ethfixtures.load({str(SAMPLE)!r}))")
    assert "ethfixtures.chain.transaction" in modules
    assert [name for name in modules if name.startswith("ethfixtures.chain.consensus")] == []


@pytest.mark.skipif("ETHFIXTURES_BUILD" not in os.environ, reason="needs an installed package")
def test_the_examples_are_installed_and_pass(tmp_path):
    command = [sys.executable, "-m", "ethfixtures", "run", "--examples", "--quiet"]
    *_, summary = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert summary.startswith("ok: ")
