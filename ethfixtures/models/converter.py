"""Between a test's JSON and its model. A model's converter is built when it is first needed."""

from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Final, TypeVar, Union, get_args, get_origin

import attrs
from cattrs.errors import ForbiddenExtraKeysError

from ethfixtures.models import layout, scalars
from ethfixtures.models.account import Account
from ethfixtures.models.base import BaseFixture, Malformed, Origin
from ethfixtures.models.containers import AllocationReader
from ethfixtures.models.findings import Findings
from ethfixtures.models.layout import Key, Rest, Spelling
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.records import HIDDEN, SUPPLIED, Field, Record, Row
from ethfixtures.models.shapes import ABSENT, Items, Leaf, Members, OneOrMany, Optional, Shape

Model = TypeVar("Model", bound=BaseFixture)
Mark = TypeVar("Mark")
Part = TypeVar("Part")

_NAME, _PATH, _ORIGIN = SUPPLIED

_SPELLINGS: Final[Mapping[object, Spelling]] = {
    int: Spelling(scalars.quantity, scalars.padded_hex),
    bytes: Spelling(scalars.data, scalars.prefixed_hex),
    Address: Spelling(scalars.address, scalars.prefixed_hex),
    Hash32: Spelling(scalars.hash32, scalars.prefixed_hex),
    str: Spelling(scalars.text, str),
    bool: Spelling(scalars.flag, bool),
}


def structure(
    model: type[Model], test: dict[str, Any], name: str, path: str, origin: Origin
) -> Model | Malformed:
    """The model of a test, whose JSON this takes over."""
    test[_NAME], test[_PATH], test[_ORIGIN] = name, path, origin
    kind: type = model
    record = _record(kind)
    fixture: Model
    try:
        fixture = record.read(test, None)
    except (ValueError, TypeError, KeyError, AttributeError, ForbiddenExtraKeysError):
        # Paths are costly to track, so they are found by a second look at the rare unusual test.
        findings = Findings()
        known = record.survey(test, "", findings)
        if findings.fault_count:
            return Malformed(name, path, findings.reason(), origin=origin)
        fixture = attrs.evolve(record.read(known, None), unchecked=tuple(findings.unknown))
    return fixture


def structure_part(model: type[Part], value: object, path: str) -> tuple[Part, list[str]]:
    """A model of JSON that is not a test, and the paths of unknown fields. Raises ValueError."""
    kind: type = model
    record, findings = _record(kind), Findings()
    known = record.survey(value, path, findings)
    if findings.fault_count:
        raise ValueError(findings.reason())
    return record.read(known, None), findings.unknown


def unstructure(fixture: BaseFixture, original: object = ABSENT) -> object:
    """The JSON of a model, with the spellings and unknown fields of `original`."""
    kind: type = type(fixture)
    return _record(kind).write(fixture, original)


@cache
def _record(model: type) -> Record:
    fields = [
        _field(attribute)
        for attribute in attrs.fields(model)
        if layout.ATTACHED not in _marks(attribute.type)
    ]
    return Record(model, fields)


def _field(attribute: "attrs.Attribute[Any]") -> Field:
    marks = _marks(attribute.type)
    key, rest = _find(Key, marks), _find(Rest, marks)
    first, *others = attribute.name.split("_")
    usual = HIDDEN + attribute.name if rest else first + "".join(map(str.title, others))
    default: Any = attribute.default
    if hasattr(default, "factory"):
        default = default.factory()
    return Field(
        name=attribute.name,
        keys=key.names if key else (usual,),
        shape=_shape(attribute.type),
        default=default,
        rest=rest,
        is_repeated=layout.REPEATED in marks,
        writes_default=layout.EXPLICIT in marks
        or (default is not None and layout.QUIET not in marks),
    )


def _marks(annotation: object) -> tuple[object, ...]:
    return get_args(annotation)[1:] if get_origin(annotation) is Annotated else ()


def _find(kind: type[Mark], marks: tuple[object, ...]) -> Mark | None:
    return next((mark for mark in marks if isinstance(mark, kind)), None)


def _shape(annotation: Any) -> Shape:
    marks = _marks(annotation)
    kind = get_args(annotation)[0] if marks else annotation
    generic, arguments = get_origin(kind), get_args(kind)
    if spelling := _find(Spelling, marks) or _SPELLINGS.get(kind):
        return Leaf(spelling)
    if generic in (Union, UnionType):
        (present,) = (argument for argument in arguments if argument is not NoneType)
        return Optional(_shape(present))
    if generic is tuple:
        items = Items(_shape(arguments[0]))
        return OneOrMany(items) if layout.ONE_OR_MANY in marks else items
    if arguments == (Address, Account):
        return _allocation()
    if generic is Mapping:
        return Members(_shape(arguments[0]), _shape(arguments[1]))
    return Row(_record(kind)) if layout.POSITIONAL in marks else _record(kind)


@cache
def _allocation() -> Shape:
    account = _record(Account)
    return Members(_shape(Address), account, AllocationReader(account.read).read)
