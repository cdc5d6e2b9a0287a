"""Clients differ in which forks they have, and in what they call them."""

from collections.abc import Callable

from ethfixtures.engines.client.answers import Answer
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.forks.names import ALIASES


def under_known_name(fork: str, ask: Callable[[str], Answer]) -> tuple[str, Answer]:
    """Ask under each name of the fork in turn: go-stablenet knows Paris only as Merge."""
    names = [fork]
    for alias, usual in ALIASES.items():
        names += [fork.replace(alias, usual), fork.replace(usual, alias)]
    for name in dict.fromkeys(names):
        answer = ask(name)
        if answer.passed or "unsupported fork" not in (answer.error or ""):
            return name, answer
    raise UnsupportedCaseError(f"the client has no fork {fork}")
