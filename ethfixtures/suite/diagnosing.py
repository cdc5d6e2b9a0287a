"""Which failures of a run are diagnosed: the limits that keep a bad run small."""

from time import monotonic
from typing import Final

from attrs import define, evolve

from ethfixtures.suite.cases import LoadedTest
from ethfixtures.verifiers.formats import FORMATS
from ethfixtures.verifiers.results import Result, Status

DEFAULT_DIAGNOSES: Final = 100

_BYTES_EACH: Final = 160_000
_SECONDS_EACH: Final = 0.3


def is_diagnosable(result: Result) -> bool:
    failed = result.status is Status.FAIL and bool(result.mismatches)
    return failed and FORMATS[result.format].executes is not None


@define
class Allowance:
    """How many more failures may be diagnosed. A costly one uses up the share of several."""

    left: float

    def covers(self, result: Result) -> bool:
        return self.left > 0 and is_diagnosable(result)

    def diagnosed(self, examination: LoadedTest, result: Result) -> Result:
        from ethfixtures.verifiers.explaining.diagnosis import diagnose

        began = monotonic()
        result = evolve(
            result, diagnosis=diagnose(examination.fixture, result, examination.options)
        )
        self._spend(result, monotonic() - began)
        return result

    def trimmed(self, result: Result) -> Result:
        """The result, without its diagnosis if there is no room left for it."""
        if result.diagnosis is None:
            return result
        if self.left <= 0:
            return evolve(result, diagnosis=None)
        self._spend(result, 0)
        return result

    def _spend(self, result: Result, seconds: float) -> None:
        size = sum(map(len, result.diagnosis.trace)) if result.diagnosis else 0
        self.left -= max(1, size / _BYTES_EACH, seconds / _SECONDS_EACH)
