"""The `ethfixtures` command. A subcommand's module is imported only when it is called."""

from importlib import import_module

import click

from ethfixtures.cli.process import STOPS, handling, leave, mend_inheritance
from ethfixtures.cli.startup import importing

# The name of each subcommand, and the module of this package that defines it as `command`.
COMMANDS = {
    "run": "run",
    "compare": "compare",
    "list": "listing",
    "trace": "trace",
    "shrink": "shrink",
    "fill": "fill",
    "fuzz": "fuzz",
    "forks": "forks",
    "fetch": "fetch",
    "bench": "bench",
    "import-chain": "import_chain",
    "diff": "diff",
    "coverage": "coverage",
    "extract": "extract",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        with importing():
            command: click.Command = import_module(f"ethfixtures.cli.{COMMANDS[cmd_name]}").command
        return command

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
    if wanted:
        from ethfixtures.cli.version import version_text

        click.echo(f"ethfixtures {version_text()}")
        context.exit()


@click.group("ethfixtures", _LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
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
