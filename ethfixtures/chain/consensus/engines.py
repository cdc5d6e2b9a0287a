"""The consensus engine that each fork asks for."""

from collections.abc import Mapping

from ethfixtures.chain.consensus.beacon import Beacon
from ethfixtures.chain.consensus.ethash import Ethash
from ethfixtures.chain.consensus.protocol import ChainSettings, ConsensusEngine
from ethfixtures.chain.consensus.wbft.engine import Wbft
from ethfixtures.forks.fork import Consensus, Fork

_ENGINES: Mapping[Consensus, type[ConsensusEngine]] = {
    Consensus.ETHASH: Ethash,
    Consensus.BEACON: Beacon,
    Consensus.WBFT: Wbft,
}


def consensus_engine(fork: Fork, settings: ChainSettings) -> ConsensusEngine:
    return _ENGINES[fork.consensus](settings)
