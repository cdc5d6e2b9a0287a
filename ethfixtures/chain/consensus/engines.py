"""The consensus engine that each fork asks for."""

from collections.abc import Mapping

from ethfixtures.chain.consensus.beacon import Beacon
from ethfixtures.chain.consensus.ethash import Ethash
from ethfixtures.chain.consensus.protocol import ChainSettings, ConsensusEngine
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.forks.names import UnknownForkError

_ENGINES: Mapping[Consensus, type[ConsensusEngine]] = {
    Consensus.ETHASH: Ethash,
    Consensus.BEACON: Beacon,
}


def consensus_engine(fork: Fork, settings: ChainSettings) -> ConsensusEngine:
    engine = _ENGINES.get(fork.consensus)
    if engine is None:
        raise UnknownForkError(
            f"{fork.name} needs {fork.consensus.value}, which is not implemented"
        )
    return engine(settings)
