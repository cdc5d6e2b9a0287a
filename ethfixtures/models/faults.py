"""What cattrs's detailed validation found, with each thing at its path in the JSON."""

from collections.abc import Iterator
from typing import Any, Final

from cattrs.errors import ClassValidationError, ForbiddenExtraKeysError, IterableValidationError

from ethfixtures.models.keys import keys_of, meant_for

_FAULTS_SHOWN: Final = 5
_KEY_SHOWN: Final = 80


def member_path(path: str, key: str) -> str:
    """Keys are users' text, so any but a short and printable one is cut and quoted."""
    if len(key) > _KEY_SHOWN:
        key = key[:_KEY_SHOWN] + "..."
    if not key or not key.isprintable():
        return f"{path}[{key!r}]"
    return f"{path}.{key}" if path and key[0] != "[" else path + key


def unknown_keys(error: Exception, value: object, path: str) -> list[str]:
    """The paths of the unknown keys. If there is any other fault, a ValueError names them all."""
    found = list(_leaves(error, value, path))
    faults = [f"{where}: {words}" if where else words for where, words in found if words]
    if faults:
        hidden = len(faults[_FAULTS_SHOWN:])
        raise ValueError("; ".join(faults[:_FAULTS_SHOWN]) + f"; and {hidden} more" * (hidden > 0))
    return [where for where, _ in found]


def _leaves(error: Exception, value: Any, path: str) -> Iterator[tuple[str, str]]:
    """Each fault's path and cause. An unknown key has no cause."""
    if isinstance(error, ClassValidationError):
        yield from _of_model(error, value, path)
    elif isinstance(error, IterableValidationError):
        for cause, item in error.group_exceptions()[0]:
            key = item.index if isinstance(item.index, str) else f"[{item.index}]"
            yield from _leaves(cause, value[item.index], member_path(path, key))
    elif isinstance(error, ValueError):
        yield path, str(error)
    else:
        raise error


def _of_model(error: ClassValidationError, value: object, path: str) -> Iterator[tuple[str, str]]:
    """cattrs names fields. The JSON is followed alongside, for the keys as the file spells them."""
    keys = keys_of(error.cl)
    members = keys.members(value)
    in_fields, own = error.group_exceptions()
    extra = next((it.extra_fields for it in own if isinstance(it, ForbiddenExtraKeysError)), set())
    absent = keys.absent(members) if extra else ()
    strangers = {key: meant_for(key, absent) for key in members if key in extra}
    for cause, note in in_fields:
        field = next(each for each in keys.fields if each.name == note.name)
        owned = keys.owned(field, members)
        if field.is_spread(owned):
            parts = {keys.owner(key, item)[0]: item for key, item in owned.items()}
            yield from _leaves(cause, parts, path)
        elif not owned:
            if field.key not in strangers.values():
                yield member_path(path, field.key), "missing"
        else:
            key = max(owned, key=lambda each: owned[each] is not None)
            yield from _leaves(cause, owned[key], member_path(path, key))
    for key, meant in strangers.items():
        if meant is None:
            yield member_path(path, key), ""
        else:  # Passing it over would drop a claim or a setting.
            yield member_path(path, meant), f"missing (is it misspelt as {key!r:.80}?)"
    if not extra:
        yield from (leaf for cause in own for leaf in _leaves(cause, value, path))
