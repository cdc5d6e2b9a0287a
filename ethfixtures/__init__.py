"""Load Ethereum's JSON test fixtures and verify them.

Each name is imported when first used, so loading fixtures imports no EVM, and the pytest plugin
costs nothing where it is not used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_HOMES = {
    "engines.case": ["StateCase"],
    "engines.errors": ["UnsupportedCaseError"],
    "engines.protocol": ["Engine", "Execution", "Judgement", "world_of"],
    "evm.context": ["Context"],
    "evm.trace_lines": ["TraceCollector"],
    "forks.fork": ["Fork"],
    "forks.names": ["fork_named"],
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
    "models.rejections": ["Rejection"],
    "models.rlp": ["RlpTest"],
    "models.state": ["StateTest", "Subtest"],
    "models.text": ["converter", "dumps", "loads"],
    "models.transaction": ["TransactionTest"],
    "state.scheme": ["Scheme"],
    "suite.bench.benchmarking": ["bench"],
    "suite.diffing": ["CannotCompareError", "diff"],
    "suite.fork_diffing": ["ForkDifference", "diff_forks"],
    "suite.inputs.contracts": ["load_contracts"],
    "suite.inputs.loading": ["load"],
    "suite.matching.matcher": ["Matcher"],
    "suite.matching.matcher_file": ["load_matcher"],
    "suite.matching.selection": ["Selection"],
    "suite.run": ["run"],
    "verifiers.access_lists": ["block_access_lists"],
    "verifiers.api": ["check_error", "execute_state", "verify", "verify_state"],
    "verifiers.coverage.api": ["Coverage", "coverage"],
    "verifiers.explaining": ["explain"],
    "verifiers.filling.api": [
        "FillError",
        "fill",
        "fill_as_chains",
        "fill_as_payloads",
        "fill_as_transactions",
    ],
    "verifiers.options": ["Options"],
    "verifiers.results": ["Mismatch", "Result", "Status"],
}

if TYPE_CHECKING:  # `as` marks each name as exported.
    from ethfixtures.engines.case import StateCase as StateCase
    from ethfixtures.engines.errors import UnsupportedCaseError as UnsupportedCaseError
    from ethfixtures.engines.protocol import Engine as Engine
    from ethfixtures.engines.protocol import Execution as Execution
    from ethfixtures.engines.protocol import Judgement as Judgement
    from ethfixtures.engines.protocol import world_of as world_of
    from ethfixtures.evm.context import Context as Context
    from ethfixtures.evm.trace_lines import TraceCollector as TraceCollector
    from ethfixtures.forks.fork import Fork as Fork
    from ethfixtures.forks.names import fork_named as fork_named
    from ethfixtures.forks.network_file import load_network as load_network
    from ethfixtures.forks.opcodes import Opcode as Opcode
    from ethfixtures.forks.precompiles import Precompile as Precompile
    from ethfixtures.models.account import Account as Account
    from ethfixtures.models.base import Malformed as Malformed
    from ethfixtures.models.base import Unsupported as Unsupported
    from ethfixtures.models.blockchain import BlockchainTest as BlockchainTest
    from ethfixtures.models.config import Config as Config
    from ethfixtures.models.difficulty import DifficultyTest as DifficultyTest
    from ethfixtures.models.engine import EngineTest as EngineTest
    from ethfixtures.models.fixture import Fixture as Fixture
    from ethfixtures.models.rejections import Rejection as Rejection
    from ethfixtures.models.rlp import RlpTest as RlpTest
    from ethfixtures.models.state import StateTest as StateTest
    from ethfixtures.models.state import Subtest as Subtest
    from ethfixtures.models.text import converter as converter
    from ethfixtures.models.text import dumps as dumps
    from ethfixtures.models.text import loads as loads
    from ethfixtures.models.transaction import TransactionTest as TransactionTest
    from ethfixtures.state.scheme import Scheme as Scheme
    from ethfixtures.suite.bench.benchmarking import bench as bench
    from ethfixtures.suite.diffing import CannotCompareError as CannotCompareError
    from ethfixtures.suite.diffing import diff as diff
    from ethfixtures.suite.fork_diffing import ForkDifference as ForkDifference
    from ethfixtures.suite.fork_diffing import diff_forks as diff_forks
    from ethfixtures.suite.inputs.contracts import load_contracts as load_contracts
    from ethfixtures.suite.inputs.loading import load as load
    from ethfixtures.suite.matching.matcher import Matcher as Matcher
    from ethfixtures.suite.matching.matcher_file import load_matcher as load_matcher
    from ethfixtures.suite.matching.selection import Selection as Selection
    from ethfixtures.suite.run import run as run
    from ethfixtures.verifiers.access_lists import block_access_lists as block_access_lists
    from ethfixtures.verifiers.api import check_error as check_error
    from ethfixtures.verifiers.api import execute_state as execute_state
    from ethfixtures.verifiers.api import verify as verify
    from ethfixtures.verifiers.api import verify_state as verify_state
    from ethfixtures.verifiers.coverage.api import Coverage as Coverage
    from ethfixtures.verifiers.coverage.api import coverage as coverage
    from ethfixtures.verifiers.explaining import explain as explain
    from ethfixtures.verifiers.filling.api import FillError as FillError
    from ethfixtures.verifiers.filling.api import fill as fill
    from ethfixtures.verifiers.filling.api import fill_as_chains as fill_as_chains
    from ethfixtures.verifiers.filling.api import fill_as_payloads as fill_as_payloads
    from ethfixtures.verifiers.filling.api import fill_as_transactions as fill_as_transactions
    from ethfixtures.verifiers.options import Options as Options
    from ethfixtures.verifiers.results import Mismatch as Mismatch
    from ethfixtures.verifiers.results import Result as Result
    from ethfixtures.verifiers.results import Status as Status
else:  # Type checkers would take `__getattr__` to mean that any misspelt name exists.
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                value = globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
