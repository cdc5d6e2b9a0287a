"""A fork's features as text, under the names by which Python code sets them."""

from collections.abc import Iterator
from enum import Enum

from attrs import asdict, has

from ethfixtures.forks.fork import Fork
from ethfixtures.forks.opcodes import Opcode
from ethfixtures.forks.precompiles import Precompile

ABSENT = "none"
_ADDRESSES = ("coin_adapter", "council")


def features(fork: Fork) -> dict[str, str]:
    return dict(_features(fork))


def differences(first: Fork, second: Fork) -> dict[str, tuple[str, str]]:
    old, new = features(first), features(second)
    pairs = {key: (old.get(key, ABSENT), new.get(key, ABSENT)) for key in old | new}
    in_order = sorted(pairs, key=lambda key: (" 0x" in key, key if " 0x" in key else ""))
    return {key: pairs[key] for key in in_order if pairs[key][0] != pairs[key][1]}


def _features(fork: Fork) -> Iterator[tuple[str, str]]:
    for name, value in asdict(fork, recurse=False).items():
        if has(type(value)):
            for key, part in asdict(value).items():
                yield f"{name}.{key}", hex(part) if key in _ADDRESSES else _text(part)
        elif name not in ("name", "opcodes", "precompiles") and value is not None:
            yield name, _text(value)
    for opcode in fork.opcodes:
        yield f"opcode {opcode.byte:#04x}", _opcode(opcode)
    for precompile in fork.precompiles:
        yield f"precompile {precompile.address:#08x}", _precompile(precompile)


def _text(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case Enum():
            return str(value.value)
        case frozenset():
            return ", ".join(map(str, sorted(value))) or ABSENT
    return ABSENT if value is None else str(value)


def _opcode(opcode: Opcode) -> str:
    own = f", pops {opcode.pops}, pushes {opcode.pushes}" if opcode.run else ""
    if opcode.immediate and not opcode.name.startswith("PUSH"):
        own += f", immediate {opcode.immediate}"
    return f"{opcode.name}, gas {opcode.gas}{own}{_function('run', opcode.run)}"


def _precompile(precompile: Precompile) -> str:
    unit = f" + {precompile.unit_gas} a unit" if precompile.unit_gas else ""
    price = _function("price", precompile.price) or f", gas {precompile.base_gas}{unit}"
    return f"{precompile.name}{price}{_function('run', precompile.run)}"


def _function(role: str, function: object) -> str:
    return f", {role}={getattr(function, '__name__', 'a function')}" if function else ""
