"""A frame's memory. Growth is priced by the frame; this only holds the bytes."""

# Compiled by mypyc.

from __future__ import annotations

from struct import Struct
from typing import TYPE_CHECKING, Final, final

from ethfixtures.evm.words import from_bytes

if TYPE_CHECKING:
    from mypy_extensions import i64

_CACHED_BYTES: Final = 2**17
_NOTHING: Final = bytearray()  # Never written. Most frames need no bytes of their own.

# Slicing a bytearray makes a second one on the way, in either direction. These do not.
_WORD: Final = Struct("32s")
_get_word: Final = _WORD.unpack_from
_put_word: Final = _WORD.pack_into


@final
class _Word:
    def __init__(self, offset: int, value: int) -> None:
        self.offset: Final = offset
        self.value = value
        self.unwritten = False


@final
class Memory:
    """Bytes that are zero until written, and take no room until then.

    Turning words into bytes and back costs more than most instructions, and most words are only
    ever loaded from where they were stored. So aligned words stay integers until their bytes are
    needed.
    """

    def __init__(self) -> None:
        self._data = _NOTHING
        self._words: list[_Word | None] = []
        self._unwritten: list[_Word] = []

    def load(self, offset: int) -> int:
        if offset & 31 or offset >= _CACHED_BYTES:
            self._flush()
            return self._word_at(offset)
        word = self._cached(offset >> 5)
        if word is None:
            word = _Word(offset, self._word_at(offset))
            self._words[offset >> 5] = word
        return word.value

    def store(self, offset: int, value: int) -> None:
        if offset & 31 or offset >= _CACHED_BYTES:
            self.write(offset, value.to_bytes(32, "big"))
            return
        word = self._cached(offset >> 5)
        if word is None:
            word = _Word(offset, value)
            self._words[offset >> 5] = word
        word.value = value
        if not word.unwritten:
            word.unwritten = True
            self._unwritten.append(word)

    def read(self, offset: int, size: int) -> bytes:
        if size == 0:
            return b""
        self._flush()
        piece = bytes(self._data[offset : offset + size])
        return piece if len(piece) == size else piece + bytes(size - len(piece))

    def write(self, offset: int, data: bytes) -> None:
        if len(data) == 0:
            return
        self._flush()
        for index in range(offset >> 5, min((offset + len(data) + 31) >> 5, len(self._words))):
            self._words[index] = None
        self._put(offset, data)

    def _cached(self, index: i64) -> _Word | None:
        while index >= len(self._words):
            self._words.append(None)
        return self._words[index]

    def _flush(self) -> None:
        while self._unwritten:
            word = self._unwritten.pop()
            word.unwritten = False
            self._put(word.offset, word.value.to_bytes(32, "big"))

    def _word_at(self, offset: int) -> int:
        if offset + 32 <= len(self._data):
            return from_bytes(_get_word(self._data, offset)[0])
        if offset >= len(self._data):
            return 0
        return from_bytes(self._data[offset:]) << 8 * (offset + 32 - len(self._data))

    def _put(self, offset: int, data: bytes) -> None:
        if len(data) == 32 and offset + 32 <= len(self._data):
            _put_word(self._data, offset, data)
            return
        if self._data is _NOTHING:
            self._data = bytearray()
        if offset > len(self._data):
            self._data.extend(bytes(offset - len(self._data)))
        self._data[offset : offset + len(data)] = data
