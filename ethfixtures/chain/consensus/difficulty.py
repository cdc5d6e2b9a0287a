"""Ethash's difficulty adjustment."""

from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.forks.fork import DifficultyFormula, Fork

_MINIMUM = 131_072
_BOUND_DIVISOR = 2048
_BOMB_PERIOD = 100_000
_MAX_BOMB_BITS = 4096


def next_difficulty(
    fork: Fork, number: int, elapsed: int, parent_difficulty: int, parent_has_uncles: bool
) -> int:
    """The difficulty of block `number`, made `elapsed` seconds after its parent."""
    steps = _steps(fork.difficulty_formula, elapsed, parent_has_uncles)
    adjusted = parent_difficulty + parent_difficulty // _BOUND_DIVISOR * steps
    return max(adjusted, _MINIMUM) + _bomb(number, fork.bomb_delay)


def _steps(formula: DifficultyFormula, elapsed: int, parent_has_uncles: bool) -> int:
    match formula:
        case DifficultyFormula.FRONTIER:
            return 1 if elapsed < 13 else -1
        case DifficultyFormula.HOMESTEAD:
            return max(1 - elapsed // 10, -99)
        case DifficultyFormula.BYZANTIUM:
            return max(1 + parent_has_uncles - elapsed // 9, -99)


def _bomb(number: int, delay: int) -> int:
    exponent = (number - delay) // _BOMB_PERIOD - 2
    if exponent > _MAX_BOMB_BITS:
        raise LimitExceededError(f"the difficulty of block {number} is above 2**{_MAX_BOMB_BITS}")
    return 1 << exponent if exponent >= 0 else 0
