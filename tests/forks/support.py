"""Running a piece of code, or one of our fixtures, under a fork of the test's choosing."""

import ethfixtures
from tests.runs import calling
from tests.samples import loaded


def renamed(test, old, new):
    """The cases of a state or transaction test under one fork, with that fork's name changed."""
    key = "post" if "post" in test else "result"
    return test | {key: {new: test[key][old]}}


def execute(code, fork, forks=(), merged=True, **call):
    """`fork` is a name or a Fork."""
    name, forks = (fork, forks) if isinstance(fork, str) else (fork.name, [fork])
    test = renamed(calling("0x" + code, **call), "Cancun", name)
    if not merged:
        del test["env"]["currentRandom"]
    fixture = loaded(test)
    return ethfixtures.execute_state(fixture, *fixture.subtests(), forks=forks)


def gas_of(code, fork, **options):
    execution = execute(code, fork, **options)
    assert not (execution.rejected or execution.error)
    return execution.gas_used - 21_000
