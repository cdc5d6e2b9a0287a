"""Forks that we do not know, for an engine that may know them by name."""

from typing import TYPE_CHECKING

from attrs import evolve

from ethfixtures.forks.fork import Consensus
from ethfixtures.forks.names import FORKS, ChainConfigError, UnknownForkError
from ethfixtures.models.config import Config
from ethfixtures.models.state import Environment
from ethfixtures.verifiers.options import Options

if TYPE_CHECKING:
    from ethfixtures.models.decoded import DecodedHeader

Shape = tuple[tuple[str, object], ...]
"""Values of a fork's fields, as far as a fixture shows them."""


def with_stand_ins(options: Options, name: str, config: Config | None, *shapes: Shape) -> Options:
    """The options under which `name` has a schedule. There is a shape for either side of it."""
    if name in FORKS:
        return options
    from ethfixtures.engines.standard import stand_in  # Most cases name a plain fork.
    from ethfixtures.forks.chain_config import schedule_for
    from ethfixtures.forks.schedule import forks_in_name

    try:
        schedule_for(name, config or options.config, options.forks)
    except ChainConfigError:
        pass  # Running the case tells of it.
    except UnknownForkError:
        for part, shape in zip(forks_in_name(name), (shapes[0], shapes[-1]), strict=False):
            try:
                schedule_for(part, None, options.forks)
            except UnknownForkError:
                options = evolve(options, forks=(*options.forks, stand_in(part, shape)))
    return options


def shape_of_environment(env: Environment) -> Shape:
    if env.random is None:
        return ("consensus", Consensus.ETHASH), ("has_base_fee", env.base_fee is not None)
    return (("has_beacon_root", env.excess_blob_gas is not None),)


def shape_of_header(header: "DecodedHeader | None") -> Shape:
    if header is None:
        return ()
    return (
        ("consensus", Consensus.ETHASH if header.difficulty else Consensus.BEACON),
        ("has_base_fee", header.base_fee is not None),
        ("has_withdrawals", header.withdrawals_root is not None),
        ("has_beacon_root", header.parent_beacon_root is not None),
        ("has_requests", header.requests_hash is not None),
        ("has_block_access_list", header.block_access_list_hash is not None),
        ("has_slot_number", header.slot_number is not None),
    )
