"""`ethfixtures-evm`, which stands in for the `evm` command of geth and of go-stablenet."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any

import click

from ethfixtures.cli.process import mend_inheritance
from ethfixtures.cli.startup import importing

_ALIASES = {"transition": "t8n", "transaction": "t9n"}
_Decorator = Callable[[Any], Any]


class _GoGroup(click.Group):
    """Reads flags as Go does: one dash or two, and a switch may be given `=true` or `=false`.

    The two clients put some flags before the subcommand and some after, so any may stand anywhere.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        mend_inheritance()
        words = list(self._respelled(iter(args)))
        if name := next((word for word in words if not word.startswith("-")), None):
            words.remove(name)
            words.insert(0, _ALIASES.get(name, name))
        with _exiting_with_1():
            return super().parse_args(ctx, words)

    def invoke(self, ctx: click.Context) -> object:
        with _exiting_with_1():
            return super().invoke(ctx)

    def _respelled(self, words: Iterator[str]) -> Iterator[str]:
        options = {
            name: option
            for command in self.commands.values()
            for option in command.params
            if isinstance(option, click.Option)
            for name in (*option.opts, *option.secondary_opts)
        }
        for word in words:
            name, equals, value = word.partition("=")
            name = name if name.startswith("--") else f"-{name}"
            option = options.get(name)
            if word == "--":
                yield from (word, *words)
            elif option is None or option.is_flag:
                yield word if option is None else name + equals + value
            elif equals or option.type is click.BOOL:
                yield f"{name}={value if equals else 'true'}"
            else:
                following = next(words, None)
                yield name if following is None else f"{name}={following}"


@contextmanager
def _exiting_with_1() -> Iterator[None]:
    """As geth does after a wrong call, where click would give 2."""
    try:
        yield
    except click.UsageError as error:
        error.show()
        sys.exit(1)


class _ListingForks(click.Command):
    """execution-specs looks for a fork's name in the help, to learn whether we have it."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from ethfixtures.forks.names import ALIASES, FORKS

        with formatter.section("Forks"):
            formatter.write_text(", ".join([*FORKS, *ALIASES]))


def _switch(*names: str, default: bool = False, **settings: Any) -> _Decorator:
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


def _together(*options: _Decorator) -> _Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def _ignored(switches: str, others: str = "") -> _Decorator:
    unseen: dict[str, Any] = {"expose_value": False, "hidden": True}
    switched = (
        _switch(f"--{name}", re.sub(r"\W", "_", name), **unseen) for name in switches.split()
    )
    valued = (
        click.option(f"--{name}", name.replace(".", "_"), **unseen) for name in others.split()
    )
    return _together(*switched, *valued)


def _place(flag: str, default: str, choices: str) -> _Decorator:
    name = flag.replace(".", "_")
    text = f"A file, or {choices}."
    return click.option(
        f"--{flag}", name, default=default, show_default=True, metavar="PATH", help=text
    )


def number(text: str | int) -> int:
    """In any base that Go reads. click shows this function's name for a wrong one."""
    return int(str(text), 0)


_NUMBER: dict[str, Any] = {"type": number, "metavar": "N"}
_version = click.option(
    "-v",
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version.",
)
_common = _together(
    _version,
    _ignored(
        "log.compress log.json log.rotate",
        "verbosity vmodule log.file log.format log.maxage log.maxbackups log.maxsize log.vmodule",
    ),
)
_eip7610 = click.option(
    "--eip7610/--no-eip7610",
    default=None,
    help="A creation over bare storage collides, or wipes it.",
)
_rules = _together(
    click.option("--state.fork", "fork", default="GrayGlacier", show_default=True, metavar="NAME"),
    click.option("--state.chainid", "chain_id", default=1, show_default=True, **_NUMBER),
)
_runner = _together(
    click.argument("paths", nargs=-1, metavar="[PATH]..."),
    click.option(
        "--run", "pattern", default="", metavar="REGEX", callback=_pattern, help="Only these tests."
    ),
    click.option("--statetest.fork", "fork", default="", metavar="NAME", help="Only this fork."),
    click.option(
        "--statetest.index", "index", default=-1, metavar="N", help="Only this case of each fork."
    ),
    click.option("--workers", default=1, metavar="N", help="Files at a time; 0 for one a core."),
    _switch("--trace", "--json", "--machine", "trace", help="Print JSON traces to standard error."),
    click.option(
        "--trace.format", "form", type=click.Choice(["json"]), expose_value=False, hidden=True
    ),
    _switch("--trace.nomemory", "--nomemory", "no_memory", default=True, help="=false shows it."),
    _switch(
        "--trace.noreturndata", "--noreturndata", "no_data", default=True, help="=false shows it."
    ),
    _switch("--trace.nostack", "--nostack", "no_stack", help="Leave the stack out of traces."),
    _switch("--dump", help="Add the final state to each result."),
    _switch("--bench", help="Time each state test, from its pre-state to its root."),
    _switch("--human", help="Print a line for each result, not JSON."),
    _switch("--fuzz", "one_by_one", help="Print an array for each result, as it comes."),
    _eip7610,
    # JSON traces have no storage, and the rest choose among geth's ways to the same result.
    _ignored("debug nostorage trace.nostorage bal-sequential bal-withhold cache.noprecompile"),
    _common,
)


