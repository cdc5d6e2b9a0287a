"""The values that every fixture format is made of."""

from collections.abc import Mapping, Sequence
from typing import NewType, TypeAlias

Address = NewType("Address", bytes)
"""20 bytes."""

Hash32 = NewType("Hash32", bytes)
"""32 bytes."""

Json: TypeAlias = bool | int | float | str | Sequence["Json"] | Mapping[str, "Json"] | None
"""Data that is kept as the file has it."""
