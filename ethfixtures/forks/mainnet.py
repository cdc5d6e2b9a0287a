"""Ethereum's forks, each as its parent plus what changed."""

from attrs import evolve

from ethfixtures.forks import opcodes, precompiles
from ethfixtures.forks.eips import with_eips
from ethfixtures.forks.fork import ETHER, Blobs, Consensus, DifficultyFormula, Fork
from ethfixtures.forks.gas import SelfDestructs

FRONTIER = Fork(name="Frontier")

HOMESTEAD = evolve(
    FRONTIER.with_opcodes(opcodes.DELEGATECALL).with_gas(transaction_creation=32_000),
    name="Homestead",
    unpaid_code_fails_creation=True,
    requires_low_s=True,
    difficulty_formula=DifficultyFormula.HOMESTEAD,
)

EIP150 = evolve(
    HOMESTEAD.with_opcode_gas(
        BALANCE=400,
        EXTCODESIZE=700,
        EXTCODECOPY=700,
        SLOAD=200,
        CALL=700,
        CALLCODE=700,
        DELEGATECALL=700,
    ),
    name="EIP150",
    self_destructs=SelfDestructs(gas=5000, new_account=25_000),
    retains_call_gas=True,
)

EIP158 = evolve(
    EIP150.with_gas(exp_byte=50),
    name="EIP158",
    has_replay_protection=True,
    clears_empty_accounts=True,
    max_code_size=24_576,
)

BYZANTIUM = evolve(
    EIP158.with_opcodes(
        opcodes.REVERT, opcodes.RETURNDATASIZE, opcodes.RETURNDATACOPY, opcodes.STATICCALL
    ).with_precompiles(
        precompiles.MODEXP_EIP198,
        precompiles.BN254_ADD,
        precompiles.BN254_MULTIPLY,
        precompiles.BN254_PAIRING,
    ),
    name="Byzantium",
    receipts_have_status=True,
    block_reward=3 * ETHER,
    difficulty_formula=DifficultyFormula.BYZANTIUM,
    bomb_delay=3_000_000,
)

CONSTANTINOPLE = evolve(
    with_eips(BYZANTIUM, 1283).with_opcodes(
        opcodes.SHL, opcodes.SHR, opcodes.SAR, opcodes.CREATE2, opcodes.EXTCODEHASH
    ),
    name="Constantinople",
    block_reward=2 * ETHER,
    bomb_delay=5_000_000,
)

CONSTANTINOPLE_FIX = evolve(
    CONSTANTINOPLE, name="ConstantinopleFix", storage_writes=BYZANTIUM.storage_writes
)

ISTANBUL = evolve(
    with_eips(CONSTANTINOPLE_FIX, 1344, 1884, 2200)
    .with_gas(nonzero_byte=16)
    .with_precompiles(*precompiles.BN254_EIP1108, precompiles.BLAKE2F),
    name="Istanbul",
)

MUIR_GLACIER = evolve(ISTANBUL, name="MuirGlacier", bomb_delay=9_000_000)

BERLIN = evolve(
    with_eips(MUIR_GLACIER, 2929).with_precompiles(precompiles.MODEXP_EIP2565),
    name="Berlin",
    warms_at_start=True,
    transaction_types=frozenset({0, 1}),
)

LONDON = evolve(
    with_eips(BERLIN, 3198, 3529).with_gas(refund_divisor=5),
    name="London",
    has_base_fee=True,
    rejects_ef_code=True,
    transaction_types=BERLIN.transaction_types | {2},
    bomb_delay=9_700_000,
)

ARROW_GLACIER = evolve(LONDON, name="ArrowGlacier", bomb_delay=10_700_000)
GRAY_GLACIER = evolve(ARROW_GLACIER, name="GrayGlacier", bomb_delay=11_400_000)

PARIS = evolve(GRAY_GLACIER, name="Paris", consensus=Consensus.BEACON, block_reward=0)

SHANGHAI = evolve(
    with_eips(PARIS, 3855, 3860).with_gas(transaction_initcode_word=2),
    name="Shanghai",
    max_initcode_size=49_152,
    warms_coinbase=True,
    has_withdrawals=True,
)

CANCUN = evolve(
    with_eips(SHANGHAI, 1153, 5656, 6780)
    .with_opcodes(opcodes.BLOBHASH, opcodes.BLOBBASEFEE)
    .with_precompiles(precompiles.POINT_EVALUATION),
    name="Cancun",
    transaction_types=SHANGHAI.transaction_types | {3},
    blobs=Blobs(),
    has_beacon_root=True,
)

