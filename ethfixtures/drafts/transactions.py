"""Transactions of every type, as drafts state them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Final, NamedTuple

from attrs import field, frozen

from ethfixtures.drafts.assembly import Code
from ethfixtures.drafts.expectations import Expect, expectations
from ethfixtures.drafts.parties import Signer
from ethfixtures.drafts.values import (
    Tampering,
    Who,
    Word,
    address_of,
    require_fields,
    require_numbers,
    several,
    tampered,
    word_of,
)
from ethfixtures.models.arguments import require
from ethfixtures.models.primitives import Address
from ethfixtures.models.value import Value
from ethfixtures.wire import transaction as wire
from ethfixtures.wire.signing import sign_as_fee_payer, sign_authorization, sign_transaction

_LEAST_PRICE: Final = 10


def blob_hashes(count: int) -> tuple[bytes, ...]:
    """Well-formed versioned hashes. No test needs the blobs behind them."""
    return tuple(b"\1" + number.to_bytes(31) for number in range(count))


class Terms(NamedTuple):
    """What a transaction's place decides of the fields that it leaves open."""

    chain_id: int
    is_protected: bool  # EIP-155
    base_fee: int
    required_tip: int
    blob_base_fee: int
    nonce_of: Callable[[Address], int]


@frozen
class Authorization(Value):
    """EIP-7702: `authority` runs the code of `delegate`, or with 0 its own again."""

    authority: Signer
    delegate: Who
    nonce: int | None = field(default=None, kw_only=True)
    """By default, the one that holds when its turn comes."""
    chain_id: int | None = field(default=None, kw_only=True)
    tamper: Tampering = field(factory=dict, kw_only=True)

    def __attrs_post_init__(self) -> None:
        require("authority", self.authority, Signer, "a Signer")
        address_of(self.delegate)
        require_numbers(nonce=self.nonce, chain_id=self.chain_id)
        require_fields(self.tamper, wire.Authorization.FIELDS)


@frozen
class Transaction(Value):
    """Its type follows from the fields given. With `to=None` it creates a contract."""

    sender: Signer
    to: Who | None
    data: Code | bytes = b""
    value: int = field(default=0, kw_only=True)
    gas: int = field(default=1_000_000, kw_only=True)
    nonce: int | None = field(default=None, kw_only=True)
    """By default, the sender's next."""
    price: int | None = field(default=None, kw_only=True)
    """The gas price or the fee cap. By default enough for the block, and at least 10."""
    access_list: Mapping[Who, Sequence[Word]] | None = field(default=None, kw_only=True)  # Type 1
    tip: int | None = field(default=None, kw_only=True)  # Type 2
    blob_hashes: Sequence[bytes] | None = field(default=None, kw_only=True)  # Type 3
    blob_price: int | None = field(default=None, kw_only=True)
    authorizations: Sequence[Authorization] | None = field(default=None, kw_only=True)  # Type 4
    payer: Signer | None = field(default=None, kw_only=True)  # StableNet's type 0x16
    chain_id: int | None = field(default=None, kw_only=True)
    tamper: Tampering = field(factory=dict, kw_only=True)
    """Fields to change after signing, by their names in `wire.transaction.Transaction`."""
    expect: tuple[Expect, ...] = field(default=(), kw_only=True, converter=expectations)
    """What it does, and the state right after it."""

    def __attrs_post_init__(self) -> None:
        require("sender", self.sender, Signer, "a Signer")
        require("payer", self.payer, Signer | None, "a Signer")
        require("data", self.data, Code | bytes, "bytes, Code or calldata(...)")
        if self.to is not None:
            address_of(self.to)
        numbers = "value", "gas", "nonce", "price", "tip", "blob_price", "chain_id"
        require_numbers(**{name: getattr(self, name) for name in numbers})
        require_fields(self.tamper, wire.Transaction.FIELDS)
        for name, kind in ("authorizations", Authorization), ("blob_hashes", bytes):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, several(name, given, kind))
        if [self.blob_hashes, self.authorizations, self.payer].count(None) < 2:
            raise ValueError("no type has more than one of blob_hashes, authorizations and payer")
        if self.blob_price is not None and self.blob_hashes is None:
            raise ValueError("blob_price needs blob_hashes")

    @property
    def type(self) -> int:
        marks = (
            (wire.FEE_DELEGATED, self.payer),
            (wire.SET_CODE, self.authorizations),
            (wire.BLOB, self.blob_hashes),
            (wire.DYNAMIC_FEE, self.tip),
            (wire.ACCESS_LIST, self.access_list),
        )
        return next((kind for kind, mark in marks if mark is not None), wire.LEGACY)


def unsigned(draft: Transaction, terms: Terms, spent: dict[Address, int]) -> wire.Transaction:
    """`spent` counts the nonces that the block has used so far, and gains those used here."""

    def next_nonce(signer: Signer, stated: int | None) -> int:
        due = terms.nonce_of(signer.address) + spent.get(signer.address, 0)
        if stated in (None, due):
            spent[signer.address] = spent.get(signer.address, 0) + 1
        return due if stated is None else stated

    def authorized(each: Authorization) -> wire.Authorization:
        chain_id = terms.chain_id if each.chain_id is None else each.chain_id
        is_void = chain_id not in (0, terms.chain_id) or bool(each.tamper)
        before = dict(spent)
        nonce = next_nonce(each.authority, each.nonce)
        if is_void:
            spent[each.authority.address] = before.get(each.authority.address, 0)
        consent = wire.Authorization(chain_id, address_of(each.delegate), nonce)
        return tampered(sign_authorization(consent, each.authority.key), each.tamper)

    kind = draft.type
    tip = terms.required_tip if draft.tip is None else draft.tip
    enough = max(terms.base_fee + max(tip, terms.required_tip), _LEAST_PRICE)
    price = enough if draft.price is None else draft.price
    blob_price = terms.blob_base_fee if draft.blob_price is None else draft.blob_price
    is_bound = terms.is_protected or kind != wire.LEGACY
    return wire.Transaction(
        type=kind,
        chain_id=(terms.chain_id if is_bound else None)
        if draft.chain_id is None
        else draft.chain_id,
        nonce=next_nonce(draft.sender, draft.nonce),
        max_fee_per_gas=price,
        max_priority_fee_per_gas=price if kind < wire.DYNAMIC_FEE else tip,
        gas_limit=draft.gas,
        to=None if draft.to is None else address_of(draft.to),
        value=draft.value,
        data=bytes(draft.data),
        access_list=tuple(
            (address_of(who), tuple(map(word_of, slots)))
            for who, slots in (draft.access_list or {}).items()
        ),
        max_fee_per_blob_gas=blob_price if kind == wire.BLOB else 0,
        blob_hashes=tuple(draft.blob_hashes or ()),
        authorizations=tuple(map(authorized, draft.authorizations or ())),
    )


def signed(draft: Transaction, fields: wire.Transaction) -> wire.Transaction:
    transaction = sign_transaction(fields, draft.sender.key)
    if draft.payer is not None:
        transaction = sign_as_fee_payer(transaction, draft.payer.key)
    return tampered(transaction, draft.tamper)
