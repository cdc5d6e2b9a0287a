"""What a transaction declares besides its call: access lists and code authorizations."""

from typing import Annotated

from attrs import frozen

from ethfixtures.models import scalars
from ethfixtures.models.layout import Spelling
from ethfixtures.models.primitives import Address
from ethfixtures.models.value import Value


@frozen
class AccessEntry(Value):
    """EIP-2930."""

    address: Address
    storage_keys: tuple[Annotated[int, Spelling(scalars.slot, "0x{:064x}".format)], ...] = ()


@frozen(kw_only=True)
class Authorization(Value):
    """EIP-7702. `v` and `y_parity` name one value; a file has either or both."""

    chain_id: int
    address: Address
    nonce: int
    v: int | None = None
    y_parity: int | None = None
    r: int
    s: int
    signer: Address | None = None

    def __attrs_post_init__(self) -> None:
        if self.v is None and self.y_parity is None:
            raise ValueError("an authorization needs v or yParity")
