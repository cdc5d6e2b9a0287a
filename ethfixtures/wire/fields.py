"""Reading typed fields out of RLP items, and naming every fault on the way."""

# Compiled by mypyc.

from typing import Final, TypeAlias, final

from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.decoding import DecodeError, Item, Sublist, split

Reasons: TypeAlias = tuple[Rejection, ...]


@final
class Field:
    """A field's name, its size in bytes, and what each way of getting it wrong is called.

    `invalid` is for a list in place of a string or the reverse, and stands in for names not given.
    """

    def __init__(
        self,
        name: str,
        size: int = 0,
        *,
        invalid: Reasons = (Rejection.RLP_INVALID_FIELD,),
        padded: Reasons = (),
        too_short: Reasons = (),
        too_long: Reasons = (),
    ) -> None:
        self.name: Final = name
        self.size: Final = size
        self.invalid: Final = invalid
        self.padded: Final = padded or invalid
        self.too_short: Final = too_short or invalid
        self.too_long: Final = too_long or invalid


@final
class Reader:
    """Notes a faulty field and reads on, so that `finish` can report all the faults together."""

    def __init__(self) -> None:
        self._faults: Final[dict[str, Reasons]] = {}

    def fault(self, field: Field, problem: str, reasons: Reasons) -> None:
        self._faults[f"{field.name} {problem}"] = reasons

    def finish(self) -> None:
        if self._faults:
            reasons = [reason for named in self._faults.values() for reason in named]
            raise DecodeError("; ".join(self._faults), reasons)

    def string(self, item: Item, field: Field) -> bytes:
        if isinstance(item, bytes):
            return item
        self.fault(field, "is a list", field.invalid)
        return b""

    def fixed(self, item: Item, field: Field) -> bytes:
        data = self.string(item, field)
        if len(data) != field.size and isinstance(item, bytes):
            if len(data) < field.size:
                self.fault(field, f"is shorter than {field.size} bytes", field.too_short)
            else:
                self.fault(field, f"is longer than {field.size} bytes", field.too_long)
        return data

    def integer(self, item: Item, field: Field) -> int:
        data = self.string(item, field)
        if len(data) == 0:
            return 0
        if data[0] == 0:
            self.fault(field, "starts with a zero byte", field.padded)
        if len(data) > field.size:
            # ethereum/tests calls this an overflow; past 256 bits, EEST calls the field invalid.
            reasons = (*field.too_long, *field.invalid) if len(data) > 32 else field.too_long
            self.fault(field, f"is wider than {8 * field.size} bits", reasons)
        if len(data) > 7:
            return int.from_bytes(data, "big")
        number = 0  # Compiled, this loop beats the call while the number fits a machine word.
        for position in range(len(data)):
            number = number << 8 | data[position]
        return number

    def items(self, item: Item, field: Field) -> list[Item]:
        if not isinstance(item, Sublist):
            self.fault(field, "is not a list", field.invalid)
            return []
        try:
            return split(item)
        except DecodeError as error:
            self.fault(field, f"is broken: {error}", (*field.invalid, *error.reasons))
            return []

    def rows(self, item: Item, field: Field, width: int) -> list[list[Item]]:
        """A list of lists, without those that do not have `width` items."""
        rows = [self.items(row, field) for row in self.items(item, field)]
        whole = [row for row in rows if len(row) == width]
        if len(whole) < len(rows):
            self.fault(field, f"has an entry that is not {width} items", field.invalid)
        return whole
