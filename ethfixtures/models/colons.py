"""Counting colons before and after decoding, a cheap sign that a repeated key was dropped."""

# Compiled by mypyc.

from typing import Final

_CHUNK: Final = 1 << 20


def colons_in_text(text: memoryview) -> int:
    count = 0
    for start in range(0, len(text), _CHUNK):
        chunk = text[start : start + _CHUNK].tobytes()
        count += len(chunk) - len(chunk.replace(b":", b""))  # Twice as fast as `count`.
        if b"\\" in chunk:  # An escaped colon would make up for the one that was dropped.
            count += text[start : start + _CHUNK + 5].tobytes().lower().count(b"\\u003a")
    return count


def colons_in_value(value: object) -> int:
    """Hex strings are not searched. A colon in one only makes the counts differ, which is safe."""
    if isinstance(value, str):
        return 0 if value.startswith("0x") else value.count(":")
    count = 0
    if isinstance(value, dict):
        for key, item in value.items():
            count += 1 + colons_in_value(item)
            if ":" in key:
                count += colons_in_value(key)
    elif isinstance(value, list):
        for item in value:
            count += colons_in_value(item)
    return count
