"""Generated programs run every opcode and precompile of Amsterdam, successfully."""

from collections import Counter

import pytest
from hypothesis import given, settings

from ethfixtures import fork_named
from ethfixtures.evm.tracing import Exit
from ethfixtures.strategies import state_tests
from properties.support import executed, times

AMSTERDAM = fork_named("Amsterdam")
OPCODES = {each.byte: each.name for each in AMSTERDAM.opcodes}
PRECOMPILES = {each.address: each.name for each in AMSTERDAM.precompiles}
CALLS = {"CALL", "CALLCODE", "DELEGATECALL", "STATICCALL"}


class Successes:
    """A call or creation counts if its frame succeeds, and a precompile if it gives output."""

    wants_memory = False

    def __init__(self):
        self.counts = Counter()
        self.latest = {}  # The step under way at each depth.

    def record(self, event):
        self.settle(event.depth, event.error in ("", "execution reverted"))
        if isinstance(event, Exit):
            opener = self.settle(event.depth - 1, not event.error)
            if opener and OPCODES[opener.opcode] in CALLS and event.output and not event.error:
                self.counts[PRECOMPILES.get(opener.stack[-2])] += 1
        elif not event.error:
            self.latest[event.depth] = event

    def settle(self, depth, succeeded):
        step = self.latest.pop(depth, None)
        if step and succeeded:
            self.counts[OPCODES[step.opcode]] += 1
        return step


@pytest.mark.skipif(settings().max_examples < 1000, reason="takes the long profile")
def test_every_opcode_and_precompile_succeeds():
    successes = Successes()

    @times(0.2)
    @given(state_tests(AMSTERDAM))
    def run(test):
        executed(test, tracer=successes)

    for _ in range(50):  # Each round has a fresh seed.
        run()
        missing = {*OPCODES.values(), *PRECOMPILES.values()} - successes.counts.keys()
        if not missing:
            break
    assert missing == set()
