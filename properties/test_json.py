"""JSON round trips of every model, and the loader on damaged files."""

import json
from collections.abc import Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Union, get_args, get_origin

import attrs
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from ethfixtures.models.base import Malformed, Unsupported
from ethfixtures.models.config import CHAIN_KEYS
from ethfixtures.models.fixture import Fixture
from ethfixtures.models.layout import ATTACHED
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.text import dumps, loads

MODELS = [model for model in get_args(Fixture) if model not in (Malformed, Unsupported)]
WORDS = st.integers(0, 2**256 - 1)
NAMES = st.sampled_from(["Berlin", "Cancun", 'A "b": \\ é'])
DATA = st.binary(max_size=8)
LEAVES = {
    int: WORDS,
    str: NAMES,
    bytes: DATA,
    bool: st.booleans(),
    NoneType: st.none(),
    Address: st.binary(min_size=20, max_size=20),
    Hash32: st.binary(min_size=32, max_size=32),
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3) | DATA.map(bytes.hex),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=3,
)
WRITES = st.lists(st.tuples(DATA, st.none() | DATA), max_size=3)
# The fields whose types allow more than their JSON can say.
NARROWED = {
    "info": st.dictionaries(NAMES, JSON, max_size=1),
    "chain": st.dictionaries(st.sampled_from(CHAIN_KEYS), JSON, max_size=1),
    "fork_exceptions": st.dictionaries(st.just("expectExceptionALL"), NAMES),
    "NewPayload.valid": st.none(),
    "NewPayload.forkchoice_version": WORDS,
    "entries": WRITES.map(tuple) | WRITES.map(dict),
    "RlpTest.value": st.just("INVALID")
    | st.recursive(WORDS | NAMES.map(str.encode), lambda inner: st.lists(inner).map(tuple)),
}


def values(kind):
    generic, arguments = get_origin(kind), get_args(kind)
    if generic is Annotated:
        return values(arguments[0])
    if generic in (Union, UnionType):
        return st.one_of(*map(values, arguments))
    if generic is tuple:
        return st.lists(values(arguments[0]), max_size=2).map(tuple)
    if generic is Mapping:
        return st.dictionaries(*map(values, arguments), max_size=2)
    return LEAVES[kind] if kind in LEAVES else instances(kind)


def instances(model):
    def field_values(field):
        narrowed = NARROWED.get(field.name, NARROWED.get(f"{model.__name__}.{field.name}"))
        return values(field.type) if narrowed is None else narrowed

    def build(arguments):
        try:
            return model(**arguments)
        except ValueError:
            reject()

    fields = [
        f for f in attrs.fields(model) if f.name == "name" or ATTACHED not in get_args(f.type)
    ]
    return st.fixed_dictionaries({f.name: field_values(f) for f in fields}).map(build)


def is_writable(fixture):
    """A test of cases needs one, and a transaction test in the older layout needs its bytes."""
    if fixture.format == "transaction" and fixture.legacy_results:
        return fixture.cases() and fixture.transaction_bytes is not None
    return not hasattr(fixture, "cases") or fixture.cases()


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.format)
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data())
def test_every_model_round_trips(model, data):
    fixture = data.draw(instances(model).filter(is_writable))
    text = dumps(fixture)
    assert loads(text) == (fixture,)
    assert dumps(loads(text)) == text


def first_test(file):
    content = json.loads(file.read_bytes())
    return json.dumps(content[:1] if isinstance(content, list) else dict([*content.items()][:1]))


FILES = sorted((Path(__file__).parents[1] / "fixtures").rglob("*.json"))
TEXTS = st.sampled_from(FILES).map(first_test)


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@settings(max_examples=settings().max_examples * 4)
@given(TEXTS, st.integers(0, 10_000), st.sampled_from(["set", "delete", "add"]), JSON)
def test_damaged_json_gives_values_and_loses_nothing(text, position, damage, junk):
    content = json.loads(text)
    candidates = list(places(content))
    parent, key = candidates[position % len(candidates)]
    if damage == "delete":
        del parent[key]
    elif damage == "set":
        parent[key] = junk
    elif isinstance(parent, dict):
        parent["stray"] = junk
    else:
        parent.append(junk)
    fixtures = loads(json.dumps(content))
    assert fixtures
    assert json.loads(dumps(fixtures)) == content


@given(TEXTS, st.floats(0, 1), st.integers(0, 2000), st.binary(max_size=4))
def test_damaged_bytes_give_values(text, share, length, junk):
    start = int(len(text) * share)
    fixtures = loads(text[:start].encode() + junk + text[start + length :].encode())
    assert fixtures
    assert all(isinstance(fixture, Fixture) for fixture in fixtures)
