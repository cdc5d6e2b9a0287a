"""The `ethfixtures` command. A subcommand's module is imported only when it is called."""

from importlib import import_module
from typing import TYPE_CHECKING

import click

from ethfixtures.cli.process import STOPS, handling, leave, mend_inheritance
from ethfixtures.cli.startup import importing

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Each job's subcommands: the name, the module of this package that defines it as `command`, and
# its line in the help. With the lines here, `--help` and completion import no subcommand.
JOBS = {
    "Check fixtures": [
        ("run", "run", "Verify the fixtures in files, folders and archives."),
        ("list", "listing", "Print the ids of the cases that `run` would run."),
        ("fetch", "fetch", "Download a release of fixtures."),
    ],
    "Understand a failure": [
        ("trace", "trace", "Print the JSON trace of one case."),
        ("shrink", "shrink", "Minimise a case that an engine fails."),
        ("compare", "compare", "List what has changed between two reports."),
    ],
    "Test a client": [
        ("diff", "diff", "Show where two engines, or two forks, differ."),
        ("fuzz", "fuzz", "Run generated tests on two engines."),
        ("bench", "bench", "Measure gas throughput."),
    ],
    "Write tests": [
        ("fill", "fill", "Compute what tests should expect."),
        ("import-chain", "import_chain", "Turn a node's block export into a blockchain test."),
    ],
    "Study a suite or a fork": [
        ("coverage", "coverage", "Show what a suite reaches, and which rules it pins."),
        ("extract", "extract", "Write the selected cases, or the few that matter."),
        ("forks", "forks", "List, show or compare forks."),
    ],
}
COMMANDS = {name: (module, line) for job in JOBS.values() for name, module, line in job}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _ = COMMANDS[cmd_name]
        with importing():
            command: click.Command = import_module(f"ethfixtures.cli.{module}").command
        if ctx.resilient_parsing:
            from ethfixtures.cli.completion import completing

            return completing(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, job in JOBS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), line) for name, _, line in job])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        named = [CompletionItem(name, help=line) for name, (_, line) in COMMANDS.items()]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [item for item in named if item.value.startswith(incomplete)] + options

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        mend_inheritance()
        ctx.meta["arguments"] = tuple(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            with handling(STOPS, leave):
                return super().invoke(ctx)
        except BrokenPipeError:  # Click leaves quietly.
            raise
        except OSError as error:  # A full disk, say, is no cause for a traceback.
            raise click.ClickException(str(error)) from None
        except click.UsageError as error:
            from ethfixtures.cli.habits import advice

            if hint := advice(ctx.meta["arguments"], COMMANDS):
                raise click.UsageError(f"{error.format_message()}\n{hint}", error.ctx) from None
            raise


def _print_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        from ethfixtures.cli.version import version_text

        click.echo(f"ethfixtures {version_text()}")
        context.exit()


@click.group(
    "ethfixtures",
    _LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="""\b
To complete commands with Tab, in bash (zsh_source and fish_source work too):
  eval "$(_ETHFIXTURES_COMPLETE=bash_source ethfixtures)"
""",
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version, and whether the build is compiled.",
)
def main() -> None:
    """Load Ethereum's JSON test fixtures and verify them."""
