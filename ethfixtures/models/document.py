"""JSON text: cutting a file into its tests, and decoding one test at a time.

Every fault is a ValueError that says what is wrong in a user's words.
"""

import json
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from typing import Any, Final, NamedTuple

import msgspec
from msgspec import Raw

from ethfixtures.models.colons import colons_in_text, colons_in_value
from ethfixtures.models.depth import require_safe_depth
from ethfixtures.models.findings import member_path

TOO_DEEP: Final = "JSON nested too deeply"

_NOT_JSON: Final = {
    b"version https://git-lfs": "a Git LFS pointer, not the file itself: run `git lfs pull`",
    BOM_UTF16_LE: "UTF-16 text: save the file as UTF-8",
    BOM_UTF16_BE: "UTF-16 text: save the file as UTF-8",
    b"\x1f\x8b": "gzip data, not JSON: unpack it, or name an archive *.tar.gz",
    b"<": "HTML or XML, not JSON",
}
_TOKEN: Final = rb'"(?:[^"\\]++|\\.)*+"?|[\[{]+|[\]}]+|,'


class _Name:
    """A key that equals no other, so that a repeated test name does not hide a test."""

    def __init__(self, _: type, text: str) -> None:
        self.text = text


_split: Final = msgspec.json.Decoder(dict[_Name, Raw] | list[Raw], dec_hook=_Name).decode
_decode: Final = msgspec.json.Decoder().decode


class Document(NamedTuple):
    whole: Raw
    parts: list[tuple[str, Raw]]
    """The members of an object, or the items of a list named by position. None is a copy."""
    is_list: bool


def split(content: bytes) -> Document:
    view = memoryview(content)[len(BOM_UTF8) if content.startswith(BOM_UTF8) else 0 :]
    try:
        require_safe_depth(view)
        parts = _split(view)
    except RecursionError:
        return Document(Raw(view), list(_members_at_any_depth(view)), is_list=False)
    except msgspec.ValidationError:
        raise ValueError("not a JSON object of tests") from None
    except ValueError as error:
        raise ValueError(_explain(view, error)) from None
    if isinstance(parts, list):
        return Document(Raw(view), [(str(at), part) for at, part in enumerate(parts)], is_list=True)
    return Document(Raw(view), [(name.text, part) for name, part in parts.items()], is_list=False)


def _explain(view: memoryview, error: ValueError) -> str:
    if not re.search(rb"\S", view):
        return "the file is empty"
    for start, cause in _NOT_JSON.items():
        if view[: len(start)] == start:
            return cause
    if "truncated" in str(error):
        return f"the JSON is truncated: it ends after {len(view):,} bytes"
    if found := re.fullmatch(r"(?:JSON is malformed: )?(.*) \(byte (\d+)\)", str(error)):
        at = int(found[2])
        line = 1 + sum(1 for _ in re.finditer(b"\n", view[:at]))
        near = str(view[at : at + 12], "utf-8", "replace")
        cause = "JSON has no comments" if near.startswith(("//", "/*", "#")) else found[1]
        return f"invalid JSON on line {line}, at {near!r}: {cause}"
    return f"invalid JSON: {error}"


def _members_at_any_depth(view: memoryview) -> Iterator[tuple[str, Raw]]:
    """Cut up an object by counting brackets, so that one bottomless test costs no other."""
    opening = re.match(rb"\s*\{", view)
    if opening is None:
        raise ValueError(TOO_DEEP)
    start, depth = opening.end(), 1
    for token in re.compile(_TOKEN, re.DOTALL).finditer(view, start):
        mark, length = view[token.start()], token.end() - token.start()
        depth += length if mark in b"[{" else -length if mark in b"]}" else 0
        if depth == 0 or (depth == 1 and mark == ord(",")):
            member = view[start : token.end() - 1]
            name = re.match(rb'\s*("(?:[^"\\]++|\\.)*+")\s*:', member)
            if name is None:
                break
            yield _decode(name[1]), Raw(member[name.end() :])
            start = token.end()
            if depth == 0 and not re.search(rb"\S", view[start:]):
                return
        if depth <= 0:
            break
    raise ValueError(TOO_DEEP)


def decode(part: Raw) -> Any:
    require_safe_depth(memoryview(part))
    try:
        return _decode(part)
    except ValueError as error:
        if "utf-8" in str(error).lower():
            raise ValueError("not UTF-8 text: save the file as UTF-8") from None
        raise


def refuse_repeated_keys(part: Raw, decoded: object) -> None:
    """Decoders keep the last of a repeated key, and the first would be a claim never checked."""
    # A member that was dropped takes its colon with it. The exact search is only for suspects.
    if colons_in_text(memoryview(part)) != colons_in_value(decoded):
        _search(json.loads(bytes(part), object_pairs_hook=tuple), "")


def _search(value: object, path: str) -> None:
    if isinstance(value, list):
        for at, item in enumerate(value):
            _search(item, f"{path}[{at}]")
    elif isinstance(value, tuple):
        seen: dict[str, object] = {}
        for key, item in value:
            if key != "_info" and not key.startswith("//"):
                if seen.setdefault(key, item) != item:
                    raise ValueError(
                        f"{member_path(path, key)}: given twice, with different values"
                    )
                _search(item, member_path(path, key))