@click.group(
    "ethfixtures-evm", _GoGroup, context_settings={"help_option_names": ["-h", "--help", "-help"]}
)
@_version
def main() -> None:
    """Stand in for geth's `evm`, with its flags, output and exit codes."""


def _run_tests(
    *,
    paths: Sequence[str],
    index: int,
    trace: bool,
    no_memory: bool,
    no_data: bool,
    no_stack: bool,
    **settings: Any,
) -> None:
    with importing():
        from ethfixtures.cli.evm_session import Session
        from ethfixtures.evm.trace_lines import TraceFormat
    shown = TraceFormat(stack=not no_stack, memory=not no_memory, return_data=not no_data)
    session = Session(
        kind=str(click.get_current_context().command.name).removesuffix("test"),
        index=None if index == -1 else index,
        shown=shown if trace else None,
        **settings,
    )
    sys.exit(session.run(paths))


for _name, _tests in ("state", "state"), ("block", "blockchain"), ("engine", "engine"):
    _help = f"Run {_tests} tests. Without a PATH, paths are read from standard input, one a line."
    main.command(f"{_name}test", help=_help)(_runner(partial(_run_tests)))


@main.command(cls=_ListingForks)
@_place("input.alloc", "alloc.json", "stdin")
@_place("input.env", "env.json", "stdin")
@_place("input.txs", "txs.json", "stdin. A .rlp file has an RLP list, as hex in quotes")
@_place("output.alloc", "alloc.json", "stdout or stderr")
@_place("output.result", "result.json", "stdout or stderr")
@_place("output.body", "", "stdout or stderr")
@click.option("--output.basedir", "folder", default="", metavar="PATH", help="For all files made.")
@_rules
@click.option(
    "--state.reward", "reward", default=0, help="The miner's, in wei; -1 for none.", **_NUMBER
)
@_switch("--trace", help="Write trace-INDEX-HASH.jsonl for each transaction.")
@_switch("--trace.memory", "memory", help="Show memory in traces.")
@_switch("--trace.returndata", "data", help="Show return data in traces.")
@_switch("--trace.nostack", "no_stack", help="Leave the stack out of traces.")
@_switch("--trace.callframes", "call_frames", help="Show where each call starts.")
@click.option("--trace.tracer", "tracer", default="", hidden=True)
@click.option("--opcode.count", "count_file", default="", metavar="PATH", help="Count opcodes.")
@click.option(
    "--as-eels/--as-geth",
    default=None,
    help="As EELS, an invalid block has a result with blockException, and a reward of 0 touches "
    "nothing.  [default: as geth, but for the call that execution-specs' fill makes]",
)
@_eip7610
@_ignored("", "trace.jsonconfig")
@_common
def t8n(*, trace: bool, memory: bool, data: bool, no_stack: bool, tracer: str, **rest: Any) -> None:
    """Run one block's transactions on a state, and leave out those that are invalid."""
    with importing():
        from ethfixtures.cli.evm_output import BAD_CONFIG, NumberedError
        from ethfixtures.cli.evm_transition import TransitionCall
        from ethfixtures.evm.trace_lines import TraceFormat
    if tracer:
        raise NumberedError(BAD_CONFIG, "failed instantiating tracer: there is only --trace")
    shown = TraceFormat(stack=not no_stack, memory=memory, return_data=data)
    inputs = {name: rest.pop(f"input_{name}") for name in ("alloc", "env", "txs")}
    outputs = {name: rest.pop(f"output_{name}") for name in ("alloc", "body", "result")}
    if rest["as_eels"] is None:  # `fill` takes no flags for us, and fails on exit 2.
        rest["as_eels"] = rest["count_file"] == "opcodes.json" and {*inputs.values()} == {"stdin"}
    TransitionCall(inputs=inputs, outputs=outputs, shown=shown if trace else None, **rest).run()


@main.command(cls=_ListingForks)
@_place("input.txs", "txs.json", "stdin. A file's name must end in .rlp")
@_rules
@_common
def t9n(*, input_txs: str, fork: str, chain_id: int) -> None:
    """Check transactions without a state, and give each one's sender, hash and intrinsic gas."""
    with importing():
        from ethfixtures.cli.evm_transition import check_transactions
    check_transactions(input_txs, fork, chain_id)


if __name__ == "__main__":
    main()
