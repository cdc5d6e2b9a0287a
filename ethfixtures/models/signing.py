"""The BasicTests about keys and signatures."""

from typing import Annotated, ClassVar

from attrs import field, frozen

from ethfixtures.models.base import BaseFixture
from ethfixtures.models.layout import Decimal, Info, Key, Number, Recipient
from ethfixtures.models.primitives import Address
from ethfixtures.models.value import Value


@frozen
class KeySignature(Value):
    v: Decimal
    r: Decimal
    s: Decimal


@frozen(kw_only=True)
class KeyAddressTest(BaseFixture):
    """`keyaddrtest.json`: a seed, the key that is its hash, and that key's address."""

    format: ClassVar[str] = "key_address"

    seed: str
    key: bytes
    address: Annotated[Address, Key("addr")]
    signature: Annotated[KeySignature, Key("sig_of_emptystring")]
    info: Info = field(factory=dict)


@frozen(kw_only=True)
class SigningTest(BaseFixture):
    """`txtest.json`: a legacy transaction, with its RLP before and after signing."""

    format: ClassVar[str] = "signing"

    key: bytes
    nonce: Number
    gas_price: Annotated[Number, Key("gasprice")]
    gas_limit: Annotated[Number, Key("startgas")]
    to: Recipient
    value: Number
    data: bytes
    unsigned: bytes
    signed: bytes
    info: Info = field(factory=dict)
