"""A tool author's code, for `mypy --strict`: an ignore that is not needed is an error there."""

from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import assert_type

from attrs import evolve
from hypothesis import given

import ethfixtures
from ethfixtures import Account, Execution, Result, StateCase, StateTest, strategies
from ethfixtures.models.primitives import Address


def load_and_change(path: Path) -> Iterator[str]:
    for test in ethfixtures.load(path):
        if isinstance(test, StateTest):
            pre = {**test.pre, Address(bytes(20)): Account(balance=1, storage={1: 2})}
            later = evolve(test, pre=pre, env=evolve(test.env, timestamp=1))
            assert_type(ethfixtures.verify(later, schemes="all"), tuple[Result, ...])
            assert_type(ethfixtures.fill(later, "Osaka"), StateTest)
            yield ethfixtures.dumps(ethfixtures.loads(ethfixtures.dumps(later)))


def run(paths: list[Path], executor: Executor) -> None:
    matcher = (
        ethfixtures.Matcher()
        .skip_load("a", "why")
        .fails("b", "why", claim="hash")
        .config("c", ethfixtures.Config(chain={"homesteadBlock": 0}))
    )
    fork = ethfixtures.fork_named("Cancun").derive("Ours", max_code_size=1).with_gas(cold_sload=1)
    options = ethfixtures.Options(engine="py-evm", forks=[fork])
    results = ethfixtures.run(paths, matcher=matcher, executor=executor, options=options)
    assert_type(results, list[Result])


class Idle(ethfixtures.Engine):
    def execute(self, case: StateCase) -> Execution:
        addresses = case.sender, case.transaction.to, case.block.coinbase
        accounts = {each: case.pre[each] for each in addresses if each is not None}
        return Execution(world=ethfixtures.world_of(accounts))


@given(strategies.state_tests("Cancun"))
def logs_come_from_accounts(test: StateTest) -> None:
    execution = ethfixtures.execute_state(test, test.subtests()[0])
    assert all(execution.world.accounts()[log.address] for log in execution.logs)


def misspellings(test: StateTest, fork: ethfixtures.Fork) -> None:
    ethfixtures.lod("a")  # type: ignore[attr-defined]
    strategies.state_test("Cancun")  # type: ignore[attr-defined]
    ethfixtures.verify(test, scheme="all")  # type: ignore[call-arg]
    evolve(test, evn=test.env)  # type: ignore[call-arg]
    fork.derive("Ours", max_cod_size=1)  # type: ignore[call-arg]
    fork.derive("Ours", max_code_size="1")  # type: ignore[arg-type]
    fork.with_gas(cold_slod=1)  # type: ignore[call-arg]
    fork.with_precompile("sha256", base_ga=1)  # type: ignore[call-arg]
