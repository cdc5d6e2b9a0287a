"""py-evm's class for each fork, and which of its exceptions mean that input is invalid."""

from functools import cache
from traceback import walk_tb
from typing import Any

import eth_keys.exceptions
from eth.exceptions import UnrecognizedTransactionType, VMError
from eth.vm import forks
from eth_utils.exceptions import ValidationError
from rlp.exceptions import RLPException

from ethfixtures.engines.pyevm.storage import NotedAccounts

MACHINES = {
    "Frontier": forks.FrontierVM,
    "Homestead": forks.HomesteadVM.configure(support_dao_fork=False),
    "EIP150": forks.TangerineWhistleVM,
    "EIP158": forks.SpuriousDragonVM,
    "Byzantium": forks.ByzantiumVM,
    "Constantinople": forks.ConstantinopleVM,
    "ConstantinopleFix": forks.PetersburgVM,
    "Istanbul": forks.IstanbulVM,
    "MuirGlacier": forks.MuirGlacierVM,
    "Berlin": forks.BerlinVM,
    "London": forks.LondonVM,
    "ArrowGlacier": forks.ArrowGlacierVM,
    "GrayGlacier": forks.GrayGlacierVM,
    "Paris": forks.ParisVM,
    "Shanghai": forks.ShanghaiVM,
    "Cancun": forks.CancunVM,
    "Prague": forks.PragueVM,
}

_REFUSALS = (
    ValidationError,
    RLPException,
    UnrecognizedTransactionType,
    eth_keys.exceptions.BadSignature,
    VMError,  # How it refuses initcode that is too long.
)


@cache
def machine(fork_name: str) -> Any:
    base = MACHINES[fork_name]
    state = base.get_state_class().configure(account_db_class=NotedAccounts)
    return base.configure(_state_class=state)


def is_refusal(error: Exception) -> bool:
    """Its EVM checks its own arguments with the same exceptions, and there they are crashes."""
    functions = (frame.f_code.co_name for frame, _ in walk_tb(error.__traceback__))
    return isinstance(error, _REFUSALS) and "apply_computation" not in functions


def described(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"
