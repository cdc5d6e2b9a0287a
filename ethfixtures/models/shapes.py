"""The JSON shapes of single values, lists and mappings. `records` adds those of models."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from typing import Any, Final

from ethfixtures.models import scalars
from ethfixtures.models.containers import ListReader, MappingReader, OptionalReader
from ethfixtures.models.findings import Findings, member_path
from ethfixtures.models.layout import Spelling

ABSENT: Final = object()
"""In place of the original of a value that was not read from a file."""


class Shape(ABC):
    read: scalars.Reader
    """The fast way from JSON to the model. It raises at a fault or an unknown field."""

    @abstractmethod
    def survey(self, value: Any, path: str, findings: Findings) -> Any:
        """Note each fault and unknown field, and give the JSON without the unknown fields."""

    @abstractmethod
    def write(self, value: Any, original: Any) -> Any:
        """The JSON for a value, spelled like `original` wherever that still means the same."""


class Leaf(Shape):
    def __init__(self, spelling: Spelling) -> None:
        self.read = spelling.read
        self.spell = spelling.write

    def survey(self, value: Any, path: str, findings: Findings) -> Any:
        findings.attempt(self.read, value, path)
        return value

    def write(self, value: Any, original: Any) -> Any:
        if original is not ABSENT and original is not None and self.read(original, None) == value:
            return original
        return self.spell(value)


class Optional(Shape):
    def __init__(self, present: Shape) -> None:
        self.present = present
        self.read = OptionalReader(present.read).read

    def survey(self, value: Any, path: str, findings: Findings) -> Any:
        return None if value is None else self.present.survey(value, path, findings)

    def write(self, value: Any, original: Any) -> Any:
        return None if value is None else self.present.write(value, original)


class Items(Shape):
    def __init__(self, item: Shape) -> None:
        self.item = item
        self.read = ListReader(item.read).read

    def survey(self, value: Any, path: str, findings: Findings) -> Any:
        if not findings.attempt(scalars.items, value, path):
            return value
        return [self.item.survey(item, f"{path}[{at}]", findings) for at, item in enumerate(value)]

    def write(self, value: Any, original: Any) -> Any:
        originals = dict(enumerate(original)) if isinstance(original, list) else {}
        return [self.item.write(item, originals.get(at, ABSENT)) for at, item in enumerate(value)]


class OneOrMany(Shape):
    def __init__(self, many: Items) -> None:
        self.many = many
        self.read = lambda value, _: many.read(value if isinstance(value, list) else [value], None)

    def survey(self, value: Any, path: str, findings: Findings) -> Any:
        shape = self.many if isinstance(value, list) else self.many.item
        return shape.survey(value, path, findings)

    def write(self, value: Any, original: Any) -> Any:
        if isinstance(original, list):
            return self.many.write(value, original)
        written = self.many.write(value, [original])
        return written[0] if len(written) == 1 else written


class Members(Shape):
    def __init__(self, key: Shape, item: Shape, read: scalars.Reader | None = None) -> None:
        self.key = key
        self.item = item
        self.read = read or MappingReader(key.read, item.read).read

    def survey(self, value: Any, path: str, findings: Findings) -> Any:
        if not findings.attempt(scalars.members, value, path):
            return value
        spellings: dict[Hashable, str] = {}
        for key in value:
            if findings.attempt(self.key.read, key, member_path(path, key)):
                first = spellings.setdefault(self.key.read(key, None), key)
                if first != key:
                    findings.fault(member_path(path, key), f"the same key as {first!r}")
        return {
            key: self.item.survey(item, member_path(path, key), findings)
            for key, item in value.items()
        }

    def write(self, value: Mapping[Any, Any], original: Any) -> Any:
        originals = original if isinstance(original, dict) else {}
        spellings = {self.key.read(key, None): key for key in originals}
        written = {}
        for key, item in value.items():
            spelled = spellings[key] if key in spellings else self.key.write(key, ABSENT)
            written[spelled] = self.item.write(item, originals.get(spelled, ABSENT))
        return written
