"""The pytest plugin's entry point. Pytest imports it everywhere, so it only declares options.

It must load under pytest 6 too, which has no `Parser`, `Config` or settings of the type "paths".
"""

import pytest


def pytest_addoption(parser: "pytest.Parser") -> None:
    group = parser.getgroup("ethfixtures", "Ethereum test fixtures")
    group.addoption(
        "--ethfixtures",
        action="store_true",
        help="collect the JSON files and archives under the paths given as Ethereum test fixtures,"
        " and the drafts of test modules",
    )
    parser.addini("ethfixtures", "paths under which fixtures are always collected", "args")
    for name, text in (
        ("matcher", "a TOML file of rules to add to the default ones"),
        ("schemes", "storage variants: all, or a list such as hash/trie,path/snap"),
        ("engine", "the engine to test"),
        ("timeout", "the limit for one case, in seconds"),
    ):
        group.addoption(f"--ethfixtures-{name}", metavar=name.upper(), help=text)
        parser.addini(f"ethfixtures_{name}", text)
    for name, text in (
        ("fork", "only these forks, or ranges such as Cancun..Osaka"),
        ("exclude_fork", "leave out these forks or ranges, and the transitions to and from them"),
        ("format", "the formats to run drafts in, such as state,engine; by default each its own"),
    ):
        flag = f"--ethfixtures-{name.replace('_', '-')}"
        group.addoption(flag, action="append", metavar="NAME", help=text)
        parser.addini(f"ethfixtures_{name}", text, "args")
    text = "your own forks: a chain config, a genesis, or a Python file that sets FORKS"
    group.addoption("--ethfixtures-fork-file", action="append", metavar="[NAME=]FILE", help=text)
    parser.addini("ethfixtures_fork_file", text, "linelist")
    for name, text in (
        ("any_reason", "take any rejection for the one expected"),
        ("eip7610", "a creation over bare storage must collide"),
        ("no_eip7610", "a creation over bare storage must wipe it"),
    ):
        group.addoption(f"--ethfixtures-{name.replace('_', '-')}", action="store_true", help=text)
        parser.addini(f"ethfixtures_{name}", text, "bool")


def pytest_configure(config: "pytest.Config") -> None:
    if config.getoption("ethfixtures") or config.getini("ethfixtures"):
        if not hasattr(pytest, "version_tuple"):  # New in 7.0.
            raise pytest.UsageError("ethfixtures needs pytest 7 or later")
        from ethfixtures.suite.plugin.drafts import DraftCollection
        from ethfixtures.suite.plugin.items import Collection

        collection = Collection(config)
        config.pluginmanager.register(collection, "ethfixtures-collection")
        config.pluginmanager.register(DraftCollection(collection, config), "ethfixtures-drafts")
