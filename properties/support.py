"""What the properties of whole tests share."""

from hypothesis import settings
from hypothesis import strategies as st

import ethfixtures
from ethfixtures.forks.names import FORKS

# Without those that only delay the difficulty bomb or change the number of blobs.
NAMES = [name for name in FORKS if not name.endswith("Glacier") and not name.startswith("BPO")]
NEWEST_FIRST = NAMES[::-1]
ETHEREUM = [name for name in NEWEST_FIRST if FORKS[name].stablenet is None]


def on_any(forks, strategy, **options):
    return st.sampled_from(forks).flatmap(lambda fork: strategy(fork, **options))


def times(factor):
    """More or fewer examples than the profile has."""
    return settings(max_examples=int(settings().max_examples * factor))


def executed(test, **options):
    return ethfixtures.execute_state(test, test.subtests()[0], **options)


def assert_passes(test, **options):
    for result in ethfixtures.verify(test, **options):
        assert result.status == "pass", f"{result.id} {result.scheme}: {result.reason}"
