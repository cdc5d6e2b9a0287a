"""The JSON shape of an attrs model. cattrs generates the function that structures it."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Final, NamedTuple

import attrs
from cattrs import BaseConverter, override
from cattrs.gen import make_dict_structure_fn

from ethfixtures.models import scalars
from ethfixtures.models.containers import RepeatReader
from ethfixtures.models.findings import Findings, member_path
from ethfixtures.models.layout import Rest
from ethfixtures.models.shapes import ABSENT, Shape

HIDDEN: Final = "\0"
"""Starts the key under which cattrs is given a field that has no key in the file."""

SUPPLIED: Final = (HIDDEN + "name", HIDDEN + "path", HIDDEN + "origin")
"""The keys that the loader adds to a test's JSON before it is structured."""


class Field(NamedTuple):
    name: str
    keys: tuple[str, ...]
    shape: Shape
    default: Any
    """`attrs.NOTHING` for a required field."""
    rest: Rest | None
    writes_default: bool
    is_repeated: bool


@cache
def _converter() -> BaseConverter:
    return BaseConverter(detailed_validation=False)


def _structurer(model: type, fields: Sequence[Field]) -> scalars.Reader:
    overrides: dict[str, Any] = {
        name: override(rename=HIDDEN + name, struct_hook=scalars.unchanged)
        if HIDDEN + name in SUPPLIED
        else override(omit=True)
        for name in attrs.fields_dict(model)
    }
    for field in fields:
        read = RepeatReader(field.shape.read).read if field.is_repeated else field.shape.read
        overrides[field.name] = override(rename=field.keys[0], struct_hook=read)
    return make_dict_structure_fn(
        model,
        _converter(),
        _cattrs_forbid_extra_keys=True,
        _cattrs_use_linecache=False,
        **overrides,
    )


class Record(Shape):
    """A model written as an object."""

    def __init__(self, model: type, fields: Sequence[Field]) -> None:
        self.fields = fields
        self.by_key = {key: field for field in fields for key in field.keys}
        self.rests = [(field.rest.takes, field) for field in fields if field.rest]
        self.usual_keys = {field.keys[0] for field in fields}.union(SUPPLIED)
        self.has_rule = hasattr(model, "__attrs_post_init__")
        self.structure = _structurer(model, fields)
        has_dialects = self.rests or len(self.by_key) > len(fields)
        self.read = self._read_any_dialect if has_dialects else self.structure

    def _field_of(self, key: str, item: object) -> Field | None:
        if key in self.by_key or key in SUPPLIED:
            return self.by_key.get(key)
        return next((field for takes, field in self.rests if takes(key, item)), None)

    def _arrange(self, value: dict[str, Any]) -> dict[str, Any]:
        """Put each member under its field's usual key."""
        arranged: dict[str, Any] = {}
        for key, item in value.items():
            field = self._field_of(key, item)
            usual = field.keys[0] if field else key
            if field and field.rest and key != usual:
                arranged.setdefault(usual, {})[key] = item
            elif usual in arranged:
                raise ValueError(f"{usual} is given under two names")
            else:
                arranged[usual] = item
        return arranged

    def _read_any_dialect(self, value: Any, _: object) -> Any:
        usual = value.keys() <= self.usual_keys
        return self.structure(value if usual else self._arrange(value), None)

    def survey(self, value: Any, path: str, findings: Findings) -> Any:
        if not findings.attempt(scalars.members, value, path):
            return value
        faults_before = findings.fault_count
        known = {key: value[key] for key in SUPPLIED if key in value}
        rests: dict[Shape, dict[str, Any]] = {}
        for key, item in value.items():
            field = self._field_of(key, item)
            if field is None:
                if key not in known:
                    findings.unknown.append(member_path(path, key))
            elif field.rest:
                rests.setdefault(field.shape, {})[key] = item
            elif item is not None or field.default is attrs.NOTHING:
                known[key] = field.shape.survey(item, member_path(path, key), findings)
        for shape, members in rests.items():
            known.update(shape.survey(members, path, findings))
        for field in self.fields:
            if field.default is attrs.NOTHING and known.keys().isdisjoint(field.keys):
                strangers = [key for key in value if self._field_of(key, value[key]) is None]
                findings.fault(member_path(path, field.keys[0]), _missing(field.keys[0], strangers))
        if findings.fault_count == faults_before and (self.has_rule or self.read != self.structure):
            findings.attempt(self.read, known, path)
        return known

    def write(self, value: Any, original: Any) -> Any:
        is_new = not isinstance(original, dict)
        written = {} if is_new else dict(original)
        owners = {key: self._field_of(key, item) for key, item in written.items()}
        for field in self.fields:
            keys = [key for key, owner in owners.items() if owner is field]
            held = getattr(value, field.name)
            if field.rest:
                before = {key: written[key] for key in keys}
                after = field.shape.write(held, before or ABSENT) or {}
            elif keys:
                after = {key: _rewrite(field, held, written[key]) for key in keys}
            elif held != field.default or (is_new and field.writes_default):
                after = {field.keys[0]: field.shape.write(held, ABSENT)}
            else:
                after = {}
            written.update(after)
            for key in keys:
                if after.get(key, ABSENT) is ABSENT:
                    del written[key]
        return written


def _rewrite(field: Field, held: object, original: object) -> object:
    """What to write under a key that the file has, or ABSENT to remove it."""
    if original is None and held == field.default:
        return None
    was_cleared = held is None and not field.writes_default
    if was_cleared and original != "":
        return ABSENT
    return field.shape.write(held, original)


class Row(Shape):
    """A model written as a list of its fields, of which the last may be left out."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.keys = [field.keys[0] for field in record.fields]
        self.required = sum(field.default is attrs.NOTHING for field in record.fields)
        self.read = self._read

    def _read(self, value: object, _: object) -> Any:
        items = scalars.items(value)
        return self.record.read(dict(zip(self.keys[: len(items)], items, strict=True)), None)

    def survey(self, value: Any, path: str, findings: Findings) -> Any:
        if not findings.attempt(scalars.items, value, path):
            return value
        if len(value) < self.required:
            findings.fault(f"{path}[{len(value)}]", "missing")
        findings.unknown.extend(f"{path}[{at}]" for at in range(len(self.keys), len(value)))
        return [
            field.shape.survey(item, f"{path}[{at}]", findings)
            for at, (field, item) in enumerate(zip(self.record.fields, value, strict=False))
        ]

    def write(self, value: Any, original: Any) -> Any:
        originals = original if isinstance(original, list) else []
        before = dict(enumerate(originals))
        written = [
            field.shape.write(getattr(value, field.name), before.get(at, ABSENT))
            for at, field in enumerate(self.record.fields)
        ] + originals[len(self.keys) :]
        while written[-1] is None and before.get(len(written) - 1, ABSENT) is not None:
            written.pop()
        return written


def _missing(key: str, strangers: list[str]) -> str:
    from difflib import get_close_matches

    near = get_close_matches(key, strangers, n=1, cutoff=0.75)
    return f"missing (is it misspelt as {near[0]!r}?)" if near else "missing"
