"""The examples in the README and in docs/ run, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import ethfixtures
from tests.runs import environment, invoke
from tests.samples import FIXTURES

ROOT = FIXTURES.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNERS = {"python": [sys.executable, "-c"], "sh": ["bash", "-euo", "pipefail", "-c"]}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def unprinted(shown, printed):
    """The lines that were not printed, in this order. In a line, `…` stands for any text."""
    missing, start = [], 0
    for line in filter(None, shown.splitlines()):
        pattern = re.compile("(?m)^" + ".*".join(map(re.escape, line.split("…"))) + "$")
        if not (found := pattern.search(printed, start)):
            missing.append(line)
        elif line != "…":
            start = found.end()
    return missing


@pytest.mark.parametrize(
    ("page", "language"),
    [(page, language) for page in PAGES for language in RUNNERS if blocks(page, language)],
    ids=lambda value: getattr(value, "name", value),
)
def test_the_examples_run(page, language, tmp_path):
    shutil.copytree(FIXTURES, tmp_path / "fixtures", ignore=shutil.ignore_patterns("sources"))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [*RUNNERS[language], "\n".join(blocks(page, language))],
        cwd=tmp_path,
        env=environment() | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-4000:]
    if page.parent.name == "tutorials":
        assert unprinted("".join(blocks(page, "text")), done.stdout) == [], done.stdout


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_failure_in_the_readme_is_real():
    files = [FIXTURES / "state/add.json", FIXTURES / "state/frontier.json"]
    arguments = ["--fork", "Frontier,Cancun", "--jobs", 1, "--engine", "tests.faulty:Dear"]
    printed = invoke("run", *files, *arguments).output
    printed = printed.replace(f"{ROOT}/", "").replace("tests.faulty:Dear", "./evm")
    [shown] = blocks(ROOT / "README.md", "text")
    assert unprinted(shown, printed) == [], printed


def test_the_reference_has_every_public_name():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in ethfixtures.__all__ if not re.search(rf"`{name}\b", reference)] == []


def test_the_reference_gives_the_true_module_of_each_other_name():
    table = (ROOT / "docs/reference.md").read_text("utf-8").partition("## In their modules")[2]
    rows = re.findall(r"(?m)^\| `([\w.]+)` \|(.*?)\|", table)
    assert rows
    for module, names in rows:
        assert set(re.findall(r"\w+", names)) <= set(vars(import_module(f"ethfixtures.{module}")))


def shown_imports(text):
    """From examples, from the reference's table, and from lines of prose that name a module."""
    rows = re.findall(r"from (ethfixtures[\w.]*) import (\([^)]*\)|[\w, ]+)", text)
    table = re.findall(r"(?m)^\| `([\w.]+)` \|(.*?)\|", text.partition("## In their modules")[2])
    rows += [(f"ethfixtures.{module}", names) for module, names in table]
    found = {(module, name) for module, names in rows for name in re.findall(r"\w+", names)}
    for line in text.splitlines():
        for module in re.findall(r"`(ethfixtures\.\w+\.[\w.]+)`", line):
            named = re.findall(r"[`=](\w+)[`(]", line)
            found |= {(module, name) for name in named if hasattr(import_module(module), name)}
    return found


def test_every_import_that_the_docs_show_and_the_tutorials_tool_pass_mypy_strict(tmp_path):
    shown = {("ethfixtures", name) for name in ethfixtures.__all__}
    shown = shown.union(*(shown_imports(page.read_text("utf-8")) for page in PAGES))
    assert {"Chain", "Limits", "Tracer", "ordered_root", "open_database"} <= {n for _, n in shown}
    lines = [
        f"from {module} import {name} as n{at}" for at, (module, name) in enumerate(sorted(shown))
    ]
    (user := tmp_path / "user.py").write_text("\n".join(lines))
    tutorial = blocks(ROOT / "docs/tutorials/build-a-tool.md", "python")
    (tool := tmp_path / "tool.py").write_text("\n".join(tutorial))
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", user, tool]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
