"""Verifying from Python. These are pure: a wrong fixture is a result, never an exception."""

from collections.abc import Iterable

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.protocol import Engine, Execution
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.names import GivenForks
from ethfixtures.models.arguments import require
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.config import Config
from ethfixtures.models.state import StateTest, Subtest
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme, schemes_named
from ethfixtures.verifiers import bare_storage, dispatch
from ethfixtures.verifiers.formats import state
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Mismatch, Result


def verify(
    fixture: BaseFixture,
    *,
    schemes: Iterable[Scheme | str] = (DEFAULT_SCHEME,),
    engine: Engine | str = BUILT_IN,
    forks: GivenForks = (),
    any_reason: bool = False,
    eip7610: bool | None = None,
    config: Config | None = None,
    tracer: Tracer | None = None,
) -> tuple[Result, ...]:
    """One result for each case of the fixture under each storage variant.

    `forks` are your own, which the fixture can then name. With `any_reason`, an expected exception
    asks only for a rejection. `eip7610` pins the rule for a creation over bare storage. `config`
    serves a fixture that carries none.
    """
    if not isinstance(fixture, BaseFixture):
        kind = type(fixture).__name__
        raise TypeError(f"verify takes one fixture from `load`, not a {kind}; `run` takes paths")
    variants = schemes_named(schemes)
    options = Options(
        engine=engine,
        forks=forks,
        any_reason=any_reason,
        eip7610=eip7610,
        config=config,
        tracer=tracer,
    )
    return tuple(dispatch.results(fixture, variants, options))


def verify_state(
    test: StateTest,
    subtest: Subtest,
    *,
    scheme: Scheme | str = DEFAULT_SCHEME,
    engine: Engine | str = BUILT_IN,
    forks: GivenForks = (),
    any_reason: bool = False,
    eip7610: bool | None = None,
    tracer: Tracer | None = None,
) -> Result:
    """Run one subtest and check every claim about it."""
    options = Options(
        engine=engine, forks=forks, any_reason=any_reason, eip7610=eip7610, tracer=tracer
    )
    case = _case(test, subtest)
    return dispatch.runner(test, options)(case, Scheme(scheme))


def execute_state(
    test: StateTest,
    subtest: Subtest,
    *,
    scheme: Scheme | str = DEFAULT_SCHEME,
    engine: Engine | str = BUILT_IN,
    forks: GivenForks = (),
    eip7610: bool | None = None,
    tracer: Tracer | None = None,
) -> Execution:
    """Run one subtest and check nothing. Raises if it cannot be run, as under an unknown fork."""
    case = _case(test, subtest)
    options = Options(engine=engine, forks=forks, eip7610=eip7610, tracer=tracer)
    checker = state.checker(test, bare_storage.settled(test, case, options))
    return checker.execute_case(case, Scheme(scheme))


def check_error(
    test: StateTest, subtest: Subtest, execution: Execution, *, any_reason: bool = False
) -> tuple[Mismatch, ...]:
    """Hold the subtest's expected exception against what happened. Empty if it holds."""
    _case(test, subtest)
    require("execution", execution, Execution, "what `execute_state` gave")
    return state.exception_mismatches(test.post[subtest.fork][subtest.index], execution, any_reason)


def _case(test: StateTest, subtest: Subtest) -> Case:
    require("test", test, StateTest, "a StateTest")
    require("subtest", subtest, Subtest, 'one of `test.subtests()`, such as Subtest("Osaka", 0)')
    require("subtest.index", subtest.index, int, "an int")
    if not 0 <= subtest.index < len(test.post.get(subtest.fork, ())):
        raise ValueError(f"the test {test.name!r} has no {subtest}")
    return Case(subtest.fork, subtest.index)
