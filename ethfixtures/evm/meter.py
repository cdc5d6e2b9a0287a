"""A frame's gas, of both kinds. Nothing else changes it."""

# Compiled by mypyc.

from __future__ import annotations

from typing import Final, final

from ethfixtures.evm.halts import OUT_OF_GAS, HaltError


@final
class GasMeter:
    """Execution gas comes out of `left`. State gas (EIP-8037) comes out of `reservoir` first.

    `spill` is the state gas that `left` has paid. Before EIP-8037 it and the reservoir stay 0.
    """

    def __init__(self, left: int, reservoir: int) -> None:
        self.left = left
        self.reservoir = reservoir
        self.spill = 0
        self.first_left: Final = left
        self.first_reservoir: Final = reservoir

    def state_used(self) -> int:
        """Below zero where the frame has undone growth that an earlier one paid for."""
        return self.first_reservoir - self.reservoir + self.spill

    def charge(self, gas: int) -> None:
        if gas > self.left:
            raise HaltError(OUT_OF_GAS)
        self.left -= gas

    def spill_of(self, state_gas: int) -> int:
        """What `left` would have to pay of this much state gas."""
        return max(state_gas - self.reservoir, 0)

    def charge_state(self, gas: int) -> None:
        self.charge_both(0, gas)

    def charge_both(self, execution_gas: int, state_gas: int) -> None:
        """All or nothing."""
        spill = self.spill_of(state_gas)
        self.charge(execution_gas + spill)
        self.spill += spill
        self.reservoir -= state_gas - spill

    def return_state(self, gas: int) -> None:
        """It is at once there to be spent, unlike a refund."""
        self.reservoir += gas
        self._repay_spill()

    def for_child(self, gas: int) -> GasMeter:
        """A meter with gas that is already paid for. A child always gets the whole reservoir."""
        return GasMeter(gas, self.reservoir)

    def take_back(self, child: GasMeter) -> None:
        self.left += child.left
        self.reservoir = child.reservoir
        self.spill += child.spill
        if self.spill:
            self._repay_spill()

    def revert(self) -> None:
        """The frame's growth of the state is undone, and so are its charges for that."""
        self.left += self.spill
        self.spill = 0
        self.reservoir = self.first_reservoir

    def halt(self) -> None:
        self.revert()
        self.drain()

    def drain(self) -> None:
        self.left = 0

    def _repay_spill(self) -> None:
        repaid = min(self.reservoir, self.spill)
        self.reservoir -= repaid
        self.spill -= repaid
        self.left += repaid
