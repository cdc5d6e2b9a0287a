"""Which JSON key belongs to which field of a model, in any dialect."""

from functools import cache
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

    def omits(self, held: object) -> bool:
        """Whether this value goes without saying."""
        is_quiet = QUIET in marks(self.type) or (held is None and EXPLICIT not in marks(self.type))
        return is_quiet and held == self.default


class Keys:
    def __init__(self, model: type) -> None:
        self.is_row: Final = issubclass(model, Row)
        written = [each for each in attrs.fields(model) if ATTACHED not in marks(each.type)]
        self.fields: Final = [self._field(at, each) for at, each in enumerate(written)]
        self.known: Final = {key: each for each in self.fields for key in (each.key, *each.aliases)}
        self.usual: Final = {each.key for each in self.fields}
        self.rests: Final = [(each.rest, each) for each in self.fields if each.rest]

    def _field(self, at: int, attribute: "attrs.Attribute[Any]") -> Field:
        name, kind = attribute.name, attribute.type
        key, rest = mark_of(Key, kind), mark_of(Rest, kind)
        first, *others = name.split("_")
        usual = f"[{at}]" if self.is_row else first + "".join(map(str.title, others))
        keys = key.names if key else (f"<{name}>" if rest else usual,)
        default: Any = attribute.default
        default = default.factory() if hasattr(default, "factory") else default
        return Field(name, kind, default, keys[0], keys[1:], rest)

    def members(self, value: object) -> dict[str, Any]:
        if self.is_row:
            return {f"[{at}]": item for at, item in enumerate(scalars.items(value))}
        return scalars.members(value)

    def joined(self, members: dict[str, Any]) -> object:
        """The inverse of `members`."""
        if not self.is_row:
            return members
        length = max(int(key[1:-1]) for key in members) + 1
        return [members.get(f"[{at}]") for at in range(length)]

    def owner(self, key: str, item: object) -> Field | None:
        found = self.known.get(key)
        return found or next((field for rest, field in self.rests if rest.takes(key, item)), None)

    def owned(self, field: Field, members: dict[str, Any]) -> dict[str, Any]:
        return {key: item for key, item in members.items() if self.owner(key, item) is field}

    def arranged(self, value: object) -> dict[str, Any]:
        """Each member under its field's `key`. An optional one that is null is left out."""
        arranged: dict[str, Any] = {}
        for key, item in self.members(value).items():
            field = self.owner(key, item)
            if field is None:
                arranged[key] = item
            elif field.rest:
                arranged.setdefault(field.key, {})[key] = item
            elif item is not None or field.default is attrs.NOTHING:
                if field.key in arranged:
                    raise ValueError(f"{field.key} is given under two names")
                arranged[field.key] = item
        return arranged


keys_of: Final = cache(Keys)
