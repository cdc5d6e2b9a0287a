"""Matchers as TOML files, among them the default one."""

import os
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from attrs import evolve

from ethfixtures.models.arguments import require
from ethfixtures.models.config import Config
from ethfixtures.models.converter import structure_strictly
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.rules import Rule
from ethfixtures.verifiers.options import Options

VERSION = 1


def load_matcher(path: str | os.PathLike[str]) -> Matcher:
    """Read a matcher file, or the shipped one of a client, such as `go-stablenet`.

    A fault in it is a ValueError that names the file and the place.
    """
    from ethfixtures.suite.matching.matcher_schema import checked

    shipped = Path(__file__).with_name("clients") / f"{Path(path).name}.toml"
    if not Path(path).is_file() and os.fspath(path) == shipped.stem and shipped.exists():
        return Matcher(tuple(evolve(rule, default=True) for rule in load_matcher(shipped).rules))
    try:
        table = _table(Path(path).read_text(encoding="utf-8-sig"))
        if str(table.get("version")) != str(VERSION):
            raise ValueError(f"we read matcher files that begin with `version = {VERSION}`")
        return _matcher(checked(table))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None


def _table(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # Quoted, the place shows what an editor hides, such as a no-break space.
        place = re.search(r"line (\d+), column (\d+)", str(error))
        near = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:20] if place else ""
        raise ValueError(f"{error}, at {near!r}" if near else str(error)) from None


def _matcher(table: dict[str, Any]) -> Matcher:
    matcher = Matcher(defaults=table.get("defaults", True))
    for kind in "skip_load", "skip_foreign", "skip_failed", "slow", "run_only", "fails":
        for entry in table.get(kind, ()):
            matcher = getattr(matcher, kind)(**entry)
    for each in table.get("config", ()):
        matcher = matcher.config(each.get("pattern", ""), each["config"], file=each.get("file", ""))
    return matcher


@cache
def default_matcher() -> Matcher:
    """What is known of the published suites: every file in `defaults/`."""
    rules: list[Rule] = []
    for path in sorted(Path(__file__).with_name("defaults").glob("*.toml")):
        table = _table(path.read_text(encoding="utf-8"))
        for entry in table.get("config", ()):
            entry["config"] = structure_strictly(Config, entry["config"])
        rules += (evolve(rule, default=True) for rule in _matcher(table).rules)
    return Matcher(tuple(rules), defaults=False)


def rules_of(matcher: Matcher, options: Options) -> tuple[Rule, ...]:
    """The rules that a run goes by. A config that the caller gives wins over a default one."""
    require("matcher", matcher, Matcher, "a Matcher, which `load_matcher` reads from a file")
    require("options", options, Options, "an Options")
    defaults = default_matcher().rules if matcher.defaults else ()
    kept = (rule for rule in defaults if options.config is None or rule.kind != "config")
    return (*matcher.rules, *kept)
