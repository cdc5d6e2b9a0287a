"""Difficulty tests, in the nested layout of DifficultyTests and the flat one of BasicTests."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from attrs import field, frozen

from ethfixtures.models.base import BaseFixture
from ethfixtures.models.layout import Info, Key, Rest, Word
from ethfixtures.models.value import Value

_NO_UNCLES = 0x1DCC4DE8DEC75D7AAB85B567B6CCD41AD312451B948A7413F0A142FD40D49347
_VECTOR_KEYS = (
    *("parentTimestamp", "parentDifficulty", "parentUncles"),
    *("currentTimestamp", "currentBlockNumber", "currentDifficulty"),
)


@frozen(kw_only=True)
class DifficultyVector(Value):
    parent_timestamp: Word
    parent_difficulty: Word
    parent_uncles: Word | None = None
    """The parent's uncles hash in flat files; 0 or 1 in nested ones."""
    timestamp: Annotated[Word, Key("currentTimestamp")]
    number: Annotated[Word, Key("currentBlockNumber")]
    difficulty: Annotated[int, Key("currentDifficulty")]

    @property
    def parent_has_uncles(self) -> bool:
        return self.parent_uncles not in (None, 0, _NO_UNCLES)


@frozen
class DifficultyCase(Value):
    fork: str | None
    """None in a flat file, whose rules come from outside it."""
    index: int
    name: str
    vector: DifficultyVector


@frozen(kw_only=True)
class DifficultyTest(BaseFixture):
    format: ClassVar[str] = "difficulty"

    forks: Annotated[
        Mapping[str, Mapping[str, DifficultyVector]],
        Rest(takes=lambda key, value: isinstance(value, dict)),
    ] = field(factory=dict)
    """The nested layout: named vectors under each fork."""
    vector: Annotated[DifficultyVector | None, Rest(*_VECTOR_KEYS)] = None
    """The flat layout, in which each test is one vector."""
    info: Info = field(factory=dict)

    def cases(self) -> tuple[DifficultyCase, ...]:
        """Every vector of either layout, in file order."""
        flat = () if self.vector is None else (DifficultyCase(None, 0, self.name, self.vector),)
        return flat + tuple(
            DifficultyCase(fork, index, name, vector)
            for fork, vectors in self.forks.items()
            for index, (name, vector) in enumerate(vectors.items())
        )
