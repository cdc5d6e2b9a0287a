"""Ranking candidates with ties in the order that go-stablenet leaves them in.

The client calls Go's `sort.Slice`, which is not stable, so every exchange that it makes is part of
consensus. It is a pattern-defeating quicksort (Orson Peters, arXiv:2106.05123); the thresholds and
the choice of pivots here are Go's.
"""

from collections.abc import Sequence

from ethfixtures.models.anzeon import TieOrder

_SHORT = 12  # Up to this length the order is stable.
_LONG = 50
_REPAIRS = 5
_XORSHIFTS = {TieOrder.GO_1_23: (13, 17, 5), TieOrder.GO_1_26: (13, 7, 17)}
_MASK = 2**64 - 1


def rank(diligences: Sequence[int], ties: TieOrder) -> list[int]:
    """The indices, from the highest diligence down."""
    ranking = _Ranking(diligences, _XORSHIFTS[ties])
    ranking.sort(0, len(diligences), len(diligences).bit_length())
    return ranking.order


class _Ranking:
    """Each method works on the positions from `low` up to, but not including, `high`."""

    def __init__(self, diligences: Sequence[int], shifts: tuple[int, int, int]) -> None:
        self._shifts = shifts
        self._diligences = diligences
        self.order = list(range(len(diligences)))

    def sort(self, low: int, high: int, patience: int) -> None:
        balanced = undisturbed = True
        while high - low > _SHORT:
            if not patience:
                self._heap_sort(low, high)
                return
            if not balanced:
                self._scramble(low, high)
                patience -= 1
            pivot, looks_sorted = self._orient(low, high)
            if balanced and undisturbed and looks_sorted and self._repair(low, high):
                return
            if low and not self._beats(low - 1, pivot):
                # Nothing here beats the pivot, so its equals are done once they are at the front.
                low, _ = self._divide(low, high, pivot, self._value(pivot))
                continue
            boundary, undisturbed = self._divide(low, high, pivot, self._value(pivot) + 1)
            self._swap(low, boundary - 1)
            front, back = (low, boundary - 1), (boundary, high)
            ahead, behind = boundary - 1 - low, high - boundary + 1  # The pivot counts as behind.
            shorter, longer = (front, back) if ahead < behind else (back, front)
            balanced = min(ahead, behind) >= (high - low) // 8
            self.sort(*shorter, patience)
            low, high = longer
        stretch = self.order[low:high]
        self.order[low:high] = sorted(stretch, key=lambda index: -self._diligences[index])

    def _value(self, position: int) -> int:
        return self._diligences[self.order[position]]

    def _beats(self, position: int, other: int) -> bool:
        return self._value(position) > self._value(other)

    def _swap(self, position: int, other: int) -> None:
        self.order[position], self.order[other] = self.order[other], self.order[position]

    def _orient(self, low: int, high: int) -> tuple[int, bool]:
        """A pivot, and whether the samples were in order. If all were backwards, reverse."""
        inversions: list[bool] = []

        def median(*trio: int) -> int:
            positions = list(trio)
            for at in (0, 1, 0):
                inversions.append(self._beats(positions[at + 1], positions[at]))
                if inversions[-1]:
                    positions[at], positions[at + 1] = positions[at + 1], positions[at]
            return positions[1]

        samples = [low + (high - low) // 4 * quarter for quarter in (1, 2, 3)]
        is_long = high - low >= _LONG
        pivot = median(*(median(at - 1, at, at + 1) if is_long else at for at in samples))
        if is_long and all(inversions):
            self.order[low:high] = self.order[low:high][::-1]
            return low + high - 1 - pivot, True
        return pivot, not any(inversions)

    def _repair(self, low: int, high: int) -> bool:
        """Mend a few misplaced neighbours of a long stretch. True if it is then sorted."""
        position = low + 1
        for _ in range(_REPAIRS):
            while position < high and not self._beats(position, position - 1):
                position += 1
            if position == high or high - low < _LONG:
                return position == high
            self._swap(position, position - 1)
            for path in (range(position - 1, low, -1), range(position + 1, high)):
                for at in path:
                    if not self._beats(at, at - 1):
                        break
                    self._swap(at, at - 1)
        return False

    def _divide(self, low: int, high: int, pivot: int, least: int) -> tuple[int, bool]:
        """Put the pivot first, then all that reach `least`.

        Gives the position of the first that does not, and whether only the pivot had to move.
        """
        self._swap(low, pivot)
        left, right, undisturbed = low + 1, high - 1, True
        while left <= right:
            if self._value(left) >= least:
                left += 1
            elif self._value(right) < least:
                right -= 1
            else:
                self._swap(left, right)
                undisturbed = False
        return left, undisturbed

    def _scramble(self, low: int, high: int) -> None:
        """Exchange the three in the middle for others, picked by a generator seeded by length."""
        length = noise = high - low
        middle = low + length // 4 * 2
        for position in (middle - 1, middle, middle + 1):
            noise ^= noise << self._shifts[0] & _MASK
            noise ^= noise >> self._shifts[1]
            noise ^= noise << self._shifts[2] & _MASK
            self._swap(position, low + noise % (1 << length.bit_length()) % length)

    def _heap_sort(self, low: int, high: int) -> None:
        for node in range((high - low - 1) // 2, -1, -1):
            self._sink(low, high, low + node)
        for end in range(high - 1, low, -1):
            self._swap(low, end)
            self._sink(low, end, low)

    def _sink(self, low: int, high: int, position: int) -> None:
        while (child := 2 * position - low + 1) < high:
            if child + 1 < high and self._beats(child, child + 1):
                child += 1
            if not self._beats(position, child):
                return
            self._swap(position, child)
            position = child
