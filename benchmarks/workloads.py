"""Which published files the comparison with peers runs."""

import re
import shutil
from zlib import crc32

STATE = ("spec-tests/fixtures/state_tests", "testdata/GeneralStateTests")
LEGACY = "testdata/LegacyTests/Cancun/GeneralStateTests"

# The Go framework's slow and skipped tests, and the folders about curve precompiles.
UNUSUAL = re.compile(
    "stTimeConsuming|vmPerformance|stQuadraticComplexity|stAttackTest|static_Call50000|Return50000"
    "|Call1MB|CallRecursiveBomb|badOpcodes|Opcodes_TransactionInit|stPreCompiledContracts/modexp"
    "|run_until_out_of_gas|stZeroKnowledge|eip196_|eip197_|eip2537_|eip7951_|point_evaluation"
    "|external_vectors"
)


def held_out(corpus, *folders):
    """The half of the files that figures are reported on. Tuning uses the other half."""
    files = (path for folder in folders for path in sorted((corpus / folder).rglob("*.json")))
    return [path for path in files if _checksum(corpus, path) % 2]


def ordinary(corpus, folders=STATE):
    return [path for path in held_out(corpus, *folders) if not UNUSUAL.search(path.as_posix())]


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
