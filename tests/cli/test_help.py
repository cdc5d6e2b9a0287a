"""Finding one's way: the grouped help, and completion in the shells."""

import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import ethfixtures.cli
from ethfixtures.cli.main import COMMANDS, JOBS, main


def complete(words, shell="bash"):
    last = words.rpartition(" ")[2]
    environment = {
        "_ETHFIXTURES_COMPLETE": f"{shell}_complete",
        "COMP_WORDS": f"ethfixtures {words}",
        "COMP_CWORD": last if shell == "fish" else str(words.count(" ") + 1),
    }
    done = CliRunner().invoke(main, env=environment, prog_name="ethfixtures")
    assert (done.exit_code, done.stderr) == (0, ""), done.output
    return done.stdout.splitlines()


def test_every_command_is_in_one_group():
    modules = Path(ethfixtures.cli.__file__).parent.glob("*.py")
    defined = [path.stem for path in modules if "\ndef command(" in path.read_text("utf-8")]
    assert sorted(module for job in JOBS.values() for _, module, _ in job) == sorted(defined)


def test_the_help_gives_each_command_one_line_under_its_job():
    sections = CliRunner().invoke(main, ["--help"], terminal_width=78).output.split("\n\n")
    shown = {
        title: [line.split()[0] for line in lines.splitlines()]
        for title, _, lines in (section.partition(":\n") for section in sections)
        if title in JOBS
    }
    assert shown == {title: [name for name, _, _ in job] for title, job in JOBS.items()}


def test_the_help_and_the_names_of_commands_import_no_command():
    script = """
import sys
from ethfixtures.cli.main import main
context = main.make_context("ethfixtures", ["run"])
assert main.get_help(context) and main.shell_complete(context, "")
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {f"ethfixtures.cli.{module}" for module, _ in COMMANDS.values()} & set(loaded)


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("fu", ["plain,fuzz"]),
        ("--ver", ["plain,--version"]),
        ("--version fu", ["plain,fuzz"]),
        ("run fix", ["file,fix"]),
        ("run a.json --report o", ["file,o"]),
        ("run --matcher m", ["file,m"]),
        ("fill d", ["file,d"]),
        ("run --fork Shangh", ["plain,Shanghai"]),
        ("run --fork Cancun..Osaka --timeout 0 --exam", ["plain,--examples"]),
        ("run --schemes path/s", ["plain,path/snap"]),
        ("forks Anz", ["plain,Anzeon"]),
    ],
)
def test_completion(words, offered):
    assert [line for line in complete(words) if "To" not in line] == offered


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_completes_the_options_of_each_command(shell, name):
    assert "--help" in "".join(complete(f"{name} --he", shell))
