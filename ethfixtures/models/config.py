"""The `config` of a fixture."""

from collections.abc import Mapping
from typing import Annotated

from attrs import field, frozen

from ethfixtures.models import scalars
from ethfixtures.models.layout import QUIET, REPEATED, SHARED, Key, Rest, Spelling, Word
from ethfixtures.models.primitives import Json
from ethfixtures.models.value import Value

_BY_BLOCK = """homestead daoFork eip150 eip155 eip158 byzantium constantinople petersburg istanbul
    muirGlacier berlin london arrowGlacier grayGlacier mergeNetsplit applepie boho"""
_BY_TIME = "shanghai cancun prague osaka bpo1 bpo2 bpo3 bpo4 amsterdam"

UNIMPLEMENTED = (
    *("bpo5Time", "bogotaTime", "verkleTime", "ubtTime", "binaryTrieTime"),
    *("enableVerkleAtGenesis", "enableUBTAtGenesis", "clique"),
)
CHAIN_KEYS = (
    *(f"{fork}Block" for fork in _BY_BLOCK.split()),
    *(f"{fork}Time" for fork in _BY_TIME.split()),
    *("terminalTotalDifficulty", "daoForkSupport", "depositContractAddress"),
    *("anzeon", "boho", "transitions"),
    *("ethash", "eip150Hash", "terminalTotalDifficultyPassed"),  # These have no effect.
    *UNIMPLEMENTED,
)
"""The other keys of geth's and go-stablenet's chain configs."""


@frozen
class BlobSchedule(Value):
    """EIP-7840. `target` and `max` count blobs."""

    target: Word
    max: Word
    base_fee_update_fraction: Word


@frozen
class Config(Value):
    chain_id: Annotated[Word | None, Key("chainid", "chainId")] = None
    blob_schedule: Annotated[Mapping[str, BlobSchedule], QUIET, REPEATED, SHARED] = field(
        factory=dict
    )
    """By fork name, as written: `Cancun` in fixtures, `cancun` in geth's configs."""
    network: str | None = None
    chain: Annotated[
        Mapping[str, Json],
        Rest(*CHAIN_KEYS, takes=lambda key, value: True),
        Spelling(scalars.members, dict),
    ] = field(factory=dict)
    """Every other key, such as those of a geth-style chain config."""
