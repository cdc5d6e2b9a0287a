"""Reading back the RLP that storage wrote: accounts, slots and embedded nodes."""

# Compiled by mypyc.

from ethfixtures.state.errors import StorageError


def split_list(encoding: bytes) -> list[bytes]:
    """The items of a list, each still encoded."""
    items = []
    position = _whole_payload(encoding, True)
    while position < len(encoding):
        end = _payload(encoding, position)[1]
        items.append(encoding[position:end])
        position = end
    return items


def decode_bytes(encoding: bytes) -> bytes:
    return encoding[_whole_payload(encoding, False) :]


def decode_integer(encoding: bytes) -> int:
    if len(encoding) == 1 and encoding[0] <= 0x80:
        return encoding[0] & 0x7F
    return int.from_bytes(decode_bytes(encoding), "big")


def _whole_payload(encoding: bytes, is_list: bool) -> int:
    """Where the payload starts, in what must be exactly one item."""
    if encoding and (encoding[0] >= 0xC0) == is_list:
        start, end = _payload(encoding, 0)
        if end == len(encoding):
            return start
    raise StorageError(f"the stored value 0x{encoding.hex()} is damaged")


def _payload(encoding: bytes, position: int) -> tuple[int, int]:
    prefix = encoding[position]
    if prefix < 0x80:
        return position, position + 1
    start = position + 1
    length = prefix & 0x3F
    if length > 55:
        digits = encoding[start : start + length - 55]
        start += length - 55
        length = 0
        for index in range(len(digits)):
            length = length * 256 + digits[index]
    return start, start + length
