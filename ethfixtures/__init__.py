"""Load Ethereum's JSON test fixtures and verify them.

Each name is imported when first used, so loading fixtures imports no EVM, and the pytest plugin
costs nothing where it is not used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ethfixtures.engines.case import StateCase
    from ethfixtures.engines.client.engine import ClientEngine
    from ethfixtures.engines.errors import ClientError, UnsupportedCaseError
    from ethfixtures.engines.protocol import Engine, Execution, Judgement
    from ethfixtures.engines.registry import engine_named
    from ethfixtures.engines.worlds import world_of
    from ethfixtures.evm.trace_lines import TraceCollector, TraceFormat, TraceWriter, trace_line
    from ethfixtures.evm.tracing import Exit, Step, Tracer
    from ethfixtures.forks.fork import Fork
    from ethfixtures.forks.names import fork_named
    from ethfixtures.forks.network import Network
    from ethfixtures.forks.network_file import load_network
    from ethfixtures.forks.opcodes import Opcode
    from ethfixtures.forks.precompiles import Precompile
    from ethfixtures.models.account import Account
    from ethfixtures.models.base import Malformed, Unsupported
    from ethfixtures.models.blockchain import BlockchainTest
    from ethfixtures.models.config import Config
    from ethfixtures.models.difficulty import DifficultyTest
    from ethfixtures.models.engine import EngineTest
    from ethfixtures.models.fixture import Fixture
    from ethfixtures.models.primitives import Address, Hash32
    from ethfixtures.models.rejections import Rejection
    from ethfixtures.models.rlp import RlpTest
    from ethfixtures.models.state import StateTest, Subtest
    from ethfixtures.models.text import dumps, loads
    from ethfixtures.models.transaction import TransactionTest
    from ethfixtures.state.changes import Change, state_changes
    from ethfixtures.state.scheme import Scheme
    from ethfixtures.suite.bench.benchmarking import bench
    from ethfixtures.suite.bench.timing import Timing
    from ethfixtures.suite.diffing import CannotCompareError, diff
    from ethfixtures.suite.inputs.fetching import FetchError, fetch
    from ethfixtures.suite.inputs.importing import ChainImportError, import_chain
    from ethfixtures.suite.inputs.loading import load
    from ethfixtures.suite.matching.matcher import Matcher
    from ethfixtures.suite.matching.matcher_file import load_matcher
    from ethfixtures.suite.matching.selection import Selection
    from ethfixtures.suite.running import run
    from ethfixtures.verifiers.api import check_error, execute_state, verify, verify_state
    from ethfixtures.verifiers.explaining import Explanation, explain
    from ethfixtures.verifiers.filling.api import (
        FillError,
        fill,
        fill_as_chains,
        fill_as_transactions,
    )
    from ethfixtures.verifiers.options import Options
    from ethfixtures.verifiers.results import Diagnosis, Mismatch, Result, Status

__all__ = [
    "Account",
    "Address",
    "BlockchainTest",
    "CannotCompareError",
    "ChainImportError",
    "Change",
    "ClientEngine",
    "ClientError",
    "Config",
    "Diagnosis",
    "DifficultyTest",
    "Engine",
    "EngineTest",
    "Execution",
    "Exit",
    "Explanation",
    "FetchError",
    "FillError",
    "Fixture",
    "Fork",
    "Hash32",
    "Judgement",
    "Malformed",
    "Matcher",
    "Mismatch",
    "Network",
    "Opcode",
    "Options",
    "Precompile",
    "Rejection",
    "Result",
    "RlpTest",
    "Scheme",
    "Selection",
    "StateCase",
    "StateTest",
    "Status",
    "Step",
    "Subtest",
    "Timing",
    "TraceCollector",
    "TraceFormat",
    "TraceWriter",
    "Tracer",
    "TransactionTest",
    "Unsupported",
    "UnsupportedCaseError",
    "bench",
    "check_error",
    "diff",
    "dumps",
    "engine_named",
    "execute_state",
    "explain",
    "fetch",
    "fill",
    "fill_as_chains",
    "fill_as_transactions",
    "fork_named",
    "import_chain",
    "load",
    "load_matcher",
    "load_network",
    "loads",
    "run",
    "state_changes",
    "trace_line",
    "verify",
    "verify_state",
    "world_of",
]

_HOMES = {
    "engines.case": ["StateCase"],
    "engines.client.engine": ["ClientEngine"],
    "engines.errors": ["ClientError", "UnsupportedCaseError"],
    "engines.protocol": ["Engine", "Execution", "Judgement"],
    "engines.registry": ["engine_named"],
    "engines.worlds": ["world_of"],
    "evm.trace_lines": ["TraceCollector", "TraceFormat", "TraceWriter", "trace_line"],
    "evm.tracing": ["Exit", "Step", "Tracer"],
    "forks.fork": ["Fork"],
    "forks.names": ["fork_named"],
    "forks.network": ["Network"],
    "forks.network_file": ["load_network"],
    "forks.opcodes": ["Opcode"],
    "forks.precompiles": ["Precompile"],
    "models.account": ["Account"],
    "models.base": ["Malformed", "Unsupported"],
    "models.blockchain": ["BlockchainTest"],
    "models.config": ["Config"],
    "models.difficulty": ["DifficultyTest"],
    "models.engine": ["EngineTest"],
    "models.fixture": ["Fixture"],
    "models.primitives": ["Address", "Hash32"],
    "models.rejections": ["Rejection"],
    "models.rlp": ["RlpTest"],
    "models.state": ["StateTest", "Subtest"],
    "models.text": ["dumps", "loads"],
    "models.transaction": ["TransactionTest"],
    "state.changes": ["Change", "state_changes"],
    "state.scheme": ["Scheme"],
    "suite.bench.benchmarking": ["bench"],
    "suite.bench.timing": ["Timing"],
    "suite.diffing": ["CannotCompareError", "diff"],
    "suite.inputs.fetching": ["FetchError", "fetch"],
    "suite.inputs.importing": ["ChainImportError", "import_chain"],
    "suite.inputs.loading": ["load"],
    "suite.matching.matcher": ["Matcher"],
    "suite.matching.matcher_file": ["load_matcher"],
    "suite.matching.selection": ["Selection"],
    "suite.running": ["run"],
    "verifiers.api": ["check_error", "execute_state", "verify", "verify_state"],
    "verifiers.explaining": ["Explanation", "explain"],
    "verifiers.filling.api": ["FillError", "fill", "fill_as_chains", "fill_as_transactions"],
    "verifiers.options": ["Options"],
    "verifiers.results": ["Diagnosis", "Mismatch", "Result", "Status"],
}


if not TYPE_CHECKING:  # Hidden, or type checkers would take any misspelt name for a public one.

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                value = globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
