"""JSON text: cutting a file into its tests, and decoding one test at a time.

Every fault is a ValueError that says what is wrong in a user's words.
"""

import json
import re
import sys
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from typing import Any, Final, NamedTuple

import msgspec
from msgspec import Raw

from ethfixtures.models.colons import colons_in_text, colons_in_value
from ethfixtures.models.faults import member_path

TOO_DEEP: Final = "JSON nested too deeply"

_NOT_JSON: Final = {
    b"version https://git-lfs": "a Git LFS pointer, not the file itself: run `git lfs pull`",
    BOM_UTF16_LE: "UTF-16 text: save the file as UTF-8",
    BOM_UTF16_BE: "UTF-16 text: save the file as UTF-8",
    b"\x1f\x8b": "gzip data, not JSON: unpack it, or name an archive *.tar.gz",
    b"<": "HTML or XML, not JSON",
}
_UP_TO_BRACKET: Final = rb'(?s)(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+"?)*+(?:([\[{])|([\]}])|\Z)'
_SAFE_DEPTH: Final = 5000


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
        parts = _parts(view)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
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


def _parts(view: memoryview) -> Any:
    try:
        _require_safe_depth(view)
        return _split(view)
    except RecursionError:
        pass
    # One bottomless test must cost no other, so the decoder gets each as `[start,end]`.
    outline, start = bytearray(), 0
    for end, opens, depth in _brackets(view):
        if opens and depth == 2:
            outline += view[start : end - 1]
            start = end - 1
        elif not opens and depth == 1:
            outline += b"[%d,%d]" % (start, end)
            start = end
    _require_safe_depth(memoryview(outline := outline + view[start:]))
    parts: Any = _split(outline)
    for key, part in parts.items() if isinstance(parts, dict) else enumerate(parts):
        if isinstance(span := _decode(part), list):
            parts[key] = Raw(view[span[0] : span[1]])
    return parts


def _brackets(text: memoryview) -> Iterator[tuple[int, bool, int]]:
    """For each bracket outside strings: where it ends, whether it opens, and the depth after it."""
    depth = 0
    for found in re.finditer(_UP_TO_BRACKET, text):
        if found.lastindex:
            depth += 1 if found[1] else -1
            yield found.end(), bool(found[1]), depth


def _require_safe_depth(text: memoryview) -> None:
    """Decoders recurse, and in Python 3.11 only the recursion limit guards the C stack.

    Importing py-ecc or py-evm raises that limit far past what the stack holds.
    """
    is_unguarded = sys.getrecursionlimit() > _SAFE_DEPTH
    if is_unguarded and any(depth > _SAFE_DEPTH for _, _, depth in _brackets(text)):
        raise RecursionError


def read_whole(content: bytes) -> Any:
    """A file that is one value, such as a chain config."""
    try:
        whole = split(content).whole
        refuse_repeated_keys(whole, value := decode(whole))
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    return value


def decode(part: Raw) -> Any:
    _require_safe_depth(memoryview(part))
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
                first = seen.setdefault(key, item)
                if first is not item and repr(first) != repr(item):  # 1 == True
                    raise ValueError(
                        f"{member_path(path, key)}: given twice, with different values"
                    )
                _search(item, member_path(path, key))
