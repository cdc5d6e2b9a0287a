"""The test validators of WBFT chains, as accounts of a draft."""

from collections.abc import Mapping
from typing import Any

from attrs import frozen

from ethfixtures.chain.consensus.wbft import proposing, slots, validators
from ethfixtures.drafts.parties import Signer


@frozen(init=False)
class Validator(Signer):
    """By its number. As a block's `coinbase` it proposes that block. Keywords are a `Signer`'s."""

    def __init__(self, number: int, **account: Any) -> None:
        signer = Signer(validators.name(number), **account)
        self.__attrs_init__(
            signer.name, signer.address, signer.account, signer.mentions, signer.key
        )

    @property
    def number(self) -> int:
        return int(self.name.rpartition(" ")[2])

    @property
    def bls_key(self) -> bytes:
        return validators.bls_key(self.number)

    @property
    def possession(self) -> bytes:
        """Its signature of its own BLS key, which GovValidator asks for."""
        return validators.sign_together([self.number], self.bls_key)

    @property
    def key_slots(self) -> Mapping[int, int]:
        """The storage by which GovValidator holds its BLS key."""
        return slots.bytes_storage(slots.entry(slots.KEYS, self.address), self.bls_key)

    def reveal(self, block_number: int, chain_id: int = 1) -> bytes:
        return proposing.reveal(self.number, block_number, chain_id)
