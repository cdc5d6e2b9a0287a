"""Our own EVM, as an engine."""

from attrs import frozen

from ethfixtures.chain.transaction import apply_transaction
from ethfixtures.engines.builtin_chain import BuiltInChains
from ethfixtures.engines.builtin_judgement import judge_transaction
from ethfixtures.engines.protocol import Execution, Judgement
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Allocation
from ethfixtures.state.database import Database, open_database
from ethfixtures.state.journal import State
from ethfixtures.state.scheme import Scheme
from ethfixtures.wire.transaction import Transaction


@frozen
class BuiltInWorld:
    database: Database

    @property
    def root(self) -> bytes:
        return self.database.root

    def accounts(self) -> Allocation:
        return self.database.accounts()

    def holds(self, accounts: Allocation) -> bool:
        return self.database.holds(accounts)

    def apply(
        self,
        transaction: Transaction,
        sender: bytes,
        block: BlockEnvironment,
        fork: Fork,
        tracer: Tracer | None,
    ) -> Execution:
        state = State(self.database.branch())
        blobs = fork.blobs.max if fork.blobs else 0
        outcome = apply_transaction(
            state, transaction, sender, block, fork, block.gas_limit, blobs, tracer
        )
        if not outcome.reasons:
            # A mining reward of nothing, which brings back a coinbase that self-destructed.
            state.credit(state.account(block.coinbase), 0)
            state.end_transaction(fork.clears_empty_accounts)
            state.commit()
        state.database.check_snapshot()
        return Execution(
            world=BuiltInWorld(state.database),
            rejected=bool(outcome.reasons),
            reasons=outcome.reasons,
            logs=outcome.logs,
            gas_used=outcome.gas_used,
            output=outcome.output,
            error=outcome.error,
        )


class BuiltInEngine(BuiltInChains):
    name = "built-in"

    def objection(self, fork: Fork, scheme: Scheme) -> str | None:
        return None

    def load(self, accounts: Allocation, scheme: Scheme) -> BuiltInWorld:
        return BuiltInWorld(open_database(accounts, scheme))

    def judge_transaction(self, raw: bytes, fork: Fork, chain_id: int) -> Judgement:
        return judge_transaction(raw, fork, chain_id)


BUILT_IN = BuiltInEngine()
