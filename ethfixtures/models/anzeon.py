"""StableNet's part of a chain config, under the keys that go-stablenet gives it."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Annotated, TypeAlias

from attrs import field, frozen

from ethfixtures.models import scalars
from ethfixtures.models.keys import keys_of
from ethfixtures.models.layout import Number, Spelling
from ethfixtures.models.primitives import Address

Contracts: TypeAlias = Mapping[tuple[str, str], bytes]
"""The code of system contracts, by each one's key in a chain config and its version."""


class TieOrder(StrEnum):
    """The client ranks candidates with Go's unstable sort, which differs between these releases."""

    GO_1_23 = "go1.23"  # The one that go-stablenet pins.
    GO_1_26 = "go1.26"


def _tie_order(value: object, _: object) -> TieOrder:
    if value not in list(TieOrder):
        raise scalars.unexpected(" or ".join(TieOrder), value)
    return TieOrder(str(value))


@frozen(kw_only=True)
class WbftSettings:
    """As in the client, a period or length of zero is one that is not given."""

    block_period_seconds: Number = 0
    epoch_length: Number = 0
    proposer_policy: Number | None = None
    # These steer a live node, and decide nothing about a finished block.
    request_timeout_seconds: Number | None = None
    max_request_timeout_seconds: Number | None = None
    allowed_future_block_time: Number | None = None


@frozen(kw_only=True)
class Transition(WbftSettings):
    block: Number


@frozen(kw_only=True)
class InitialValidators:
    validators: tuple[Address, ...] = ()
    bls_public_keys: tuple[bytes, ...] = ()

    def __attrs_post_init__(self) -> None:
        if len(self.validators) != len(self.bls_public_keys):
            raise ValueError("validators and blsPublicKeys differ in length")


@frozen(kw_only=True)
class SystemContract:
    address: Address
    version: str = "v1"
    params: Mapping[str, str] | None = None
    code: bytes | None = None
    """Our addition. The client has each version's code built in, and ignores this key."""


@frozen(kw_only=True)
class SystemContracts:
    gov_validator: SystemContract | None = None
    native_coin_adapter: SystemContract | None = None
    gov_minter: SystemContract | None = None
    gov_master_minter: SystemContract | None = None
    gov_council: SystemContract | None = None

    def named(self) -> Iterator[tuple[str, SystemContract]]:
        """Those that are given, by their key, in the order in which the client installs them."""
        held = ((each.key, getattr(self, each.name)) for each in keys_of(SystemContracts).fields)
        return ((key, each) for key, each in held if each is not None)


@frozen(kw_only=True)
class AnzeonSection:
    wbft: WbftSettings = field(factory=WbftSettings)
    init: InitialValidators = field(factory=InitialValidators)
    system_contracts: SystemContracts = field(factory=SystemContracts)
    tie_order: Annotated[TieOrder | None, Spelling(_tie_order, str)] = None
    """Our addition. Without it, an epoch's record may be that of either build of the client."""


@frozen(kw_only=True)
class AnzeonConfig:
    """The keys of a whole chain config that only StableNet has."""

    anzeon: AnzeonSection = field(factory=AnzeonSection)
    boho: AnzeonSection = field(factory=AnzeonSection)
    applepie_block: Number | None = None
    boho_block: Number | None = None
    transitions: tuple[Transition, ...] = ()
