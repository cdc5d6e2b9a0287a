"""Difficulty tests: one step of Ethash's adjustment."""

from functools import cache

from ethfixtures.chain.consensus.difficulty import next_difficulty
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.fork import Consensus
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.difficulty import DifficultyTest, DifficultyVector
from ethfixtures.verifiers.claims.values import compare
from ethfixtures.verifiers.formats import Check
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Verdict

_NO_CONFIG = "a flat difficulty file names no fork: give it a chain config with a `config` rule"


def cases(test: DifficultyTest) -> tuple[Case, ...]:
    return tuple(_vectors(test))


def checker(test: DifficultyTest, options: Options) -> Check:
    vectors = _vectors(test)

    @cache
    def schedule(fork: str) -> Schedule:
        if fork:
            return schedule_for(fork, None, options.forks)
        if (config := options.config) is None:
            raise UnsupportedCaseError(_NO_CONFIG)
        return schedule_for(config.network or "Frontier", config, options.forks)

    return lambda case, scheme: _verify(vectors[case], options.under_lens(schedule(case.fork)))


def _verify(vector: DifficultyVector, schedule: Schedule) -> Verdict:
    fork = schedule.fork_at(vector.number, vector.timestamp)
    if fork.consensus is Consensus.WBFT:
        raise UnsupportedCaseError(f"{fork.name} adjusts no difficulty")
    found = 0
    if fork.consensus is Consensus.ETHASH:
        elapsed = vector.timestamp - vector.parent_timestamp
        found = next_difficulty(
            fork, vector.number, elapsed, vector.parent_difficulty, vector.parent_has_uncles
        )
    return Verdict(mismatches=compare("currentDifficulty", vector.difficulty, found))


def _vectors(test: DifficultyTest) -> dict[Case, DifficultyVector]:
    return {
        Case() if each.fork is None else Case(each.fork, each.index): each.vector
        for each in test.cases()
    }
