"""The `params` of a system contract: strings that stand for numbers, addresses and lists."""

import re
from collections.abc import Mapping

from ethfixtures.forks.names import ChainConfigError

_DECIMAL = re.compile(r"[0-9]{1,78}")
_HEX = re.compile(r"(?:0[xX])?([0-9a-fA-F]+)")


class Parameters:
    """Each reader raises `ChainConfigError` for a value that is not of its kind."""

    def __init__(self, where: str, values: Mapping[str, str]) -> None:
        self._where = where
        self._values = values

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def refusal(self, name: str, problem: str) -> ChainConfigError:
        return ChainConfigError(f"{self._where}.params.{name} {problem}")

    def text(self, name: str) -> str:
        if not self._values.get(name):
            raise self.refusal(name, "is missing")
        return self._values[name]

    def number(self, name: str, least: int = 0, most: int = 2**256 - 1) -> int:
        return self._number(name, self.text(name), least, most)

    def numbers(self, name: str) -> list[int]:
        return [self._number(name, each, 0, 2**256 - 1) for each in self._items(name)]

    def address(self, name: str, *, may_be_zero: bool = False) -> int:
        return self._address(name, self.text(name), may_be_zero)

    def addresses(self, name: str, *, may_be_zero: bool = False) -> list[int]:
        return [self._address(name, each, may_be_zero) for each in self._items(name)]

    def keys(self, name: str) -> list[bytes]:
        return [self._hex(name, each) for each in self._items(name)]

    def _items(self, name: str) -> list[str]:
        return [item for each in self._values.get(name, "").split(",") if (item := each.strip())]

    def _number(self, name: str, text: str, least: int, most: int) -> int:
        if not _DECIMAL.fullmatch(text):
            raise self.refusal(name, f"is not a decimal number: {text!r:.80}")
        if not least <= int(text) <= most:
            raise self.refusal(name, f"is {text}, outside {least} to {most}")
        return int(text)

    def _address(self, name: str, text: str, may_be_zero: bool) -> int:
        data = self._hex(name, text)
        if len(data) > 20 or not (may_be_zero or any(data)):
            raise self.refusal(name, f"has an address that is zero or too long: {text!r:.80}")
        return int.from_bytes(data, "big")

    def _hex(self, name: str, text: str) -> bytes:
        match = _HEX.fullmatch(text)
        if match is None:
            raise self.refusal(name, f"is not hex: {text!r:.80}")
        return bytes.fromhex("0" * (len(match[1]) % 2) + match[1])
