"""A transaction as fixtures spell it, against its wire form."""

from collections.abc import Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from ethfixtures.models.authority import AccessEntry
from ethfixtures.models.authority import Authorization as ClaimedAuthorization
from ethfixtures.verifiers.claims.values import (
    compare,
    compare_fields,
    compare_given,
    compare_length,
)
from ethfixtures.verifiers.results import Mismatch
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.signing import recover_address
from ethfixtures.wire.transaction import (
    BLOB,
    LEGACY,
    SET_CODE,
    AccessList,
    Authorization,
    Transaction,
    authority_message,
)

if TYPE_CHECKING:
    from ethfixtures.models.decoded import DecodedTransaction

KEYS = {
    "type": "type", "chain_id": "chainId", "nonce": "nonce", "gas_price": "gasPrice",
    "max_fee_per_gas": "maxFeePerGas", "max_priority_fee_per_gas": "maxPriorityFeePerGas",
    "gas_limit": "gasLimit", "to": "to", "value": "value", "data": "data",
    "access_list": "accessList", "max_fee_per_blob_gas": "maxFeePerBlobGas",
    "blob_hashes": "blobVersionedHashes", "authorizations": "authorizationList",
    "v": "v", "r": "r", "s": "s", "sender": "sender",
    "fee_payer": "feePayer", "fee_payer_v": "fv", "fee_payer_r": "fr", "fee_payer_s": "fs",
}  # fmt: skip
"""Each field's key in a fixture, in the order of reports. Model and wire form share the names."""

UNSIGNED = Transaction.FIELDS[: Transaction.FIELDS.index("v")]
_claimed_values = attrgetter(*KEYS)


def _as_wire(claimed: "DecodedTransaction") -> dict[str, Any]:
    """The fields that the fixture states."""
    pairs = zip(KEYS, _claimed_values(claimed), strict=True)
    stated = {name: value for name, value in pairs if value is not None}
    if claimed.access_list:
        stated["access_list"] = access_list_from(claimed.access_list)
    return stated


def transaction_from(claimed: "DecodedTransaction") -> Transaction:
    stated = {name: each for name, each in _as_wire(claimed).items() if name in Transaction.FIELDS}
    return Transaction(**stated).replace(
        max_fee_per_gas=claimed.max_fee_per_gas or claimed.gas_price or 0,
        authorizations=tuple(map(authorization_from, claimed.authorizations or ())),
    )


def access_list_from(entries: Iterable[AccessEntry]) -> AccessList:
    return tuple((each.address, each.storage_keys) for each in entries)


def authorization_from(claimed: ClaimedAuthorization) -> Authorization:
    parity = (claimed.y_parity or 0) if claimed.v is None else claimed.v
    return Authorization(
        claimed.chain_id, claimed.address, claimed.nonce, parity, claimed.r, claimed.s
    )


def compare_transaction(
    where: str,
    claimed: "DecodedTransaction",
    found: Transaction,
    sender: bytes | None,
    chain_id: int,
) -> list[Mismatch]:
    stated, real = _as_wire(claimed), found.as_dict()
    stated["to"], real["to"] = claimed.to or b"", found.to or b""
    # A void signature has no sender to compare.
    real["gas_price"], real["sender"] = found.max_fee_per_gas, sender or claimed.sender
    if found.chain_id is None and claimed.chain_id in (0, chain_id):
        del stated["chain_id"]  # For a signature bound to no chain, fillers write either.
    elif sender is None and found.type == LEGACY and claimed.chain_id == chain_id:
        del stated["chain_id"]  # EEST writes it beside a `v` that is meant to name another.
    if found.type in (BLOB, SET_CODE) and claimed.max_fee_per_gas is not None:
        stated.pop("gas_price", None)  # EEST prints what the test's author set, and signs none.
    stated.pop("authorizations", None)
    mismatches: list[Mismatch] = []
    if not stated.items() <= real.items():
        rows = ((key, stated.get(name), real[name]) for name, key in KEYS.items())
        mismatches += compare_fields(where, *rows)
    if claimed.authorizations is not None:
        key = f"{where}.authorizationList"
        mismatches += compare_length(key, claimed.authorizations, found.authorizations)
        pairs = zip(claimed.authorizations, found.authorizations, strict=False)
        for index, (each, signed) in enumerate(pairs):
            mismatches += compare_authorization(f"{key}[{index}]", each, signed)
            mismatches += compare_fields(
                f"{key}[{index}]",
                ("chainId", each.chain_id, signed.chain_id),
                ("address", each.address, signed.address),
                ("nonce", each.nonce, signed.nonce),
                ("v", each.v, signed.y_parity),
                ("r", each.r, signed.r),
                ("s", each.s, signed.s),
            )
    return mismatches


def compare_authorization(
    where: str, claimed: ClaimedAuthorization, signed: Authorization
) -> tuple[Mismatch, ...]:
    """What an authorization claims beyond its signed fields. A broken signature has no signer."""
    mismatches = compare_given(f"{where}.yParity", claimed.y_parity, signed.y_parity)
    if claimed.signer is None:
        return mismatches
    digest = keccak(authority_message(signed))
    signer = recover_address(digest, signed.y_parity, signed.r, signed.s)
    return mismatches + (compare(f"{where}.signer", claimed.signer, signer) if signer else ())
