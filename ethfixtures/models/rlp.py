"""RLP tests: a value and its encoding, or bytes that must or must not decode."""

from typing import Annotated, ClassVar, Literal, TypeAlias

from attrs import field, frozen

from ethfixtures.models import scalars
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.layout import Info, Key, Spelling
from ethfixtures.models.primitives import Json

RlpValue: TypeAlias = bytes | int | tuple["RlpValue", ...]
RlpClaim: TypeAlias = RlpValue | Literal["VALID", "INVALID"]


def _read_value(value: object) -> RlpValue:
    if isinstance(value, list):
        return tuple(map(_read_value, value))
    if isinstance(value, str):
        return scalars.quantity(value[1:]) if value.startswith("#") else value.encode()
    return scalars.quantity(value)


def _read_claim(value: object, _: object) -> RlpValue | str:
    return scalars.text(value) if value in ("VALID", "INVALID") else _read_value(value)


def _write_claim(value: RlpClaim) -> Json:
    if isinstance(value, tuple):
        return [_write_claim(item) for item in value]
    if isinstance(value, bytes):
        return value.decode()
    return f"#{value}" if isinstance(value, int) and value >= 2**53 else value


def _read_encoding(value: object, _: object) -> bytes:
    digits = scalars.text(value).lower().removeprefix("0x")
    return scalars.data("0" * (len(digits) % 2) + digits)


@frozen(kw_only=True)
class RlpTest(BaseFixture):
    format: ClassVar[str] = "rlp"

    value: Annotated[RlpClaim, Key("in"), Spelling(_read_claim, _write_claim)]
    """What `encoded` is the encoding of, or only whether it decodes."""
    encoded: Annotated[bytes, Key("out"), Spelling(_read_encoding, scalars.prefixed_hex)]
    info: Info = field(factory=dict)
