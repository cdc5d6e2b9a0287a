"""The consensus engine that each fork asks for."""

from collections.abc import Callable, Mapping

from ethfixtures.chain.consensus.beacon import Beacon
from ethfixtures.chain.consensus.ethash import Ethash
from ethfixtures.chain.consensus.protocol import ChainSettings, ConsensusEngine
from ethfixtures.forks.fork import Consensus, Fork


def _wbft(settings: ChainSettings) -> ConsensusEngine:
    from ethfixtures.chain.consensus.wbft.engine import Wbft  # Most runs never need it.

    return Wbft(settings)


_ENGINES: Mapping[Consensus, Callable[[ChainSettings], ConsensusEngine]] = {
    Consensus.ETHASH: Ethash,
    Consensus.BEACON: Beacon,
    Consensus.WBFT: _wbft,
}


def consensus_engine(fork: Fork, settings: ChainSettings) -> ConsensusEngine:
    return _ENGINES[fork.consensus](settings)
