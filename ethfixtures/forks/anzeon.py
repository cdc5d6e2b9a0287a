"""StableNet's forks: Anzeon, then Applepie and Boho."""

from attrs import evolve

from ethfixtures.forks import precompiles
from ethfixtures.forks.eips import with_eips
from ethfixtures.forks.fork import Consensus, Fork, StableNet
from ethfixtures.forks.mainnet import GRAY_GLACIER

FEE_DELEGATION_TYPE = 0x16
_MAX_CODE_SIZE = 253_952


def _with_both_tables(fork: Fork) -> Fork:
    """go-stablenet takes Paris's opcodes for a block that looks merged, and else its own."""
    return evolve(with_eips(fork, 3855, 3860, 1153, 5656, 6780, 7702), after_merge=fork)


_ANZEON = evolve(
    GRAY_GLACIER.with_precompiles(precompiles.POINT_EVALUATION, precompiles.BLS_POSSESSION),
    name="Anzeon",
    max_code_size=_MAX_CODE_SIZE,
    max_initcode_size=_MAX_CODE_SIZE,
    storage_blocks_creation=False,
    follows_delegations=True,
    transaction_types=GRAY_GLACIER.transaction_types | {4, FEE_DELEGATION_TYPE},
    consensus=Consensus.WBFT,
    block_reward=0,
    stablenet=StableNet(),
)
_APPLEPIE = evolve(_ANZEON, name="Applepie", delegates_fees=True)
_BOHO = evolve(_APPLEPIE.with_precompiles(precompiles.P256_VERIFY), name="Boho")

ANZEON = _with_both_tables(_ANZEON)
APPLEPIE = _with_both_tables(_APPLEPIE)
BOHO = _with_both_tables(_BOHO)

STABLENET = (ANZEON, APPLEPIE, BOHO)
