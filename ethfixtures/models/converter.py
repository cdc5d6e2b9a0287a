"""The cattrs converter between JSON data and models. A type's hook is built when first needed."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Final, TypeVar, get_args, get_origin

import attrs
from cattrs import Converter, override
from cattrs.cols import list_structure_factory
from cattrs.gen import make_dict_structure_fn, make_mapping_structure_fn

from ethfixtures.models import scalars
from ethfixtures.models.account import Allocation
from ethfixtures.models.faults import unknown_keys
from ethfixtures.models.keys import keys_of
from ethfixtures.models.layout import ONE_OR_MANY, REPEATED, SHARED, Spelling, mark_of, marks
from ethfixtures.models.primitives import Address, Hash32, ReadOnlyDict
from ethfixtures.models.repeats import AllocationReader, RepeatReader
from ethfixtures.models.scalars import Reader

Model = TypeVar("Model")
Writer = Callable[[Any], Any]

_SCALARS: Final[Mapping[Any, Spelling]] = {
    int: Spelling(scalars.quantity, scalars.padded_hex),
    bytes: Spelling(scalars.data, scalars.prefixed_hex),
    Address: Spelling(scalars.address, scalars.prefixed_hex),
    Hash32: Spelling(scalars.hash32, scalars.prefixed_hex),
    str: Spelling(scalars.text, str),
    bool: Spelling(scalars.flag, bool),
}


def make_converter(
    *, detailed_validation: bool = True, forbid_extra_keys: bool = True
) -> Converter:
    """A converter that reads each dialect of any model or part, and writes that of EEST."""
    made = Converter(detailed_validation=detailed_validation, forbid_extra_keys=forbid_extra_keys)
    for applies, reader, writer in _HOOKS:
        made.register_structure_hook_factory(applies, reader)
        if writer is not None:
            made.register_unstructure_hook_factory(applies, writer)
    for kind, spelling in _SCALARS.items():
        made.register_structure_hook(kind, spelling.read)
        made.register_unstructure_hook(kind, spelling.write)
    return made


_shared: Final = cache(make_converter)


def structure(model: type[Model], value: object, path: str = "") -> tuple[Model, list[str]]:
    """The model, and the paths of unknown keys. A ValueError gives each fault with its path."""
    try:
        return _shared(detailed_validation=False).structure(value, model), []
    except Exception:
        pass  # Paths are costly to track, so only the rare unusual value gets a closer look.
    try:
        return _shared().structure(value, model), []
    except Exception as error:
        unknown = unknown_keys(error, value, path)
    try:
        return _shared(forbid_extra_keys=False).structure(value, model), unknown
    except Exception as error:  # A rule over several fields, which an unknown key had skipped.
        unknown_keys(error, value, path)
        raise


def structure_strictly(model: type[Model], value: object, path: str = "") -> Model:
    """For settings, where an unknown key may stand for a rule that we would not follow."""
    found, unknown = structure(model, value, path)
    if unknown:
        raise ValueError(f"unknown key {', '.join(unknown[:5])}")
    return found


def unstructure(value: object, kind: Any = None) -> Any:
    return _shared().unstructure(value, kind)


def _is_quick(converter: Converter) -> bool:
    """The first look may refuse whatever is unusual, and need not say where it is."""
    return converter.forbid_extra_keys and not converter.detailed_validation


def _model_reader(model: type, converter: Converter) -> Reader:
    keys = keys_of(model)
    overrides: dict[str, Any] = dict.fromkeys(attrs.fields_dict(model), override(omit=True))
    overrides |= {each.name: override(rename=each.key) for each in keys.fields}
    read: Reader = make_dict_structure_fn(
        model, converter, _cattrs_use_linecache=False, **overrides
    )
    if not _is_quick(converter) or keys.is_row:
        return lambda value, _: read(keys.arranged(value), model)
    if keys.has_dialects:
        return lambda value, _: read(
            value if value.keys() <= keys.usual else keys.arranged(value), model
        )
    return read


def _model_writer(model: type, converter: Converter) -> Writer:
    keys = keys_of(model)
    rows = [(each, converter.get_unstructure_hook(each.type)) for each in keys.fields]

    def write(value: object) -> object:
        members: dict[str, Any] = {}
        for field, hook in rows:
            if not field.omits(held := getattr(value, field.name)):
                members |= hook(held) if field.key[0] == "<" else {field.key: hook(held)}
        return keys.joined(members)

    return write


def _marked_reader(kind: Any, converter: Converter) -> Reader:
    if spelling := mark_of(Spelling, kind):
        return spelling.read
    plain = get_args(kind)[0]
    read = converter.get_structure_hook(plain)
    if ONE_OR_MANY in marks(kind):
        one = converter.get_structure_hook(item := get_args(plain)[0])
        return lambda value, _: read(value, plain) if type(value) is list else (one(value, item),)
    if SHARED in marks(kind):
        read = _read_only(read)
    return RepeatReader(read).read if REPEATED in marks(kind) and _is_quick(converter) else read


def _read_only(read: Reader) -> Reader:
    return lambda value, kind: ReadOnlyDict(read(value, kind))


def _marked_writer(kind: Any, converter: Converter) -> Writer:
    if spelling := mark_of(Spelling, kind):
        return spelling.write
    write = converter.get_unstructure_hook(get_args(kind)[0])
    if ONE_OR_MANY in marks(kind):
        return lambda value: write(value)[0] if len(value) == 1 else write(value)
    return write


def _optional_reader(kind: Any, converter: Converter) -> Reader:
    """cattrs's own would look the hook up for each value."""
    read = converter.get_structure_hook(present := get_args(kind)[0])
    return lambda value, _: None if value is None else read(value, present)


def _tuple_reader(kind: Any, converter: Converter) -> Reader:
    """cattrs's own would take a string or an object for a list."""
    read = list_structure_factory(kind, converter)
    return lambda value, _: tuple(read(scalars.items(value), kind))


def _tuple_writer(kind: Any, converter: Converter) -> Writer:
    return converter.gen_unstructure_iterable(kind, unstructure_to=list)


def _mapping_reader(kind: Any, converter: Converter) -> Reader:
    key_kind, item_kind = get_args(kind)
    if kind == Allocation and _is_quick(converter):
        return AllocationReader(converter.get_structure_hook(item_kind)).read
    read_key, detailed = converter.get_structure_hook(key_kind), converter.detailed_validation
    read: Reader = make_mapping_structure_fn(kind, converter, detailed_validation=detailed)
    return lambda value, _: scalars.distinct(read(scalars.members(value), kind), value, read_key)


# The last row that applies wins. Without a writer, cattrs's own serves.
_HOOKS: Final[tuple[tuple[Callable[[Any], bool], Any, Any], ...]] = (
    (attrs.has, _model_reader, _model_writer),
    (lambda kind: get_args(kind)[1:] == (type(None),), _optional_reader, None),
    (lambda kind: get_origin(kind) is tuple, _tuple_reader, _tuple_writer),
    (lambda kind: get_origin(kind) is Mapping, _mapping_reader, None),
    (lambda kind: bool(marks(kind)), _marked_reader, _marked_writer),
)
