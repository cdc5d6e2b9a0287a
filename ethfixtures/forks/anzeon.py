"""StableNet's forks: Anzeon, then Applepie and Boho."""

from ethfixtures.forks import precompiles
from ethfixtures.forks.eips import with_eips
from ethfixtures.forks.fork import Consensus, StableNet
from ethfixtures.forks.mainnet import GRAY_GLACIER
from ethfixtures.wire.transaction import FEE_DELEGATED

_MAX_CODE_SIZE = 253_952

ANZEON = (
    with_eips(GRAY_GLACIER, 3855, 3860, 1153, 5656, 6780, 7702)
    .with_precompiles(precompiles.POINT_EVALUATION, precompiles.BLS_POSSESSION)
    .derive(
        "Anzeon",
        max_code_size=_MAX_CODE_SIZE,
        max_initcode_size=_MAX_CODE_SIZE,
        storage_blocks_creation=False,
        follows_delegations=True,
        transaction_types=GRAY_GLACIER.transaction_types | {4, FEE_DELEGATED},
        consensus=Consensus.WBFT,
        block_reward=0,
        stablenet=StableNet(),
        # go-stablenet takes Paris's opcode table for a block that looks merged.
        off_after_merge=frozenset(
            {"PUSH0", "TLOAD", "TSTORE", "MCOPY"}
            | {"initcode_word", "only_new_contracts", "warm_delegation", "cold_delegation"}
        ),
        rejection_touches_coinbase=True,
        ignores_unsigned_blobs=True,
    )
)
APPLEPIE = ANZEON.derive("Applepie", delegates_fees=True)
BOHO = APPLEPIE.with_precompiles(precompiles.P256_VERIFY).derive("Boho")

STABLENET = (ANZEON, APPLEPIE, BOHO)
