"""`ethfixtures-evm`, which stands in for the `evm` command of geth and of go-stablenet."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from ethfixtures.cli.process import mend_inheritance
from ethfixtures.cli.startup import importing


class _GoCommand(click.Command):
    """Reads flags as Go does: one dash or two, and a switch may be given `=true` or `=false`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        mend_inheritance()
        try:
            return super().parse_args(ctx, list(self._respelled(iter(args))))
        except click.UsageError as error:
            error.show()
            ctx.exit(1)  # As geth does, where click would give 2.

    def _respelled(self, words: Iterator[str]) -> Iterator[str]:
        options = {name: option for option in self.params for name in option.opts}
        for word in words:
            name, equals, value = word.partition("=")
            name = name if name.startswith("--") else f"-{name}"
            option = options.get(name)
            if word == "--":
                yield from (word, *words)
            elif option is None or option.is_eager or option.secondary_opts:
                yield word if option is None else name
            elif equals or option.type is click.BOOL:
                yield f"{name}={value if equals else 'true'}"
            else:
                following = next(words, None)
                yield name if following is None else f"{name}={following}"


def _switch(*names: str, default: bool = False, **settings: Any) -> Callable[[Any], Any]:
    return click.option(
        *names, type=click.BOOL, is_flag=False, default=str(default), metavar="", **settings
    )


def _pattern(_: click.Context, __: click.Parameter, text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise click.BadParameter(f"not a regular expression: {error}") from None


def _print_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from ethfixtures.cli.version import version_text

        click.echo(f"evm version ethfixtures-{version_text()}")  # EEST looks for `evm version`.
        context.exit()


_IGNORED: dict[str, Any] = {"expose_value": False, "hidden": True}


@click.command(
    "ethfixtures-evm", _GoCommand, context_settings={"help_option_names": ["-h", "--help", "-help"]}
)
@click.argument("kind", type=click.Choice(["statetest", "blocktest"]))
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--run", default="", metavar="REGEX", callback=_pattern, help="Only these tests.")
@click.option("--statetest.fork", "fork", default="", metavar="NAME", help="Only this fork.")
@click.option(
    "--statetest.index", "index", default=-1, metavar="N", help="Only this subtest of each fork."
)
@_switch("--trace", "--json", "--machine", "trace", help="Print JSON traces to standard error.")
@click.option("--trace.format", "form", type=click.Choice(["json"]), **_IGNORED)
@_switch("--trace.nomemory", "--nomemory", "no_memory", default=True, help="=false shows memory.")
@_switch(
    "--trace.noreturndata",
    "--noreturndata",
    "no_return_data",
    default=True,
    help="=false shows return data.",
)
@_switch("--trace.nostack", "--nostack", "no_stack", help="Leave the stack out of traces.")
@_switch("--trace.nostorage", "--nostorage", "no_storage", **_IGNORED)  # JSON traces have none.
@_switch("--debug", **_IGNORED)
@click.option("--verbosity", type=int, **_IGNORED)
@_switch("--dump", help="Add the final state to each result.")
@_switch("--bench", help="Time each state test, from its pre-state to its root.")
@_switch("--human", help="Print a line for each result, not JSON.")
@click.option(
    "--eip7610/--no-eip7610",
    default=None,
    help="A creation over bare storage collides, or wipes it.",
)
@_switch("--fuzz", help="Print an array for each result, as it comes.")
@click.option(
    "-v",
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version.",
)
def main(
    *,
    kind: str,
    paths: Sequence[str],
    run: re.Pattern[str],
    fork: str,
    index: int,
    trace: bool,
    no_memory: bool,
    no_return_data: bool,
    no_stack: bool,
    dump: bool,
    bench: bool,
    human: bool,
    fuzz: bool,
    eip7610: bool | None,
) -> None:
    """Run state tests or blockchain tests, and print the results as geth's `evm` does.

    Without a PATH, paths are read from standard input, one a line. Flags may stand anywhere.
    After a failed test, statetest exits 0 and blocktest 1.
    """
    with importing():
        from ethfixtures.cli.evm_session import Session
        from ethfixtures.evm.trace_lines import TraceFormat
    shown = TraceFormat(stack=not no_stack, memory=not no_memory, return_data=not no_return_data)
    session = Session(
        is_state=kind == "statetest",
        pattern=run,
        fork=fork,
        index=None if index == -1 else index,
        shown=shown if trace else None,
        dump=dump,
        bench=bench,
        human=human,
        one_by_one=fuzz,
        eip7610=eip7610,
    )
    sys.exit(session.run(paths))


if __name__ == "__main__":
    main()
