"""The options that subcommands share.

Each decorator here adds a group of options to a command, and hands it one finished value for them.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import wraps
from importlib.util import find_spec
from inspect import signature
from typing import IO, Any, NamedTuple

import click

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.errors import UnknownEngineError
from ethfixtures.forks.fork import Fork
from ethfixtures.state.scheme import DEFAULT_SCHEME, schemes_named
from ethfixtures.suite.inputs.fork_files import forks_in
from ethfixtures.suite.inputs.source import located
from ethfixtures.suite.job import DEFAULT_TIMEOUT, options_named
from ethfixtures.suite.matching.identity import Origins
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import load_matcher
from ethfixtures.suite.matching.selection import Selection
from ethfixtures.suite.pieces import file_of
from ethfixtures.suite.reports.lines import outcomes
from ethfixtures.suite.reports.wording import ACCEPTED, printable
from ethfixtures.verifiers.results import Case, case_id

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

# The options that change a result, and so belong in the command that reruns it.
_SHAPING = (
    "engine",
    "any_reason",
    "eip7610",
    "fork_files",
    "matchers",
    "no_default_matcher",
    "timeout",
)


class Target(NamedTuple):
    paths: tuple[str, ...]
    selection: Selection


@contextmanager
def wrong_call(*errors: type[Exception]) -> Iterator[None]:
    """Turn these errors into a message and exit code 2."""
    try:
        yield
    except errors as error:
        raise click.UsageError(printable(str(error))) from None


def group(name: str, *options: Decorator) -> Callable[[Callable[..., object]], Decorator]:
    """Make a decorator of a function whose parameters are those of the `options`."""

    def define(build: Callable[..., object]) -> Decorator:
        parameters = signature(build).parameters

        def decorate(command: Command) -> Command:
            @wraps(command)
            def call(**given: Any) -> None:
                with wrong_call(ValueError, OSError, UnknownEngineError):
                    value = build(*map(given.pop, parameters))
                command(**given, **{name: value})

            decorated: Command = call
            for option in reversed(options):
                decorated = option(decorated)
            return decorated

        return decorate

    return define


exclude_fork_option = click.option(
    "--exclude-fork",
    "exclude_forks",
    multiple=True,
    metavar="NAME",
    help="Leave out this fork or range, and the transitions to and from it.",
)


def _duration(_: click.Context, __: click.Parameter, length: float | None) -> float | None:
    if length is not None and not 0 < length <= 1e9:  # Click's own range lets NaN through.
        raise click.BadParameter("it must be above 0, and at most 1e9")
    return length


def timeout_option(what: str, default: float = DEFAULT_TIMEOUT) -> Decorator:
    return click.option(
        "--timeout",
        type=float,
        default=default,
        callback=_duration,
        show_default=True,
        metavar="SECONDS",
        help=f"The limit for {what}.",
    )


def minutes_option(effect: str, default: float | None = None) -> Decorator:
    return click.option(
        "--minutes",
        type=float,
        default=default,
        callback=_duration,
        show_default=True,
        metavar="N",
        help=effect,
    )


jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Workers.  [default: one a core]"
)

reference_option = click.option(
    "--reference",
    default=BUILT_IN.name,
    show_default=True,
    metavar="NAME",
    help="What computes the expected values.",
)


@group(
    "target",
    click.argument("paths", nargs=-1, metavar="PATH..."),
    click.option("--examples", is_flag=True, help="Take the fixtures that ethfixtures comes with."),
    click.option("--run", default="", metavar="REGEX", help="Only cases whose name or id matches."),
    click.option("--id", "ids", multiple=True, metavar="ID", help="Only this case, test or file."),
    click.option(
        "--fork", "forks", multiple=True, metavar="NAME", help="Only this fork, or Cancun..Osaka."
    ),
    exclude_fork_option,
    click.option(
        "--format", "formats", multiple=True, metavar="NAME", help="Only this format, e.g. state."
    ),
    click.option("--shard", default="1/1", metavar="I/N", help="Only the Ith of N shares, from 1."),
    click.option("--short", is_flag=True, help="Skip slow cases."),
    click.option(
        "--rerun", type=click.File("rb"), metavar="REPORT", help="Only what failed in this report."
    ),
)
def target_options(
    paths: Sequence[str],
    examples: bool,
    run: str,
    ids: Sequence[str],
    forks: Sequence[str],
    exclude_forks: Sequence[str],
    formats: Sequence[str],
    shard: str,
    short: bool,
    rerun: IO[bytes] | None,
) -> Target:
    if examples:
        paths = [*paths, _examples()]
    origins = None
    if rerun is not None:
        failed, origins = _failures(rerun, paths)
        ids = [*ids, *failed]
        if not ids:
            raise click.ClickException("nothing is selected: the report holds no failures")
    if paths and all(not os.path.exists(path) and file_of(path) for path in paths):
        paths, ids = (), [*ids, *paths]
    paths = paths or [file_of(id_) or located(id_.partition("::")[0]) for id_ in ids]
    if not paths:
        if not (fallback := os.environ.get("ETHFIXTURES_PATH")):
            raise ValueError("name at least one file, folder or archive, or try --examples")
        paths = [fallback]
    if missing := [path for path in paths if not os.path.lexists(path)]:
        raise ValueError(f"{missing[0]}: no such file or folder")
    if not (share := re.fullmatch(r"(\d+)/(\d+)", shard)):
        raise ValueError("a shard is written I/N, such as 1/4")
    selection = Selection(
        run=run,
        ids=ids,
        forks=listed(forks),
        exclude_forks=listed(exclude_forks),
        formats=listed(formats),
        shard=(int(share[1]), int(share[2])),
        short=short,
        origins=origins,
    )
    return Target(tuple(paths), selection)


def _failures(report: IO[bytes], paths: Sequence[str]) -> tuple[list[str], Origins | None]:
    """Their ids; and what finds them under `paths`, wherever the report's suite lay."""
    told = [
        (each.path, each.name, Case(each.fork, each.index), each.status not in ACCEPTED)
        for each in outcomes(report)
    ]
    ids = [
        case_id(path, name, case.fork, case.index) for path, name, case, failed in told if failed
    ]
    return ids, Origins(told, paths) if paths else None


