"""Which failures of a run are looked into: the limits that keep a bad run short and small."""

from contextlib import suppress
from math import inf
from time import monotonic
from typing import Final

from attrs import evolve

from ethfixtures.suite.cases import LoadedTest
from ethfixtures.verifiers.formats import FORMATS
from ethfixtures.verifiers.results import Result, Status

DEFAULT_DIAGNOSES: Final = 1000

# What a worker may spend on looking into failures: these, and as long as all else has taken.
_LEAST_SECONDS: Final = 120
_SECONDS_EACH: Final = _LEAST_SECONDS / DEFAULT_DIAGNOSES


class Allowance:
    """Every failure gets its cause. The first few get a diagnosis, as does a cause's smallest."""

    def __init__(self, count: int) -> None:
        self._left = count
        self._seconds = max(_LEAST_SECONDS, count * _SECONDS_EACH) if count else -inf
        self._began, self._spent = monotonic(), 0.0
        self._smallest: dict[str, int] = {}

    def covers(self, result: Result) -> bool:
        if result.status is not Status.FAIL or not result.mismatches:
            return False
        return 2 * self._spent < self._seconds + monotonic() - self._began

    def diagnosed(self, loaded: LoadedTest, result: Result) -> Result:
        from ethfixtures.suite.causes.attribution import attribute
        from ethfixtures.suite.causes.describing import described, diagnosis_of

        began, fixture, options = monotonic(), loaded.fixture, loaded.options
        with suppress(Exception):  # An engine's, most likely. The verdict stands.
            found = attribute(fixture, result, options)
            result = evolve(result, cause=described(found, fixture, result))
            if FORMATS[result.format].executes and self._has_room(result):
                result = evolve(result, diagnosis=diagnosis_of(found, fixture, result, options))
        self._spent += monotonic() - began
        return result

    def trimmed(self, result: Result) -> Result:
        """The result, without its diagnosis if there is no room left for it."""
        is_kept = result.diagnosis is None or self._has_room(result)
        return result if is_kept else evolve(result, diagnosis=None)

    def _has_room(self, result: Result) -> bool:
        assert result.cause is not None
        text, size = result.cause.text, result.cause.size
        self._left -= 1
        if is_smallest := size < self._smallest.get(text, inf):
            self._smallest[text] = size
        return is_smallest or self._left >= 0
