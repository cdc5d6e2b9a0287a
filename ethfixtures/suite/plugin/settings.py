"""From pytest's command line and settings file to the job that the plugin runs."""

from pathlib import Path

import pytest

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.suite.inputs.fork_files import split_name
from ethfixtures.suite.job import DEFAULT_TIMEOUT, Job, options_named
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import load_matcher, rules_of
from ethfixtures.suite.matching.selection import Selection


def job_of(config: pytest.Config) -> Job:
    options = options_named(
        _text(config, "engine") or BUILT_IN.name,
        _is_on(config, "any_reason"),
        _eip7610(config),
        _fork_files(config),
    )
    matcher = load_matcher(path) if (path := _matcher_file(config)) else Matcher()
    return Job(
        rules=rules_of(matcher, options),
        selection=Selection(
            forks=_names(config, "fork"), exclude_forks=_names(config, "exclude_fork")
        ),
        schemes=_text(config, "schemes") or DEFAULT_SCHEME,
        options=options,
        timeout=float(_text(config, "timeout") or DEFAULT_TIMEOUT),
    )


def rerun_flags(config: pytest.Config) -> list[str]:
    """What `ethfixtures run` must be told in order to give the same results."""
    values = [
        ("--matcher", _matcher_file(config)),
        *(("--fork-file", each) for each in _fork_files(config)),
        ("--engine", _text(config, "engine")),
        ("--timeout", _text(config, "timeout")),
    ]
    switches = {
        "--any-reason": _is_on(config, "any_reason"),
        "--eip7610": _eip7610(config) is True,
        "--no-eip7610": _eip7610(config) is False,
    }
    return [
        *(word for flag, value in values if value for word in (flag, value)),
        *(flag for flag, is_on in switches.items() if is_on),
    ]


def listed_roots(config: pytest.Config) -> list[Path]:
    return [_beside_settings(config, path) for path in config.getini("ethfixtures")]


def draft_formats(config: pytest.Config) -> list[str]:
    formats, known = _names(config, "format"), ("state", "blockchain", "engine", "transaction")
    for name in set(formats).difference(known):
        raise pytest.UsageError(f"ethfixtures: the formats are {', '.join(known)}, not {name!r}")
    return formats


def _setting(config: pytest.Config, name: str) -> object:
    return config.getoption(f"ethfixtures_{name}") or config.getini(f"ethfixtures_{name}")


def _text(config: pytest.Config, name: str) -> str:
    return str(_setting(config, name) or "")


def _names(config: pytest.Config, name: str) -> list[str]:
    values = _setting(config, name)
    assert isinstance(values, list)
    return [each.strip() for value in values for each in value.split(",") if each.strip()]


def _is_on(config: pytest.Config, name: str) -> bool:
    return bool(_setting(config, name))


def _eip7610(config: pytest.Config) -> bool | None:
    for read in (config.getoption, config.getini):
        collides, wipes = read("ethfixtures_eip7610"), read("ethfixtures_no_eip7610")
        if collides and wipes:
            raise ValueError("eip7610 and no_eip7610 cannot both be set")
        if collides or wipes:
            return bool(collides)
    return None


def _matcher_file(config: pytest.Config) -> str:
    path = _text(config, "matcher")
    if not path or config.getoption("ethfixtures_matcher"):
        return path
    return str(_beside_settings(config, path))


def _fork_files(config: pytest.Config) -> list[str]:
    settings = map(split_name, config.getini("ethfixtures_fork_file"))
    return config.getoption("ethfixtures_fork_file") or [
        f"{name + '=' if name else ''}{_beside_settings(config, path)}" for name, path in settings
    ]


def _beside_settings(config: pytest.Config, path: str) -> Path:
    return (config.inipath.parent if config.inipath else config.rootpath) / path
