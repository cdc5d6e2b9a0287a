"""Which published files the comparison with peers runs."""

import re
import shutil
from typing import NamedTuple
from zlib import crc32

STATE = ("spec-tests/fixtures/state_tests", "testdata/GeneralStateTests")
CHAINS = "spec-tests/fixtures/blockchain_tests"
BENCHMARKS = "spec-tests/benchmark/blockchain_tests"

# The Go framework's slow and skipped tests, and the folders about curve precompiles.
UNUSUAL = re.compile(
    "stTimeConsuming|vmPerformance|stQuadraticComplexity|stAttackTest|static_Call50000|Return50000"
    "|Call1MB|CallRecursiveBomb|badOpcodes|Opcodes_TransactionInit|stPreCompiledContracts/modexp"
    "|run_until_out_of_gas|stZeroKnowledge|eip196_|eip197_|eip2537_|eip7951_|point_evaluation"
    "|external_vectors"
)


class Workload(NamedTuple):
    title: str
    kind: str
    folders: tuple[str, ...]


WORKLOADS = {
    "state": Workload("State tests of EEST v5.4.0 and ethereum/tests", "state", STATE),
    "chains": Workload("Chains of EEST v5.4.0", "blockchain", (CHAINS,)),
    "instructions": Workload(
        "The benchmark release's `instruction/` chains",
        "blockchain",
        (f"{BENCHMARKS}/benchmark/compute/instruction",),
    ),
    "receipts": Workload("Chains in the 2026 layout", "blockchain", ("spec-tests/2026-layout",)),
    "amsterdam-state": Workload(
        "Amsterdam's state tests",
        "state",
        ("amsterdam/filled/state_tests", "amsterdam/refilled/state_tests"),
    ),
    "amsterdam-chains": Workload(
        "Amsterdam's chains",
        "blockchain",
        ("amsterdam/filled/blockchain_tests", "amsterdam/refilled/blockchain_tests"),
    ),
    "amsterdam-engine": Workload(
        "Amsterdam's engine tests", "engine", ("amsterdam/filled/blockchain_tests_engine",)
    ),
}


def held_out(corpus, *folders):
    """The half of the files that figures are reported on. Tuning uses the other half."""
    files = (path for folder in folders for path in sorted((corpus / folder).rglob("*.json")))
    return [path for path in files if _checksum(corpus, path) % 2]


def ordinary(corpus, *folders):
    files = held_out(corpus, *folders)
    return [path for path in files if not UNUSUAL.search(path.relative_to(corpus).as_posix())]


def sample(corpus, files, one_in):
    return [path for path in files if _checksum(corpus, path) // 2 % one_in == 0]


def gathered(corpus, files, folder):
    """A folder of just these files, which is all that some peers take."""
    for path in files:
        copy = folder / path.relative_to(corpus)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return folder


def _checksum(corpus, path):
    return crc32(path.relative_to(corpus).as_posix().encode())
