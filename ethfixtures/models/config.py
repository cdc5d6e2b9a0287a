"""The `config` of a fixture."""

from collections.abc import Mapping
from typing import Annotated

from attrs import field, frozen

from ethfixtures.models import scalars
from ethfixtures.models.layout import QUIET, REPEATED, Key, Rest, Spelling, Word
from ethfixtures.models.primitives import Json
from ethfixtures.models.value import Value


@frozen
class BlobSchedule(Value):
    """EIP-7840. `target` and `max` count blobs."""

    target: Word
    max: Word
    base_fee_update_fraction: Word


@frozen
class Config(Value):
    chain_id: Annotated[Word | None, Key("chainid", "chainId")] = None
    blob_schedule: Annotated[Mapping[str, BlobSchedule], QUIET, REPEATED] = field(factory=dict)
    """By fork name, as written: `Cancun` in fixtures, `cancun` in geth's configs."""
    network: str | None = None
    chain: Annotated[
        Mapping[str, Json], Rest(lambda key, value: True), Spelling(scalars.members, dict)
    ] = field(factory=dict)
    """Every other key, such as those of a geth-style chain config."""
