"""Matchers as TOML files, among them the default one."""

import os
import tomllib
from functools import cache
from pathlib import Path

import msgspec
from attrs import evolve
from msgspec.structs import asdict

from ethfixtures.models.config import Config
from ethfixtures.models.converter import structure_part
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.rules import Rule
from ethfixtures.verifiers.options import Options

VERSION = 1


class _Only(msgspec.Struct, forbid_unknown_fields=True):
    pattern: str


class _Entry(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pattern: str = ""
    file: str = ""
    reason: str = ""


class _Failure(_Entry, kw_only=True):
    claim: str
    expected: str | None = None
    found: str | None = None


class _Configured(_Entry, kw_only=True):
    config: dict[str, object]


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    defaults: bool = True
    skip_load: tuple[_Entry, ...] = ()
    slow: tuple[_Entry, ...] = ()
    run_only: tuple[_Only, ...] = ()
    fails: tuple[_Failure, ...] = ()
    config: tuple[_Configured, ...] = ()


def load_matcher(path: str | os.PathLike[str]) -> Matcher:
    """Read a matcher file. A fault in it is a ValueError that names the file and the place."""
    try:
        table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        if table.get("version") != VERSION:
            raise ValueError(f"we read matcher files that begin with `version = {VERSION}`")
        return _matcher(msgspec.convert(table, _Document))
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise ValueError(f"{path}: {error}") from None


def _matcher(document: _Document) -> Matcher:
    matcher = Matcher(defaults=document.defaults)
    for entry in document.skip_load:
        matcher = matcher.skip_load(entry.pattern, entry.reason, file=entry.file)
    for entry in document.slow:
        matcher = matcher.slow(entry.pattern, entry.reason, file=entry.file)
    for only in document.run_only:
        matcher = matcher.run_only(only.pattern)
    for failure in document.fails:
        matcher = matcher.fails(**asdict(failure))
    for configured in document.config:
        config = _config(configured.config)
        matcher = matcher.config(configured.pattern, config, file=configured.file)
    return matcher


def _config(table: dict[str, object]) -> Config:
    config, unknown = structure_part(Config, msgspec.to_builtins(table), "config")
    if unknown:
        raise ValueError(f"unknown key {unknown[0]}")
    return config


@cache
def default_matcher() -> Matcher:
    """What is known of the published suites: every file in `defaults/`."""
    paths = sorted(Path(__file__).with_name("defaults").glob("*.toml"))
    rules = (rule for path in paths for rule in load_matcher(path).rules)
    return Matcher(tuple(evolve(rule, default=True) for rule in rules), defaults=False)


def rules_of(matcher: Matcher, options: Options) -> tuple[Rule, ...]:
    """The rules that a run goes by. A config that the caller gives wins over a default one."""
    defaults = default_matcher().rules if matcher.defaults else ()
    kept = (rule for rule in defaults if options.config is None or rule.kind != "config")
    return (*matcher.rules, *kept)
