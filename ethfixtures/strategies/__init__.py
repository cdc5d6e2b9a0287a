"""Hypothesis strategies for Ethereum's values and tests, and differential testing with them."""

from importlib.util import find_spec

if find_spec("hypothesis") is None:
    raise ModuleNotFoundError(
        "generating tests needs the strategies extra: pip install 'ethfixtures[strategies]'",
        name="hypothesis",
    )

from ethfixtures.strategies.cases import (
    state_rules,
    state_tests,
    transaction_rules,
    transaction_tests,
)
from ethfixtures.strategies.chains import blockchain_tests
from ethfixtures.strategies.differential import Disagreement, Search, find_disagreement
from ethfixtures.strategies.grammar import programs
from ethfixtures.strategies.inputs import precompile_inputs
from ethfixtures.strategies.signed import transactions
from ethfixtures.strategies.values import words
from ethfixtures.strategies.wbft import wbft_chains
from ethfixtures.strategies.wire import headers
from ethfixtures.strategies.worlds import accounts, allocations, environments

__all__ = [
    "Disagreement",
    "Search",
    "accounts",
    "allocations",
    "blockchain_tests",
    "environments",
    "find_disagreement",
    "headers",
    "precompile_inputs",
    "programs",
    "state_rules",
    "state_tests",
    "transaction_rules",
    "transaction_tests",
    "transactions",
    "wbft_chains",
    "words",
]
