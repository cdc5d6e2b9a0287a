"""From wire values and outcomes to the claims that a fixture makes about them."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from os.path import basename
from typing import Any

from attrs import evolve

from ethfixtures.engines.protocol import Engine
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.mainnet import MAINNET
from ethfixtures.models.authority import AccessEntry, Authorization
from ethfixtures.models.config import BlobSchedule, Config
from ethfixtures.models.decoded import DecodedTransaction
from ethfixtures.models.primitives import Address, Hash32, Json
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire import transaction as wire
from ethfixtures.wire.signing import recover_authority, recover_sender

PAYER_KEY = "fee-payer-key"
"""Where `_info` holds the key of a state test's fee payer, for which the format has no field."""

# What `_info` says of the test itself. The rest is about an earlier filling, and would be untrue.
_LASTING = ("comment", "description", "labels", "reference-spec", "url", PAYER_KEY)
_FORMATS = {"engine": "blockchain_test_engine"}


def engine_label(engine: Engine) -> str:
    """A client's name is its path, which means nothing on another machine."""
    return basename(engine.name)


def filling_info(before: Mapping[str, Json], engine: Engine, format_name: str) -> dict[str, Json]:
    return {
        **{key: value for key, value in before.items() if key in _LASTING},
        "filling-tool": "ethfixtures",
        "filling-transition-tool": engine_label(engine),
        "fixture-format": _FORMATS.get(format_name, f"{format_name}_test"),
    }


def filled_config(config: Config | None, forks: Iterable[Fork]) -> Config:
    """The config, with the chain id and the blob schedule up to each of these forks."""
    config = config or Config()
    schedule: dict[str, BlobSchedule] = {}
    chain_id = config.chain_id
    for fork in forks:
        chain_id = fork.chain_id if chain_id is None else chain_id
        schedule |= _blob_schedule(fork)
    stated = {name.lower() for name in config.blob_schedule}
    missing = {name: entry for name, entry in schedule.items() if name.lower() not in stated}
    return evolve(config, chain_id=chain_id, blob_schedule={**missing, **config.blob_schedule})


@lru_cache(maxsize=128)
def _blob_schedule(fork: Fork) -> Mapping[str, BlobSchedule]:
    names, name = [each.name for each in MAINNET], fork.name.partition("+")[0]
    return {
        each.name.partition("+")[0]: BlobSchedule(
            blobs.target, blobs.max, blobs.base_fee_update_fraction
        )
        for each in (*MAINNET[: names.index(name) if name in names else 0], fork)
        if (blobs := each.blobs)
    }


def exception_name(reasons: frozenset[Rejection], error: str) -> str:
    """Every rule broken, as any client may meet any of them first."""
    return "|".join(sorted(reasons)) or error or "rejected"


def spelled_transaction(tx: wire.Transaction, chain_id: int) -> DecodedTransaction:
    """With only the fields that its type has."""
    fields: dict[str, Any] = tx.as_dict() | {
        "chain_id": chain_id if tx.chain_id is None else tx.chain_id,
        "gas_price": tx.max_fee_per_gas,
        "access_list": tuple(AccessEntry(Address(to), keys) for to, keys in tx.access_list),
        "blob_hashes": tuple(map(Hash32, tx.blob_hashes)),
        "authorizations": tuple(map(spelled_authorization, tx.authorizations)),
    }
    for name, address in ("to", tx.to), ("sender", recover_sender(tx)), ("fee_payer", tx.fee_payer):
        fields[name] = optional_address(address)
    optional = {
        ("gas_price",): tx.type < wire.DYNAMIC_FEE,
        ("max_fee_per_gas", "max_priority_fee_per_gas"): tx.type >= wire.DYNAMIC_FEE,
        ("access_list",): tx.type != wire.LEGACY,
        ("max_fee_per_blob_gas", "blob_hashes"): tx.type == wire.BLOB,
        ("authorizations",): tx.type == wire.SET_CODE,
        ("fee_payer_v", "fee_payer_r", "fee_payer_s"): tx.type == wire.FEE_DELEGATED,
    }
    absent: dict[str, Any] = {
        name: None for names, has in optional.items() if not has for name in names
    }
    return DecodedTransaction(**fields | absent)


def optional_address(address: bytes | None) -> Address | None:
    return None if address is None else Address(address)


def spelled_authorization(signed: wire.Authorization) -> Authorization:
    return Authorization(
        chain_id=signed.chain_id,
        address=Address(signed.address),
        nonce=signed.nonce,
        v=signed.y_parity,
        y_parity=signed.y_parity,
        r=signed.r,
        s=signed.s,
        signer=optional_address(recover_authority(signed)),
    )
