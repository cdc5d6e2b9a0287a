"""Strict RLP decoding: only the shortest form of each item is accepted.

Lists are opened one level at a time, so hostile nesting costs nothing until it is asked for, and
a fault can be pinned on the field that holds it.
"""

# Compiled by mypyc.

from collections.abc import Iterable, Iterator
from typing import Final, TypeAlias, final

from ethfixtures.models.rejections import Rejection

MAX_DEPTH: Final = 256
"""The deepest nesting of lists that `decode` reads. A block needs six levels."""

Tree: TypeAlias = "bytes | list[Tree]"


class DecodeError(ValueError):
    """Bytes that are not what they should encode. `reasons` names every fault found."""

    def __init__(self, message: str, reasons: Iterable[Rejection], index: int = -1) -> None:
        super().__init__(message)
        self.reasons = frozenset(reasons)
        self.index = index  # Which item of a list has a size that is not in its shortest form.

    def __reduce__(self) -> tuple[object, ...]:
        return DecodeError, (str(self), self.reasons, self.index)


class TooDeepError(ValueError):
    """Lists nested beyond `MAX_DEPTH`. The input may be valid RLP: the limit is ours."""


@final
class Sublist:
    """A list whose items are still encoded."""

    def __init__(self, payload: bytes) -> None:
        self.payload: Final = payload


Item: TypeAlias = bytes | Sublist


def decode(data: bytes) -> Tree:
    """The one item that `data` holds, with all its lists opened."""
    return _open(decode_item(data), 0)


def decode_item(data: bytes) -> Item:
    """The one item that `data` holds, left unopened if it is a list."""
    if not data:
        raise DecodeError("the input is empty", [Rejection.RLP_ERROR_EOF])
    start, end = _locate(data, 0, -1)
    if end < len(data):
        raise DecodeError(f"{len(data) - end} bytes follow the item", [Rejection.RLP_ERROR_SIZE])
    return data[start:] if data[0] < 0xC0 else Sublist(data[start:])


def split(sublist: Sublist) -> list[Item]:
    """The items of a list."""
    data = sublist.payload
    items: list[Item] = []
    position = 0
    while position < len(data):
        start, end = _locate(data, position, len(items))
        items.append(data[start:end] if data[position] < 0xC0 else Sublist(data[start:end]))
        position = end
    return items


def concatenated(data: bytes) -> Iterator[bytes]:
    """The encodings that follow one another in `data`, as the blocks of an export do."""
    position = 0
    while position < len(data):
        end = _locate(data, position, -1)[1]
        yield data[position:end]
        position = end


def _open(item: Item, depth: int) -> Tree:
    if isinstance(item, bytes):
        return item
    if depth == MAX_DEPTH:
        raise TooDeepError(f"lists are nested more than {MAX_DEPTH} deep")
    return [_open(child, depth + 1) for child in split(item)]


def _locate(data: bytes, position: int, index: int) -> tuple[int, int]:
    """Where the payload of the item at `position` starts and ends."""
    first = data[position]
    if first < 0x80:
        return position, position + 1
    start = position + 1
    size = first & 0x3F
    if size > 55:
        start += size - 55
        if start > len(data):
            raise DecodeError("the input ends inside a size", [Rejection.RLP_ERROR_EOF])
        if data[position + 1] == 0:
            reasons = [Rejection.RLP_ERROR_SIZE_LEADING_ZEROS, Rejection.RLP_NON_CANONICAL_SIZE]
            raise DecodeError("a size starts with a zero byte", reasons, index)
        size = 0
        for digit in range(position + 1, start):
            size = size << 8 | data[digit]
        if size < 56:
            raise _not_shortest(index)
    if start + size > len(data):
        raise DecodeError(
            f"an item declares {size} bytes, but {len(data) - start} remain",
            [Rejection.RLP_ERROR_SIZE, Rejection.RLP_ERROR_EOF],
        )
    if first == 0x81 and data[start] < 0x80:
        raise _not_shortest(index)
    return start, start + size


def _not_shortest(index: int) -> DecodeError:
    return DecodeError(
        "a size is not in its shortest form", [Rejection.RLP_NON_CANONICAL_SIZE], index
    )
