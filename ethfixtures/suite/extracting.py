"""Selected cases as ordinary fixture files. What is kept is the text that was read."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import count
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from msgspec import Raw, json

from ethfixtures.suite.inputs.source import ARCHIVE_SUFFIXES, plain_name
from ethfixtures.verifiers.dispatch import cases
from ethfixtures.verifiers.results import Case

if TYPE_CHECKING:
    from ethfixtures.models.fixture import Fixture

_ENGINE_X = "blockchain_tests_engine_x"
_HOLDERS = ("post", "result")  # Older transaction tests, and difficulty tests, have none.


def kept_text(test: "Fixture", kept: Collection[Case]) -> Raw:
    assert test.origin is not None
    everything = cases(test)
    if len(kept) == len(everything):
        return test.origin.text
    wanted = {(case.fork, case.index or 0) for case in kept}
    positions = {case.fork: count() for case in everything}

    def pruned(holder: Mapping[str, Raw]) -> Iterator[tuple[str, object]]:
        for key, value in holder.items():
            if key not in positions:
                yield key, value
                continue
            is_list = bytes(value).startswith(b"[")
            if is_list or test.format == "difficulty":
                items = (
                    dict(enumerate(json.decode(value, type=list[Raw])))
                    if is_list
                    else _members(value)
                )
                left = {at: it for at, it in items.items() if (key, next(positions[key])) in wanted}
                if left:
                    yield key, list(left.values()) if is_list else left
            elif (key, next(positions[key])) in wanted:
                yield key, value

    members = _members(test.origin.text)
    for key, value in members.items():
        if key.lower() in _HOLDERS:
            members[key] = Raw(json.encode(dict(pruned(_members(value)))))
    return Raw(json.encode(dict(pruned(members))))


def _members(text: Raw) -> dict[str, Raw]:
    return json.decode(text, type=dict[str, Raw])


def file_text(tests: Mapping[str, Raw], place: str) -> str:
    """In the layout of the file that they came from."""
    texts = list(tests.values())
    whole = {"member": tests, "item": texts, "file": texts[0]}[place]
    return json.format(json.encode(whole), indent=4).decode() + "\n"


class Layout:
    """Gives each file a path of its own in the new folder: where it can, the one that it had."""

    def __init__(self) -> None:
        self._taken: Counter[str] = Counter()
        self._groups: dict[PurePosixPath, int] = {}

    def place_of(self, path: str) -> PurePosixPath:
        """No name in an archive leads out of the folder, and an archive becomes a folder."""
        parts = [each for each in plain_name(path).split("/") if each not in ("", ".", "..")]
        folders = (_unpacked_name(each) for each in parts[:-1])
        place = PurePosixPath(*folders, parts[-1].removesuffix(".json") + ".json")
        while (earlier := self._taken[key := str(place).lower()]) > 0:
            self._taken[key] += 1
            place = place.with_stem(f"{place.stem}-{earlier + 1}")
        self._taken[key] = 1
        return place

    def group_place(self, test: PurePosixPath, name: str, text: Raw) -> PurePosixPath | None:
        """Where a test's group is still to be written: as high up as it can be shared."""
        folders = [*test.parents]
        top = next((at for at, each in enumerate(folders) if each.name == _ENGINE_X), len(folders))
        places = [each / "pre_alloc" / f"{name.lower()}.json" for each in folders[: top + 1]]
        content = hash(bytes(text))
        nearest = next((each for each in places if each in self._groups), None)
        if nearest is not None and self._groups[nearest] == content:
            return None
        place = places[-1 if nearest is None else 0]
        self._groups[place] = content
        return place


def _unpacked_name(folder: str) -> str:
    suffix = next((each for each in ARCHIVE_SUFFIXES if folder.lower().endswith(each)), "")
    return folder[: len(folder) - len(suffix)] or "archive"
