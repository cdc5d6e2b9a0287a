"""A fork's rules, and the smallest ways to get each wrong. All come from the fork's own fields."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from typing import Any, NamedTuple

from attrs import asdict, has

from ethfixtures.forks.checks import changed
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.opcodes import Opcode
from ethfixtures.forks.precompiles import Precompile

_TABLES = ("opcodes", "precompiles")


class Mutant(NamedTuple):
    """One change to one rule."""

    rule: str  # As `ethfixtures forks` shows it.
    change: str  # In words.
    path: tuple[str | int, ...]  # Fields, and in a table the byte or address.
    step: int | None = None  # What is added to a number.
    value: object = None  # Else the new value, or the member that a set loses. None removes.

    @property
    def name(self) -> str:
        return f"{self.rule}: {self.change}"

    def applied(self, fork: Fork) -> Fork:
        """A fixture's config may have adjusted the fork, so a number moves from where it is."""
        mutated: Fork = self._changed(fork, self.path)
        return mutated

    def _changed(self, held: Any, path: tuple[str | int, ...]) -> Any:
        if not path:
            if self.step is not None:
                return held + self.step
            return held - {self.value} if isinstance(held, frozenset) else self.value
        key, rest = path[0], path[1:]
        if isinstance(key, str):
            return changed(held, **{key: self._changed(getattr(held, key), rest)})
        entries = (self._changed(each, rest) if place_of(each) == key else each for each in held)
        return tuple(each for each in entries if each is not None)


def place_of(entry: Opcode | Precompile) -> int:
    return entry.byte if isinstance(entry, Opcode) else entry.address


def rule_of(entry: Opcode | Precompile) -> str:
    if isinstance(entry, Opcode):
        return f"opcode {entry.byte:#04x} {entry.name}"
    return f"precompile {entry.address:#08x} {entry.name}"


def mutants_of(fork: Fork, since: Fork | None = None) -> list[Mutant]:
    """Those that are forks at all: no price goes below 0. With `since`, only of what is new."""
    sound = []
    for mutant in _mutants(fork, since):
        with suppress(ValueError):
            mutant.applied(fork)
            sound.append(mutant)
    return sound


def new_entries(fork: Fork, since: Fork | None) -> Iterator[Opcode | Precompile]:
    """The opcodes and precompiles that `since` lacks, or has otherwise."""
    old = {*since.opcodes, *since.precompiles} if since else set()
    entries: list[Opcode | Precompile] = [*fork.opcodes, *fork.precompiles]
    return (each for each in entries if each not in old)


def _mutants(fork: Fork, since: Fork | None) -> Iterator[Mutant]:
    yield from _of_record(fork, since, ())
    for entry in new_entries(fork, since):
        rule = rule_of(entry)
        path = (_TABLES[isinstance(entry, Precompile)], place_of(entry))
        if entry.name != "STOP":  # The end of the code stands for it.
            yield Mutant(rule, "removed", path)
        for price in _prices(entry):
            for step in (1, -1):
                yield Mutant(rule, f"{price} {step:+}", (*path, price), step)


def _prices(entry: Opcode | Precompile) -> list[str]:
    if isinstance(entry, Opcode):
        return ["gas"]
    if entry.price is not None:
        return []
    return ["base_gas", "unit_gas"] if entry.unit_gas else ["base_gas"]


def _of_record(record: Any, since: object, above: tuple[str, ...]) -> Iterator[Mutant]:
    for name, value in asdict(record, recurse=False).items():
        path, old = (*above, name), getattr(since, name, None)
        rule = ".".join(path)
        if value == old:
            continue
        if has(type(value)):
            yield from _of_record(value, old, path)
        elif isinstance(value, bool):
            yield Mutant(rule, "no" if value else "yes", path, value=not value)
        elif isinstance(value, int):
            yield from (Mutant(rule, f"{step:+}", path, step) for step in (1, -1))
        elif isinstance(value, Enum):
            others = (each for each in type(value) if each is not value)
            yield from (Mutant(rule, str(each.value), path, value=each) for each in others)
        elif isinstance(value, frozenset):
            members = sorted(value - (old or frozenset()))
            yield from (Mutant(rule, f"without {each}", path, value=each) for each in members)