_PRAGUE_BLOBS = Blobs(target=6, max=9, base_fee_update_fraction=5_007_716)
PRAGUE = evolve(
    with_eips(CANCUN, 7702).with_gas(floor_token=10).with_precompiles(*precompiles.BLS12_381),
    name="Prague",
    transaction_types=CANCUN.transaction_types | {4},
    follows_delegations=True,
    blobs=_PRAGUE_BLOBS,
    stores_block_hashes=True,
    has_requests=True,
)

_OSAKA_BLOBS = evolve(_PRAGUE_BLOBS, max_per_transaction=6, reserve_price=2**13)
OSAKA = evolve(
    with_eips(PRAGUE, 7939).with_precompiles(precompiles.MODEXP_EIP7883, precompiles.P256_VERIFY),
    name="Osaka",
    max_transaction_gas=2**24,
    blobs=_OSAKA_BLOBS,
    max_block_size=8_388_608,
)


def _blob_parameters_only(name: str, target: int, maximum: int, fraction: int) -> Fork:
    blobs = evolve(_OSAKA_BLOBS, target=target, max=maximum, base_fee_update_fraction=fraction)
    return evolve(OSAKA, name=name, blobs=blobs)


BPO1 = _blob_parameters_only("BPO1", 10, 15, 8_346_193)
BPO2 = _blob_parameters_only("BPO2", 14, 21, 11_684_671)
BPO3 = _blob_parameters_only("BPO3", 21, 32, 20_609_697)
BPO4 = _blob_parameters_only("BPO4", 14, 21, 13_739_630)

_WARM, _COLD_ACCOUNT, _ACCOUNT_WRITE, _SLOT_WRITE = 100, 3000, 9000, 10_000  # EIP-8038
_STATE_BYTE = 1530  # EIP-8037

AMSTERDAM = evolve(
    with_eips(BPO2, 7843, 8024)
    .with_opcode_gas(EXTCODESIZE=2 * _WARM, EXTCODECOPY=2 * _WARM, CREATE=12_000, CREATE2=12_000)
    .with_gas(  # EIP-2780, EIP-7976 and EIP-7981
        transaction=12_000,
        base_recipient=_COLD_ACCOUNT,
        base_value=6000,
        base_creation=12_000,
        transaction_creation=0,
        floor_token=16,
        floor_zero_byte_tokens=4,
        access_list_address=2900,
        access_list_key=2000,
        access_list_byte=64,
        authorization=7816,
        authorization_refund=0,
        authority_write=_ACCOUNT_WRITE,
    )
    .with_gas(
        cold_account=_COLD_ACCOUNT - _WARM,
        cold_call=_COLD_ACCOUNT - _WARM,
        cold_delegation=_COLD_ACCOUNT,
        call_value=_ACCOUNT_WRITE + BPO2.gas.call_stipend,
        new_account=0,
        code_deposit_byte=0,
        code_deposit_word=6,
    )
    .with_state_gas(
        new_account=120 * _STATE_BYTE,
        new_slot=64 * _STATE_BYTE,
        new_delegation=23 * _STATE_BYTE,
        code_byte=_STATE_BYTE,
        system_call_reservoir=16 * 64 * _STATE_BYTE,
    )
    .with_storage_writes(
        set=_WARM + _SLOT_WRITE, reset=_WARM + _SLOT_WRITE, clear_refund=11_616, cold=2100 - _WARM
    )
    .with_self_destructs(cold=_COLD_ACCOUNT, new_account=_ACCOUNT_WRITE, burns=False),
    name="Amsterdam",
    max_code_size=65_536,  # EIP-7954
    max_initcode_size=131_072,
    storage_blocks_creation=False,  # EIP-7610 was declined.
    logs_transfers=True,
    max_transaction_gas=2**32 - 1,
    max_execution_gas=2**24,
    charges_recipient_delegation=True,
    has_builder_requests=True,
    has_slot_number=True,
    has_block_access_list=True,
    counts_refunded_gas=True,
    has_create2_factory=True,
)

MAINNET = (
    FRONTIER,
    HOMESTEAD,
    EIP150,
    EIP158,
    BYZANTIUM,
    CONSTANTINOPLE,
    CONSTANTINOPLE_FIX,
    ISTANBUL,
    MUIR_GLACIER,
    BERLIN,
    LONDON,
    ARROW_GLACIER,
    GRAY_GLACIER,
    PARIS,
    SHANGHAI,
    CANCUN,
    PRAGUE,
    OSAKA,
    BPO1,
    BPO2,
    BPO3,
    BPO4,
    AMSTERDAM,
)
