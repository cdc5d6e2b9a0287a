"""Matchers as TOML files, among them the default one."""

import os
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated

from attrs import asdict, define, evolve

from ethfixtures.models import scalars
from ethfixtures.models.arguments import require
from ethfixtures.models.config import Config
from ethfixtures.models.converter import structure_strictly
from ethfixtures.models.layout import Key, Number, Spelling
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.rules import Rule
from ethfixtures.verifiers.options import Options

VERSION = 1


def _claims(value: object, _: object) -> tuple[str, ...]:
    return tuple(map(scalars.text, value if isinstance(value, list) else [value]))


# Every run defines these, so they go without the methods that attrs takes time to build.
@define(kw_only=True, slots=False, eq=False, repr=False)
class _Only:
    pattern: str


@define(kw_only=True, slots=False, eq=False, repr=False)
class _Entry:
    pattern: str = ""
    file: str = ""
    reason: str = ""


@define(kw_only=True, slots=False, eq=False, repr=False)
class _Conditional(_Entry):
    ids: tuple[str, ...] = ()
    info: str = ""
    with_code: Annotated[str, Key("with_code")] = ""
    without_code: Annotated[str, Key("without_code")] = ""


@define(kw_only=True, slots=False, eq=False, repr=False)
class _Failure(_Conditional):
    claim: Annotated[tuple[str, ...], Spelling(_claims, list)] = ()
    status: str = "fail"
    lenient: bool = False
    expected: str | None = None
    found: str | None = None


@define(kw_only=True, slots=False, eq=False, repr=False)
class _Configured(_Entry):
    config: Config


@define(kw_only=True, slots=False, eq=False, repr=False)
class _Document:
    version: Number
    defaults: bool = True
    skip_load: Annotated[tuple[_Conditional, ...], Key("skip_load")] = ()
    skip_foreign: Annotated[tuple[_Entry, ...], Key("skip_foreign")] = ()
    skip_failed: Annotated[tuple[_Conditional, ...], Key("skip_failed")] = ()
    slow: tuple[_Conditional, ...] = ()
    run_only: Annotated[tuple[_Only, ...], Key("run_only")] = ()
    fails: tuple[_Failure, ...] = ()
    config: tuple[_Configured, ...] = ()


def load_matcher(path: str | os.PathLike[str]) -> Matcher:
    """Read a matcher file, or the shipped one of a client, such as `go-stablenet`.

    A fault in it is a ValueError that names the file and the place.
    """
    shipped = Path(__file__).with_name("clients") / f"{Path(path).name}.toml"
    if not Path(path).is_file() and os.fspath(path) == shipped.stem and shipped.exists():
        return Matcher(tuple(evolve(rule, default=True) for rule in load_matcher(shipped).rules))
    try:
        table = _table(Path(path).read_text(encoding="utf-8-sig"))
        if str(table.get("version")) != str(VERSION):
            raise ValueError(f"we read matcher files that begin with `version = {VERSION}`")
        return _matcher(structure_strictly(_Document, table))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None


def _table(text: str) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # Quoted, the place shows what an editor hides, such as a no-break space.
        place = re.search(r"line (\d+), column (\d+)", str(error))
        near = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:20] if place else ""
        raise ValueError(f"{error}, at {near!r}" if near else str(error)) from None


def _matcher(document: _Document) -> Matcher:
    matcher = Matcher(defaults=document.defaults)
    for kind in "skip_load", "skip_foreign", "skip_failed", "slow", "run_only", "fails":
        for entry in getattr(document, kind):
            matcher = getattr(matcher, kind)(**asdict(entry))
    for each in document.config:
        matcher = matcher.config(each.pattern, each.config, file=each.file)
    return matcher


@cache
def default_matcher() -> Matcher:
    """What is known of the published suites: every file in `defaults/`."""
    paths = sorted(Path(__file__).with_name("defaults").glob("*.toml"))
    rules = (rule for path in paths for rule in load_matcher(path).rules)
    return Matcher(tuple(evolve(rule, default=True) for rule in rules), defaults=False)


def rules_of(matcher: Matcher, options: Options) -> tuple[Rule, ...]:
    """The rules that a run goes by. A config that the caller gives wins over a default one."""
    require("matcher", matcher, Matcher, "a Matcher, which `load_matcher` reads from a file")
    require("options", options, Options, "an Options")
    defaults = default_matcher().rules if matcher.defaults else ()
    kept = (rule for rule in defaults if options.config is None or rule.kind != "config")
    return (*matcher.rules, *kept)
