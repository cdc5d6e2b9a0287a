"""Which JSON key belongs to which field of a model, in any dialect."""

import re
from functools import cache, lru_cache
from typing import Any, Final, NamedTuple

import attrs

from ethfixtures.models import scalars
from ethfixtures.models.layout import ATTACHED, EXPLICIT, QUIET, Key, Rest, Row, mark_of, marks


class Field(NamedTuple):
    name: str
    type: Any
    default: Any
    """`attrs.NOTHING` for a required field."""
    key: str
    """What cattrs finds it under: its usual key, its place in a row, or `<name>` for a `Rest`."""
    aliases: tuple[str, ...]
    rest: Rest | None
    is_quiet: bool
    """Whether it is left out when it has its default."""

    def omits(self, held: object) -> bool:
        """Whether this value goes without saying."""
        return self.is_quiet and held == self.default

    def is_spread(self, owned: dict[str, Any]) -> bool:
        """Whether these members, which it owns, are its parts and not its whole value."""
        is_whole = not owned or self.key.lower() in map(str.lower, owned)
        return self.key[0] == "<" or (self.rest is not None and not is_whole)


class Keys:
    def __init__(self, model: type) -> None:
        self.is_row: Final = issubclass(model, Row)
        written = [each for each in attrs.fields(model) if ATTACHED not in marks(each.type)]
        self.fields: Final = [self._field(at, each) for at, each in enumerate(written)]
        self.usual: Final = {each.key for each in self.fields}
        self.known: Final = {
            key.lower(): (key, each)
            for each in self.fields
            for key in (*reversed(each.aliases), each.key, *(each.rest.known if each.rest else ()))
        }
        """As in Go, the case of a key's letters means nothing."""
        self.has_dialects: Final = any(each.aliases or each.rest for each in self.fields)

    def _field(self, at: int, attribute: "attrs.Attribute[Any]") -> Field:
        name, kind = attribute.name, attribute.type
        key, rest = mark_of(Key, kind), mark_of(Rest, kind)
        first, *others = name.split("_")
        usual = f"[{at}]" if self.is_row else first + "".join(map(str.title, others))
        keys = key.names if key else (f"<{name}>" if rest else usual,)
        default: Any = attribute.default
        default = default.factory() if hasattr(default, "factory") else default
        is_quiet = QUIET in marks(kind) or (default is None and EXPLICIT not in marks(kind))
        return Field(name, kind, default, keys[0], keys[1:], rest, is_quiet)

    def members(self, value: object) -> dict[str, Any]:
        if self.is_row and not isinstance(value, dict):
            return {f"[{at}]": item for at, item in enumerate(scalars.items(value))}
        return scalars.members(value)

    def joined(self, members: dict[str, Any]) -> object:
        """The inverse of `members`."""
        if not self.is_row or not all(key.startswith("[") for key in members):
            return members
        length = max(int(key[1:-1]) for key in members) + 1
        return [members.get(f"[{at}]") for at in range(length)]

    def owner(self, key: str, item: object) -> tuple[str, Field | None]:
        """The key in its proper letter case, and its field."""
        if found := self.known.get(key.lower()):
            return found
        takers = (
            it for it in self.fields if it.rest and it.rest.takes and it.rest.takes(key, item)
        )
        return key, next(takers, None)

    def owned(self, field: Field, members: dict[str, Any]) -> dict[str, Any]:
        return {key: item for key, item in members.items() if self.owner(key, item)[1] is field}

    def arranged(self, value: object) -> dict[str, Any]:
        """Each member under its field's `key`. An optional one that is null is left out."""
        arranged: dict[str, Any] = {}
        rests: dict[str, dict[str, Any]] = {}
        for written, item in self.members(value).items():
            key, field = self.owner(written, item)
            if field is None:
                arranged[key] = item
            elif field.rest and key != field.key:
                _put(rests.setdefault(field.key, {}), key, item)
                if field.rest.known and key not in field.rest.known:
                    arranged[key] = item
            elif item is not None or field.default is attrs.NOTHING:
                _put(arranged, field.key, item)
        for key, rest in rests.items():
            _put(arranged, key, rest)
        return arranged

    def absent(self, members: dict[str, Any]) -> tuple[str, ...]:
        """The known keys that an unknown one could have been meant for."""
        given = {key.lower() for key in members}
        filled = {self.known[key][1].name for key in given & self.known.keys()}
        return tuple(
            key
            for folded, (key, field) in self.known.items()
            if key[0] not in "<[" and folded not in given
            if field.rest or field.name not in filled
        )


def _put(members: dict[str, Any], key: str, item: object) -> None:
    if key in members:
        raise ValueError(f"{key} is given under two names")
    members[key] = item


@lru_cache(maxsize=1024)
def meant_for(key: str, candidates: tuple[str, ...]) -> str | None:
    """The candidate that is a slip away: one for a short key, two for a long one.

    Another number or one word more makes another key, and `//` or `_` starts a comment.
    """
    from difflib import SequenceMatcher

    letters = re.sub(r"[-_\s]", "", key.lower())
    best, least = None, 5
    for candidate in () if key.startswith(("//", "_")) else candidates:
        known = candidate.lower().replace("_", "")
        if abs(len(letters) - len(known)) > 2 or _number(letters) != _number(known):
            continue
        total = len(letters) + len(known)
        unmatched = round(total * (1 - SequenceMatcher(None, letters, known).ratio()))
        if unmatched < least and unmatched <= total * (0.25 if unmatched <= 2 else 0.15):
            best, least = candidate, unmatched
    return best


def _number(key: str) -> list[str]:
    return re.findall(r"(?:eip|bpo)\d+", key)


keys_of: Final = cache(Keys)
