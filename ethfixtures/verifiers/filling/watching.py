"""Holding one block, and each of its transactions, against the intent."""

from collections.abc import Callable, Iterator
from functools import partial

from ethfixtures.chain.probe import Probe
from ethfixtures.chain.tree import Insertion
from ethfixtures.engines.builtin.chain import rejection
from ethfixtures.evm.tracing import Exit, Step
from ethfixtures.state.journal import State
from ethfixtures.verifiers.filling.errors import FillError, IntentError
from ethfixtures.verifiers.filling.intent import (
    Call,
    Intent,
    Intents,
    account_in,
    call_mismatches,
    fate_mismatches,
    state_mismatches,
)
from ethfixtures.verifiers.results import Mismatch
from ethfixtures.wire.block import Block


class BlockWatch:
    """Give `probe` to the import, and then `judge` it. The watch is also the probe's tracer."""

    wants_memory = False

    def __init__(self, intents: Intents, position: int, network: str, fork: str) -> None:
        self._is_strict = intents is not None
        self._where = f"{network}, block {position}"
        self._intents = [
            each
            for each in intents or ()
            if each.block == position and each.holds_under(network, fork)
        ]
        self._states: dict[int, list[Mismatch]] = {}  # By the intent's place in the list.
        self._outputs: dict[int, bytes] = {}
        self._running = 0
        self.probe = None
        if any(each.output is not None for each in self._intents):
            self.probe = Probe(tracer=self, look=self._look)
        elif any(each.state and each.transaction is not None for each in self._intents):
            self.probe = Probe(look=self._look)

    def record(self, event: Step | Exit) -> None:
        if isinstance(event, Exit) and event.depth == 1:
            self._outputs[self._running] = event.output

    def _look(self, done: int, state: State) -> None:
        """A transaction that is to be rejected leaves the state that it finds."""
        self._running = done
        for at, each in enumerate(self._intents):
            if each.transaction is not None and done in (each.transaction, each.transaction + 1):
                self._states[at] = list(state_mismatches(each, partial(account_in, state)))

    def judge(self, block: Block | None, insertion: Insertion, after: Callable[[], State]) -> None:
        if not self._is_strict:
            return
        refusal = rejection(insertion.faults)
        rejected = bool(insertion.faults)
        if unmet := fate_mismatches(self._intents, rejected, refusal.reasons, refusal.error):
            raise IntentError(self._where, unmet)
        for at, each in enumerate(self._intents):
            index = each.transaction
            if index is not None and block and not 0 <= index < len(block.transactions):
                raise FillError(f"{self._where} has no transaction {index}, which the intent names")
            call = self._call(index, block, insertion)
            unmet = list(call_mismatches(each, call))
            if index is None or block is None:
                unmet += state_mismatches(each, partial(account_in, after()))
            else:
                unmet += self._transaction_mismatches(at, each, insertion)
            if unmet:
                where = self._where + f", transaction {index}" * (index is not None)
                has_failed = call is not None and not call.succeeded and each.succeeds is None
                raise IntentError(where, unmet, "a call failed" * has_failed)

    def _transaction_mismatches(
        self, at: int, intent: Intent, insertion: Insertion
    ) -> Iterator[Mismatch]:
        if intent.state:
            yield from self._states.get(at, [Mismatch("state", "one", "a block that ends sooner")])
        blamed = {each.transaction for each in insertion.faults} - {None}
        if intent.exception and blamed and intent.transaction not in blamed:
            yield Mismatch("expectException", intent.exception, "another transaction at fault")

    def _call(self, index: int | None, block: Block | None, insertion: Insertion) -> Call | None:
        receipts = insertion.receipts
        if block is None or receipts is None or len(receipts) < len(block.transactions):
            return None
        if index is None:
            logs = [log for each in receipts for log in each.logs]
            output = self._outputs.get(len(receipts) - 1, b"")
            return Call(
                all(each.succeeded for each in receipts), block.header.gas_used, output, logs
            )
        receipt = receipts[index]
        gas = receipt.cumulative_gas_used - (
            receipts[index - 1].cumulative_gas_used if index else 0
        )
        return Call(receipt.succeeded, gas, self._outputs.get(index, b""), receipt.logs)