def _examples() -> str:
    spec = find_spec("ethfixtures.examples")
    if spec is None or not spec.submodule_search_locations:
        raise ValueError("--examples needs an installed package; in a checkout, name `fixtures`")
    return next(iter(spec.submodule_search_locations))


def installed(named: str) -> str:
    """Outside a checkout, a path under `fixtures/` means the copy that the package has."""
    if os.path.lexists(named) or not named.startswith("fixtures/"):
        return named
    with suppress(ValueError):
        if os.path.exists(path := _examples() + named.removeprefix("fixtures")):
            return path
    return named


def listed(values: Sequence[str]) -> list[str]:
    """A stray comma is passed over. A wholly empty value is likely a variable that is not set."""
    if not all(value.strip(", ") for value in values):
        raise click.UsageError("an option that takes names is given an empty value")
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


@group(
    "matcher",
    click.option(
        "--matcher",
        "matchers",
        multiple=True,
        metavar="FILE",
        help="Add the skips, slow cases, known failures and configs of a file, or go-stablenet.",
    ),
    click.option("--no-default-matcher", is_flag=True, help="Leave out the default rules."),
)
def matcher_options(matchers: Sequence[str], no_default_matcher: bool) -> Matcher:
    return sum(map(load_matcher, matchers), Matcher(defaults=not no_default_matcher))


scheme_options = group(
    "schemes",
    click.option(
        "--schemes",
        default=DEFAULT_SCHEME.value,
        show_default=True,
        metavar="LIST",
        help="Storage variants: all, or some of hash/trie,hash/snap,path/trie,path/snap.",
    ),
)(lambda schemes: schemes_named(schemes))


fork_file_option = click.option(
    "--fork-file",
    "fork_files",
    multiple=True,
    metavar="[NAME=]FILE",
    help="Your own forks: a geth-style chain config or genesis, or a Python file that sets FORKS.",
)

eip7610_option = click.option(
    "--eip7610/--no-eip7610",
    default=None,
    help="A creation over bare storage collides, or wipes it. By default a case may follow either.",
)

fork_options = group("own", fork_file_option)(lambda fork_files: forks_in(fork_files))


@group(
    "own",
    click.option(
        "--no-eip7610",
        is_flag=True,
        expose_value=False,
        help="A creation over bare storage wipes it, as it always does here.",
    ),
    click.option(
        "--fork-file",
        "fork_files",
        multiple=True,
        metavar="FILE",
        help="Your own forks: a Python file that sets FORKS.",
    ),
)
def writing_fork_options(fork_files: Sequence[str]) -> tuple[Fork, ...]:
    own = forks_in(fork_files)
    forks = tuple(each for each in own if isinstance(each, Fork))
    if len(forks) < len(own):
        raise ValueError("tests are written for the forks of a Python file, not a chain config")
    return forks


@group(
    "contracts",
    click.option(
        "--contracts",
        "contract_paths",
        multiple=True,
        metavar="PATH",
        type=click.Path(exists=True),
        help="For WBFT chains: go-stablenet's systemcontracts/artifacts, or a genesis file that"
        " holds the contracts.  [default: stand-ins]",
    ),
)
def contracts_option(contract_paths: Sequence[str]) -> object:
    if not contract_paths:
        return None
    from ethfixtures.suite.inputs.contracts import load_contracts

    return load_contracts(*contract_paths)


engine_options = group(
    "options",
    click.option(
        "--engine", default=BUILT_IN.name, show_default=True, metavar="NAME", help="What to test."
    ),
    click.option("--any-reason", is_flag=True, help="Take any rejection for the one expected."),
    eip7610_option,
    fork_file_option,
)(options_named)


def shaping_flags() -> list[str]:
    """The options of this call that a rerun needs in order to give the same result."""
    context = click.get_current_context()
    flags = []
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if option.name in _SHAPING and source is click.core.ParameterSource.COMMANDLINE:
            given = context.params[option.name]
            for value in given if isinstance(given, tuple) else (given,):
                if isinstance(value, bool):
                    flags.append((option.opts if value else option.secondary_opts)[0])
                else:
                    flags += [option.opts[0], str(value)]
    return flags
