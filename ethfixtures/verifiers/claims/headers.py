"""Holding a header that a fixture spells out against the one in its RLP."""

from collections.abc import Iterator
from operator import attrgetter

from ethfixtures.models.decoded import DecodedHeader
from ethfixtures.models.primitives import Hash32
from ethfixtures.verifiers.claims.values import compare
from ethfixtures.verifiers.results import Mismatch
from ethfixtures.wire.header import Header, encode_header

# For each of `Header.FIELDS`: its key in a fixture, and its attribute in the model.
_NAMES = {
    "parentHash": "parent_hash",
    "uncleHash": "uncles_hash",
    "coinbase": "coinbase",
    "stateRoot": "state_root",
    "transactionsTrie": "transactions_root",
    "receiptTrie": "receipts_root",
    "bloom": "bloom",
    "difficulty": "difficulty",
    "number": "number",
    "gasLimit": "gas_limit",
    "gasUsed": "gas_used",
    "timestamp": "timestamp",
    "extraData": "extra_data",
    "mixHash": "mix_hash",
    "nonce": "nonce",
    "baseFeePerGas": "base_fee",
    "withdrawalsRoot": "withdrawals_root",
    "blobGasUsed": "blob_gas_used",
    "excessBlobGas": "excess_blob_gas",
    "parentBeaconBlockRoot": "parent_beacon_root",
    "requestsHash": "requests_hash",
    "blockAccessListHash": "block_access_list_hash",
    "slotNumber": "slot_number",
}
_claimed_values = attrgetter(*_NAMES.values())
_real_values = attrgetter(*Header.FIELDS)


def header_from(claimed: DecodedHeader) -> Header:
    return Header(**dict(zip(Header.FIELDS, _claimed_values(claimed), strict=True)))


def spell_out(header: Header, block_hash: bytes | None = None) -> DecodedHeader:
    """`block_hash` is for a consensus whose blocks do not go by their header's own."""
    values = dict(zip(_NAMES.values(), _real_values(header), strict=True))
    return DecodedHeader(**values, hash=Hash32(block_hash or header.hash))


def compare_header(
    where: str, claimed: DecodedHeader, found: Header, found_hash: bytes
) -> Iterator[Mismatch]:
    expected, real = _claimed_values(claimed), _real_values(found)
    # An invalid header that leaves out a field decodes with the next one in its place.
    if expected != real and encode_header(header_from(claimed)) != encode_header(found):
        for key, left, right in zip(_NAMES, expected, real, strict=True):
            yield from compare(f"{where}.{key}", left, right)
    if claimed.hash != found_hash:
        yield from compare(f"{where}.hash", claimed.hash, found_hash)
