"""What a client's error texts mean: a rule that was broken, or something that it cannot do."""

import re
import tomllib
from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import TypeVar

from attrs import evolve, field, frozen

from ethfixtures.engines.errors import ClientError, UnsupportedCaseError
from ethfixtures.engines.protocol import Execution, RootedWorld
from ethfixtures.forks.names import ALIASES
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.hashing import EMPTY_LIST_HASH

T = TypeVar("T")

Reasons = tuple[tuple[re.Pattern[str], frozenset[Rejection]], ...]

_NAMED = re.compile(r"\b(?:Transaction|Block)Exception\.([A-Z0-9_]+)")
_NO_FORK = re.compile("unsupported fork|Unsupported state fork|unknown (revision|fork|EIP)")


class NoSuchForkError(ClientError):
    """The client does not know the fork by the name that it was given."""


@frozen
class Wording:
    reasons: Reasons = ()
    unsupported: tuple[tuple[re.Pattern[str], str], ...] = ()
    own_reasons: Reasons = ()  # The user's, which win where they match.
    # The name by which the client has been found to know a fork, or None if by none.
    spellings: dict[str, str | None] = field(factory=dict, init=False, eq=False)

    def extended(self, reasons: Mapping[str, str], unsupported: Mapping[str, str]) -> "Wording":
        more = tuple((_pattern(text), reason) for text, reason in unsupported.items())
        return evolve(self, own_reasons=_reasons(reasons), unsupported=more + self.unsupported)

    def rules_in(self, text: str) -> frozenset[Rejection]:
        """Every rule that the text can stand for. It is empty if the text is not mapped."""
        self.refuse(text)
        if own := _matching(self.own_reasons, text):
            return own
        names = [name for name in _NAMED.findall(text) if name in Rejection.__members__]
        return _matching(self.reasons, text).union(Rejection[name] for name in names)

    def rules_in_block(self, text: str) -> frozenset[Rejection]:
        """Fixtures blame the block too for a transaction that has no room in it."""
        rules = self.rules_in(text)
        is_full = Rejection.GAS_ALLOWANCE_EXCEEDED in rules
        return rules | {Rejection.GAS_USED_OVERFLOW} if is_full else rules

    def rejection(self, text: str, world: RootedWorld) -> Execution:
        """What became of a transaction that the client rejected in these words."""
        return Execution(
            world=world,
            rejected=True,
            reasons=self.rules_in(text),
            error=text,
            bare_logs_hash=EMPTY_LIST_HASH,
        )

    def refuse(self, text: str) -> None:
        """Raise if the text says that the client cannot do what it was asked."""
        if _NO_FORK.search(text):
            raise NoSuchForkError(text)
        for pattern, reason in self.unsupported:
            if pattern.search(text):
                raise UnsupportedCaseError(reason)

    def under_known_name(self, fork: str, ask: Callable[[str], T]) -> T:
        """Ask under each name of the fork in turn: go-stablenet knows Paris only as Merge."""
        for name in self._names(fork):
            try:
                answer = self._asked(ask, name)
            except NoSuchForkError:
                continue
            self.spellings[fork] = name
            return answer
        self.spellings[fork] = None
        raise UnsupportedCaseError(f"the client has no fork {fork}")

    def _asked(self, ask: Callable[[str], T], name: str) -> T:
        try:
            return ask(name)
        except ClientError as error:
            self.refuse(str(error))
            raise

    def _names(self, fork: str) -> list[str]:
        if fork in self.spellings:
            return list(filter(None, [self.spellings[fork]]))
        names = [fork]
        for alias, usual in ALIASES.items():
            names += [fork.replace(alias, usual), fork.replace(usual, alias)]
        return list(dict.fromkeys(names))


def shipped_wording(name: str) -> Wording:
    tables = tomllib.loads((files(__package__) / "wordings" / f"{name}.toml").read_text("utf-8"))
    limits = tuple((_pattern(text), why) for text, why in tables.get("unsupported", {}).items())
    return Wording(_reasons(tables["reasons"]), limits)


def _reasons(table: Mapping[str, str]) -> Reasons:
    return tuple(
        (_pattern(text), frozenset(map(_rejection, names.split("|"))))
        for text, names in table.items()
    )


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise ValueError(f"{text!r} is no regular expression: {error}") from None


def _rejection(name: str) -> Rejection:
    bare = name.strip().rpartition(".")[2]
    if bare not in Rejection.__members__:
        from difflib import get_close_matches

        near = get_close_matches(bare.upper(), Rejection.__members__, 1)
        raise ValueError(f"no rejection is named {bare!r}" + "".join(f"; try {n}" for n in near))
    return Rejection[bare]


def _matching(reasons: Reasons, text: str) -> frozenset[Rejection]:
    return frozenset(rule for pattern, rules in reasons if pattern.search(text) for rule in rules)
